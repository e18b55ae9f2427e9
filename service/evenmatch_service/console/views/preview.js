// What CheckGame says of an edit: its mistakes, or its warnings, simulated players and samples.

import { h, named, patch } from "../dom.js";
import { valueIn } from "../families.js";
import { amount, counted, level } from "../format.js";
import { field, number, options, table, words } from "../widgets.js";
import { simulatedPlayers } from "./simulated.js";

export const warningList = (warnings) =>
  h(
    "ul",
    warnings.map((warning) => h("li", warning)),
  );

function speciesTable({ name, agents }) {
  const columns = agents.map((agent, index) =>
    number(`#${index + 1}`, (trait) => named(valueIn(agent, trait.name))),
  );
  return table(
    `Samples of ${name}`,
    [words(named(name), (trait) => named(trait.name)), ...columns],
    [...agents[0].traits, ...agents[0].choices],
  );
}

function sampleTables({ knobs, species }) {
  const columns = [
    words("Knob", ({ name }) => named(name)),
    number("Value", ({ value }) => amount(value)),
  ];
  return [knobs.length > 0 && table("Knobs", columns, knobs), species.map(speciesTable)];
}

export function preview({ game, goTo, reroll }) {
  const verdict = h("div.verdict", { role: "status" });
  const players = h("div.simulated");
  const tables = h("div.stack");
  const levels = h("select", { change: () => patch(tables, sampleTables(samples[levels.value])) });
  const [levelField, others] = [
    field("At level", levels),
    h("button", { click: reroll }, "Other agents"),
  ];
  const section = h(
    "div",
    { hidden: true },
    h("h2", "Samples"),
    h("div.row", levelField, others),
    tables,
  );
  const node = h("div.checked", verdict, players, section);
  let samples;

  function showMistakes(mistakes) {
    const item = ({ line, message }) =>
      h(
        "li",
        line > 0 && h("button.link", { click: () => goTo(line) }, `Line ${line}`),
        " ",
        message,
      );
    verdict.replaceChildren(
      h("p.problem", `${counted(mistakes.length, "mistake")} to fix before saving`),
      h("ul", mistakes.map(item)),
    );
  }

  function show(checked) {
    node.ariaBusy = null;
    patch(players, checked.preview && simulatedPlayers(checked.preview, game));
    section.hidden = checked.mistakes.length > 0;
    if (section.hidden) return showMistakes(checked.mistakes);
    const warnings = checked.warnings.length
      ? [
          h(
            "div.banner.warn",
            h("b", "Before you save:"),
            warningList(checked.warnings),
          ),
        ]
      : [];
    verdict.replaceChildren(h("p.done", "No mistakes."), ...warnings);
    samples = checked.samples;
    const isFirst = !levels.length;
    patch(levels, options(samples.map((sample, index) => [index, level(sample.level)])));
    if (isFirst) levels.value = Math.floor(samples.length / 2);
    levelField.hidden = samples.length < 2;
    others.hidden = !samples[0].species.length;
    patch(tables, sampleTables(samples[levels.value]));
  }

  function showFailure(message) {
    node.ariaBusy = null;
    patch(players);
    section.hidden = true;
    verdict.replaceChildren(h("p.problem", `Not checked. ${message}`));
  }

  return { node, show, showFailure, showOutdated: () => (node.ariaBusy = true) };
}
