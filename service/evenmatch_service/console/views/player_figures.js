// A player's headline figures, and whatever changes what they mean.

import { EASY, extendRange } from "../advice.js";
import { h, named } from "../dom.js";
import { blamesEnemies } from "../findings.js";
import { NONE, count, counted, level, percent, time } from "../format.js";
import { linkTo } from "../routes.js";
import { tile } from "../widgets.js";
import { isDeviceChosen, isScored, shareOf } from "./encounters.js";

const LATELY = 40;

function latelyTile(encounters) {
  const played = encounters.slice(-LATELY).filter((each) => shareOf(each) !== undefined);
  if (!played.length) return tile("Won lately", NONE, "none has counted");
  const total = played.reduce((sum, each) => sum + shareOf(each), 0);
  const remark = (words, isOfKind) =>
    played.some(isOfKind) && `; ${played.filter(isOfKind).length} ${words}`;
  const which = [
    `of the last ${played.length} that counted`,
    remark("assisted, and so lost", (each) => each.assisted && !shareOf(each)),
    remark("won with assistance", (each) => each.assisted && shareOf(each) > 0),
    remark("in a party", (each) => each.partySize > 1),
    remark("at the device's level", isDeviceChosen),
  ];
  return played.some(isScored)
    ? tile("Mean score lately", percent(total / played.length), which)
    : tile("Won lately", percent(total / played.length), [`${total} `, which]);
}

function nextTiles({ next, pinnedOpponentLevel, pinnedAllyLevel }, game, whyLink) {
  const note = (given, pin) => {
    const { useDefaults } = game.summary;
    if (pin === undefined) return useDefaults ? "on the defaults" : "not pinned";
    if (useDefaults) return `pinned at ${level(pin)}, but the defaults overrule it`;
    return level(pin) === level(given)
      ? "pinned"
      : `the ladder's rung for their pin, ${level(pin)}`;
  };
  return [
    tile("Next opponent level", level(next.opponentLevel), [
      note(next.opponentLevel, pinnedOpponentLevel),
      ". ",
      h("a", { href: whyLink("next") }, "Why?"),
    ]),
    next.allyLevel !== undefined &&
      tile("Next ally level", level(next.allyLevel), note(next.allyLevel, pinnedAllyLevel)),
  ];
}

export function playerTiles(summary, { skill, evolvingSpecies }, encounters, game, whyLink) {
  const against = evolvingSpecies.length ? ", against today's enemies" : "";
  const doubt = `probably ${level(skill.lowLevel)} to ${level(skill.highLevel)}${against}`;
  return [
    tile("Skill", level(skill.level), doubt),
    summary.next && nextTiles(summary, game, whyLink),
    latelyTile(encounters),
    tile(
      "Encounters",
      count(summary.countedEncounterCount),
      summary.activeTime ? `last played ${time(summary.activeTime)}` : "has never played",
    ),
  ];
}

function evolutionNote({ skillChange, evolvingSpecies, evolutionShare }, overview, game) {
  const { director } = overview;
  const evolved = evolvingSpecies.filter(({ scoredCount }) => scoredCount > 0);
  if (!evolved.length || !director) return undefined;
  const hasFallen = blamesEnemies(director, skillChange, 1);
  if (!hasFallen && evolutionShare === 1) return undefined;
  const scored = evolved.reduce((sum, each) => sum + each.scoredCount, 0);
  const species = overview.species.filter(({ name }) => evolved.some((each) => each.name === name));
  return h(
    "p.banner.warn",
    hasFallen && [
      h("b", "Evolution has probably made the enemies better. "),
      `They have evolved against this player over ${counted(scored, "agent")}, and skill is measured against them. `,
      `So its fall of about ${level(-skillChange)} need not mean that the player got worse. `,
    ],
    evolutionShare < 1 &&
      "The director has had no easier level to give, so their enemies are being moved back toward the authored ones. ",
    director.flagged.length > 0 && [
      "First see whether a ",
      h("a", { href: linkTo("contents", { game: game.name, order: "flagged" }) }, "flagged content"),
      " is the cause. ",
    ],
    extendRange({ director, species }, EASY),
  );
}

function armNote({ arm }, game) {
  const settings = game.shape.director?.settings.arms.find(({ name }) => name === arm);
  if (!settings) return undefined;
  return h(
    "p",
    "They are in the arm ",
    h("a", { href: linkTo("experiment", { game: game.name }) }, named(arm)),
    settings.asAuthored
      ? ", which plays as authored: the director only watches, and holds them to no target."
      : `, whose target is ${percent(settings.targetWinRate)}.`,
  );
}

export function playerNotes(summary, detail, overview, game) {
  const { partyEncounterCount: inParty, offlineEncounterCount: byDevice } = summary;
  return [
    evolutionNote(detail, overview, game),
    armNote(summary, game),
    inParty > 0 &&
      h(
        "p",
        `They have had ${counted(inParty, "encounter")} in a party, where the level is for the whole party, under the host's settings.`,
      ),
    byDevice > 0 &&
      h(
        "p",
        `Their device chose the level of ${counted(byDevice, "encounter")}, as it does offline and at every checkpoint. It hears of a pin only when it next reports.`,
      ),
  ];
}
