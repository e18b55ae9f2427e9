// The entry point for Node.

import { Client, TICK_MS } from "./client.js";
import { nameOf } from "./core/documents.js";
import { FileStorage, usualPath } from "./file-storage.js";
import { FetchTransport } from "./transport.js";

export * from "./common.js";
export { FileStorage };

const EXITS = ["beforeExit", "exit"];
/** They share their listeners, since Node warns of more than ten. @type {Set<Client>} */
const openClients = new Set();

/** @type {typeof import("../types/node.js").createClient} */
export function createClient(settings, options) {
  const timer = setInterval(() => client.tick(), TICK_MS).unref();
  const platform = {
    storage: options?.storage ?? new FileStorage(usualPath(nameOf(settings?.game), nameOf(settings?.player))),
    transport: new FetchTransport(),
    /** @param {boolean} isBusy */
    keepAlive: (isBusy) => void (isBusy ? timer.ref() : timer.unref()),
    detach() {
      clearInterval(timer);
      openClients.delete(client);
      if (!openClients.size) for (const event of EXITS) process.off(event, closeAll);
    },
  };
  const client = new Client(settings, platform, options?.log);
  if (!openClients.size) for (const event of EXITS) process.on(event, closeAll);
  openClients.add(client);
  return client;
}

function closeAll() {
  for (const client of openClients) void client.close();
}
