// What this browser keeps for the player. Each value has a key of its own and is read afresh, so that
// one tab cannot erase another's.

import { player } from "./setup.js";

const FORMAT_VERSION = 2;
const PREFIX = `evenmatch-play:${JSON.stringify(player)}:`;

/** Where storage is blocked or full, values last as long as the page. */
const unsaved = new Map();

export function load(name) {
  return unsaved.get(name) ?? read(PREFIX + name, FORMAT_VERSION)?.value;
}

export function save(name, value) {
  try {
    localStorage.setItem(PREFIX + name, JSON.stringify({ format_version: FORMAT_VERSION, value }));
    unsaved.delete(name);
  } catch {
    unsaved.set(name, value);
  }
}

export function onSaveElsewhere(listener) {
  addEventListener("storage", ({ key }) => key?.startsWith(PREFIX) && listener());
}

/** Version 1 kept one set of bests for everyone. The first player to ask for them gets them. */
export function takeSharedBests() {
  const key = "evenmatch-play-bests";
  const bests = read(key, 1)?.bests;
  if (bests) localStorage.removeItem(key);
  return { ...bests };
}

function read(key, version) {
  try {
    const record = JSON.parse(localStorage.getItem(key));
    return record.format_version === version ? record : undefined;
  } catch {
    return undefined;
  }
}
