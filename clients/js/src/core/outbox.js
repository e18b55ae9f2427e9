// What has happened, numbered and kept until the service has acknowledged it.

import { newId } from "./chance.js";
import { children, number, text } from "./documents.js";

export const BATCH_SIZE = 128;
const MOST_EVENTS = 8192;
const BATCH_CHARACTERS = 40_000;
const BATCH_RUNS = 8;
const TOO_LARGE = "an event is too large to send, and is dropped. Shorten its names or stats.";

export class Outbox {
  #context;
  /** A saved state may be copied to a second machine, so each run's events count apart. */
  #run = newId();
  /** As JSON, by number. @type {Map<number, string>} */
  events = new Map();
  /** The run of each, by number. @type {Map<number, string>} */
  #runs = new Map();
  /** The numbers of those that are agents'. @type {Set<number>} */
  #agents = new Set();
  #characterCount = 0;
  #sentNumber = 0;

  /** @param {Context} context @param {Doc} saved */
  constructor(context, saved) {
    this.#context = context;
    this.device = text(saved.device) || newId();
    this.lastNumber = number(saved.lastNumber);
    for (const event of children(saved.outbox)) this.#keep(event);
  }

  get size() {
    return this.events.size;
  }

  /** If so, what the service says of the player is out of date. */
  get hasResult() {
    return this.size > this.#agents.size;
  }

  newId() {
    return `${this.#run}.${this.#nextNumber()}`;
  }

  /** @param {"encounter" | "agent"} kind @param {Doc} event */
  add(kind, event) {
    if (this.#context.settings.url) this.#keep({ number: this.#nextNumber(), run: this.#run, [kind]: event });
  }

  /** The oldest events, as JSON. */
  batch() {
    const batch = [];
    const runs = new Set();
    let characterCount = 0;
    for (const [key, body] of this.events) {
      characterCount += body.length;
      runs.add(this.#runs.get(key));
      if (batch.length === BATCH_SIZE || characterCount > BATCH_CHARACTERS || runs.size > BATCH_RUNS) break;
      batch.push(body);
      this.#sentNumber = key;
    }
    return batch;
  }

  /** @param {number} eventNumber */
  acknowledge(eventNumber) {
    for (const key of this.events.keys()) if (key <= Math.min(eventNumber, this.#sentNumber)) this.#drop(key);
  }

  #nextNumber() {
    this.lastNumber = Math.max(this.lastNumber + 1, Math.floor(1000 * this.#context.clock()));
    return this.lastNumber;
  }

  /** When it is full, the oldest agent makes way. @param {Doc} event */
  #keep(event) {
    const [key, body] = [number(event.number), JSON.stringify(event)];
    if (body.length > BATCH_CHARACTERS) return this.#context.log.once("large event", TOO_LARGE);
    this.events.set(key, body);
    this.#runs.set(key, text(event.run));
    if (event.agent) this.#agents.add(key);
    this.#characterCount += body.length;
    this.lastNumber = Math.max(this.lastNumber, key);
    while (this.size > MOST_EVENTS || this.#characterCount > this.#context.outboxCharacters) {
      const [oldest] = (this.#agents.size ? this.#agents : this.events).keys();
      this.#drop(oldest);
    }
  }

  /** @param {number} key */
  #drop(key) {
    this.#characterCount -= text(this.events.get(key)).length;
    this.events.delete(key);
    this.#runs.delete(key);
    this.#agents.delete(key);
  }
}
