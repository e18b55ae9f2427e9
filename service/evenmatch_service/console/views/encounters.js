// A player's recent encounters: what each counted as, their table, and their chart's series.

import { hasCause } from "../causes.js";
import { h, named } from "../dom.js";
import { NONE, count, level, percent, time } from "../format.js";
import { empty, number, table, words } from "../widgets.js";

const RESULTS = {
  RESULT_WON: "●\u00a0Won",
  RESULT_LOST: "○\u00a0Lost",
  RESULT_QUIT: "○\u00a0Quit",
  RESULT_CANCELLED: "Cancelled",
};

const isWin = ({ result, countedAs }) => result === "RESULT_WON" && countedAs !== 0;
const isLoss = ({ result, countedAs }) =>
  result === "RESULT_LOST" ||
  result === "RESULT_QUIT" ||
  (result === "RESULT_WON" && countedAs === 0);
export const isScored = ({ result }) => result === "RESULT_SCORED";
/** It does so offline, and at every checkpoint. The service cannot tell which. */
export const isDeviceChosen = (encounter) => hasCause(encounter, "OFFLINE");

/** Of a GetPlayerInsight: those that are open too, in the order that they began. */
export const allEncounters = ({ encounters, openEncounters }) =>
  [...encounters, ...openEncounters].sort((a, b) => a.number - b.number);

/** A share of a win. There is none if it did not count, or is an old assisted win, which may have been a loss. */
export function shareOf(encounter) {
  if (encounter.presumedLost) return 0;
  if (!encounter.counted) return undefined;
  return encounter.countedAs ?? (encounter.assisted ? undefined : Number(isWin(encounter)));
}

function resultOf(encounter) {
  const { result, score, assisted, counted, countedAs, presumedLost } = encounter;
  const asLoss = h("span.note", " (counted as a loss)");
  if (!result) return presumedLost ? ["○\u00a0Never ended", asLoss] : "In play";
  return [
    isScored(encounter) ? `◐\u00a0Scored\u00a0${percent(score)}` : RESULTS[result],
    assisted && ", assisted",
    isDeviceChosen(encounter) && ", at the device's level",
    counted ? assisted && countedAs === 0 && asLoss : h("span.note", " (not counted)"),
  ];
}

export function seriesOf(ended) {
  const levels = (isOfKind) => ended.map((each) => (isOfKind(each) ? each.opponentLevel : null));
  const skills = (name) => ended.map(({ skill }) => skill[name]);
  const results = [
    { label: "Won at this level", colour: "text", dots: "filled", values: levels(isWin) },
    {
      label: "Lost, quit or counted as lost",
      colour: "second",
      dots: "hollow",
      values: levels(isLoss),
    },
    { label: "Scored at this level", colour: "accent", dots: "hollow", values: levels(isScored) },
  ];
  return [
    {
      label: "Probable range",
      colour: "band",
      values: skills("highLevel"),
      low: skills("lowLevel"),
    },
    { label: "Skill", colour: "accent", values: skills("level") },
    ...results.filter(({ values }) => values.some((value) => value !== null)),
  ];
}

/** `whyLink` gives the address of an encounter's explanation. `arm` is the player's own. */
export function encountersTable(encounters, arm, whyLink) {
  if (!encounters.length) return empty("None has been played yet.");
  const why = (each) =>
    each.explanation
      ? h("a", { href: whyLink(each.number) }, `No.\u00a0${count(each.number)}`)
      : NONE;
  const columns = [
    words("Encounter", why),
    words("Result", resultOf),
    encounters.some((each) => each.content) &&
      words("Content", (each) => named(each.content || NONE)),
    encounters.some((each) => each.partySize > 1) &&
      number("Party size", (each) => count(each.partySize)),
    encounters.some(({ explanation }) => explanation && explanation.arm !== arm) &&
      words("Arm played", (each) => named(each.explanation?.arm || NONE)),
    number("Opponent level", (each) => level(each.opponentLevel)),
    encounters.some((each) => each.allyLevel !== undefined) &&
      number("Ally level", (each) => level(each.allyLevel)),
    number("Predicted", (each) => percent(each.winChance)),
    number("Target", (each) => percent(each.targetWinRate)),
    number("Played", (each) => time(each.endTime)),
  ];
  return table("Recent encounters", columns, encounters.toReversed());
}
