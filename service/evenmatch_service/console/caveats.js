// How experiments, parties and offline play change what a game's figures mean.

import { h, named } from "./dom.js";
import { count, percent } from "./format.js";
import { linkTo } from "./routes.js";

const listed = (items) =>
  items.map((item, index) => [index > 0 && (index < items.length - 1 ? ", " : " and "), item]);

function experimentCaveat(game, { experiment, arms }, authoredTries) {
  if (!experiment) return false;
  const steered = arms.filter((arm) => !arm.asAuthored);
  const authored = arms.filter((arm) => arm.asAuthored);
  const withTarget = (arm) => [named(arm.name), ` (target ${percent(arm.targetWinRate)})`];
  return [
    ["The experiment ", h("a", { href: linkTo("experiment", { game }) }, named(experiment))],
    " is running.",
    steered.length > 0 && [" These figures are of its arms ", listed(steered.map(withTarget)), "."],
    authored.length > 0 && [
      [" They leave out ", listed(authored.map((arm) => named(arm.name)))],
      ", where the game plays as authored",
      authoredTries?.count > 0 &&
        `, and players won ${percent(authoredTries.winRate)} of ${count(authoredTries.count)} tries`,
      ".",
    ],
  ];
}

const paragraphs = (...caveats) => caveats.filter(Boolean).map((words) => h("p.note", words));

/** `wins` is the means of the latest encounters. */
export function overviewCaveats(game, { settings }, wins) {
  const experiment = experimentCaveat(game, settings);
  return paragraphs(
    experiment && [experiment, " An arm that sets a key itself keeps that value when you edit."],
    wins.partyShare > 0 &&
      `Parties played ${percent(wins.partyShare)} of these encounters. Each counts once, and its target is the party's, so a weak member may win more often than they would alone.`,
    wins.lateShare > 0 &&
      `${percent(wins.lateShare)} of these encounters were played offline, at levels that the device chose. The chart has them at the time when they arrived.`,
  );
}

/** Of one content's figures, or of the whole campaign's. */
export function contentCaveats({ name, summary, shape }, { tries, play }) {
  const { authoredTries, partyCount, lateCount } = play;
  return paragraphs(
    summary.useDefaults &&
      "Nothing is counted while the game is on its defaults, so players who go on playing will seem to have left.",
    experimentCaveat(name, shape.director.settings, authoredTries) ||
      (authoredTries.count > 0 &&
        `These figures leave out ${count(authoredTries.count)} tries in an earlier experiment, where the game played as authored.`),
    partyCount > 0 &&
      `Parties played ${percent(partyCount / tries.count)} of these tries. Each counts once, and is a first or a helped try if its host's is. Every member counts as a player who was there.`,
    lateCount > 0 &&
      `${percent(lateCount / tries.count)} of these tries were played offline. Someone who is still offline shows where they were last heard from, and seems to have left after a week.`,
  );
}
