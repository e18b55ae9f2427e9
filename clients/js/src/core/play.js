// The game as the device runs it: the open encounter, the agents in play, and what they teach.

import { Agent } from "./agent.js";
import { clip } from "./arithmetic.js";
import { Chance } from "./chance.js";
import { Director, setsOpponentLevel, spanOf } from "./director.js";
import { asRecord, child, children, filled, isNumber, number, table, text } from "./documents.js";
import { Encounter } from "./encounter.js";
import { quote } from "./log.js";
import { Outbox } from "./outbox.js";
import { express } from "./plan.js";
import { MOST_POOLS, Population } from "./population.js";
import * as version1 from "./version-1.js";
import { LARGEST_WAVE, offerOf, spend } from "./waves.js";

/** @import { Fate, Result } from "../../types/common.js" */

const MOST_IN_PLAY = 1024;
const MOST_SUSPENDED = 2048;
const RESULTS = ["won", "lost", "scored", "quit", "cancelled"];

/** It is one player's. It sends nothing itself, and so works the same with no service. */
export class Play {
  #context;
  #chance;
  /** The ids that are in the game's saves, and whether each has counted since. */
  #suspended;
  /** @type {Map<string, Population>} */
  populations = new Map();
  /** @type {Encounter | null} */
  encounter = null;
  /** @type {Map<string, Agent>} */
  agents = new Map();

  /** @param {Context} context @param {Doc} saved */
  constructor(context, saved) {
    this.#context = context;
    this.#chance = new Chance(context.settings.seed);
    this.outbox = new Outbox(context, saved);
    this.director = new Director(context.plan, saved);
    for (const [name, each] of Object.entries(child(saved.populations))) this.population(name, child(each));
    const names = context.settings.species.length ? context.settings.species : [...context.plan.species.keys()];
    for (const name of names.slice(0, MOST_POOLS)) this.population(name).wantedCount = 1;
    this.#suspended = new Map(Object.entries(child(saved.suspended)));
    this.restore(saved);
  }

