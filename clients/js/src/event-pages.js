// Keeps one tab's events in localStorage, a few to an item. It takes a whole frame to write a long
// outbox there, so a save writes only the pages that have changed.

import { children, list, number, parse, text } from "./core/documents.js";

const PAGE_SIZE = 128;

export class EventPages {
  #prefix;
  /** The numbers of the events that each item holds, oldest first. @type {Map<string, number[]>} */
  #pages = new Map();

  /** @param {string} tabKey */
  constructor(tabKey) {
    this.#prefix = `evenmatch-events:${tabKey}:`;
  }

  /** @param {ReadonlyMap<number, string>} events As JSON, by number. */
  save(events) {
    /** @type {Map<string, number[]>} */
    const pages = new Map();
    for (const [key, held] of this.#pages)
      pages.set(
        key,
        held.filter((each) => events.has(each)),
      );
    let [key, page] = [...pages].at(-1) ?? [];
    const newest = Math.max(0, ...Array.from(pages.values(), (held) => held.at(-1) ?? 0));
    for (const each of events.keys()) {
      if (each <= newest) continue;
      if (!key || !page || page.length >= PAGE_SIZE) pages.set((key = this.#prefix + each), (page = []));
      page.push(each);
    }
    for (const [key, page] of pages) {
      const held = this.#pages.get(key);
      if (page.length !== held?.length || page.at(-1) !== held.at(-1)) this.#write(key, page, events);
    }
  }

  /** Removes them all, whoever wrote them, and returns the events. */
  take() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.#prefix));
    const events = keys.flatMap((key) => children(parse(localStorage.getItem(key)).events));
    for (const key of keys) localStorage.removeItem(key);
    return events.sort((a, b) => number(a.number) - number(b.number));
  }

  /** @param {string} key @param {number[]} page @param {ReadonlyMap<number, string>} events */
  #write(key, page, events) {
    if (page.length) {
      localStorage.setItem(key, `{"events":${list(page.map((each) => text(events.get(each))))}}`);
      this.#pages.set(key, page);
    } else {
      localStorage.removeItem(key);
      this.#pages.delete(key);
    }
  }
}
