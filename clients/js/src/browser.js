// The entry point for a page.

import { Client, TICK_MS } from "./client.js";
import { nameOf } from "./core/documents.js";
import { TabStorage } from "./tab-storage.js";
import { FetchTransport } from "./transport.js";

/** @import { Platform } from "./client.js" */

export * from "./common.js";

/** @type {typeof import("../types/browser.js").createClient} */
export function createClient(settings, options) {
  const tab = new TabStorage(nameOf(settings?.game), nameOf(settings?.player));
  const usesTab = !options?.storage;
  const transport = new FetchTransport();
  // A browser hides from the page which of these stopped a request.
  transport.advice =
    `If so, CORS may be in the way: start it with --allow-origin ${globalThis.origin}. ` +
    "Also, an https page may not call an http address (mixed content).";
  const timer = setInterval(() => client.tick(), TICK_MS);
  const listening = new AbortController();
  /** @type {Platform} */
  const platform = {
    storage: options?.storage ?? tab,
    transport,
    collect: usesTab ? (core) => tab.collect(core) : undefined,
    sendLast(send) {
      transport.keepalive = true;
      send();
      transport.keepalive = false;
    },
    detach() {
      clearInterval(timer);
      listening.abort();
      tab.leave();
    },
  };
  if (usesTab) tab.enter();
  const client = new Client(settings, platform, options?.log);

  // Never `unload` or `beforeunload`, which can keep a page out of the back-forward cache.
  const { signal } = listening;
  const leave = () => {
    void client.flush();
    tab.leave();
  };
  addEventListener("pagehide", leave, { signal });
  addEventListener("pageshow", (event) => event.persisted && usesTab && tab.enter(), { signal });
  addEventListener("visibilitychange", () => document.hidden && void client.flush(), { signal, capture: true });
  return client;
}