  /** All but the outbox, which is kept as JSON. */
  saved() {
    return {
      device: this.outbox.device,
      lastNumber: this.outbox.lastNumber,
      populations: asRecord(Array.from(this.populations, ([name, each]) => [name, each.saved()])),
      suspended: asRecord(this.#suspended),
      ...this.director.saved(),
      ...this.#inPlay(),
    };
  }

  /** @param {string} species */
  population(species, saved = {}) {
    const population = this.populations.get(species) ?? new Population(saved);
    this.populations.set(species, population);
    return population;
  }

  /** At the service's levels if it has quoted any. @param {Doc} brief @param {Doc} [quoted] */
  begin(brief, quoted) {
    const { plan, clock, log } = this.#context;
    const levels = quoted ?? this.director.choose(brief);
    const [opponent, ally] = [number(levels.opponentLevel), number(levels.allyLevel)];
    const opponentLevel = plan.nearest("opponent", opponent, ...spanOf(quoted ? {} : brief))?.level ?? opponent;
    const allyLevel = plan.nearest("ally", ally)?.level ?? ally;
    const source = plan.isDirected ? (quoted ? "service" : plan.source) : "none";
    const knobs = this.director.knobs(text(brief.content), opponentLevel, allyLevel);
    const played = { id: this.outbox.newId(), brief, beganAtS: clock(), opponentLevel, allyLevel };
    this.encounter = new Encounter({ ...levels, ...played, source, arm: plan.rules.arm, knobs }, plan, log);
  }

  /** Closes the encounter alone. False if it is cancelled. @param {Result} result @param {Doc} [details] */
  count(result, details = {}) {
    const [encounter, key] = [this.encounter, result === "scored" ? "score" : "margin"];
    this.encounter = null;
    if (!RESULTS.includes(result) || (result === "scored" && !isNumber(details.score))) {
      const message = `a result must be one of ${RESULTS.join(", ")}, and a score a number, so this one is cancelled.`;
      this.#context.log.once("result", message);
      return false;
    }
    if (!encounter || result === "cancelled") return false;
    if (encounter.source === "none" || !this.#counts(encounter.id)) return true;
    const { id, brief, beganAtS, opponentLevel, allyLevel, source } = encounter.saved();
    /** @type {Doc} */
    const played = { id, brief, beganAtS, opponentLevel, allyLevel, source, result: `RESULT_${result.toUpperCase()}` };
    if (isNumber(details[key])) played[key] = clip(details[key]);
    if (details.assisted) played.assisted = true;
    this.director.learn(played);
    this.outbox.add("encounter", played);
    return true;
  }

  /** An open encounter is a quit, unless a save holds it. */
  abandon() {
    if (this.encounter) this.clear(this.count(this.#suspended.has(this.encounter.id) ? "cancelled" : "quit"));
  }

  /** @param {string} species */
  nextAgent(species, levels = this.#levels()) {
    const { plan, log } = this.#context;
    const rules = plan.species.get(species);
    if (!rules) {
      if (plan.hasRules) log.lacks("the game", "species", species, [...plan.species.keys()]);
      return new Agent({ species }, log);
    }
    const population = this.population(species);
    const level = rules.follows === "ally" ? levels?.allyLevel : levels?.opponentLevel;
    const source = population.pool.length ? "service" : plan.source;
    const { genome, traits } = this.#draw(rules, population, level);
    population.wantedCount++;
    const serial = ++population.spawnCount;
    const id = this.outbox.newId();
    const agent = new Agent({ species, genome: { id, ...genome }, traits, source, level, serial }, log);
    this.agents.set(agent.id, agent);
    if (this.agents.size > MOST_IN_PLAY) this.agents.delete(text(this.agents.keys().next().value));
    return agent;
  }

  /** @param {number} budget */
  nextWave(budget) {
    const { plan, log } = this.#context;
    const steps = budget / (number(plan.rules.priceStep) || 1) + 1e-6;
    const affordable = children(plan.rules.species).filter(({ price }) => number(price) >= 1 && number(price) <= steps);
    const offers = affordable.map((rules) => offerOf(rules, this.population(text(rules.name))));
    if (!offers.length || offers.some(({ price }) => steps >= (LARGEST_WAVE + 1) * price)) {
      const message = `a wave's budget must buy 1 to ${LARGEST_WAVE} of the cheapest species that has a cost`;
      log.once("budget", `${message}, so this wave is empty.`);
      return [];
    }
    const lean = plan.adapts ? this.director.evolutionShare : 0;
    const levels = this.#levels();
    return spend(offers, Math.floor(steps), lean).map((species) => this.nextAgent(species, levels));
  }

  /** @param {Agent} agent @param {Fate} fate */
  report(agent, fate) {
    const { settings, plan, log } = this.#context;
    if (!this.agents.delete(agent.id) || fate === "unused") return;
    const { genome, stats, level, serial } = agent.saved();
    if (!child(genome).genes || !this.#counts(agent.id)) return;
    const { species } = agent;
    const [rules, population] = [plan.species.get(species) ?? {}, this.population(species)];
    const known = Object.keys(child(rules.fitness));
    for (const name of settings.url ? [] : Object.keys(child(stats))) {
      if (!known.includes(name)) log.lacks(`species ${quote(species)}`, "stat", name, known);
    }
    if (this.#shareOf(rules) === 1) population.learn(rules, child(genome), table(stats));
    const { spawnCount } = population;
    const age = Math.max(spawnCount - Math.floor(number(serial)), 0);
    const event = { species, genome, fate: `FATE_${fate.toUpperCase()}`, stats, age, spawnCount, level };
    this.outbox.add("agent", this.#suspended.has(agent.id) ? { ...event, isSaved: true } : event);
  }

  /** Of the survivors. One with no stats never met the player. @param {boolean} areScored */
  clear(areScored) {
    for (const agent of this.agents.values()) {
      this.report(agent, areScored && filled(agent.stats) ? "survived" : "unused");
    }
  }

  suspend() {
    for (const id of [...this.agents.keys(), this.encounter?.id]) {
      if (id && !this.#suspended.has(id)) this.#suspended.set(id, false);
    }
    this.#suspended = new Map([...this.#suspended].slice(-MOST_SUSPENDED));
    return this.#inPlay();
  }

  #inPlay() {
    const agents = Array.from(this.agents.values(), (agent) => agent.saved());
    return { encounter: this.encounter?.saved() ?? {}, agents };
  }

  /** @param {Doc} saved */
  restore({ encounter, agents }) {
    const { plan, log } = this.#context;
    this.encounter = filled(encounter) ? new Encounter(child(encounter), plan, log) : null;
    const kept = children(agents).slice(0, MOST_IN_PLAY);
    this.agents = new Map(kept.map((each) => new Agent(each, log)).map((agent) => [agent.id, agent]));
  }

  /** False for an encounter or agent that has counted before, and was loaded again. @param {string} id */
  #counts(id) {
    const hasCounted = this.#suspended.get(id);
    if (hasCounted === false) this.#suspended.set(id, true);
    return !hasCounted;
  }

  /** The next genome, and its traits. @param {Doc} rules @param {Population} population @param {number | undefined} level */
  #draw(rules, population, level) {
    const row = version1.nearestRow(rules, level ?? 0);
    if (row) return version1.agent(row, population.spawnCount);
    const genome = population.pool.shift() ?? population.breed(rules, this.#shareOf(rules), this.#chance);
    return { genome, traits: express(rules, child(genome.genes), level) };
  }

  /** How far its agents are bred from the authored ones. @param {Doc} species */
  #shareOf(species) {
    if (!this.#context.plan.adapts) return 0;
    return species.follows === "ally" ? 1 : this.director.evolutionShare;
  }

  /** Those at which agents are made. With none, their traits are unscaled. */
  #levels() {
    if (this.#context.plan.isDirected) return this.encounter ?? this.director.choose({});
    return setsOpponentLevel(child(this.encounter?.saved().brief)) ? this.encounter : null;
  }
}
