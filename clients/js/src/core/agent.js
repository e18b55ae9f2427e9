// One enemy, as a game holds it.

import { asRecord, child, isNumber, nameOf, number, table, text } from "./documents.js";
import { quote } from "./log.js";
import { readSource } from "./plan.js";

export class Agent {
  #doc;
  #stats;
  #log;

  /** @param {Doc} doc As `saved` gives it. @param {Log} log */
  constructor(doc, log) {
    const { id, family, choices } = child(doc.genome);
    this.#doc = doc;
    this.#stats = table(doc.stats);
    this.#log = log;
    this.species = text(doc.species);
    this.id = text(id);
    this.source = readSource(doc.source);
    this.family = text(family);
    this.traits = asRecord(table(doc.traits));
    this.choices = asRecord(Object.entries(child(choices)).map(([name, choice]) => [name, text(choice)]));
  }

  get stats() {
    return asRecord(this.#stats);
  }

  /** @returns {Doc} */
  saved() {
    return { ...this.#doc, stats: Object.fromEntries(this.#stats) };
  }

  /** @param {string} name @param {number} byDefault */
  trait(name, byDefault) {
    return this.#find("trait", this.traits, nameOf(name)) ?? byDefault;
  }

  /** @param {string} name @param {string} byDefault */
  choice(name, byDefault) {
    return this.#find("choice", this.choices, nameOf(name)) ?? byDefault;
  }

  /** @param {string} name */
  addStat(name, amount = 1) {
    this.setStat(name, (this.#stats.get(nameOf(name)) ?? 0) + number(amount, NaN));
  }

  /** @param {string} name @param {number} total */
  setStat(name, total) {
    name = nameOf(name);
    if (isNumber(total)) this.#stats.set(name, total);
    else this.#log.once(`stat ${name}`, `stat ${quote(name)} was given a value that is not finite, which is ignored.`);
  }

  /** @template T @param {string} kind @param {Record<string, T>} values @param {string} name */
  #find(kind, values, name) {
    if (name in values) return values[name];
    if (this.source !== "none") this.#log.lacks(`species ${quote(this.species)}`, kind, name, Object.keys(values));
  }
}
