// Each arm's figures, with its differences from the control drawn around zero.

import { h, named } from "../dom.js";
import { count, counted } from "../format.js";
import { tag } from "../widgets.js";

const rate = (field, label) => ({ field, label, scale: 100, unit: "%", gapUnit: " points" });
const FIGURES = [
  { ...rate("day7Return", "Came back on day 7"), decides: true },
  rate("day1Return", "Came back on day 1"),
  {
    field: "encountersPerPlayer",
    label: "Encounters for each player",
    scale: 1,
    unit: "",
    gapUnit: "",
  },
  rate("winRate", "Win rate"),
  rate("quitRate", "Quit rate"),
  rate("losingStreakRate", "Lost five in a row"),
];
const TONES = { VERDICT_BETTER: "better", VERDICT_WORSE: "worse" };

const tenths = (value, signDisplay) =>
  value
    .toLocaleString("en", { minimumFractionDigits: 1, maximumFractionDigits: 1, signDisplay })
    .replace("-", "−");

/** `reach` is the difference at either edge. The numbers are always beside it. */
function interval({ value, low, high }, reach, tone) {
  const x = (gap) => `${(50 + (47 * gap) / reach).toFixed(1)}%`;
  return h(
    `svg.interval.${tone}`,
    { "aria-hidden": "true" },
    h("line.zero", { x1: "50%", x2: "50%", y2: "100%" }),
    h("line.span", { x1: x(low), x2: x(high), y1: "50%", y2: "50%" }),
    h("circle", { cx: x(value), cy: "50%", r: 4.5 }),
  );
}

/** One scale for each figure, so that arms can be compared by eye. */
function reachOf(arms, field) {
  const gaps = arms.map((arm) => arm[field].difference).filter(Boolean);
  return Math.max(...gaps.flatMap(({ low, high }) => [-low, high])) || 1;
}

function differenceOf(arm, figure, arms) {
  const gap = arm[figure.field].difference;
  if (!gap) return h("dd.gap.note", "Nothing to compare yet");
  const signed = (value) => tenths(figure.scale * value, "exceptZero");
  const tone = (figure.decides && TONES[arm.verdict]) || "plain";
  return [
    h("dd.drawing", interval(gap, reachOf(arms, figure.field), tone)),
    h(
      "dd.gap",
      `${signed(gap.value)}${figure.gapUnit} `,
      h("span.note", `(${signed(gap.low)} to ${signed(gap.high)})`),
    ),
  ];
}

function figureRow(arm, figure, arms) {
  const { value, playerCount } = arm[figure.field];
  return h(
    figure.decides ? "div.deciding" : "div",
    h("dt", figure.label),
    h(
      "dd.value",
      value === undefined ? "Not yet" : tenths(figure.scale * value) + figure.unit,
      " ",
      h("span.note", `of ${count(playerCount)}`),
    ),
    arm !== arms[0] && differenceOf(arm, figure, arms),
  );
}

function armCard(arm, { arms, winner }) {
  const isControl = arm === arms[0];
  const mixed = arm.mixedEncounterCount;
  return h(
    "section.card.arm",
    { "aria-label": `Arm ${arm.name}` },
    h(
      "h2",
      named(arm.name),
      isControl && tag("Control"),
      arm.name === winner && h("span.tag.good", "Winner"),
    ),
    h(
      "p.note",
      `${counted(arm.playerCount, "player")}, with a share of ${+(100 * arm.share).toFixed(2)}%. `,
      arm.overrides && h("code", arm.overrides.replaceAll("\n", ", ")),
      arm.overrides === "" && "It plays as [director] says.",
    ),
    !isControl && h("p", h("b", arm.verdictWords)),
    h(
      "dl.figures",
      FIGURES.map((figure) => figureRow(arm, figure, arms)),
    ),
    mixed > 0 &&
      h(
        "p.note",
        `Its win and quit rates leave out ${counted(mixed, "encounter")} in parties of mixed arms.`,
      ),
  );
}

export const armCards = (readout) => [
  readout.arms.map((arm) => armCard(arm, readout)),
  h(
    "p.note",
    "A dot is an arm's difference from the control, and its line is the 95% interval. While that crosses the upright line at zero, the difference may be chance. Beside each figure is the number of players that it rests on. A player counts toward a day of return once that day is over for them, and offline play counts once it arrives.",
  ),
];
