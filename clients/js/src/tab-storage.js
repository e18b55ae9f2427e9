// Keeps the saved state in localStorage, which all the tabs of a site share.
//
// The player, what has been learned and what is in play are one record, from the tab that saved last.
// Each tab's outbox is a record of its own, which another takes over only once that tab is gone.

import { newId } from "./core/chance.js";
import { child, extend, number, parse, text } from "./core/documents.js";
import { FORMAT_VERSION } from "./core/saving.js";
import * as version1 from "./core/version-1.js";
import { EventPages } from "./event-pages.js";

/** @import { GameClient } from "./core/client.js" */
/** @import { Outbox } from "./core/outbox.js" */

/** Without Web Locks, as on a plain http page, only its silence shows that a tab has crashed. */
const SILENT_MS = 24 * 3600 * 1000;

export class TabStorage {
  /** A site has room for 2.5 to 5 million, and the game's own saves need some. */
  outboxCharacters = 1_000_000;
  #sharedKey;
  #ownKey;
  #pages;
  /** The player that this tab last read or wrote, and so may replace. */
  #knownPlayer = "";
  /** The shared record as this tab last wrote it, and the state in it. */
  #shared = { record: "", state: "" };
  /** Whose events this tab holds, if it has any. @type {{ player: string, device: string } | undefined} */
  #unsent;
  /** Another tab took this one's outbox while it was in the back-forward cache. */
  #wasTaken = false;
  /** The records of the outboxes whose tabs are gone. @type {{ key: string, found: string | null }[]} */
  #orphans = [];
  /** Set while the page is live. @type {(() => void) | undefined} */
  #unlock;

  /** @param {string} game @param {string} player */
  constructor(game, player) {
    this.#sharedKey = `evenmatch:${JSON.stringify([game, player])}`;
    this.#ownKey = `${this.#sharedKey}:${newId()}`;
    this.#pages = new EventPages(this.#ownKey);
  }

  /** An encounter whose tab has not left may still be being played, so it is held as a save holds one. */
  load() {
    const saved = localStorage.getItem(this.#sharedKey) ?? "";
    const state = parse(saved);
    this.#knownPlayer = text(state.player);
    const { id } = child(state.encounter);
    if (!id || state.has_left) return saved;
    return JSON.stringify({ ...state, suspended: { [text(id)]: false, ...child(state.suspended) } });
  }

  /** @param {string} state */
  save(state) {
    const record = this.#unlock ? state : extend(state, { has_left: "true" });
    localStorage.setItem(this.#sharedKey, record);
    this.#shared = { record, state };
  }

  /** @param {string} player @param {string} state @param {Outbox} outbox */
  saveApart(player, state, outbox) {
    if (this.#mayReplace(player)) {
      this.save(state);
      this.#knownPlayer = player;
    }
    this.#unsent = outbox.size ? { player, device: outbox.device } : undefined;
    this.#writeOwnRecord();
    this.#pages.save(outbox.events);
  }

  /** Holds a lock, which the browser releases if the tab crashes. */
  enter() {
    const left = new Promise((resolve) => (this.#unlock = () => resolve(undefined)));
    navigator.locks?.request(this.#ownKey, () => left).catch(ignore);
    quietly(() => {
      this.#wasTaken = Boolean(this.#unsent) && !localStorage.getItem(this.#ownKey);
      if (this.#wasTaken) this.#unsent = undefined;
      this.#markRecords();
      this.#findOrphans();
    });
  }

  /** A page that held its lock would be kept out of the back-forward cache. */
  leave() {
    if (!this.#unlock) return;
    this.#unlock();
    this.#unlock = undefined;
    quietly(() => this.#markRecords());
  }

  /** An outbox keeps its numbers, so that its events count once. So the next waits until this one is empty. @param {GameClient} core */
  collect(core) {
    if (this.#wasTaken) core.replaceOutbox({});
    this.#wasTaken = false;
    const orphan = this.#unlock && !core.hasUnsent && this.#orphans.shift();
    if (!orphan) return;
    quietly(() => {
      const { key, found } = orphan;
      if (localStorage.getItem(key) !== found) return; // Its tab is back, or another has taken it.
      const record = parse(found);
      const outbox = new EventPages(key).take();
      localStorage.removeItem(key);
      if (record.player && record.player !== core.player) return;
      core.replaceOutbox(record.format_version === 1 ? version1.state(record, true) : { ...record, outbox });
    });
  }

  #findOrphans() {
    for (const key of Object.keys(localStorage)) {
      if (!key.startsWith(`${this.#sharedKey}:`) || key === this.#ownKey) continue;
      const found = localStorage.getItem(key);
      const [record, keep] = [parse(found), () => this.#orphans.push({ key, found })];
      if (isNewer(record)) continue;
      if (record.has_left !== false) keep();
      else if (navigator.locks) {
        navigator.locks.request(key, { ifAvailable: true }, (lock) => lock && keep()).catch(ignore);
      } else if (Date.now() - number(record.saved_at_ms) > SILENT_MS) keep();
    }
  }

  /** Of two tabs that both signed in a new player, the first to save keeps its own. @param {string} player */
  #mayReplace(player) {
    const record = localStorage.getItem(this.#sharedKey);
    if (record === this.#shared.record) return true;
    const stored = parse(record);
    return !isNewer(stored) && ["", this.#knownPlayer, player].includes(text(stored.player));
  }

  /** Says whether this tab has left, without undoing what another has saved since. */
  #markRecords() {
    if (localStorage.getItem(this.#sharedKey) === this.#shared.record) this.save(this.#shared.state);
    this.#writeOwnRecord();
  }

  #writeOwnRecord() {
    if (!this.#unsent) return localStorage.removeItem(this.#ownKey);
    const record = {
      format_version: FORMAT_VERSION,
      ...this.#unsent,
      has_left: !this.#unlock,
      saved_at_ms: Date.now(),
    };
    localStorage.setItem(this.#ownKey, JSON.stringify(record));
  }
}

/** @param {Doc} record */
function isNewer(record) {
  return number(record.format_version) > FORMAT_VERSION;
}

/** For storage that is blocked, absent or full, which loading or saving has already logged. @param {() => void} action */
function quietly(action) {
  try {
    action();
  } catch {}
}

/** Locks are refused wherever storage is. */
function ignore() {}
