// The game as the device runs it: the open encounter, the agents in play, and what they teach.

import { Agent } from "./agent.js";
import { Chance } from "./chance.js";
import { Director, setsOpponentLevel, spanOf } from "./director.js";
import { asRecord, child, children, filled, number, table, text, texts } from "./documents.js";
import { Encounter } from "./encounter.js";
import { Ladders } from "./ladders.js";
import { quote } from "./log.js";
import { Outbox } from "./outbox.js";
import { express } from "./plan.js";
import { Population } from "./population.js";
import * as version1 from "./version-1.js";
import { LARGEST_WAVE, offerOf, spend } from "./waves.js";

/** @import { Fate, Result } from "../../types/common.js" */

const MOST_IN_PLAY = 1024;
const MOST_SUSPENDED = 2048;

/** It is one player's. It sends nothing itself, and so works the same with no service. */
export class Play {
  #context;
  #chance;
  /** The ids that are in the game's saves, and whether each has counted since. @type {Map<string, boolean>} */
  #suspended = new Map();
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
    this.ladders = new Ladders(context.plan);
    this.ladders.follow(saved);
    for (const [name, each] of Object.entries(child(saved.populations))) this.population(name, child(each));
    for (const id of texts(saved.suspended)) this.#suspended.set(id, false);
    for (const id of texts(saved.counted)) this.#suspended.set(id, true);
    this.#restore(saved);
  }

  /** All but the outbox and the rungs, which are kept as JSON. */
  saved() {
    const ids = [...this.#suspended.keys()];
    return {
      lastNumber: this.outbox.lastNumber,
      populations: asRecord(Array.from(this.populations, ([name, each]) => [name, each.saved()])),
      suspended: ids.filter((id) => !this.#suspended.get(id)),
      counted: ids.filter((id) => this.#suspended.get(id)),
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
    const opponentLevel = this.ladders.nearest("opponent", opponent, ...spanOf(quoted ? {} : brief))?.level ?? opponent;
    const allyLevel = this.ladders.nearest("ally", ally)?.level ?? ally;
    const source = plan.isDirected ? (quoted ? "service" : plan.source) : "none";
    const knobs = this.director.knobs(text(brief.content), opponentLevel, allyLevel);
    const played = { id: this.outbox.newId(), brief, beganAtS: clock(), opponentLevel, allyLevel };
    this.encounter = new Encounter({ ...levels, ...played, source, knobs }, this.ladders, log);
  }

  /** Leaves the agents in play. @param {Result} result @param {Doc} [details] */
  end(result, details) {
    const { encounter } = this;
    this.encounter = null;
    if (!encounter || encounter.source === "none" || result === "cancelled" || !this.#counts(encounter.id)) return;
    const { id, brief, beganAtS, opponentLevel, allyLevel } = encounter.saved();
    const outcome = { result: `RESULT_${result.toUpperCase()}`, ...details };
    const played = { id, brief, beganAtS, opponentLevel, allyLevel, ...outcome };
    this.director.learn(played);
    this.outbox.add("encounter", played);
  }

  /** An open encounter is a quit, unless a save holds it. */
  abandon() {
    if (!this.encounter) return;
    if (this.#suspended.has(this.encounter.id)) return this.#restore({});
    this.end("quit");
    this.reportSurvivors();
  }

  /** @param {string} species */
  nextAgent(species, levels = this.#levels()) {
    const { plan, log } = this.#context;
    const rules = plan.species(species);
    if (!rules) {
      if (plan.hasRules) log.lacks("the game", "species", species, plan.speciesNames);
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
    const [rules, population] = [plan.species(species) ?? {}, this.population(species)];
    const known = Object.keys(child(rules.fitness));
    for (const name of settings.url ? [] : Object.keys(child(stats))) {
      if (!known.includes(name)) log.lacks(`species ${quote(species)}`, "stat", name, known);
    }
    if (this.#shareOf(rules) === 1) population.learn(rules, child(genome), table(stats));
    const { spawnCount } = population;
    const age = Math.max(spawnCount - Math.floor(number(serial)), 0);
    this.outbox.add("agent", { species, genome, fate: `FATE_${fate.toUpperCase()}`, stats, age, spawnCount, level });
  }

  /** One with no stats at all never met the player, which says nothing of it. */
  reportSurvivors() {
    for (const agent of this.agents.values()) this.report(agent, filled(agent.stats) ? "survived" : "unused");
  }

  suspend() {
    for (const id of [...this.agents.keys(), this.encounter?.id]) {
      if (id && !this.#suspended.has(id)) this.#suspended.set(id, false);
    }
    this.#suspended = new Map([...this.#suspended].slice(-MOST_SUSPENDED));
    return this.#inPlay();
  }

  /** @param {Doc} suspended */
  resume(suspended) {
    this.abandon();
    this.#restore(suspended);
    this.suspend();
  }

  #inPlay() {
    const agents = Array.from(this.agents.values(), (agent) => agent.saved());
    return { encounter: this.encounter?.saved() ?? {}, agents };
  }

  /** @param {Doc} saved */
  #restore({ encounter, agents }) {
    const { log } = this.#context;
    this.encounter = filled(encounter) ? new Encounter(child(encounter), this.ladders, log) : null;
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
