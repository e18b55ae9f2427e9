// What each species is like over all of its populations, and which of its traits are winning.

import { h, named } from "../dom.js";
import { leanOf, recentTrait, valueAt } from "../findings.js";
import { NONE, amount, count, percent } from "../format.js";
import { card, empty, number, sparkline, table, tag, words } from "../widgets.js";
import { mixCard } from "./mix.js";

const valueText = (trait, position) =>
  position === undefined
    ? NONE
    : trait.option
      ? percent(position)
      : amount(valueAt(trait, position));

function title({ name, option, rivals }) {
  return [
    named(name),
    option && [": ", named(option)],
    rivals.length > 0 && h("span.note", " against ", named(rivals.join(", "))),
  ];
}

function standing(trait) {
  const leaning = leanOf(trait);
  if (!leaning) return "";
  if (!leaning.isFree) return tag("Winning");
  return tag(leaning.lean * (trait.range[1] - trait.range[0]) > 0 ? "Runs high" : "Runs low");
}

/** Up is a higher value, even in a range that runs downhill. */
function trend({ periods, evenPosition, range }) {
  const height = (position) => (range[0] > range[1] ? 1 - position : position);
  return sparkline(
    periods.map(({ position }) => height(position)),
    height(evenPosition),
  );
}

function lead({ words, agentCount }) {
  if (!agentCount) return h("p.lead", "Too early to say what they are like.");
  const agents = `The last ${count(agentCount)} that were bred`;
  return words
    ? h("p.lead", `${agents}, on average: `, h("b", named(words)), ".")
    : h("p.lead", `${agents} lean no one way. Each population may still have its own favourite.`);
}

function speciesCard({ name, traits, description }, leftOut) {
  const heading = ["Traits of ", named(name)];
  if (!traits.some(({ periods }) => periods.length))
    return card(heading, "", empty("None has been bred with these traits yet.", leftOut));
  const columns = [
    words("Trait", title),
    words("Standing", standing),
    number("Lately", (trait) => h("b", valueText(trait, recentTrait(trait).position))),
    number("Earliest", (trait) => valueText(trait, trait.periods[0]?.position)),
    number("If even", (trait) => valueText(trait, trait.evenPosition)),
    number("Range", ({ option, range }) =>
      option ? "share of agents" : `${amount(range[0])} to ${amount(range[1])}`,
    ),
    words("Over time", trend),
  ];
  const note =
    "The average agent bred in all populations, before any level scales it. " +
    "The dashes are where it would be if nothing were favoured. " +
    "An edit of a trait's range, options or rivals starts its history again.";
  return card(
    heading,
    "",
    lead(description),
    h("p.note", note, leftOut),
    table(`Traits of ${name}`, columns, traits),
  );
}

const leftOut = (arms) =>
  arms.length > 0 && [
    arms.length > 1 ? " The arms " : " The arm ",
    named(arms.join(", ")),
    arms.length > 1 ? " meet" : " meets",
    " enemies as authored, and those are left out.",
  ];

/** Of a GetGameInsight. */
export function enemyCards({ species, mix, authoredArms }) {
  const note = ["The latest waves of all populations that evolve.", leftOut(authoredArms)];
  return [mixCard(mix, note), species.map((each) => speciesCard(each, leftOut(authoredArms)))];
}
