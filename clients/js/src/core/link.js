// Makes the Sync call: as whom, when, what it asks, and what its answer or its failure means.

import { clip } from "./arithmetic.js";
import { Chance } from "./chance.js";
import { child, children, extend, filled, isNumber, list, number, parse, text, texts } from "./documents.js";
import { describe } from "./log.js";
import { BATCH_SIZE } from "./outbox.js";
import { LARGEST_POOL, MOST_POOLS } from "./population.js";

/** @import { Response, Transport } from "../../types/common.js" */
/** @import { Play } from "./play.js" */

const MOST_TICKETS = 15;
const LEAST_GAP_S = 1;
const LONGEST_GAP_S = 120;
const TICKET_USE_S = 1800;
const FIRST_PAUSE_S = 0.25;
const LONGEST_PAUSE_S = 30;
const LONGEST_RETRY_AFTER_S = 600;
const OFFLINE_AFTER_FAILURES = 2;
const LONGEST_TICK_S = 1;
/** Of a token's life. */
const RENEW_AFTER = 0.8;
const LARGEST_SIGN_IN_BYTES = 4096;
const PUBLIC_KEY_PREFIX = "em_public_";
const TOKEN_PREFIX = "eyJ";
const SIGN_IN = "AccessService/SignIn";
const SYNC = "SyncService/Sync";

/** One call is in flight at a time. A new one abandons it, since any event may be sent again. */
export class Link {
  playerKey = "";
  needsKey = false;
  /** Counts only time that was ticked. */
  now = 0;
  /** It stays so until an answer leaves nothing more to ask. */
  isUrgent = true;
  #context;
  #transport;
  #key;
  #token = "";
  #renewAt = 0;
  /** @type {number | undefined} */
  #lastTick;
  /** @type {{ isSignIn: boolean, deadline: number, response: Response } | undefined} */
  #call;
  #failureCount = 0;
  #retryAt = 0;
  /** A pause that the service asked for, or a mistake: `hurry` does not shorten it. */
  #heldUntil = 0;
  #jitter = new Chance();
  /** @type {Doc} */
  #sent = {};
  #sentAt = 0;
  /** By holder. @type {Map<string, { ticket: string, madeAt: number }>} */
  #tickets = new Map();
  /** @type {string[]} */
  #holders = [];

  /** @param {Context} context @param {Transport} transport */
  constructor(context, transport) {
    const { key, player } = context.settings;
    this.#context = context;
    this.#transport = transport;
    this.#key = key;
    this.isAnonymous = !player || key.startsWith(PUBLIC_KEY_PREFIX);
    if (this.isAnonymous && player) {
      context.log.once("player", "a public key signs in its own player, so `player` is ignored.");
    }
    this.player = this.isAnonymous ? "" : player;
  }

  get isOffline() {
    return !this.#context.settings.url || this.#failureCount >= OFFLINE_AFTER_FAILURES;
  }

  get isHeld() {
    return this.now < this.#heldUntil;
  }

  get mustSignIn() {
    return this.isAnonymous && this.#context.clock() >= this.#renewAt;
  }

