// What a game calls: the core, ticked on real time, with promises. types/common.d.ts describes each call.

import { GameClient } from "./core/client.js";

/** @import { Agent, Brief, Details, Encounter, Fate, Options, Result, Settings, Transport } from "../types/common.js" */

/**
 * What differs between a browser and Node.
 * @typedef {object} Platform
 * @property {import("./core/saving.js").Storage} storage
 * @property {Transport} transport
 * @property {(core: GameClient) => void} [collect] Gives the core what other tabs left unsent.
 * @property {(send: () => void) => void} [sendLast] Wraps the requests that must outlive the page.
 * @property {(isBusy: boolean) => void} [keepAlive] Told whether there is work to stay alive for.
 * @property {() => void} detach Stops calling the client.
 */

/** Calls and answers bring a tick at once, so this paces only retries, batches and deadlines. */
export const TICK_MS = 100;
const TICKET_WAIT_MS = 10_000;

export class Client {
  #core;
  #platform;
  /** Settles the promise of the encounter that is not ready yet. @type {((encounter: Encounter | null) => void) | undefined} */
  #settle;
  /** @type {Set<{ holder: string, deadlineMs: number, resolve: (ticket: string) => void }>} */
  #wantedTickets = new Set();
  /** @type {Set<Promise<void>>} */
  #requests = new Set();
  #isTickQueued = false;
  #isClosed = false;

  /** @param {Settings} settings @param {Platform} platform @param {Options["log"]} log */
  constructor(settings, platform, log) {
    this.#platform = platform;
    /** @type {Transport["send"]} */
    const send = (request, done) => {
      const finished = new Promise((resolve) => platform.transport.send(request, resolve)).then((response) => {
        this.#requests.delete(finished);
        done(response);
        this.#tickSoon();
      });
      this.#requests.add(finished);
    };
    this.#core = new GameClient(settings, platform.storage, { send, advice: platform.transport.advice }, log);
    platform.collect?.(this.#core);
    this.#tickSoon();
  }

  get player() {
    return this.#core.player;
  }

  get isOffline() {
    return this.#core.isOffline;
  }

  get needsKey() {
    return this.#core.needsKey;
  }

  get encounter() {
    return this.#core.encounter;
  }

  get agents() {
    return this.#core.agents;
  }

  /** @param {string} key */
  setKey(key) {
    this.#core.setKey(key);
    this.#tickSoon();
  }

  /** @param {string} holder @returns {Promise<string>} */
  ticketFor(holder) {
    const deadlineMs = performance.now() + TICKET_WAIT_MS;
    this.#tickSoon();
    return new Promise((resolve) => this.#wantedTickets.add({ holder, deadlineMs, resolve }));
  }

  /** @param {string} species */
  nextAgent(species) {
    this.#tickSoon();
    return this.#core.nextAgent(species);
  }

  /** @param {number} budget */
  nextWave(budget) {
    this.#tickSoon();
    return this.#core.nextWave(budget);
  }

  /** @param {Agent} agent @param {Fate} [fate] */
  report(agent, fate) {
    this.#core.report(agent, fate);
    this.#tickSoon();
  }

  /** @param {Brief} [brief] @param {{ signal?: AbortSignal }} [options] @returns {Promise<Encounter | null>} */
  beginEncounter(brief, options) {
    const signal = typeof options?.signal?.addEventListener === "function" ? options.signal : undefined;
    if (this.#isClosed) this.#core.beginEncounter(); // Which only says so in the log.
    if (this.#isClosed || signal?.aborted) return Promise.resolve(null);
    this.#settle?.(null);
    return new Promise((resolve) => {
      const cancel = () => this.endEncounter("cancelled");
      signal?.addEventListener("abort", cancel);
      this.#settle = (encounter) => {
        this.#settle = undefined;
        signal?.removeEventListener("abort", cancel);
        resolve(encounter);
      };
      this.#core.beginEncounter(brief, this.#settle);
      this.#tickSoon();
    });
  }

  /** @param {Result} result @param {Details} [details] */
  endEncounter(result, details) {
    this.#settle?.(null);
    this.#core.endEncounter(result, details);
    this.#tickSoon();
  }

  /** @param {number} score @param {Brief} [brief] */
  checkpoint(score, brief) {
    this.#tickSoon();
    return this.#core.checkpoint(score, brief);
  }

  suspend() {
    return this.#core.suspend();
  }

  /** @param {string} suspended */
  resume(suspended) {
    const encounter = this.#core.resume(suspended);
    if (!this.#core.isWaiting) this.#settle?.(null);
    this.#tickSoon();
    return encounter;
  }

  flush() {
    return this.#sendLast(() => this.#core.flush());
  }

  close() {
    const finished = this.#sendLast(() => this.#core.close());
    if (!this.#isClosed) this.#platform.detach();
    this.#isClosed = true;
    this.#settle?.(null);
    this.#tickSoon();
    return finished;
  }

  /** A timer calls this, so a game need not. */
  tick() {
    if (!this.#isClosed) this.#platform.collect?.(this.#core);
    this.#core.tick();
    for (const wanted of this.#wantedTickets) {
      const ticket = this.#core.ticketFor(wanted.holder);
      if (ticket || this.isOffline || this.#isClosed || performance.now() >= wanted.deadlineMs) {
        this.#wantedTickets.delete(wanted);
        wanted.resolve(ticket);
      }
    }
    this.#platform.keepAlive?.(this.#core.isWaiting || this.#core.isSending || this.#wantedTickets.size > 0);
  }

  /** @param {() => void} send */
  async #sendLast(send) {
    if (this.#platform.sendLast) this.#platform.sendLast(send);
    else send();
    await Promise.all(this.#requests);
  }

  /** Not by a timer, which a hidden tab may hold back for a minute. */
  #tickSoon() {
    if (this.#isTickQueued) return;
    this.#isTickQueued = true;
    queueMicrotask(() => {
      this.#isTickQueued = false;
      this.tick();
    });
  }
}
