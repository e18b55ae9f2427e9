// Why a content deserves a look, and what to change about it.

import {
  EASY,
  HARD,
  contentTarget,
  either,
  extendContent,
  helpSooner,
  holdAtTarget,
} from "./advice.js";
import { h, named } from "./dom.js";
import { amount, count, percent, tenths, time } from "./format.js";
import { linkTo } from "./routes.js";

const ease = ({ content, targetWinRate }, director) =>
  holdAtTarget(content, targetWinRate, director) || extendContent(content, director, EASY);
const harden = ({ content, targetWinRate }, director) =>
  holdAtTarget(content, targetWinRate, director) || extendContent(content, director, HARD);

const changed = (way, mend) => ({
  label: `Got ${way}`,
  tone: "warn",
  invitesReset: true,
  facts: ({ changeTime }) => `has got ${way}. That was first seen at ${time(changeTime)}.`,
  advice: (summary, director) => [
    "If you rebuilt it, reset it. ",
    either(["if the change was not meant, undo it"], mend(summary, director)),
  ],
});

const offTarget = (side, often, end) => ({
  label: `${side} its target`,
  tone: "warn",
  facts: ({ targetWinRate }) =>
    `is won too ${often} at the first try, for its own target of ${percent(targetWinRate)}.`,
  advice: ({ content }, director) => either(extendContent(content, director, end)),
});

const FLAGS = {
  CONTENT_FLAG_UNWINNABLE: {
    label: "Seems broken",
    tone: "warn",
    invitesReset: true,
    facts: () => "seems broken: almost nobody wins it now.",
    advice: ({ content }, director) => [
      either(["mend whatever stops a win"], extendContent(content, director, EASY)),
      " Then reset it.",
    ],
  },
  CONTENT_FLAG_GOT_HARDER: changed("harder", ease),
  CONTENT_FLAG_GOT_EASIER: changed("easier", harden),
  CONTENT_FLAG_STUCK: {
    label: "Players get stuck",
    tone: "warn",
    facts: ({ play }) =>
      `holds players up: ${play.triesToWin ? `a first win takes ${tenths(play.triesToWin)} tries` : "nobody has won it"}.`,
    advice: (summary, director) => either(ease(summary, director), helpSooner(director)),
  },
  CONTENT_FLAG_LEAVING: {
    label: "Players leave",
    tone: "warn",
    facts: ({ play }) =>
      `is where ${count(play.leftCount)} of the ${count(play.reachedCount)} players who reached it left, which is far more than elsewhere.`,
    advice: ({ content, targetWinRate }, director) =>
      either([
        "if its difficulty is why, set ",
        contentTarget(content, director),
        ` above ${amount(targetWinRate ?? director.targetWinRate)}`,
      ]),
  },
  CONTENT_FLAG_BELOW_TARGET: offTarget("Below", "rarely", EASY),
  CONTENT_FLAG_ABOVE_TARGET: offTarget("Above", "often", HARD),
  CONTENT_FLAG_UNLOSABLE: {
    label: "Cannot be lost",
    tone: "info",
    invitesReset: true,
    facts: () => "seems impossible to lose.",
    advice: ({ content }, director) => {
      const [verb, ...rest] = extendContent(content, director, HARD);
      return [either([`unless it is a tutorial, ${verb}`, ...rest]), " Then reset it."];
    },
  },
};

export const flagTag = (flag) => h(`span.tag.${FLAGS[flag].tone}`, FLAGS[flag].label);
export const invitesReset = (flags) => flags.some((flag) => FLAGS[flag].invitesReset);

export const contentLink = (game, id) =>
  h("a", { href: linkTo("content", { game, id }) }, named(id));

/** `subject` stands for the content, at the start of the sentence. */
export function flagFinding(flag, subject, summary, director) {
  const { tone, facts, advice } = FLAGS[flag];
  return { tone, words: [subject, " ", facts(summary)], advice: advice(summary, director) };
}
