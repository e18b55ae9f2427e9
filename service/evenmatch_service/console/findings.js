// What a game's numbers say, in plain words. A finding claims only what its sample can bear.

import { named } from "./dom.js";
import { amount, count, counted, level, percent } from "./format.js";

const RECENT_ENCOUNTERS = 400;
const FEWEST_ENCOUNTERS = 100;
const FEWEST_PLAYERS = 20;
const FEWEST_OF_CONTENT = 30;
const RECENT_AGENTS = 1000;
const FEWEST_AGENTS = 200;
/** The page looks again every few seconds, so two deviations would often cry wolf. */
const DEVIATIONS = 3;
const SMALL_MISS = 0.03;
const CLEAR_LEAN = 0.1;

const finding = (tone, ...words) => ({ tone, words });

/** The means of the latest periods that hold `enough` between them, or of all. */
function recent(periods, countField, enough, fields) {
  const taken = [];
  let size = 0;
  for (const period of periods.toReversed()) {
    if (size >= enough) break;
    taken.push(period);
    size += period[countField];
  }
  const mean = (field) =>
    taken.reduce((sum, period) => sum + period[field] * period[countField], 0) / size;
  return { size, ...Object.fromEntries(size ? fields.map((field) => [field, mean(field)]) : []) };
}

export const recentWins = ({ periods }) =>
  recent(periods, "encounterCount", RECENT_ENCOUNTERS, [
    "winRate",
    "targetWinRate",
    "predictedWinRate",
  ]);
export const recentTrait = ({ periods }) =>
  recent(periods, "agentCount", RECENT_AGENTS, ["position"]);
export const valueAt = ({ range: [first, second] }, position) =>
  first + position * (second - first);

function winFinding(director) {
  const { size, winRate, targetWinRate: target, predictedWinRate } = recentWins(director);
  if (size < FEWEST_ENCOUNTERS) {
    return finding(
      "early",
      `Too early to judge the win rate: that takes ${FEWEST_ENCOUNTERS} encounters, and there ${size === 1 ? "is" : "are"} ${size}.`,
    );
  }
  const facts = `${percent(winRate)} of the last ${count(size)} encounters, against a target of ${percent(target)}`;
  const miss = Math.abs(winRate - target);
  if (miss <= SMALL_MISS)
    return finding("good", `The win rate is on target: players won ${facts}.`);
  if (miss <= DEVIATIONS * Math.sqrt((target * (1 - target)) / size)) {
    return finding("info", `Players won ${facts}. Chance alone could explain that gap.`);
  }
  const wasForeseen = (predictedWinRate - target) / (winRate - target) >= 0.5;
  return finding(
    "warn",
    `Players win too ${winRate > target ? "often" : "rarely"}: ${facts}.`,
    wasForeseen &&
      ` The director expected ${percent(predictedWinRate)}. Look for pinned or fixed levels, a limit on the level or its step, or unusually hard or easy content.`,
  );
}

const AS_AUTHORED = finding(
  "info",
  "The definition has adapt = false, so the game plays as authored. The director only predicts and learns, and no species evolves.",
);

function fixedFindings({ fixedOpponentLevel: fixed, asAuthored }) {
  if (asAuthored) return [AS_AUTHORED];
  return fixed === undefined
    ? []
    : [
        finding(
          "info",
          `The definition fixes the opponent level at ${level(fixed)}, so the director does not steer it.`,
        ),
      ];
}

function rangeFindings(director) {
  const { playerCount, tooHardCount, tooEasyCount, fixedOpponentLevel, asAuthored } = director;
  if (!playerCount) return [];
  const isFixed = asAuthored || fixedOpponentLevel !== undefined;
  const isFew = playerCount < FEWEST_PLAYERS;
  const beyond = (size, what, advice) => {
    const share = isFew
      ? `${size} of ${counted(playerCount, "player")}`
      : `${percent(size / playerCount)} of players`;
    const isOne = isFew && size === 1 && !isFixed;
    const isCommon = !isFew && size / playerCount >= 0.05;
    const detail = isFew
      ? ". That is too few players to generalise from."
      : ` (${count(size)} of ${count(playerCount)}).`;
    return (
      size &&
      finding(
        isCommon ? "warn" : "info",
        `${share} ${isFixed ? "would " : ""}still ${what(isOne ? "s" : "")}${detail}`,
        isCommon && advice,
      )
    );
  };
  const found = [
    beyond(
      tooHardCount,
      (s) => `lose${s} too often at the easiest level`,
      " Make the easy end easier, or lower any floor that the game or its menu sets.",
    ),
    beyond(
      tooEasyCount,
      (s) => `win${s} too often at the hardest level`,
      " Make the hard end harder, or raise any ceiling that the game or its menu sets.",
    ),
  ].filter(Boolean);
  if (found.length) return found;
  if (isFew)
    return [
      finding(
        "early",
        `Nobody is beyond the range of levels, but that rests on only ${counted(playerCount, "player")}.`,
      ),
    ];
  return [
    finding(
      "good",
      `The range of levels is wide enough for all ${count(playerCount)} recent players.`,
    ),
  ];
}

