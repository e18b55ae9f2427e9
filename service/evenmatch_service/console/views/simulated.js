// What an edit does to simulated players, and what they cannot show.

import { h, named } from "../dom.js";
import { amount, count, counted, level, percent } from "../format.js";
import { number, table, words } from "../widgets.js";

const KINDS = ["Weak", "Middling", "Strong"];
const FEW_ENCOUNTERS = 100;

const standing = ({ tooHard, tooEasy }) => (tooHard ? "Too hard" : tooEasy ? "Too easy" : "No");
const knobOf = (name) => (players) => amount(players.knobs.find((it) => it.name === name)?.value);

/** Each has a label, and what each kind of player has before and after. */
function rowsOf({ before, after, traits }) {
  const row = (label, read) => ({ label, was: before.map(read), now: after.map(read) });
  const isChanged = ({ was, now }) => now.some((value, n) => value !== was[n]);
  const amounts = (values) => KINDS.map((_, n) => amount(values[n]));
  const numbers = [
    ...after[0].knobs.map(({ name }) => row(named(name), knobOf(name))),
    ...traits.map((each) => ({
      label: [named(each.species), ": ", named(each.trait)],
      was: before.length ? amounts(each.before) : [],
      now: amounts(each.after),
    })),
  ];
  return [
    row("Wins at first", (players) => percent(players.earlyWinRate)),
    row("Wins later", (players) => percent(players.winRate)),
    row("Opponent level", (players) => level(players.opponentLevel)),
    "allyLevel" in after[0] && row("Ally level", (players) => level(players.allyLevel)),
    row("Beyond the range", standing),
    ...numbers.filter(isChanged),
  ].filter(Boolean);
}

function armTable(preview) {
  const { arm, after } = preview;
  const column = (kind, n) =>
    number(kind, ({ was, now }) =>
      !was[n] || was[n] === now[n] ? now[n] : [`${was[n]} `, h("b", `→\u00a0${now[n]}`)],
    );
  const advice = (players, n) =>
    players.remedy && h("p", `To reach ${KINDS[n].toLowerCase()} players, ${players.remedy}.`);
  return [
    arm && h("h3", "Arm ", named(arm)),
    table(
      arm ? `Simulated players in ${arm}` : "Simulated players",
      [words("Players", ({ label }) => label), ...KINDS.map(column)],
      rowsOf(preview),
    ),
    after.map(advice),
  ];
}

function unknowns({ unsimulatedChanges: changes, unsimulatedChangeCount: total, arms }) {
  const item = ({ name, before, after }) =>
    h(
      "li",
      h("code", name),
      before || after
        ? [": ", named(before || "not set"), " → ", named(after || "not set")]
        : " is another file",
    );
  return h(
    "div.banner.warn",
    h("b", "Only real play can show how these change the odds:"),
    h(
      "ul",
      changes.map(item),
      total > changes.length && h("li", `and ${count(total - changes.length)} more`),
    ),
    arms.length > 0 &&
      "The table shows the knobs and traits that players will meet at first. Its win rates take each level to be as hard as it is today. The director relearns that from the results.",
  );
}

const basis = (encounterCount) =>
  encounterCount < FEW_ENCOUNTERS
    ? `The game has learned from only ${counted(encounterCount, "encounter")}, so their odds are mostly assumed, or come from its starting knowledge.`
    : `Their odds follow what the game has learned from ${counted(encounterCount, "encounter")}.`;

export const simulatedPlayers = (preview, game) => [
  preview.unsimulatedChangeCount > 0 && unknowns(preview),
  preview.arms.length > 0 && [
    h("h2", "Simulated players"),
    game.summary.useDefaults && h("p", "This is for when the game leaves its defaults."),
    preview.arms.map(armTable),
    h(
      "p.note",
      "An arrow marks what the edit changes. The players are better than 10%, 50% and 90% of your newcomers. Each plays 40 encounters, alone and on ordinary content, and never improves or quits. “At first” is the first five, and the other rows are the last 20. Traits are as authored, before they evolve. ",
      basis(preview.learnedEncounterCount),
    ),
  ],
];
