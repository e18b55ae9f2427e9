// Keeps the saved state in a file.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";

import { newId } from "./core/chance.js";

export class FileStorage {
  #path;

  /** @param {string} path */
  constructor(path) {
    this.#path = resolve(path);
  }

  load() {
    return existsSync(this.#path) ? readFileSync(this.#path, "utf8") : "";
  }

  /** @param {string} text */
  save(text) {
    mkdirSync(dirname(this.#path), { recursive: true });
    const unfinished = `${this.#path}.${newId()}`; // Another process may be saving too.
    try {
      writeFileSync(unfinished, text, { mode: 0o600 }); // It holds the player's key.
      renameSync(unfinished, this.#path);
    } finally {
      rmSync(unfinished, { force: true });
    }
  }
}

/** In the user's own folder, under a name that no text can make unsafe. @param {string} game @param {string} player */
export function usualPath(game, player) {
  const digest = createHash("sha256")
    .update(JSON.stringify([game, player]))
    .digest("hex");
  return join(stateFolder(), "evenmatch", `${digest.slice(0, 32)}.json`);
}

function stateFolder() {
  if (process.platform === "win32") return process.env.LOCALAPPDATA || join(homedir(), "AppData", "Local");
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support");
  return process.env.XDG_STATE_HOME || join(homedir(), ".local", "state");
}
