// The mix of species in the latest waves, of a game or of one population.

import { h, named } from "../dom.js";
import { percent } from "../format.js";
import { bar, card, number, table, words } from "../widgets.js";

const MOST_NAMED = 3;

/** `label` makes a species' name into a cell. There is no card before the first wave. */
export function mixCard(mix, note, label = named) {
  if (!mix.length) return undefined;
  const present = mix.filter(({ budgetShare }) => budgetShare >= 0.005);
  const leaders = present.slice(0, MOST_NAMED).map(({ species, budgetShare }, index, all) => [
    index > 0 && (index === present.length - 1 ? " and " : ", "),
    `${percent(budgetShare)} on `,
    named(species),
    index === all.length - 1 && present.length > all.length && ", and the rest on others",
  ]);
  const columns = [
    words("Species", ({ species }) => label(species)),
    number("Of the budget", ({ budgetShare }) => [percent(budgetShare), bar(0, budgetShare)]),
    number("Of the agents", ({ agentShare }) => percent(agentShare)),
  ];
  return card(
    "Mix of species",
    "",
    h("p.lead", "Waves spend ", leaders, "."),
    h("p.note", note, " Offline play counts once it arrives."),
    table("Mix of species", columns, mix),
  );
}
