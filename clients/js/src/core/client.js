// One player's client, with no timer, network or storage of its own. It is a port of the Python game
// client, which is the reference and explains the design. types/common.d.ts describes each call.

import { Agent } from "./agent.js";
import { clip } from "./arithmetic.js";
import { child, isNumber, nameOf, number, parse, text } from "./documents.js";
import { Link } from "./link.js";
import { Log } from "./log.js";
import { Outbox } from "./outbox.js";
import { Plan } from "./plan.js";
import { Play } from "./play.js";
import { Saving } from "./saving.js";
import { checkBrief, checkSettings } from "./settings.js";
import { Syncing } from "./syncing.js";

/** @import { Brief, Details, Encounter, Fate, Result, Settings, Transport } from "../../types/common.js" */
/** @import { Storage } from "./saving.js" */

const SAVE_INTERVAL_S = 5;
const SUSPENDED_VERSION = 1;
const FATES = ["died", "survived", "unused"];
const RESULTS = ["won", "lost", "scored", "quit", "cancelled"];

export class GameClient {
  #context;
  #link;
  #saving;
  #play;
  #syncing;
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
    this.#syncing = new Syncing(this.#context, this.#play, link);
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
    return this.hasUnsent && !isStuck && (!this.encounter || this.#syncing.isUrgent);
  }

  /** @param {string} key */
  setKey(key) {
    this.#link.setKey(text(key).trim());
    this.#syncing.isUrgent = true;
  }

  /** @param {string} holder */
  ticketFor(holder) {
    return this.#syncing.ticketFor(nameOf(holder));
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
    this.#syncing.hurryEncounter();
  }

  /** @param {Result} result @param {Details} [details] */
  endEncounter(result, details) {
    this.#waiting = undefined;
    if (!this.encounter) return;
    if (this.#end(result, child(details)) === "cancelled") this.#play.agents.clear();
    this.#play.reportSurvivors();
    this.#save();
  }

  /** @param {number} score @param {Brief} [brief] */
  checkpoint(score, brief) {
    const [last, log] = [this.encounter, this.#context.log];
    if (last) {
      this.#end("scored", { score });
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
    this.#play.resume(doc);
    this.#save();
    return this.encounter;
  }

  tick(nowS = performance.now() / 1000) {
    if (this.#isClosed) return;
    const { player, isCalling } = this.#link;
    const answer = this.#link.tick(nowS);
    const quoted = answer && this.#syncing.take(answer);
    if (isCalling && !this.#link.isCalling && !answer) this.#syncing.isUrgent = true;
    if (player && !this.player) this.#forgetPlayer();
    if (this.#waiting?.isAlive && !this.#waiting.isAlive()) this.#waiting = undefined;
    const ready = this.#waiting && (answer || this.#cannotWait(this.#waiting.deadline)) ? this.#waiting : undefined;
    if (ready) {
      this.#waiting = undefined;
      this.#play.begin(ready.brief, quoted);
    }
    if (this.#syncing.isDue) this.#send();
    else if (ready || player !== this.player || this.#link.now >= this.#saveAt) this.#save();
    // Last, so that the callback may do anything, even throw.
    if (ready && this.encounter) ready.onReady?.(this.encounter);
  }

  flush() {
    if (this.#isClosed) return;
    if (this.hasUnsent && !this.isOffline && !this.#link.mustSignIn) {
      this.#link.hurry();
      this.#syncing.isUrgent = true;
      if (this.#link.canSend) return this.#send();
    }
    this.#save();
  }

  close() {
    this.#waiting = undefined;
    if (!this.encounter) this.#play.reportSurvivors();
    this.flush();
    this.#isClosed = true;
  }

  /** Carries on with another tab's outbox, in place of this one's. @param {Doc} saved */
  replaceOutbox(saved) {
    this.#play.outbox = new Outbox(this.#context, { ...saved, lastNumber: this.#play.outbox.lastNumber });
    this.#syncing.isUrgent = true;
    this.#save();
  }

  /** They were deleted, so what was saved of them goes too. An open encounter plays on, uncounted. */
  #forgetPlayer() {
    const met = this.encounter;
    this.#play = new Play(this.#context, met ? { encounter: met.saved(), counted: [met.id] } : {});
    this.#syncing = new Syncing(this.#context, this.#play, this.#link);
  }

  /** With no rules at all, a second try is worth waiting for. @param {number} deadline */
  #cannotWait(deadline) {
    const isPausing = !this.#link.isCalling && !this.#link.canSend;
    return this.isOffline || (isPausing && this.#context.plan.hasRules) || this.#link.now >= deadline;
  }

  /** Returns what it ended as. @param {Result} result @param {Doc} given */
  #end(result, given) {
    const key = result === "scored" ? "score" : "margin";
    const details = isNumber(given[key]) ? { [key]: clip(given[key]) } : {};
    if (!RESULTS.includes(result) || (result === "scored" && !isNumber(given.score))) {
      const message = `a result must be one of ${RESULTS.join(", ")}, and a score a number, so this one is cancelled.`;
      this.#context.log.once("result", message);
      result = "cancelled";
    }
    this.#play.end(result, given.assisted ? { ...details, assisted: true } : details);
    this.#syncing.isUrgent = true;
    return result;
  }

  /** Saved first, or a kill would let an event be made again under another number. */
  #send() {
    this.#save();
    this.#syncing.send(this.#waiting?.brief ?? (this.encounter ? child(this.encounter.saved().brief) : undefined));
  }

  #save() {
    if (this.#isClosed) return;
    this.#saveAt = this.#link.now + SAVE_INTERVAL_S;
    const { player, playerKey } = this.#link;
    const { fallbackVersion, savedRules, source, model } = this.#context.plan;
    const state = { player, playerKey, fallbackVersion, model: source === "saved" ? model : {}, ...this.#play.saved() };
    this.#saving.save(state, { rules: savedRules, rungs: this.#play.ladders.saved() }, this.#play.outbox);
  }
}
