// Reads and writes a client's saved state, without ever failing the game.

import { extend, list, number, parse, text } from "./documents.js";
import { describe, quote } from "./log.js";
import * as version1 from "./version-1.js";

/** @import { Outbox } from "./outbox.js" */

/**
 * A storage that several tabs share keeps each one's outbox apart, and has little room for it.
 * @typedef {{ saveApart?(player: string, state: string, outbox: Outbox): void, outboxCharacters?: number }} Shared
 * @typedef {import("../../types/common.js").Storage & Shared} Storage
 */

/** Of the saved state and of the fallback file. */
export const FORMAT_VERSION = 2;
const DAMAGED = "is damaged";

/** Empty if it can be used. @param {Doc} file @param {string} game */
export function problemWith(file, game) {
  if (!number(file.format_version)) return DAMAGED;
  if (number(file.format_version) > FORMAT_VERSION) return "is in the format of a newer release";
  return file.game === game ? "" : `is for game ${quote(text(file.game))}, not ${quote(game)}`;
}

export class Saving {
  #context;
  #storage;
  #last = "";
  #maySave = true;

  /** @param {Context} context @param {Storage} storage */
  constructor(context, storage) {
    this.#context = context;
    this.#storage = storage;
  }

  /** What cannot be read just now, or by this release, is not overwritten. @returns {Doc} */
  load() {
    const { settings, plan, log } = this.#context;
    let problem;
    try {
      const body = text(this.#storage.load());
      const state = parse(body);
      problem = body && problemWith(state, settings.game);
      if (!problem) return state.format_version === 1 ? version1.state(state, plan.hasRules) : state;
    } catch (error) {
      problem = `cannot be read (${describe(error)})`;
    }
    this.#maySave = problem === DAMAGED;
    const outcome = this.#maySave ? "it starts afresh" : "nothing is saved in this run";
    log.once("load", `the saved state ${problem}, so ${outcome}.`);
    return {};
  }

  /** @param {Doc} state @param {Record<string, string>} written @param {Outbox} outbox */
  save(state, written, outbox) {
    const { settings, log } = this.#context;
    const body = extend(JSON.stringify({ format_version: FORMAT_VERSION, game: settings.game, ...state }), written);
    const summary = `${outbox.size} ${body}`; // Any new event changes the body's last number.
    if (!this.#maySave || summary === this.#last) return;
    try {
      if (this.#storage.saveApart) this.#storage.saveApart(text(state.player), body, outbox);
      else this.#storage.save(extend(body, { outbox: list(outbox.events.values()) }));
      this.#last = summary;
    } catch (error) {
      log.once("save", `the state cannot be saved (${describe(error)}).`);
    }
  }
}
