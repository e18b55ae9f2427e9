// What an edit does to simulated players, and what they cannot show.

import { h, named } from "../dom.js";
import { amount, count, counted, level, percent } from "../format.js";
import { number, table, words } from "../widgets.js";

const KINDS = ["Weak", "Middling", "Strong"];
const FEW_ENCOUNTERS = 100;

const standing = ({ tooHard, tooEasy }) => (tooHard ? "Too hard" : tooEasy ? "Too easy" : "No");
const knobOf = (name) => (players) => amount(players.knobs.find((it) => it.name === name)?.value);

function armTable({ arm, before, after }) {
  const isChanged = (read) => after.some((it, n) => !before[n] || read(it) !== read(before[n]));
  const knobs = after[0].knobs.map(({ name }) => [named(name), knobOf(name)]);
  const rows = [
    ["Wins at first", (players) => percent(players.earlyWinRate)],
    ["Wins later", (players) => percent(players.winRate)],
    ["Opponent level", (players) => level(players.opponentLevel)],
    "allyLevel" in after[0] && ["Ally level", (players) => level(players.allyLevel)],
    ["Beyond the range", standing],
    ...knobs.filter(([, read]) => isChanged(read)),
  ].filter(Boolean);
  const column = (kind, n) =>
    number(kind, ([, read]) => {
      const [was, now] = [before[n] && read(before[n]), read(after[n])];
      return !was || was === now ? now : [`${was} `, h("b", `→\u00a0${now}`)];
    });
  const advice = (players, n) =>
    players.remedy && h("p", `To reach ${KINDS[n].toLowerCase()} players, ${players.remedy}.`);
  return [
    arm && h("h3", "Arm ", named(arm)),
    table(
      arm ? `Simulated players in ${arm}` : "Simulated players",
      [words("Players", ([label]) => label), ...KINDS.map(column)],
      rows,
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
    h("b", "These changes cannot be simulated:"),
    h(
      "ul",
      changes.map(item),
      total > changes.length && h("li", `and ${count(total - changes.length)} more`),
    ),
    arms.length > 0 &&
      "The figures below take each level to be as hard as it is today. If you change a scale, a trait or a knob, only real play can show how hard a level has become. The director relearns that from the results.",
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
      "An arrow marks what the edit changes. The players are better than 10%, 50% and 90% of your newcomers. Each plays 40 encounters, alone and on ordinary content, and never improves or quits. “At first” is the first five, and the other rows are the last 20. ",
      basis(preview.learnedEncounterCount),
    ),
  ],
];
