// What a game's numbers say, in plain words. A finding claims only what its sample can bear.

import { EASY, HARD, either, evolvingOpponents, extendRange, key, setting } from "./advice.js";
import { contentFindings } from "./content_findings.js";
import { named } from "./dom.js";
import { amount, count, counted, level, percent } from "./format.js";
import { termsFor } from "./results.js";

const RECENT_ENCOUNTERS = 400;
const FEWEST_ENCOUNTERS = 100;
const FEWEST_PLAYERS = 20;
const RECENT_AGENTS = 1000;
const FEWEST_AGENTS = 200;
/** The page looks again every few seconds, so two deviations would often cry wolf. */
const DEVIATIONS = 3;
const SMALL_MISS = 0.03;
const CLEAR_LEAN = 0.1;
const COMMON_SHARE = 0.05;
const SMALL_FALL = 0.03;
/** How far one steady player's skill often seems to move by luck. */
const LUCKY_FALL = 0.12;
const HOLDING_UP = ["CONTENT_FLAG_UNWINNABLE", "CONTENT_FLAG_STUCK"];

const finding = (tone, words, advice) => ({ tone, words, advice });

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

/** Of the encounters since the game's targets were last edited. */
export const recentWins = ({ periods }) =>
  recent(
    periods.slice(periods.findLastIndex((period) => period.isOutdated) + 1),
    "encounterCount",
    RECENT_ENCOUNTERS,
    ["winRate", "targetWinRate", "predictedWinRate", "partyShare", "lateShare", "scoredShare"],
  );
export const recentTrait = ({ periods }) =>
  recent(periods, "agentCount", RECENT_AGENTS, ["position"]);
export const valueAt = ({ range: [first, second] }, position) =>
  first + position * (second - first);

const isNewlyEdited = (director) =>
  director.periods.some((period) => period.isOutdated) &&
  recentWins(director).size < FEWEST_ENCOUNTERS;

function newAim({ targetWinRate, settings }) {
  if (settings.experiment) return "each arm's own target";
  return `${percent(targetWinRate)}${settings.hasPacing ? " on average" : ""}`;
}

const holdingUp = ({ flagged }) => flagged.find(({ flag }) => HOLDING_UP.includes(flag));

/** For a win rate that is off target. `end` is where the levels should have gone. */
function missAdvice(insight, end, wasForeseen) {
  const { asAuthored, fixedOpponentLevel, playerCount, contents, settings } = insight.director;
  const beyondCount = insight.director[end === EASY ? "tooHardCount" : "tooEasyCount"];
  const verb = end === EASY ? "lower " : "raise ";
  if (fixedOpponentLevel !== undefined)
    return either([verb, setting("opponent_level"), `, now ${fixedOpponentLevel}`], ["remove it"]);
  if (asAuthored)
    return either([verb, setting("default_level")], ["set ", setting("adapt"), " to true"]);
  const culprit = end === EASY && holdingUp(insight.director);
  if (culprit)
    return ["Retries count here too, so first see to ", named(culprit.example.content), ", below."];
  if (beyondCount / playerCount >= COMMON_SHARE) return extendRange(insight, end);
  if (!wasForeseen)
    return [
      "The director did not foresee this, so give it a few hundred more encounters. If the gap stays, levels may make too little difference. ",
      extendRange(insight, end),
    ];
  const hasUnequal = contents.length > 0 && !settings.equalises;
  return [
    "Look for pinned levels, and for limits that the game's requests set. ",
    hasUnequal && "Retries of hard contents count here too. ",
    either(
      settings.maxStep !== undefined && [
        "raise ",
        setting("max_step"),
        `, now ${settings.maxStep}`,
      ],
      hasUnequal && [
        "to aim every content at the target, set ",
        setting("content"),
        ' to "equalise"',
      ],
    ),
  ];
}

function winFinding(insight) {
  const { director } = insight;
  const wins = recentWins(director);
  const { size, winRate, targetWinRate: target, predictedWinRate } = wins;
  const terms = termsFor(wins);
  if (size < FEWEST_ENCOUNTERS) {
    const isEdited = isNewlyEdited(director);
    return finding("early", [
      isEdited && `The targets were edited, and the game now aims at ${newAim(director)}. `,
      `Too early to judge the ${terms.figure}: that takes ${FEWEST_ENCOUNTERS} encounters, and there ${size === 1 ? "is" : "are"} ${size}${isEdited ? " since the edit" : ""}.`,
    ]);
  }
  const facts = `${percent(winRate)} ${terms.of} the last ${count(size)} encounters, against a target of ${percent(target)}`;
  const miss = Math.abs(winRate - target);
  if (miss <= SMALL_MISS)
    return finding("good", `The ${terms.figure} is on target: players ${terms.got} ${facts}.`);
  if (miss <= DEVIATIONS * Math.sqrt((target * (1 - target)) / size)) {
    return finding("info", `Players ${terms.got} ${facts}. Chance alone could explain that gap.`);
  }
  const wasForeseen = (predictedWinRate - target) / (winRate - target) >= 0.5;
  return finding(
    "warn",
    [
      `Players ${winRate > target ? terms.above : terms.below}: ${facts}.`,
      wasForeseen && ` The director expected ${percent(predictedWinRate)}.`,
    ],
    missAdvice(insight, winRate > target ? HARD : EASY, wasForeseen),
  );
}

