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

export const FORMAT_VERSION = 2;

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
    let body;
    try {
      body = text(this.#storage.load());
    } catch (error) {
      return this.#leaveAlone(`cannot be read (${describe(error)})`);
    }
    const state = parse(body);
    const version = number(state.format_version);
    if (!version) {
      if (body) log.once("load", "the saved state is damaged, so it starts afresh.");
      return {};
    }
    if (version > FORMAT_VERSION) return this.#leaveAlone("is from a newer release");
    if (state.game !== settings.game) return this.#leaveAlone("is another game's");
    return version === 1 ? version1.state(state, plan.hasRules) : state;
  }

  /** @param {Doc} state @param {Record<string, string>} written @param {Outbox} outbox */
  save(state, written, outbox) {
    const { settings, log } = this.#context;
    const body = extend(JSON.stringify({ format_version: FORMAT_VERSION, game: settings.game, ...state }), written);
    const summary = `${outbox.device} ${outbox.size} ${body}`; // Any new event changes the body's last number.
    if (!this.#maySave || summary === this.#last) return;
    try {
      if (this.#storage.saveApart) this.#storage.saveApart(text(state.player), body, outbox);
      else this.#storage.save(extend(body, { device: quote(outbox.device), outbox: list(outbox.events.values()) }));
      this.#last = summary;
    } catch (error) {
      log.once("save", `the state cannot be saved (${describe(error)}).`);
    }
  }

  /** @param {string} problem */
  #leaveAlone(problem) {
    this.#maySave = false;
    this.#context.log.once("load", `the saved state ${problem}, so nothing is saved in this run.`);
    return {};
  }
}