  get isCalling() {
    return Boolean(this.#call);
  }

  get canSend() {
    return Boolean(this.#context.settings.url) && !this.#call && this.now >= this.#retryAt;
  }

  /** @param {Play} play */
  isDue({ outbox, populations, encounter }) {
    if (!this.canSend) return false;
    if (this.isUrgent || outbox.size >= BATCH_SIZE / 2) return true;
    const { poolSize } = this.#context.settings;
    const isShort = [...populations.values()].some((each) => each.wantedCount && 4 * each.pool.length < poolSize);
    const gapS = this.now - this.#sentAt;
    if (isShort || this.#holders.length || (outbox.size && !encounter)) return gapS >= LEAST_GAP_S;
    return outbox.size > 0 && gapS >= LONGEST_GAP_S;
  }

  /** @param {string} holder */
  ticketFor(holder) {
    const { ticket = "", madeAt = -Infinity } = this.#tickets.get(holder) ?? {};
    if (this.#context.clock() - madeAt < TICKET_USE_S) return ticket;
    if (!this.#holders.includes(holder)) this.#holders = [...this.#holders, holder].slice(-MOST_TICKETS);
    return "";
  }

  /** Whether a saved state is this player's. @param {string} player @param {string} playerKey */
  restore(player, playerKey) {
    if (this.isAnonymous && playerKey) [this.player, this.playerKey] = [player, playerKey];
    return player === this.player;
  }

  /** @param {string} key */
  setKey(key) {
    this.#key = key;
    this.needsKey = false;
    if (!this.isAnonymous) this.#call = undefined;
    this.#heldUntil = this.#retryAt = 0;
    this.isUrgent = true;
  }

  /** A player is waiting. A first sign-in is let finish, or it would make a second player. */
  hurry() {
    this.#retryAt = this.#heldUntil;
    this.isUrgent = true;
    if (this.player && !this.isOffline) this.#call = undefined;
  }

  /** A sign-in takes the request along, but has no room for events. @param {Play} play @param {Doc} [brief] */
  send({ outbox, populations }, brief) {
    const { settings, plan, clock } = this.#context;
    const { game } = settings;
    const wanted = [...populations].filter(([, each]) => each.wantedCount).slice(0, MOST_POOLS);
    const counts = wanted.map(([name, each]) => [name, clip(each.wantedCount, settings.poolSize, LARGEST_POOL)]);
    this.#sent = {
      device: outbox.device,
      rulesVersion: plan.source === "saved" ? text(plan.rules.version) : "",
      genomeCounts: Object.fromEntries(counts),
      otherGenomeCount: settings.species.length ? 0 : Math.min(settings.poolSize, LARGEST_POOL),
      brainIds: plan.trimRungs(),
      ticketHolders: this.#holders,
      brief: brief ?? (this.mustSignIn ? {} : undefined),
    };
    this.#sentAt = this.now;
    this.isUrgent = true;
    const body = JSON.stringify({ ...this.#sent, game, player: this.player, nowS: clock() });
    if (this.mustSignIn) {
      const both = extend(JSON.stringify({ game }), { sync: body });
      const fits = new TextEncoder().encode(both).length <= LARGEST_SIGN_IN_BYTES;
      this.#post(SIGN_IN, this.playerKey || this.#key, fits ? both : JSON.stringify({ game }));
    } else {
      this.#post(SYNC, this.isAnonymous ? this.#token : this.#key, extend(body, { events: list(outbox.batch()) }));
    }
  }

  /** The answer, if one has just come. @param {number} nowS */
  tick(nowS) {
    if (isNumber(nowS)) {
      this.now += clip(nowS - (this.#lastTick ?? nowS), 0, LONGEST_TICK_S);
      this.#lastTick = nowS;
    }
    if (!this.#call || this.now < this.#call.deadline) return undefined;
    const { isSignIn, response } = this.#call;
    this.#call = undefined;
    const doc = parse(response.body);
    if (response.status === 200 && (isSignIn ? "token" : "acknowledged") in doc) return this.#succeed(doc, isSignIn);
    this.#fail(response, doc, isSignIn);
  }

  /** Returns its levels for the waiting brief, if any. @param {Play} play @param {Doc} answer @param {Doc} [waiting] */
  take(play, answer, waiting) {
    const { plan, clock, log } = this.#context;
    const pools = child(answer.pools);
    play.outbox.acknowledge(number(answer.acknowledged));
    for (const [topic, notice] of Object.entries(child(answer.notices))) log.once(topic, text(notice));
    plan.follow(answer);
    const edited = filled(answer.rules) ? play.populations.keys() : [];
    for (const species of [...Object.keys({ ...child(this.#sent.genomeCounts), ...pools }), ...edited]) {
      play.population(species).refill(child(pools[species]));
    }
    for (const [holder, ticket] of Object.entries(child(answer.tickets))) {
      this.#tickets.set(holder, { ticket: text(ticket), madeAt: clock() });
    }
    this.#holders = this.#holders.filter((holder) => !texts(this.#sent.ticketHolders).includes(holder));
    const isCurrent = !play.outbox.hasResult;
    play.director.follow(answer, text(child(this.#sent.brief).content), isCurrent);
    this.isUrgent = !isCurrent || (waiting ?? this.#sent.brief) !== this.#sent.brief;
    return this.isUrgent ? undefined : filled(answer.levels);
  }

  /** Its response is a timeout, unless a real one comes and ends the wait. @param {string} path @param {string} key @param {string} body */
  #post(path, key, body) {
    const { url, timeoutS } = this.#context.settings;
    const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
    const timeout = { status: 0, body: `timed out after ${timeoutS} s` };
    const call = (this.#call = { isSignIn: path === SIGN_IN, deadline: this.now + timeoutS, response: timeout });
    /** @param {Response} response */
    const done = (response) => void Object.assign(call, { response, deadline: 0 });
    try {
      this.#transport.send({ url: `${url.replace(/\/+$/, "")}/evenmatch.v1.${path}`, headers, body, timeoutS }, done);
    } catch (error) {
      done({ status: 0, body: describe(error) });
    }
  }

  /** @param {Doc} answer @param {boolean} isSignIn */
  #succeed(answer, isSignIn) {
    const { clock, log } = this.#context;
    this.#failureCount = 0;
    this.needsKey = false;
    log.forget("outage");
    if (this.#key && !this.#key.startsWith(PUBLIC_KEY_PREFIX) && !this.#key.startsWith(TOKEN_PREFIX)) {
      log.once("admin key", "the key is not a public key or a token. Never ship the admin key in a game.");
    }
    if (!isSignIn) return answer;
    [this.player, this.playerKey, this.#token] = [answer.player, answer.playerKey, answer.token].map(text);
    this.#renewAt = clock() + RENEW_AFTER * Math.max(number(answer.lifetimeS), 60);
    return filled(answer.sync);
  }

  /** @param {Response} response @param {Doc} error @param {boolean} isSignIn */
  #fail(response, error, isSignIn) {
    const reason = text(child(children(error.details)[0]?.debug).reason);
    const pauseS = Math.min(FIRST_PAUSE_S * 2 ** this.#failureCount++, LONGEST_PAUSE_S);
    if (reason === "PLAYER_KEY_UNKNOWN" && this.playerKey) {
      this.player = this.playerKey = "";
      this.#tickets.clear();
    } else if (response.status === 401 && this.isAnonymous && !isSignIn) {
      this.#renewAt = 0;
    } else if (reason && [400, 401, 403, 404].includes(response.status)) {
      this.needsKey = response.status === 401 && !this.isAnonymous;
      this.#failureCount = Math.max(this.#failureCount, OFFLINE_AFTER_FAILURES);
      this.#heldUntil = this.#after(LONGEST_PAUSE_S, 0.5, 1);
    }
    const asked = text(response.retryAfter).trim();
    if (/^\d+$/.test(asked)) this.#heldUntil = this.#after(Math.min(Number(asked), LONGEST_RETRY_AFTER_S), 1, 1.25);
    this.#retryAt = Math.max(this.#after(pauseS, 0.5, 1), this.#heldUntil);
    if (!this.isOffline) return;
    const problem = reason ? `${reason}: ${text(error.message).replace(/\.$/, "")}.` : this.#silence(response);
    this.#context.log.once("outage", `${problem} The game plays on without the service.`);
  }

  /** @param {number} pauseS @param {number} least @param {number} most Shares of the pause. */
  #after(pauseS, least, most) {
    return this.now + pauseS * (least + (most - least) * this.#jitter.uniform());
  }

  /** @param {Response} response */
  #silence({ status, body }) {
    const { url } = this.#context.settings;
    if (status) return `${url} answered HTTP ${status}, but not as Evenmatch does.`;
    const cause = body ? ` (${body.slice(0, 200)})` : "";
    const question = "Is the service running, and is that its HTTP port, usually 7611, rather than its gRPC port?";
    return `no answer from ${url}${cause}. ${question} ${this.#transport.advice ?? ""}`.trim();
  }
}
