// Every call to the client. An encounter is begun for the menu, and ended with its round.

import { createClient } from "./evenmatch/browser.js";
import { load, save } from "./saved.js";
import { player, setup } from "./setup.js";

/** The client's line for a refusal: a reason in capitals, and the service's own sentence. */
const REFUSAL = /^Evenmatch: [A-Z_]+: (.+) The game plays on/;
/** A request gives up before the wait does, so that asking again cannot hide a service that hangs. */
const PATIENCE = { timeoutS: 3, waitS: 4 };

/** Why the service will not answer this page, until it does. */
export let refusal = "";

const { game, fallback, swarmLevels } = setup;
const client = createClient({ game, player, fallback, url: location.origin, ...PATIENCE }, { log });

function log(line) {
  console.warn(line);
  refusal = REFUSAL.exec(line)?.[1] ?? refusal;
}

export const isOnline = (encounter) => encounter.source === "service";
export const flush = () => void client.flush();

/** The latest round that counted in this browser, as `report` saved it. */
export function lastRound() {
  const last = load("last round");
  return Number.isFinite(last?.level) ? last : undefined;
}

/** The encounter for the menu's choices, or null if it was withdrawn meanwhile. */
export async function ask({ target, swarm }) {
  const brief = { targetWinRate: target, allyLevel: swarmLevels[swarm] };
  const last = lastRound();
  const ceiling = last && last.result !== "won" && target >= last.target ? last.level : 1;
  let encounter = await client.beginEncounter(brief);
  // The service keeps a retry from being harder, but not across an outage.
  if (encounter?.opponentLevel > ceiling) {
    withdraw();
    encounter = await client.beginEncounter({ ...brief, maxOpponentLevel: ceiling });
  }
  if (encounter && isOnline(encounter)) refusal = "";
  return encounter;
}

/** An encounter that was only shown must not count as a quit. */
export function withdraw() {
  client.endEncounter("cancelled");
}

export function report({ encounter, choices: { target, swarm } }, round) {
  const result = round.isWon ? "won" : round.isCaught ? "lost" : "quit";
  client.endEncounter(result, round.isOver ? { margin: round.margin } : {});
  const { opponentLevel: level, opponentRung } = encounter;
  save("last round", { result, target, swarm, level, rung: opponentRung.index });
}
