// What the device knows of its game: the service's last word, or else the fallback file's.

import { between, clip, minBy } from "./arithmetic.js";
import { readBrain } from "./brain.js";
import { byName, child, children, filled, isDoc, list, number, numbers, parse, text, texts } from "./documents.js";
import { problemWith } from "./saving.js";
import * as version1 from "./version-1.js";

const MOST_RUNGS = 32;
const MOST_RUNG_CHARACTERS = 200_000;
const SOURCES = /** @type {const} */ (["service", "saved", "fallback"]);

/** @param {unknown} value @returns {import("../../types/common.js").Source} */
export const readSource = (value) => SOURCES.find((source) => source === value) ?? "none";

/** The documents are messages of sync.proto. */
export class Plan {
  #shipped;
  /** The service's rungs, each with its JSON, the latest last. @type {{ step: ReturnType<typeof readSteps>[0], body: string }[]} */
  #kept = [];
  #written = { rules: "{}", model: "{}" };

  /** @param {unknown} fallback @param {string} game @param {Log} log */
  constructor(fallback, game, log) {
    const file = isDoc(fallback) ? fallback : parse(fallback);
    const problem = fallback && problemWith(file, game);
    if (problem) log.once("fallback", `the fallback file ${problem}. Run \`evenmatch fallback\` again.`);
    this.fallback = child(problem || (file.format_version === 1 ? version1.fallback(file) : file));
    this.#shipped = readSteps(this.fallback);
    this.rules = child(this.fallback.rules);
    this.species = byName(this.rules.species);
    this.model = child(this.fallback.model);
    this.fallbackVersion = text(this.rules.version);
    this.source = filled(this.rules) ? "fallback" : "none";
  }

  get hasRules() {
    return this.source !== "none";
  }

  get adapts() {
    return this.rules.adapts === true;
  }

  get director() {
    return child(this.rules.director);
  }

  get isDirected() {
    return Boolean(filled(this.director));
  }

  /** @param {Doc} update An answer or a saved state. */
  follow(update) {
    for (const step of readSteps(update)) this.#kept.push({ step, body: JSON.stringify(step) });
    for (const key of /** @type {const} */ (["rules", "model"]).filter((key) => filled(update[key]))) {
      this[key] = child(update[key]);
      this.#written[key] = JSON.stringify(update[key]);
    }
    if (filled(update.rules)) this.source = "saved";
    this.species = byName(this.rules.species);
  }

  /** What the service gave, as JSON. */
  saved() {
    return { ...this.#written, rungs: list(this.#kept.map(({ body }) => body)) };
  }

  /** Drops the oldest, and returns the ids of the rest, which an answer may count on. */
  trimRungs() {
    this.#kept = this.#kept.slice(-MOST_RUNGS);
    while (this.#kept.length > 2 && this.saved().rungs.length > MOST_RUNG_CHARACTERS) this.#kept.shift();
    return this.#kept.map(({ step }) => step.rung.brainId);
  }

  /** From low to high, if any is. The latest wins a tie. @param {string} axis @param {number} level */
  nearest(axis, level, low = 0, high = 1) {
    const inUse = this.rules.version ? texts(this.director.brainIds) : undefined; // Version 1 lists none.
    const steps = [...this.#kept.map(({ step }) => step).reverse(), ...this.#shipped];
    return minBy(
      steps.filter((step) => step.axis === axis && (!inUse || inUse.includes(step.rung.brainId))),
      (step) => Math.abs(step.level - level) + Number(step.level < low || step.level > high),
    );
  }
}

/** A trait's or a knob's, in the game's own units. @param {Doc} rules @param {number} share @param {number} [level] */
export function valueOf(rules, share, level) {
  let value = between(numbers(rules.range), share);
  if (level !== undefined) value *= between(numbers(rules.scale), level);
  if (rules.integer === true) value = Math.floor(value + 0.5);
  const bounds = numbers(level === undefined ? rules.bounds : rules.scaledBounds);
  return bounds.length === 2 ? clip(value, bounds[0], bounds[1]) : value;
}

/** A genome's traits. @param {Doc} species @param {Doc} genes @param {number | undefined} level */
export function express(species, genes, level) {
  const ranged = children(species.traits).filter((trait) => !texts(trait.choices).length);
  return Object.fromEntries(
    ranged.map((each) => [each.name, valueOf(each, number(genes[text(each.name)], 0.5), level)]),
  );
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
