// One species' agents: the service's while they last, and then the device's own, drawn around a centre.

import { clip, sum } from "./arithmetic.js";
import { asRecord, child, children, number, numbers, table, text, texts } from "./documents.js";

/** @import { Chance } from "./chance.js" */

export const MOST_POOLS = 16;
export const LARGEST_POOL = 256;
const GENE_SD = 0.15;
const STEP = 0.3;
const RECENT_SCORES = 10;
const LEAST_OPTION_WEIGHT = 0.01;

export class Population {
  #centre;
  #recent;
  /** @type {Doc[]} */
  pool = [];
  /** How many have been taken since the pool was filled. */
  wantedCount = 0;

  /** @param {Doc} saved */
  constructor(saved) {
    this.#centre = table(saved.centre);
    this.#recent = numbers(saved.recent).slice(-RECENT_SCORES);
    this.spawnCount = Math.floor(clip(number(saved.spawnCount), 0, 1e9));
    this.scoreCount = number(saved.scoreCount);
    this.scoreTotal = number(saved.scoreTotal);
    this.owed = number(saved.owed);
  }

  saved() {
    const { spawnCount, scoreCount, scoreTotal, owed } = this;
    return { centre: asRecord(this.#centre), recent: this.#recent, spawnCount, scoreCount, scoreTotal, owed };
  }

  /** @param {Doc} pool */
  refill(pool) {
    this.pool = children(pool.genomes).slice(0, LARGEST_POOL);
    this.wantedCount = 0;
    if (table(pool.centre).size) this.#centre = table(pool.centre);
  }

  /** A genome that is `share` of the way from an authored one to a bred one. @param {Doc} species @param {number} share @param {Chance} chance */
  breed(species, share, chance) {
    const allAuthored = children(species.authored);
    const authored = allAuthored[this.spawnCount % allAuthored.length] ?? {};
    const [genes, choices, totals] = [new Map(), new Map(), new Map()];
    const drawn = [];
    for (const trait of children(species.traits)) {
      const [name, group, options] = [text(trait.name), number(trait.tradeOff), texts(trait.choices)];
      if (options.length) {
        const shares = options.map((option) => this.#centreOf(species, `${name}=${option}`));
        const option = options[chance.pick(shares.map((each) => each ** 2 + LEAST_OPTION_WEIGHT))];
        choices.set(name, chance.uniform() < share ? option : text(child(authored.choices)[name]));
      } else {
        const gene = clip(this.#centreOf(species, name) + GENE_SD * chance.normal(), 1e-3);
        totals.set(group, (totals.get(group) ?? 0) + gene);
        drawn.push({ name, group, gene });
      }
    }
    for (const { name, group, gene } of drawn) {
      const bred = group ? gene / totals.get(group) : gene;
      const mixed = share * bred + (1 - share) * number(child(authored.genes)[name]);
      genes.set(name, Math.floor(mixed * 1e6 + 0.5) / 1e6);
    }
    return { genes: Object.fromEntries(genes), choices: Object.fromEntries(choices) };
  }

  /** @param {Doc} species @param {Doc} genome @param {Map<string, number>} stats */
  learn(species, genome, stats) {
    const fitness = sum(Array.from(stats, ([name, value]) => number(child(species.fitness)[name]) * value));
    if (!(Math.abs(fitness) < 1e300)) return;
    this.scoreCount += 1;
    this.scoreTotal += fitness;
    const step = (STEP * sum(this.#recent.map((other) => Math.sign(fitness - other)))) / (this.#recent.length + 1);
    this.#recent = [...this.#recent, fitness].slice(-RECENT_SCORES);

    const genes = table(genome.genes);
    for (const trait of children(species.traits)) {
      const name = text(trait.name);
      for (const option of texts(trait.choices)) {
        genes.set(`${name}=${option}`, Number(option === child(genome.choices)[name]));
      }
    }
    for (const [key, gene] of genes) {
      const centre = this.#centreOf(species, key);
      this.#centre.set(key, clip(centre + step * (gene - centre)));
    }
  }

  /** @param {Doc} species @param {string} key */
  #centreOf(species, key) {
    return this.#centre.get(key) ?? number(child(species.centre)[key]);
  }
}