export const isRated = (content) =>
  content.encounterCount >= FEWEST_OF_CONTENT &&
  Math.abs(content.extraLevel) > DEVIATIONS * content.extraLevelSd;

function contentFindings({ contents }) {
  const rated = contents.filter(isRated).toSorted((a, b) => b.extraLevel - a.extraLevel);
  const say = ({ name, extraLevel, winRate, encounterCount, targetWinRate }) =>
    finding(
      "info",
      named(name),
      ` is ${extraLevel > 0 ? "harder" : "easier"} than the average encounter, by about ${level(Math.abs(extraLevel))} in level.`,
      ` Players won ${percent(winRate)} of its ${count(encounterCount)} encounters.`,
      targetWinRate > 0 && ` Its own target is ${percent(targetWinRate)}.`,
    );
  return [rated.find((each) => each.extraLevel > 0), rated.findLast((each) => each.extraLevel < 0)]
    .filter(Boolean)
    .map(say);
}

/** How a trait stands out, if it does. Of a trade-off or a choice, only the winner is told. */
export function leanOf(trait) {
  const { size, position } = recentTrait(trait);
  const lean = position - trait.evenPosition;
  const isFree = !trait.option && !trait.rivals.length;
  return size >= FEWEST_AGENTS && (isFree ? Math.abs(lean) : lean) >= CLEAR_LEAN
    ? { trait, size, position, lean, isFree }
    : undefined;
}

function leanWords({ trait, size, position, isFree }) {
  const agents = `the last ${count(size)} agents`;
  const even = `An even share is ${percent(trait.evenPosition)}.`;
  if (trait.option)
    return [
      `${percent(position)} of ${agents} have `,
      named(trait.option),
      " as their ",
      named(trait.name),
      `. ${even}`,
    ];
  if (isFree) {
    const [low, high] = trait.range.toSorted((a, b) => a - b);
    const value = valueAt(trait, position);
    const side = value > (low + high) / 2 ? "high" : "low";
    return [
      named(trait.name),
      ` runs ${side}. It averages ${amount(value)} in ${agents}, in a range of ${amount(low)} to ${amount(high)}.`,
    ];
  }
  const rivals = trait.rivals.map((rival, index) => [index ? " and " : "", named(rival)]);
  return [
    named(trait.name),
    ` takes ${percent(position)} of the budget that it shares with `,
    rivals,
    `, in ${agents}. ${even}`,
  ];
}

function speciesFindings({ name, traits }) {
  const size = Math.max(...traits.map((trait) => recentTrait(trait).size));
  const say = (tone, words) => finding(tone, named(name), ": ", words);
  if (size < FEWEST_AGENTS)
    return [
      say("early", `too early to say which traits are winning, after ${counted(size, "agent")}.`),
    ];
  const leans = traits
    .map(leanOf)
    .filter(Boolean)
    .sort((a, b) => Math.abs(b.lean) - Math.abs(a.lean));
  if (!leans.length)
    return [
      say(
        "info",
        "no trait stands out over all populations together. Each may still have its own favourite.",
      ),
    ];
  return leans.slice(0, 2).map((lean) => say("info", leanWords(lean)));
}

const STOPPED = finding(
  "warn",
  "Results and agents are not counted while the game is on its defaults. Win rates, contents and traits here are from before the switch.",
);

/** Each is `{ tone, words }`. The tone is "warn", "good", "info" or "early". */
export function findingsOf({ director, species }, useDefaults) {
  const ofDirector = director
    ? [winFinding, fixedFindings, rangeFindings, contentFindings].flatMap((find) => find(director))
    : [];
  const ofSpecies = director?.asAuthored ? [] : species.flatMap(speciesFindings);
  return [...(useDefaults ? [STOPPED] : []), ...ofDirector, ...ofSpecies];
}
