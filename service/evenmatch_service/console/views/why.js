// "Why this level?": each cause of one encounter's opponent level, with what it added.

import { KINDS, causeOf } from "../causes.js";
import { h, named } from "../dom.js";
import { count, level, percent, signed, time } from "../format.js";
import { bar, card, empty, number, table, words } from "../widgets.js";
import { isDeviceChosen, isScored } from "./encounters.js";

const TITLE = "Why this level?";
const LIST = new Intl.ListFormat("en-GB");

/** It is the running level that is rounded, so that the parts add up as they are shown. */
function stepsOf({ explanation: { parts }, opponentLevel }, hasPacing) {
  let [exact, before] = [0, 0];
  return parts.map((part, index) => {
    exact = index === parts.length - 1 ? opponentLevel : exact + part.level;
    const step = { ...causeOf(part, hasPacing), before, after: Math.round(exact * 100) / 100 };
    before = step.after;
    return step;
  });
}

function stepsTable(steps) {
  const levels = steps.map(({ after }) => after);
  const [least, most] = [Math.min(0, ...levels), Math.max(1, ...levels)];
  const place = (value) => (value - least) / (most - least);
  const columns = [
    words("Cause", ({ title, words, key }) => [
      h("b", title),
      h("p.note", words, key && [" See ", h("code", key), "."]),
    ]),
    number("Added", ({ before, after }) => signed(after - before)),
    number("Level so far", ({ before, after }) => [
      h("b", level(after)),
      bar(place(before), place(after), place(after)),
    ]),
  ];
  return h("div.causes", table("Causes of the level", columns, steps));
}

function levelsOf({ opponentLevel, allyLevel }) {
  return [
    "opponent level ",
    h("b", level(opponentLevel)),
    allyLevel !== undefined && `, beside an ally at ${level(allyLevel)}`,
    ".",
  ];
}

function aboutNext(next) {
  const where = next.isOnNewContent ? ", on a content that is new to them" : "";
  return [
    h("p.lead", "Their next encounter would have ", levelsOf(next)),
    h(
      "p.note",
      `That is alone and in their usual conditions${where}, unless the game's code asks for something else.`,
    ),
  ];
}

function aboutPlayed(encounter) {
  const { content, partySize, winChance, targetWinRate, explanation } = encounter;
  const name = [
    `Encounter No.\u00a0${count(encounter.number)}`,
    content && [", on ", named(content), ","],
  ];
  return [
    h("p.lead", name, " had ", levelsOf(encounter)),
    h(
      "p.note",
      `Its predicted ${isScored(encounter) ? "score" : "chance"} was ${percent(winChance)}, and its target ${percent(targetWinRate)}.`,
      partySize > 1 && ` It was for a party of ${count(partySize)}.`,
      explanation.isTeammate && " They were a teammate, so the rows after Party are the host's.",
      explanation.arm && [" It was played in the arm ", h("b", named(explanation.arm)), "."],
      isDeviceChosen(encounter) &&
        ` The device chose its level, and its result arrived ${time(encounter.arrivalTime)}.`,
    ),
  ];
}

/** `asked` is an encounter's number, or "next". Without one, it is the latest that has causes. */
export function whyCard(asked, encounters, next, hasPacing) {
  const explained = encounters.filter(({ explanation }) => explanation);
  let chosen = explained.at(-1) ?? next;
  if (asked)
    chosen = asked === "next" ? next : explained.find((each) => `${each.number}` === asked);
  if (!chosen)
    return card(
      TITLE,
      "",
      empty("That encounter is not among those kept, which are listed below."),
    );
  const steps = stepsOf(chosen, hasPacing);
  const idle = KINDS.filter((kind) => !steps.some((step) => step.kind === kind));
  return card(
    TITLE,
    "",
    chosen === next ? aboutNext(next) : aboutPlayed(chosen),
    stepsTable(steps),
    idle.length > 0 && h("p.note", `Added nothing: ${LIST.format(idle)}.`),
  );
}
