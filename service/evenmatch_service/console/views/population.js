// One population: its families now, how they came to be, and its latest agents.

import { asAnswer, difficulty, insight } from "../api.js";
import { letterMark } from "../chart.js";
import { h, named, update } from "../dom.js";
import { decoderOf, described, traitColumns } from "../families.js";
import { amount, count, level, odds } from "../format.js";
import { linkTo } from "../routes.js";
import { bar, card, empty, heading, number, table, tile, words } from "../widgets.js";
import { FATES } from "./agent.js";
import { populationControls } from "./controls.js";
import { stateTags } from "./lists.js";
import { sharesCard } from "./shares.js";

const MEANS = {
  adaptive: [
    "Worth",
    "Worth is roughly the chance that a family is the best against this player just now. It is not a score in the game's units.",
  ],
  thesis: [
    "Mean fitness",
    "Mean fitness is what a family's living members have scored so far, or its last three if none has reported.",
  ],
};

const familyName = (name, mark) =>
  h("span.family", mark ? letterMark(mark) : h("span.letter"), h("code", name));

function familiesCard(families, species, markOf) {
  const [meanTitle, meanNote] = MEANS[species.selection];
  const decode = decoderOf(species);
  const ranked = families.toSorted((a, b) => b.probability - a.probability);
  const fine = species.selection === "adaptive" ? (value) => value.toFixed(3) : amount;
  const columns = [
    words("Family", ({ name }) =>
      h("div.wide", familyName(name, markOf(name)), h("bdi.note", described(decode(name)))),
    ),
    number("Odds", ({ probability }) => [
      odds(probability),
      bar(0, probability / ranked[0].probability),
    ]),
    number(meanTitle, ({ meanFitness }) => fine(meanFitness)),
    number("δ", ({ delta }) => fine(delta)),
    number("In play", ({ openCount }) => count(openCount)),
    ...(ranked.length
      ? traitColumns(ranked[0].representative, (family) => family.representative)
      : []),
  ];
  const note =
    `Odds are the chance that the next agent is bred from a family. ${meanNote} δ grows while a family waits, so that each gets a turn. ` +
    "The traits are those of the representative that it breeds from, before any level scales them.";
  return card("Families now", note, table("Families", columns, ranked));
}

function agentsCard(accounts, { game, population }, markOf) {
  const href = ({ id }) => linkTo("agent", { game, population, id });
  const columns = [
    words("Agent", ({ agent }) => h("a", { href: href(agent) }, h("code", agent.id))),
    words("Family", ({ agent }) => familyName(agent.family, markOf(agent.family))),
    words("Fate", ({ fate }) => FATES[fate]),
    number("Level", (account) => level(account.level)),
    number("Drawn at odds", (account) => odds(account.odds)),
    number("Fitness", (account) => amount(account.fitness)),
  ];
  const list = accounts.length
    ? table("Recent agents", columns, accounts)
    : empty("None is in play or has been scored.");
  return card("Recent agents", "Newest first. Open one to see why it appeared.", list);
}

export function populationView(context) {
  const {
    game,
    fields: { id = "", species: speciesName = "" },
    isAdmin,
  } = context;
  const request = { game: game.name, species: speciesName, population: id };
  const [tags, absence, tiles, families, agents] = [
    h("div.row"),
    h("div"),
    h("dl.tiles"),
    h("div"),
    h("div"),
  ];
  const shares = sharesCard(context);
  const controls = isAdmin ? populationControls(context, request) : undefined;
  const body = h("div.stack", tiles, shares.node, families, agents);

  async function refresh() {
    const both = Promise.all([
      difficulty("GetPopulation", request),
      insight("GetPopulationInsight", request),
    ]);
    const { census, detail, refusal } = await both.then(
      ([census, detail]) => ({ census, detail }),
      asAnswer,
    );
    const species = game.shape.species.find(({ name }) => name === speciesName);
    body.hidden = Boolean(refusal) || !species;
    update(absence, refusal && empty(refusal.message));
    const playerLink =
      game.shape.director &&
      h("a", { href: linkTo("player", { game: game.name, id }) }, "The player with this id");
    update(tags, detail && [stateTags(detail), playerLink]);
    controls?.show(detail, refusal);
    if (body.hidden) return;
    update(tiles, [
      tile("Families", count(census.families.length), `under ${species.selection} selection`),
      tile(
        "Likeliest family",
        odds(Math.max(0, ...census.families.map((each) => each.probability))),
        game.summary.useDefaults || game.shape.director?.asAuthored
          ? "odds once the game adapts again"
          : "odds at the next spawn",
      ),
      tile("In play", count(census.openCount), "agents not yet closed"),
      tile("Scored", count(census.scoredCount), "agents that died or survived"),
    ]);
    const markOf = shares.show(species, detail.periods);
    update(families, familiesCard(census.families, species, markOf));
    update(agents, agentsCard(detail.agents, request, markOf));
  }

  const top = heading(["Population of ", named(speciesName)], id, tags);
  return { title: id, node: h("div", top, h("div.stack", absence, body, controls?.node)), refresh };
}