function fixedFinding({ director: { fixedOpponentLevel: fixed, asAuthored } }) {
  if (asAuthored)
    return finding(
      "info",
      "The definition has adapt = false, so the game plays as authored. The director only predicts and learns, and no species evolves.",
      either(["to start adapting, set ", setting("adapt"), " to true"]),
    );
  return (
    fixed !== undefined &&
    finding(
      "info",
      `The definition fixes the opponent level at ${level(fixed)}, so the director does not steer it.`,
      either(["to have it steered, remove ", setting("opponent_level")]),
    )
  );
}

function rangeFindings(insight) {
  const { director } = insight;
  const { playerCount, tooHardCount, tooEasyCount, fixedOpponentLevel, asAuthored } = director;
  // Each player was judged against the target of their latest encounter.
  if (!playerCount || isNewlyEdited(director)) return [];
  const isFixed = asAuthored || fixedOpponentLevel !== undefined;
  const isFew = playerCount < FEWEST_PLAYERS;
  const isEvolving = !asAuthored && evolvingOpponents(insight.species).length > 0;
  const beyond = (size, what, end) => {
    const share = isFew
      ? `${size} of ${counted(playerCount, "player")}`
      : `${percent(size / playerCount)} of players`;
    const isOne = isFew && size === 1 && !isFixed;
    const detail = isFew
      ? ". That is too few players to generalise from."
      : ` (${count(size)} of ${count(playerCount)}).`;
    return (
      size &&
      finding(
        !isFew && size / playerCount >= COMMON_SHARE ? "warn" : "info",
        [
          `${share} ${isFixed ? "would " : ""}still ${what(isOne ? "s" : "")}${detail}`,
          end === EASY && isEvolving && " Evolution makes the enemies better as people play.",
        ],
        extendRange(insight, end),
      )
    );
  };
  const { tooHard, tooEasy } = termsFor(recentWins(director));
  const found = [
    beyond(tooHardCount, (s) => `${tooHard(s)} at the easiest level`, EASY),
    beyond(tooEasyCount, (s) => `${tooEasy(s)} at the hardest level`, HARD),
  ].filter(Boolean);
  if (found.length) return found;
  return isFew
    ? finding(
        "early",
        `Nobody is beyond the range of levels, but that rests on only ${counted(playerCount, "player")}.`,
      )
    : finding(
        "good",
        `The range of levels is wide enough for all ${count(playerCount)} recent players.`,
      );
}

/** Skill seems to fall as enemies get better, but also at a content that holds players up. */
export const blamesEnemies = (director, skillChange, playerCount) =>
  !holdingUp(director) && -skillChange >= SMALL_FALL + LUCKY_FALL / Math.sqrt(playerCount);

function evolutionFinding(insight) {
  const { asAuthored, seasonedPlayerCount: size, skillChange, tooHardCount } = insight.director;
  const hasEvolved = evolvingOpponents(insight.species).length > 0;
  if (asAuthored || !hasEvolved || !blamesEnemies(insight.director, skillChange, size)) return false;
  const who = size === 1 ? "The one player" : `The ${count(size)} players`;
  return finding(
    tooHardCount ? "warn" : "info",
    [
      "Evolution has probably made the enemies better. ",
      `${who} with 20 encounters or more now ${size === 1 ? "needs" : "need"} a level about ${level(-skillChange)} lower than at first. `,
      "That shows as a fall in skill, which is measured against the enemies.",
    ],
    ["Leave room for that at level 0. ", extendRange(insight, EASY)],
  );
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

function leanAdvice(species, { trait, position, isFree }) {
  const path = ["species", species, "traits", trait.name];
  if (trait.option)
    return either(
      ["for more variety, weaken that option in your game"],
      ["take it out of ", key(...path, "choices")],
    );
  const index = !isFree || position > 0.5 ? 1 : 0;
  const verb = trait.range[index] > trait.range[1 - index] ? "lower" : "raise";
  return either(
    [
      `if that goes too far, ${verb} the ${index ? "second" : "first"} number of `,
      key(...path, "range"),
      `, now [${trait.range.join(", ")}]`,
    ],
    isFree && ["give it a price in ", key("species", species, "trade_offs")],
  );
}

function speciesFindings({ name, traits }) {
  const size = Math.max(...traits.map((trait) => recentTrait(trait).size));
  const say = (tone, words, advice) => finding(tone, [named(name), ": ", words], advice);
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
  return leans.slice(0, 2).map((lean) => say("info", leanWords(lean), leanAdvice(name, lean)));
}

const STOPPED = finding(
  "warn",
  "Results and agents are not counted while the game is on its defaults. Win rates, contents and traits here are from before the switch.",
);

const OF_DIRECTOR = [winFinding, fixedFinding, rangeFindings, evolutionFinding, contentFindings];

/** Each is `{ tone, words, advice }`. The tone is "warn", "good", "info" or "early". */
export function findingsOf(insight, { game, useDefaults } = {}) {
  const { director, species } = insight;
  const ofDirector = director ? OF_DIRECTOR.flatMap((find) => find(insight, game)) : [];
  const ofSpecies = director?.asAuthored ? [] : species.flatMap(speciesFindings);
  return [useDefaults && STOPPED, ...ofDirector, ...ofSpecies].filter(Boolean);
}
