// The overview's findings about contents.

import { either, holdAtTarget, setting } from "./advice.js";
import { contentLink, flagFinding } from "./flags.js";
import { count, counted, level, percent } from "./format.js";

const FEWEST_OF_CONTENT = 30;
const DEVIATIONS = 3;

export const isRated = (content) =>
  content.encounterCount >= FEWEST_OF_CONTENT &&
  Math.abs(content.extraLevel) > DEVIATIONS * content.extraLevelSd;

function ofFlag({ flag, contentCount, example }, director, game) {
  const found = flagFinding(flag, contentLink(game, example.content), example, director);
  const others = contentCount - 1;
  const more = ` ${counted(others, "other content")} ${others === 1 ? "has" : "have"} this flag too.`;
  return { ...found, words: [found.words, others > 0 && more] };
}

function ofDifficulty(
  { name, extraLevel, winRate, encounterCount, targetWinRate },
  director,
  game,
) {
  const hold = holdAtTarget(name, targetWinRate, director);
  const reason = targetWinRate ? "it has its own target." : [setting("content"), ' is "equalise".'];
  return {
    tone: "info",
    words: [
      contentLink(game, name),
      ` is ${extraLevel > 0 ? "harder" : "easier"} than an ordinary encounter, by about ${level(Math.abs(extraLevel))} in level.`,
      ` Players won ${percent(winRate)} of its ${count(encounterCount)} encounters.`,
      targetWinRate > 0 && ` Its own target is ${percent(targetWinRate)}.`,
    ],
    advice: hold
      ? either(["if that is not meant, ", hold])
      : ["The director offsets that, since ", reason],
  };
}

/** An example of each flag, and then the hardest and the easiest of the other contents. */
export function contentFindings({ director }, game) {
  const flagged = director.flagged.filter(({ example }) => !example.unreadable);
  const isTold = ({ name }) => flagged.some(({ example }) => example.content === name);
  const rated = director.contents
    .filter((content) => isRated(content) && !isTold(content))
    .toSorted((a, b) => b.extraLevel - a.extraLevel);
  const extremes = [
    rated.find((each) => each.extraLevel > 0),
    rated.findLast((each) => each.extraLevel < 0),
  ];
  return [
    ...flagged.map((each) => ofFlag(each, director, game)),
    ...extremes.filter(Boolean).map((each) => ofDifficulty(each, director, game)),
  ];
}
