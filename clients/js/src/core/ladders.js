// The rungs that the device can play: those that the service has sent, and the fallback file's.

import { clip, minBy } from "./arithmetic.js";
import { readBrain } from "./brain.js";
import { child, children, list, number, text, texts } from "./documents.js";

const MOST_KEPT = 32;
const MOST_KEPT_CHARACTERS = 200_000;

export class Ladders {
  #plan;
  #shipped;
  /** Each with its JSON, the latest last. @type {{ step: ReturnType<typeof readSteps>[0], body: string }[]} */
  #kept = [];

  /** @param {Plan} plan */
  constructor(plan) {
    this.#plan = plan;
    this.#shipped = readSteps(plan.fallback);
  }

  /** Drops the oldest, and returns the ids of the rest, which an answer may count on. */
  trim() {
    this.#kept = this.#kept.slice(-MOST_KEPT);
    while (this.#kept.length > 2 && this.saved().length > MOST_KEPT_CHARACTERS) this.#kept.shift();
    return this.#kept.map(({ step }) => step.rung.brainId);
  }

  saved() {
    return list(this.#kept.map(({ body }) => body));
  }

  /** @param {Doc} update An answer or a saved state. */
  follow(update) {
    for (const step of readSteps(update)) this.#kept.push({ step, body: JSON.stringify(step) });
  }

  /** From low to high, if any is. The latest wins a tie. @param {string} axis @param {number} level */
  nearest(axis, level, low = 0, high = 1) {
    const inUse = this.#plan.rules.version ? texts(this.#plan.director.brainIds) : undefined; // Version 1 lists none.
    const steps = [...this.#kept.map(({ step }) => step).reverse(), ...this.#shipped];
    return minBy(
      steps.filter((step) => step.axis === axis && (!inUse || inUse.includes(step.rung.brainId))),
      (step) => Math.abs(step.level - level) + Number(step.level < low || step.level > high),
    );
  }
}

/** The rungs that are not damaged, ready to play. @param {Doc} doc */
function readSteps(doc) {
  return children(doc.rungs).flatMap((row) => {
    const { index, rungCount, name, brainId } = child(row.rung);
    const rung = { index: number(index), rungCount: number(rungCount), name: text(name), brainId: text(brainId) };
    const brain = readBrain(child(row.brain));
    return brain ? [{ axis: text(row.axis), level: clip(number(row.level)), rung, brain }] : [];
  });
}
