// Reads fallback files and saved states of version 1, which have finished agents in place of rules.

import { minBy } from "./arithmetic.js";
import { asRecord, children, filled, number, text } from "./documents.js";

/** How far a skill is above the level that suits it. */
export const USUAL_LEAD = 0.13;

/** @param {Doc} old */
export function fallback(old) {
  const director = "opponent_level" in old ? directorOf(old.opponent_level, old.ally_level, old.knobs) : undefined;
  return { rules: { adapts: true, species: old.species, director }, rungs: old.rungs };
}

/** Its rules know one level only, so they do not adapt. @param {Doc} old @param {boolean} hasFallback @returns {Doc} */
export function state(old, hasFallback) {
  const events = [
    ...children(old.endings).map((ending) => ({ ending })),
    ...children(old.outcomes).map((outcome) => ({ report: { species: outcome.species, outcomes: [outcome] } })),
  ];
  const species = asTables(old.species);
  const levels = filled(old.levels);
  const director = levels && directorOf(levels.opponentLevel, levels.allyLevel, asTables(levels.knobs));
  return {
    player: old.player,
    playerKey: old.player_key,
    outbox: events.map((event, index) => ({ ...event, number: index + 1 })),
    rungs: old.rungs,
    standing: levels && { skills: { 1: { mean: number(levels.opponentLevel) + USUAL_LEAD } } },
    rules: (species.length || levels) && !hasFallback ? { species, director } : {},
  };
}

/** Only a species or a knob of version 1 has one. @param {Doc} rules @param {number} level */
export const nearestRow = (rules, level) => minBy(children(rules.rows), (row) => Math.abs(number(row.level) - level));

/** Its genome has no genes. @param {Doc} row @param {number} turn */
export function agent(row, turn) {
  const agents = children(row.agents);
  const { family, choices, traits } = agents[turn % agents.length] ?? {};
  return { genome: { family, choices: byName(choices, "choice") }, traits: byName(traits, "value") };
}

/** @param {unknown} list @param {string} key */
const byName = (list, key) => asRecord(children(list).map((each) => [text(each.name), each[key]]));

/** @param {unknown} rows */
const asTables = (rows) => children(rows).map((row) => ({ name: row.name, rows: [row] }));

/** @param {unknown} defaultLevel @param {unknown} allyLevel @param {unknown} knobs */
function directorOf(defaultLevel, allyLevel, knobs) {
  return { defaultLevel, ally: true, allyLevel: number(allyLevel), knobs };
}
