// One player's client, with no timer, network or storage of its own. It is a port of the Python game
// client, which is the reference and explains the design. types/common.d.ts describes each call.

import { Agent } from "./agent.js";
import { child, filled, nameOf, number, parse, text } from "./documents.js";
import { Link } from "./link.js";
import { Log } from "./log.js";
import { Outbox } from "./outbox.js";
import { Plan } from "./plan.js";
import { Play } from "./play.js";
import { Saving } from "./saving.js";
import { checkBrief, checkSettings } from "./settings.js";

/** @import { Brief, Details, Encounter, Fate, Result, Settings, Transport } from "../../types/common.js" */
/** @import { Storage } from "./saving.js" */

const SAVE_INTERVAL_S = 5;
const SUSPENDED_VERSION = 1;
const FATES = ["died", "survived", "unused"];

export class GameClient {
  #context;
  #link;
  #saving;
  #play;
  /** @type {{ brief: Doc, deadline: number, onReady?: (encounter: Encounter) => void, isAlive?: () => boolean } | undefined} */
  #waiting;
  #saveAt = SAVE_INTERVAL_S;
  #isClosed = false;

  /** @param {Settings} given @param {Storage} storage @param {Transport} transport @param {(line: string) => void} [write] */
  constructor(given, storage, transport, write = console.warn, clock = () => Date.now() / 1000) {
    const log = new Log(write);
    const settings = checkSettings(child(given), log);
    const plan = new Plan(settings.fallback, settings.game, log);
    this.#context = { settings, plan, log, clock, outboxCharacters: storage?.outboxCharacters ?? Infinity };
    const link = (this.#link = new Link(this.#context, transport));
    this.#saving = new Saving(this.#context, storage);
    let saved = this.#saving.load();
    if (!link.restore(text(saved.player), text(saved.playerKey))) saved = {};
    if (text(saved.fallbackVersion) === plan.fallbackVersion) plan.follow(saved);
    this.#play = new Play(this.#context, saved);
  }

  get player() {
    return this.#link.player;
  }

  get isOffline() {
    return this.#link.isOffline;
  }

  get needsKey() {
    return this.#link.needsKey;
  }

  get encounter() {
    return this.#play.encounter;
  }

  get agents() {
    return [...this.#play.agents.values()];
  }

  get isWaiting() {
    return Boolean(this.#waiting);
  }

  get hasUnsent() {
    return this.#play.outbox.size > 0;
  }

  /** Whether what is unsent can be expected to leave soon. */
  get isSending() {
    const isStuck = this.#isClosed || this.isOffline || this.#link.isHeld;
    return this.hasUnsent && !isStuck && (!this.encounter || this.#link.isUrgent);
  }

  /** @param {string} key */
  setKey(key) {
    this.#link.setKey(text(key).trim());
  }

  /** @param {string} holder */
  ticketFor(holder) {
    return this.#link.ticketFor(nameOf(holder));
  }

  /** @param {string} species */
  nextAgent(species) {
    return this.#play.nextAgent(nameOf(species));
  }

  /** @param {number} budget */
  nextWave(budget) {
    return this.#play.nextWave(number(budget));
  }

  /** @param {unknown} agent @param {Fate} fate */
  report(agent, fate = "died") {
    if (!FATES.includes(fate)) this.#context.log.once("fate", `a fate is one of: ${FATES.join(", ")}.`);
    else if (agent instanceof Agent) this.#play.report(agent, fate);
  }

  /** @param {Brief} [brief] @param {(encounter: Encounter) => void} [onReady] @param {() => boolean} [isAlive] */
  beginEncounter(brief, onReady, isAlive) {
    const { settings, log } = this.#context;
    if (this.#isClosed) return log.once("closed", "the client is closed, so beginEncounter does nothing.");
    this.#play.abandon();
    const deadline = this.#link.now + settings.waitS;
    this.#waiting = { brief: checkBrief(child(brief), log), deadline, onReady, isAlive };
    this.#link.hurry();
  }

  /** @param {Result} result @param {Details} [details] */
  endEncounter(result, details) {
    this.#waiting = undefined;
    if (!this.encounter) return;
    this.#play.clear(this.#play.count(result, child(details)));
    this.#link.isUrgent = true;
    this.#save();
  }

  /** @param {number} score @param {Brief} [brief] */
  checkpoint(score, brief) {
    const [last, log] = [this.encounter, this.#context.log];
    if (last) {
      this.#play.count("scored", { score });
      this.#link.isUrgent = true;
      this.#play.begin(brief ? checkBrief(child(brief), log) : child(last.saved().brief));
      this.#save();
    } else {
      log.once("checkpoint", "checkpoint needs an encounter that is ready.");
    }
    return this.encounter;
  }

  suspend() {
    const suspended = { format_version: SUSPENDED_VERSION, game: this.#context.settings.game, ...this.#play.suspend() };
    this.#save();
    return JSON.stringify(suspended);
  }

  /** @param {string} suspended */
  resume(suspended) {
    const doc = parse(suspended);
    if (doc.format_version !== SUSPENDED_VERSION || doc.game !== this.#context.settings.game) {
      this.#context.log.once("resume", "resume needs a text that suspend gave, in this game.");
      return null;
    }
    this.#waiting = undefined;
    this.#play.abandon();
    this.#play.restore(doc);
    this.#play.suspend();
    this.#save();
    return this.encounter;
  }

  tick(nowS = performance.now() / 1000) {
    if (this.#isClosed) return;
    if (this.#waiting?.isAlive && !this.#waiting.isAlive()) this.#waiting = undefined;
    const { player } = this.#link;
    const answer = this.#link.tick(nowS);
    const quoted = answer && this.#link.take(this.#play, answer, this.#waiting?.brief);
    if (player && !this.player) this.#forgetPlayer();
    const ready = this.#waiting && (answer || this.#cannotWait(this.#waiting.deadline)) ? this.#waiting : undefined;
    if (ready) {
      this.#waiting = undefined;
      this.#play.begin(ready.brief, quoted);
    }
    if (this.#link.isDue(this.#play)) this.#send();
    else if (ready || player !== this.player || this.#link.now >= this.#saveAt) this.#save();
    // Last, so that the callback may do anything, even throw.
    if (ready && this.encounter) ready.onReady?.(this.encounter);
  }

  flush() {
    if (this.#isClosed) return;
    if (this.hasUnsent && !this.isOffline && !this.#link.mustSignIn) {
      this.#link.hurry();
      if (this.#link.canSend) return this.#send();
    }
    this.#save();
  }

  close() {
    this.#waiting = undefined;
    if (!this.encounter) this.#play.clear(true);
    this.flush();
    this.#isClosed = true;
  }

  /** Carries on with another tab's outbox, in place of this one's. @param {Doc} saved */
  replaceOutbox(saved) {
    const { device, lastNumber } = this.#play.outbox;
    this.#play.outbox = new Outbox(this.#context, { device, ...saved, lastNumber });
    this.#link.isUrgent = true;
    this.#save();
  }

  /** They were deleted, so what was saved of them goes too. An open encounter plays on, uncounted. */
  #forgetPlayer() {
    const met = this.encounter;
    this.#play = new Play(this.#context, met ? { encounter: met.saved(), suspended: { [met.id]: true } } : {});
  }

  /** With no rules at all, a second try is worth waiting for. @param {number} deadline */
  #cannotWait(deadline) {
    const isPausing = !this.#link.isCalling && !this.#link.canSend;
    return this.isOffline || (isPausing && this.#context.plan.hasRules) || this.#link.now >= deadline;
  }

  /** Saved first, or a kill would let an event be made again under another number. */
  #send() {
    this.#save();
    this.#link.send(this.#play, this.#waiting?.brief ?? filled(this.encounter?.saved().brief));
  }

  #save() {
    if (this.#isClosed) return;
    this.#saveAt = this.#link.now + SAVE_INTERVAL_S;
    const { player, playerKey } = this.#link;
    const { plan } = this.#context;
    const state = { player, playerKey, fallbackVersion: plan.fallbackVersion, ...this.#play.saved() };
    this.#saving.save(state, plan.saved(), this.#play.outbox);
  }
}
