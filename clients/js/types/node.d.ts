import type { Client, Options, Settings, Storage } from "./common.js";

export * from "./common.js";

/** Starts a client for one player. It is closed when the process ends. */
export function createClient(settings: Settings, options?: Options): Client;

export class FileStorage implements Storage {
  constructor(path: string);
  load(): string;
  save(text: string): void;
}
