// Spends a budget on a mix of species, by the shares that docs/reference/evolution.md describes.

import { clip, minBy, sum } from "./arithmetic.js";
import { number, text } from "./documents.js";

/** @typedef {ReturnType<typeof offerOf>} Offer */

export const LARGEST_WAVE = 256;
const EVEN_PART = 1 / 3;
const SHARPNESS = 12;
const SCORE_DECAY = 0.7;
const FINEST_PRICE = 25;
const MOST_DEBT = 3;

/** @param {Doc} species @param {import("./population.js").Population} population */
export function offerOf({ name, price, maxShare }, population) {
  return { name: text(name), price: Math.floor(number(price)), maxShare: Math.max(number(maxShare), 1e-6), population };
}

/** The species of each agent. @param {Offer[]} offers @param {number} budget @param {number} lean 0 for even shares. */
export function spend(offers, budget, lean) {
  const cheapest = Math.min(...offers.map(({ price }) => price));
  const slack = cheapest >= FINEST_PRICE ? cheapest - 1 : 0;
  const isReachable = new Uint8Array(budget + 1).fill(1, 0, slack + 1);
  for (const { price } of offers) {
    for (let total = price; total <= budget; total++) isReachable[total] |= isReachable[total - price];
  }
  let left = isReachable.lastIndexOf(1);
  const mix = sharesOf(offers, weightsOf(offers, lean)).map((share, n) => ({ ...offers[n], share }));
  for (const { population, share } of mix) {
    population.owed = clip(population.owed, -MOST_DEBT * budget, MOST_DEBT * budget) + share * left;
    population.scoreCount *= SCORE_DECAY;
    population.scoreTotal *= SCORE_DECAY;
  }
  const wave = [];
  while (left > slack) {
    const fitting = mix.filter(({ price }) => price <= left && isReachable[left - price]);
    const chosen = /** @type {Offer} */ (
      minBy(fitting, (each) => (each.price / 2 - each.population.owed) / each.share)
    );
    chosen.population.owed -= chosen.price;
    left -= chosen.price;
    wave.push(chosen.name);
  }
  const unspent = sum(offers.map(({ population }) => population.owed));
  for (const { population, share } of mix) population.owed -= share * unspent;
  return wave;
}

/** By mean fitness for the price. @param {Offer[]} offers @param {number} lean */
function weightsOf(offers, lean) {
  const worths = offers.map(({ price, population: { scoreCount, scoreTotal } }) =>
    scoreCount > 1e-9 ? scoreTotal / scoreCount / price : undefined,
  );
  const known = worths.filter((worth) => worth !== undefined);
  if (!known.length) known.push(0);
  const [best, average] = [Math.max(...known), sum(known) / known.length];
  const scale = Math.abs(best) || -Math.min(...known) || 1;
  const gaps = worths.map((worth = average) => Math.max(best - worth, 0) / scale);
  return gaps.map((gap) => 1 - lean + lean * (1 + gap) ** -SHARPNESS + 1e-9);
}

/** What a species may not take goes to the others, by weight. @param {Offer[]} offers @param {number[]} weights */
function sharesOf(offers, weights) {
  const allowed = Math.min(sum(offers.map(({ maxShare }) => maxShare)), 1);
  const caps = offers.map(({ maxShare }) => maxShare / allowed);
  const shares = caps.map((cap) => Math.min(EVEN_PART / offers.length, cap));
  for (let round = 0; round < offers.length; round++) {
    const unfilled = [...offers.keys()].filter((n) => shares[n] < caps[n]);
    const [left, total] = [1 - sum(shares), sum(unfilled.map((n) => weights[n]))];
    for (const n of unfilled) shares[n] = Math.min(shares[n] + (left * weights[n]) / total, caps[n]);
  }
  return shares;
}
