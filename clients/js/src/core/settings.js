// Checks what a game passes in. A default replaces whatever makes no sense.

import { clip } from "./arithmetic.js";
import { asRecord, isNumber, nameOf, number, table, text } from "./documents.js";

const LONGEST_TIME_S = 3600;
const FRACTIONS = ["targetWinRate", "opponentLevel", "allyLevel", "minOpponentLevel", "maxOpponentLevel"];

/** @param {Doc} given @param {Log} log */
export function checkSettings(given, log) {
  /** @param {string} name @param {number} least @param {number} usual */
  const atLeast = (name, least, usual) => {
    const value = given[name] ?? usual;
    if (isNumber(value) && value >= least) return value;
    log.once(name, `\`${name}\` must be a number of at least ${least}, so ${usual} is used.`);
    return usual;
  };
  const game = nameOf(given.game);
  const url = given.url instanceof URL ? given.url.href : text(given.url ?? "http://127.0.0.1:7611");
  if (!game) log.once("game", "the settings need `game`, the name in the game file.");
  const checked = {
    game,
    url: game && url.trim(),
    key: text(given.key).trim(),
    player: nameOf(given.player),
    species: namesOf(given.species),
    poolSize: Math.floor(atLeast("poolSize", 1, 16)),
    waitS: Math.min(atLeast("waitS", 0, 3), LONGEST_TIME_S),
    timeoutS: Math.min(atLeast("timeoutS", 0.1, 10), LONGEST_TIME_S),
    fallback: given.fallback,
    seed: Math.trunc(number(given.seed)),
  };
  warnOfUnknown("setting", given, Object.keys(checked), log);
  return checked;
}

/** As a request has it. @param {Doc} given @param {Log} log */
export function checkBrief(given, log) {
  warnOfUnknown("brief field", given, ["content", ...FRACTIONS, "teammates", "conditions"], log);
  /** @type {Doc} */
  const brief = { content: nameOf(given.content) };
  for (const key of FRACTIONS) if (isNumber(given[key])) brief[key] = clip(given[key]);
  if (given.teammates) brief.teammates = namesOf(given.teammates);
  if (given.conditions) brief.conditions = asRecord(Array.from(table(given.conditions), ([k, v]) => [nameOf(k), v]));
  return brief;
}

/** @param {unknown} oneOrMore */
const namesOf = (oneOrMore) => [oneOrMore].flat().map(nameOf).filter(Boolean);

/** A misspelt property would be ignored in silence. @param {string} kind @param {Doc} given @param {string[]} known @param {Log} log */
function warnOfUnknown(kind, given, known, log) {
  for (const name of Object.keys(given)) if (!known.includes(name)) log.lacks("the client", kind, name, known);
}
