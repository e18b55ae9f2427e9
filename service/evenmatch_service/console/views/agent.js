// "Why this enemy?": one agent from a bug report, and how it came to be drawn.

import { asAnswer, insight } from "../api.js";
import { h, named, update } from "../dom.js";
import { agentWords, decoderOf, valueIn } from "../families.js";
import { amount, count, level, odds } from "../format.js";
import { idMeant, trimmed } from "../pasted.js";
import { go, linkTo } from "../routes.js";
import {
  card,
  empty,
  field,
  form,
  heading,
  idInput,
  number,
  table,
  tile,
  words,
} from "../widgets.js";

export const FATES = {
  FATE_ALIVE: "In play",
  FATE_DIED: "Died",
  FATE_SURVIVED: "Survived",
  FATE_UNUSED: "Unused",
};

const FORGOTTEN =
  "The service no longer keeps this agent: it was never played, or 32 others have been scored since.";

function reasons(account, species) {
  if (account.mayBeFromDevice)
    return "The service did not breed it. It is as authored, or the player's device bred it while offline.";
  if (account.odds === undefined)
    return "It is as authored, so evolution had no part in it. That happens in an experiment's control arm, and whenever the game does not adapt.";
  const mutation =
    species.selection === "thesis" ? " A mutation may then have put it in another family." : "";
  const frequency =
    account.odds > 0 && account.odds <= 0.4
      ? `, or about one spawn in ${count(Math.round(1 / account.odds))}`
      : "";
  return `The family that it was bred from was drawn at odds of ${odds(account.odds)}${frequency}. Families that do well against this player get better odds, and the rest still get a turn now and then.${mutation}`;
}

function traitsCard({ agent, level }, species) {
  const isKnown = (name) => [...agent.traits, ...agent.choices].some((each) => each.name === name);
  const names = [...new Set(species.traits.map(({ name }) => name))];
  const domain = (name) => {
    const entries = species.traits.filter((trait) => trait.name === name);
    return entries[0].option
      ? named(entries.map(({ option }) => option).join(", "))
      : entries[0].range.map(amount).join(" to ");
  };
  const columns = [
    words("Trait", named),
    number("Value", (name) =>
      isKnown(name) ? h("b", named(valueIn(agent, name))) : h("span.note", "no longer known"),
    ),
    words("Defined now as", domain),
  ];
  const note = [
    "As it was spawned.",
    level !== undefined && " The level may scale a trait past its range.",
    !names.every(isKnown) &&
      " A value is no longer known if its trait may have been edited or added since.",
  ];
  return card("Traits", note, table("Traits", columns, names));
}

function familyDetails({ agent }, species) {
  if (!agent.family)
    return h("p", "Its family is no longer known, since the traits have been edited.");
  const codes = decoderOf(species)(agent.family);
  const columns = [
    words("Code", ({ code }) => h("code", code)),
    words("Means", ({ meaning }) => named(meaning)),
  ];
  return [
    h("p", "Its family's name in the API is ", h("code", agent.family), "."),
    table("Parts of the family's name", columns, codes),
  ];
}

function explanation(account, species, { game, population }) {
  const href = linkTo("population", { game, species: species.name, id: population });
  return [
    h("div.pair", [
      card(["Why this ", named(species.name)], "", [
        h("p.lead", "Among its species: ", h("b", named(agentWords(account))), "."),
        h("p", reasons(account, species)),
        h("p", h("a", { href }, "See its population")),
      ]),
      traitsCard(account, species),
    ]),
    h("dl.tiles", [
      tile("Drawn at odds", odds(account.odds), `spawn number ${count(account.spawnNumber)}`),
      tile(
        "Level",
        level(account.level),
        account.level === undefined ? "spawned unscaled" : "as the game asked",
      ),
      tile("Fate", FATES[account.fate], ""),
      tile(
        "Fitness",
        amount(account.fitness),
        account.fitness === undefined ? "not reported yet" : "from its reported stats",
      ),
    ]),
  ];
}

export function agentView({ game, fields }) {
  const [population, id] = [idInput(fields.population), idInput(fields.id)];
  const find = async () => {
    const agentId = trimmed(id.value);
    const lookUp = (typed) => insight("GetAgent", { game: game.name, population: typed, agentId });
    const meant = await idMeant(population.value, lookUp);
    go("agent", { game: game.name, population: meant, id: agentId });
  };
  const finder = form(
    find,
    field("Population id", population),
    field("Agent id", id),
    h("button.primary", "Look up"),
  );
  const note =
    "Give the population and the agent's id, as your game got it. An agent is kept while it is in play, and then among the last 32 that were scored.";
  const [result, family] = [h("div.stack"), h("div")];
  const details = h(
    "details.card",
    { hidden: true },
    h("summary", "Details for programmers"),
    family,
  );
  const request = { game: game.name, population: fields.population, agentId: fields.id };
  const asked = { ...request, allowForgotten: true };
  let seen;

  async function refresh() {
    if (!fields.id) return;
    const { account, refusal } = await insight("GetAgent", asked).catch(asAnswer);
    const { revision } = game.summary;
    // In a busy population an agent is forgotten within seconds, perhaps while someone reads of it.
    // One that was deleted or reset must go, and so must one whose species may have been edited.
    const stays = seen?.revision === revision && !account && !refusal;
    if (!stays) seen = { account, revision };
    const found = seen.account;
    const species = game.shape.species.find(({ name }) => name === found?.species);
    const gone = !account && h("p.note", FORGOTTEN, " This is how it was last seen.");
    update(
      result,
      species ? [explanation(found, species, request), gone] : empty(refusal?.message ?? FORGOTTEN),
    );
    details.hidden = !species;
    update(family, species && familyDetails(found, species));
  }

  const title = "Why this enemy?";
  return {
    title,
    node: h(
      "div",
      heading("", title),
      h("div.stack", h("section.card", h("p.note", note), finder), result, details),
    ),
    refresh,
  };
}
