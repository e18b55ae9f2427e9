// When to call the service, what to ask of it, and what to do with its answer.

import { clip } from "./arithmetic.js";
import { child, filled, number, text, texts } from "./documents.js";
import { BATCH_SIZE } from "./outbox.js";
import { LARGEST_POOL } from "./population.js";

/** @import { Link } from "./link.js" */
/** @import { Play } from "./play.js" */

const MOST_POOLS = 16;
const MOST_TICKETS = 15;
const LEAST_GAP_S = 1;
const LONGEST_GAP_S = 120;
const TICKET_USE_S = 1800;

export class Syncing {
  isUrgent = true;
  #context;
  #play;
  #link;
  #isQuoteWanted = false;
  /** @type {Doc} */
  #sent = {};
  #sentNumber = 0;
  #sentAt = 0;
  /** By holder. @type {Map<string, { ticket: string, madeAt: number }>} */
  #tickets = new Map();
  /** @type {string[]} */
  #holders = [];

  /** @param {Context} context @param {Play} play @param {Link} link */
  constructor(context, play, link) {
    this.#context = context;
    this.#play = play;
    this.#link = link;
    const { settings, plan } = context;
    const names = settings.species.length ? settings.species : plan.speciesNames.slice(0, MOST_POOLS);
    for (const species of names) play.population(species).wantedCount = 1;
  }

  get isDue() {
    if (!this.#link.canSend) return false;
    const { outbox, populations, encounter } = this.#play;
    if (this.isUrgent || outbox.size >= BATCH_SIZE / 2) return true;
    const { poolSize } = this.#context.settings;
    const isShort = [...populations.values()].some((each) => each.wantedCount && 4 * each.pool.length < poolSize);
    const gapS = this.#link.now - this.#sentAt;
    if (isShort || this.#holders.length || (outbox.size && !encounter)) return gapS >= LEAST_GAP_S;
    return outbox.size > 0 && gapS >= LONGEST_GAP_S;
  }

  /** Whatever is in flight was asked for an earlier one. */
  hurryEncounter() {
    this.isUrgent = true;
    this.#isQuoteWanted = false;
    this.#link.hurry();
  }

  /** @param {string} holder */
  ticketFor(holder) {
    const { ticket = "", madeAt = -Infinity } = this.#tickets.get(holder) ?? {};
    if (this.#context.clock() - madeAt < TICKET_USE_S) return ticket;
    if (!this.#holders.includes(holder)) this.#holders = [...this.#holders, holder].slice(-MOST_TICKETS);
    return "";
  }

  /** @param {Doc | undefined} brief */
  send(brief) {
    const { settings, plan } = this.#context;
    const { outbox, populations, ladders } = this.#play;
    const { mustSignIn } = this.#link;
    const events = mustSignIn ? new Map() : outbox.batch();
    const wanted = [...populations].filter(([, each]) => each.wantedCount).slice(0, MOST_POOLS);
    const counts = wanted.map(([name, each]) => [name, clip(each.wantedCount, settings.poolSize, LARGEST_POOL)]);
    this.#sent = {
      device: outbox.device,
      rulesVersion: plan.source === "saved" ? text(plan.rules.version) : "",
      genomeCounts: Object.fromEntries(counts),
      otherGenomeCount: settings.species.length ? 0 : Math.min(settings.poolSize, LARGEST_POOL),
      brainIds: ladders.trim(),
      ticketHolders: this.#holders,
      brief: brief ?? (mustSignIn ? {} : undefined),
    };
    this.#sentNumber = Math.max(0, ...events.keys());
    this.#sentAt = this.#link.now;
    this.isUrgent = false;
    this.#isQuoteWanted = true;
    this.#link.send(this.#sent, events.values());
  }

  /** Returns the levels that it quotes, if any. @param {Doc} answer */
  take(answer) {
    const { plan, clock, log } = this.#context;
    const [play, pools] = [this.#play, child(answer.pools)];
    play.outbox.acknowledge(Math.min(number(answer.acknowledged), this.#sentNumber));
    for (const [topic, notice] of Object.entries(child(answer.notices))) log.once(topic, text(notice));
    if (filled(answer.rules)) for (const population of play.populations.values()) population.pool = [];
    plan.follow(answer);
    play.ladders.follow(answer);
    for (const species of Object.keys({ ...child(this.#sent.genomeCounts), ...pools })) {
      play.population(species).refill(child(pools[species]));
    }
    for (const [holder, ticket] of Object.entries(child(answer.tickets))) {
      this.#tickets.set(holder, { ticket: text(ticket), madeAt: clock() });
    }
    this.#holders = this.#holders.filter((holder) => !texts(this.#sent.ticketHolders).includes(holder));
    const isCurrent = !play.outbox.hasResult;
    this.isUrgent ||= !isCurrent;
    play.director.follow(answer, text(child(this.#sent.brief).content), isCurrent);
    return isCurrent && this.#isQuoteWanted ? filled(answer.levels) : undefined;
  }
}
