// One player: what the director believes of them, and what it has given them.

import { admin, asAnswer, insight } from "../api.js";
import { Chart } from "../chart.js";
import { h, named, update } from "../dom.js";
import { NONE, count, level, percent, time } from "../format.js";
import { linkTo } from "../routes.js";
import { card, empty, heading, number, table, tile, words } from "../widgets.js";
import { playerControls } from "./controls.js";
import { stateTags } from "./lists.js";

const RESULTS = {
  RESULT_WON: "●\u00a0Won",
  RESULT_LOST: "○\u00a0Lost",
  RESULT_QUIT: "○\u00a0Quit",
  RESULT_CANCELLED: "Cancelled",
};

const isWin = ({ result }) => result === "RESULT_WON";
const isLoss = ({ result }) => result === "RESULT_LOST" || result === "RESULT_QUIT";
const isScored = ({ result }) => result === "RESULT_SCORED";
const resultOf = (each) =>
  isScored(each) ? `◐\u00a0Scored\u00a0${percent(each.score)}` : RESULTS[each.result];

function latelyTile(played) {
  if (!played.length) return tile("Won lately", NONE, "none has counted");
  const assistedCount = played.filter((each) => !isLoss(each) && each.assisted).length;
  const which = `of the last ${played.length} that counted${assistedCount ? `, ${assistedCount} assisted` : ""}`;
  if (played.some(isScored)) {
    const total = played.reduce((sum, each) => sum + (each.countedAs ?? Number(isWin(each))), 0);
    return tile("Mean score lately", percent(total / played.length), which);
  }
  const winCount = played.filter(isWin).length;
  return tile("Won lately", percent(winCount / played.length), `${winCount} ${which}`);
}

function tilesOf(summary, { skill, encounters }, game) {
  const hasAlly = game.shape.director?.hasAlly;
  const pinNote = game.summary.useDefaults ? "pinned, but the defaults overrule it" : "pinned";
  const levelTile = (label, pinned, latest) =>
    tile(label, level(pinned ?? latest), pinned === undefined ? "the director's latest" : pinNote);
  return [
    tile(
      "Skill",
      level(skill.level),
      `probably ${level(skill.lowLevel)} to ${level(skill.highLevel)}`,
    ),
    levelTile("Opponent level", summary.pinnedOpponentLevel, summary.opponentLevel),
    hasAlly && levelTile("Ally level", summary.pinnedAllyLevel, summary.allyLevel),
    latelyTile(encounters.filter((each) => each.counted)),
    tile(
      "Encounters",
      count(summary.countedEncounterCount),
      `last played ${time(summary.activeTime)}`,
    ),
  ];
}

function seriesOf(encounters) {
  const levels = (isOfKind) =>
    encounters.map((each) => (isOfKind(each) ? each.opponentLevel : null));
  const skills = (name) => encounters.map(({ skill }) => skill[name]);
  return [
    {
      label: "Probable range",
      colour: "band",
      values: skills("highLevel"),
      low: skills("lowLevel"),
    },
    { label: "Skill", colour: "accent", values: skills("level") },
    { label: "Won at this level", colour: "text", dots: "filled", values: levels(isWin) },
    { label: "Lost or quit", colour: "second", dots: "hollow", values: levels(isLoss) },
    ...(encounters.some(isScored)
      ? [{ label: "Scored", colour: "accent", dots: "hollow", values: levels(isScored) }]
      : []),
  ];
}

function encountersTable(encounters) {
  if (!encounters.length) return empty("None has ended yet.");
  const remark = ({ assisted, counted, countedAs }) => [
    assisted && ", assisted",
    !counted && h("span.note", " (not counted)"),
    assisted && countedAs === 0 && h("span.note", " (counted as a loss)"),
  ];
  const columns = [
    words("Result", (each) => [resultOf(each), remark(each)]),
    encounters.some((each) => each.content) &&
      words("Content", (each) => named(each.content || NONE)),
    encounters.some((each) => each.partySize > 1) &&
      number("Party size", (each) => count(each.partySize)),
    number("Opponent level", (each) => level(each.opponentLevel)),
    encounters.some((each) => each.allyLevel !== undefined) &&
      number("Ally level", (each) => level(each.allyLevel)),
    number("Predicted chance", (each) => percent(each.winChance)),
    number("Target", (each) => percent(each.targetWinRate)),
    number("Ended", (each) => time(each.endTime)),
  ];
  return table("Recent encounters", columns, encounters.toReversed());
}

export function playerView(context) {
  const {
    game,
    fields: { id = "" },
    isAdmin,
    signal,
  } = context;
  const request = { game: game.name, player: id };
  const x = { title: "Recent encounters, oldest first", format: count, isWhole: true };
  const chart = new Chart({
    label: "Skill and levels",
    x,
    y: { format: level, margin: 0.1 },
    whenEmpty: "No encounter has ended yet.",
    signal,
  });
  const [tags, absence, tiles, recent] = [h("div.row"), h("div"), h("dl.tiles"), h("div")];
  const controls = isAdmin ? playerControls(context, request) : undefined;
  const skillNote =
    "Skill is the opponent level at which they would win half of the time, so a target above 50% gives them levels below it. " +
    "The band is the director's doubt, as one standard deviation. Outside 0 to 1, they are beyond the game's range.";
  const body = h(
    "div.stack",
    tiles,
    card("Skill", skillNote, chart.node),
    card("Recent encounters", "Newest first.", recent),
  );
  const populationLink = ({ name }) =>
    h(
      "a",
      { href: linkTo("population", { game: game.name, species: name, id }) },
      "Their ",
      named(name),
      " population",
    );

  async function refresh() {
    const both = Promise.all([admin("GetPlayer", request), insight("GetPlayerInsight", request)]);
    const { summary, detail, refusal } = await both.then(
      ([{ summary }, detail]) => ({ summary, detail }),
      asAnswer,
    );
    body.hidden = Boolean(refusal);
    update(absence, refusal && empty(refusal.message));
    update(tags, summary && [stateTags(summary), game.shape.species.map(populationLink)]);
    controls?.show(summary, refusal);
    if (refusal) return;
    update(tiles, tilesOf(summary, detail, game));
    chart.show(
      detail.encounters.map((each, index) => index + 1),
      seriesOf(detail.encounters),
    );
    update(recent, encountersTable(detail.encounters));
  }

  return {
    title: id,
    node: h("div", heading("Player", id, tags), h("div.stack", absence, body, controls?.node)),
    refresh,
  };
}
