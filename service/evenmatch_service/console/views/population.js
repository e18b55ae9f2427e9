// One population: what it is like, its families now, how they came to be, and its latest agents.

import { asAnswer, difficulty, insight } from "../api.js";
import { letterMark } from "../chart.js";
import { h, named, update } from "../dom.js";
import { agentWords, decoderOf, described, traitColumns } from "../families.js";
import { amount, count, counted, level, odds } from "../format.js";
import { linkTo } from "../routes.js";
import { bar, card, empty, heading, number, table, tile, words } from "../widgets.js";
import { FATES } from "./agent.js";
import { populationControls } from "./controls.js";
import { stateTags } from "./lists.js";
import { mixCard } from "./mix.js";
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

const marked = (text, mark) =>
  h("span.family", mark ? letterMark(mark) : h("span.letter"), named(text));

function whyAsAuthored({ authoredArm }, game) {
  if (game.summary.useDefaults) return "the game is switched to its defaults";
  if (!authoredArm) return ["the game file has ", h("code", "adapt = false"), " for it"];
  return ["this player is in the arm ", h("b", named(authoredArm)), " of the experiment"];
}

function summaryCard(detail, game) {
  const { words, agentCount } = detail.description;
  const agents = `The latest ${counted(agentCount, "agent")}`;
  const lead = words
    ? [`${agents}, on average: `, h("b", named(words)), "."]
    : `Nothing stands out in the latest ${counted(agentCount, "agent")}.`;
  return card(
    "What they are like",
    "",
    h("p.lead", agentCount ? lead : "No agent with today's traits is in play or has been scored."),
    detail.asAuthored &&
      h("p", "It now spawns enemies as authored, since ", whyAsAuthored(detail, game), "."),
  );
}

function familiesCard() {
  const [list, numbers] = [h("div"), h("div")];

  function show(families, species, markOf) {
    const [meanTitle, meanNote] = MEANS[species.selection];
    const decode = decoderOf(species);
    const ranked = families.toSorted((a, b) => b.probability - a.probability);
    const fine = species.selection === "adaptive" ? (value) => value.toFixed(3) : amount;
    const family = words("Family", ({ name }) => marked(described(decode(name)), markOf(name)));
    const columns = [
      family,
      number("Odds", ({ probability }) => [
        odds(probability),
        bar(0, probability / ranked[0].probability),
      ]),
      number("In play", ({ openCount }) => count(openCount)),
      ...(ranked.length
        ? traitColumns(ranked[0].representative, (each) => each.representative)
        : []),
    ];
    update(list, table("Families", columns, ranked));
    const detailColumns = [
      family,
      words("Code", ({ name }) => h("code", name)),
      number(meanTitle, ({ meanFitness }) => fine(meanFitness)),
      number("δ", ({ delta }) => fine(delta)),
    ];
    const note = `The code is the family's name in the API. Selection is ${species.selection}. ${meanNote} δ grows while a family waits, so that each gets a turn.`;
    update(numbers, h("p.note", note), table("Details of families", detailColumns, ranked));
  }

  const note =
    "Odds are the chance that the next agent is bred from a family. " +
    "The traits are those of the representative that it breeds from, before any level scales them.";
  const details = h("details", h("summary", "Details for programmers"), numbers);
  return { node: card("Families now", note, list, details), show };
}

function agentsCard(accounts, { game, population }) {
  const href = ({ id }) => linkTo("agent", { game, population, id });
  const columns = [
    words("Agent", ({ agent, spawnNumber }) =>
      h("a", { href: href(agent) }, `No.\u00a0${count(spawnNumber)}`),
    ),
    words("What it is like", (account) => named(agentWords(account))),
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
  const [tags, tiles] = [h("div.row"), h("dl.tiles")];
  const [absence, summary, agents] = [h("div"), h("div.stack"), h("div")];
  const [shares, families] = [sharesCard(context), familiesCard()];
  const controls = isAdmin ? populationControls(context, request) : undefined;
  const evolution = h("div.stack", tiles, shares.node, families.node);
  const body = h("div.stack", summary, evolution, agents);
  const speciesLink = (species) =>
    h("a", { href: linkTo("population", { game: game.name, species, id }) }, named(species));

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
    update(
      summary,
      summaryCard(detail, game),
      mixCard(detail.mix, "The latest waves of this population.", speciesLink),
    );
    update(agents, agentsCard(detail.agents, request));
    // In such an arm no family is ever drawn, so their odds would mislead.
    evolution.hidden = Boolean(detail.authoredArm);
    if (evolution.hidden) return;
    update(tiles, [
      tile("Families", count(census.families.length), "kinds of enemy"),
      tile(
        "Likeliest family",
        odds(Math.max(0, ...census.families.map((each) => each.probability))),
        detail.asAuthored ? "odds once the game adapts again" : "odds at the next spawn",
      ),
      tile("In play", count(census.openCount), "agents not yet reported"),
      tile("Scored", count(census.scoredCount), "agents that died or survived"),
    ]);
    families.show(census.families, species, shares.show(species, detail.periods));
  }

  const top = heading(["Population of ", named(speciesName)], id, tags);
  return { title: id, node: h("div", top, h("div.stack", absence, body, controls?.node)), refresh };
}
