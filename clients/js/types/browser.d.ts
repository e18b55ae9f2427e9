import type { Client, Options, Settings } from "./common.js";

export * from "./common.js";

/** Starts a client for one player. It saves and sends whenever the page is hidden or left. */
export function createClient(settings: Settings, options?: Options): Client;
