// Random draws. None is from `Math.random`, which a game may have replaced with a seeded one.

import { sum } from "./arithmetic.js";

const MODULUS = 2_147_483_647;

const randomWord = () => crypto.getRandomValues(new Uint32Array(1))[0];
export const newId = () => randomWord().toString(16).padStart(8, "0");

/** Park and Miller's generator, as in every client. */
export class Chance {
  #state;

  /** With 0, it seeds itself. */
  constructor(seed = 0) {
    this.#state = (Math.abs(seed || randomWord()) % (MODULUS - 1)) + 1;
    for (let n = 0; n < 3; n++) this.uniform();
  }

  uniform() {
    this.#state = (this.#state * 48_271) % MODULUS;
    return this.#state / MODULUS;
  }

  normal() {
    return 2 * (this.uniform() + this.uniform() + this.uniform() - 1.5);
  }

  /** @param {number[]} weights */
  pick(weights) {
    let left = this.uniform() * sum(weights);
    const index = weights.findIndex((weight) => (left -= weight) < 0);
    return Math.max(index, 0);
  }
}
