// One attempt that is won, lost or scored, as a game holds it.

import { asRecord, nameOf, number, table, text } from "./documents.js";
import { readSource } from "./plan.js";

export class Encounter {
  #doc;
  #log;

  /** @param {Doc} doc A PlayedEncounter with no result, and the fields below. @param {Plan} plan @param {Log} log */
  constructor(doc, plan, log) {
    this.#doc = doc;
    this.#log = log;
    this.id = text(doc.id);
    this.source = readSource(doc.source);
    this.arm = text(doc.arm);
    this.opponentLevel = number(doc.opponentLevel);
    this.allyLevel = number(doc.allyLevel);
    this.knobs = asRecord(table(doc.knobs));
    this.winChance = number(doc.winChance);
    this.saturated = doc.saturated === true;
    const opponent = plan.nearest("opponent", this.opponentLevel);
    this.opponentRung = opponent?.rung ?? null;
    this.opponentBrain = opponent?.brain ?? null;
    const ally = plan.nearest("ally", this.allyLevel);
    this.allyRung = ally?.rung ?? null;
    this.allyBrain = ally?.brain ?? null;
  }

  saved() {
    return this.#doc;
  }

  /** @param {string} name @param {number} byDefault */
  knob(name, byDefault) {
    name = nameOf(name);
    if (name in this.knobs) return this.knobs[name];
    if (this.source !== "none") this.#log.lacks("the game", "knob", name, Object.keys(this.knobs));
    return byDefault;
  }
}
