// What to change in the game file: a key, and a direction.
//
// A change is a list of words that begins with a verb in lower case. `either` makes sentences of it.

import { h, named } from "./dom.js";
import { amount } from "./format.js";

const inToml = (name) => (/^[\w-]+$/.test(name) ? name : JSON.stringify(name));
export const key = (...path) => h("code", named(path.map(inToml).join(".")));
export const setting = (name) => key("director", name);
const pair = (ends) => `[${ends.join(", ")}]`;

/** One that is false is left out. */
export const either = (...changes) =>
  changes
    .filter(Boolean)
    .map(([verb, ...rest], index) => [
      index ? ` Or ${verb}` : verb[0].toUpperCase() + verb.slice(1),
      rest,
      ".",
    ]);

/** The two ends of the range of levels. `index` is that end's place in a `scale` or a `range`. */
export const EASY = { index: 0, place: "first", name: "easy", more: "easier" };
export const HARD = { index: 1, place: "second", name: "hard", more: "harder" };

/** Ranges may run downhill, so the way out is away from the other end. */
const outward = (ends, { index }) => (ends[index] < ends[1 - index] ? "lower" : "raise");
const canWiden = (ends, end) =>
  ends[0] !== ends[1] && !(ends[end.index] === 0 && outward(ends, end) === "lower");
const widen = (path, ends, end) => [
  `${outward(ends, end)} the ${end.place} number of `,
  key(...path),
  `, now ${pair(ends)}`,
];

const opponentsOf = (species) => species.filter((each) => !each.followsAlly);
export const evolvingOpponents = (species) =>
  opponentsOf(species).filter(({ traits }) => traits.some(({ periods }) => periods.length));
const knobFor = ({ knobs }, end) =>
  knobs.find(({ range, followsAlly }) => !followsAlly && canWiden(range, end));

function scaleChange(species, end) {
  const evolving = evolvingOpponents(species);
  const numbers = (evolving.length ? evolving : opponentsOf(species)).flatMap(({ name, traits }) =>
    traits
      .filter((trait) => !trait.option)
      .map(({ name: trait, scale }) => ({ path: ["species", name, "traits", trait], scale })),
  );
  const scaled = numbers.find(({ scale }) => canWiden(scale, end));
  if (scaled) return widen([...scaled.path, "scale"], scaled.scale, end);
  const plain = numbers.find(({ scale }) => scale[0] === scale[1]);
  return (
    plain && [
      "make a trait follow the level, as with ",
      key(...plain.path, "scale"),
      " = [0.5, 1.5] if more of it is stronger",
    ]
  );
}

/** How to give the director levels beyond one end of those that it has. */
export function extendRange({ director, species }, end) {
  const { minOpponentLevel: floor, maxOpponentLevel: ceiling, settings } = director;
  if (end === EASY && floor > 0)
    return either(["lower ", setting("min_opponent_level"), `, now ${floor}`]);
  if (end === HARD && ceiling < 1)
    return either(["raise ", setting("max_opponent_level"), `, now ${ceiling}`]);
  if (settings.hasOpponentLadder)
    return either([`add ${end.more} rungs to `, setting("opponent_ladder")]);
  const knob = knobFor(settings, end);
  const changes = [
    scaleChange(species, end),
    knob && widen(["director", "knobs", knob.name, "range"], knob.range, end),
  ].filter(Boolean);
  const anew = ["add a knob to ", setting("knobs"), ` that makes level ${end.index} ${end.more}`];
  return changes.length ? either(...changes) : either(anew);
}

const inSheet = (column) => [h("code", named(column)), " in its row of the level sheet"];

/** The same, for one content. */
export function extendContent(name, { settings }, end) {
  const knob = knobFor(settings, end);
  if (!knob) {
    const where = settings.hasLevelSheet ? setting("knobs") : key("contents", name, "knobs");
    return ["add a knob to ", where, ` that makes its level ${end.index} ${end.more}`];
  }
  const verb = outward(knob.range, end);
  if (settings.hasLevelSheet) return [`${verb} `, inSheet(`${knob.name}_${end.name}`)];
  return [
    `${verb} the ${end.place} number of `,
    key("contents", name, "knobs", knob.name, "range"),
    `, which is ${pair(knob.range)} by default`,
  ];
}

export const contentTarget = (name, { settings }) =>
  settings.hasLevelSheet ? inSheet("target_win_rate") : key("contents", name, "target_win_rate");

/** False if the director already offsets the content's difficulty. */
export const holdAtTarget = (name, ownTarget, director) =>
  !ownTarget &&
  !director.settings.equalises && [
    "set ",
    contentTarget(name, director),
    ` to ${amount(director.targetWinRate)}, so that the director offsets its difficulty`,
  ];

export function helpSooner({ settings: { helpAfter } }) {
  if (!helpAfter) return ["set ", setting("help_after"), " to 3, so that it eases after losses"];
  return helpAfter > 1 && ["lower ", setting("help_after"), `, now ${helpAfter}`];
}
