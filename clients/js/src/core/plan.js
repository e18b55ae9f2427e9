// What the device knows of its game: the service's last word, or else the fallback file's.

import { between, clip } from "./arithmetic.js";
import { child, children, filled, isDoc, named, number, numbers, parse, text, texts } from "./documents.js";
import { quote } from "./log.js";
import * as version1 from "./version-1.js";

const FALLBACK_VERSION = 2;
const SOURCES = /** @type {const} */ (["service", "saved", "fallback"]);

/** @param {unknown} value @returns {import("../../types/common.js").Source} */
export const readSource = (value) => SOURCES.find((source) => source === value) ?? "none";

/** The documents are messages of sync.proto. */
export class Plan {
  /** The service's, as JSON. */
  savedRules = "{}";

  /** @param {unknown} fallback @param {string} game @param {Log} log */
  constructor(fallback, game, log) {
    this.fallback = fallback ? readFallback(isDoc(fallback) ? fallback : parse(fallback), game, log) : {};
    this.rules = child(this.fallback.rules);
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

  get speciesNames() {
    return children(this.rules.species).map((species) => text(species.name));
  }

  /** @param {string} name */
  species(name) {
    return named(this.rules.species, name);
  }

  /** @param {Doc} update An answer or a saved state. */
  follow(update) {
    this.model = filled(update.model) ?? this.model;
    if (!filled(update.rules)) return;
    this.rules = child(update.rules);
    this.savedRules = JSON.stringify(this.rules);
    this.source = "saved";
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

/** @param {Doc} file @param {string} game @param {Log} log @returns {Doc} */
function readFallback(file, game, log) {
  const version = number(file.format_version);
  let problem;
  if (!version) problem = "is damaged, or is not a fallback file";
  else if (version > FALLBACK_VERSION) problem = "is of a format that this client does not read";
  else if (file.game !== game) problem = `is for game ${quote(text(file.game))}, not ${quote(game)}`;
  else return version === 1 ? version1.fallback(file) : file;
  log.once("fallback", `the fallback file ${problem}. Run \`evenmatch fallback\` again.`);
  return {};
}
