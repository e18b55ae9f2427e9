export interface Settings {
  game: string;
  /** The service's HTTP port, by default `http://127.0.0.1:7611`. With `""`, the game plays from `fallback` alone. */
  url?: string;
  /** A public key, or a token for `player`. A service with no admin key needs none. */
  key?: string;
  /** Leave it out to sign in an anonymous player. */
  player?: string;
  /** Those to prefetch. By default, up to 16 that the fallback file or the service names. */
  species?: readonly string[];
  /** The service's agents to keep ready for each species, by default 16. Past them, the device breeds its own. */
  poolSize?: number;
  /** The longest that an encounter waits for the service, by default 3. */
  waitS?: number;
  /** Of one request, by default 10. */
  timeoutS?: number;
  /** The file that `evenmatch fallback` wrote, as text or parsed. */
  fallback?: string | object;
  /** Unless it is 0, the device breeds the same agents after the same calls. */
  seed?: number;
}

export interface Options {
  /** Where to keep the saved state, instead of the platform's place. */
  storage?: Storage;
  /** By default `console.warn`. */
  log?: (line: string) => void;
}

/** What the game asks of one encounter. What is left out is up to the game file. */
export interface Brief {
  /** The map, boss or mode. */
  content?: string;
  targetWinRate?: number;
  /** Fixes this level. */
  opponentLevel?: number;
  /** Fixes this level. */
  allyLevel?: number;
  minOpponentLevel?: number;
  maxOpponentLevel?: number;
  /** A ticket from each of the others in the party. */
  teammates?: readonly string[];
  /** What the game knows beforehand, such as gear or health, by the names in the game file. */
  conditions?: Readonly<Record<string, number>>;
}

export type Result = "won" | "lost" | "scored" | "quit" | "cancelled";

export interface Details {
  /** How decisive a win or a loss was, in [0, 1], with 0 for by a hair. */
  margin?: number;
  /** For `"scored"`: a share of a win, in [0, 1]. A draw is 0.5. */
  score?: number;
  /** The player had help, such as a continue or a booster. */
  assisted?: boolean;
}

export type Fate = "died" | "survived" | "unused";

/**
 * Who chose an agent or an encounter's levels: the service, or else the device, from what the service
 * last said ("saved") or from the fallback file. With "none", the game's own defaults apply.
 */
export type Source = "service" | "saved" | "fallback" | "none";

/** What `Client` and `GameClient` share. No method throws, and no promise rejects. */
declare class Calls {
  /** Empty until an anonymous player's first sign-in. Show it where support can ask for it. */
  readonly player: string;
  readonly isOffline: boolean;
  /** The token from your back end was refused: fetch another, and call `setKey`. */
  readonly needsKey: boolean;
  /** The one that is ready and has not ended, even if an earlier run began it. */
  readonly encounter: Encounter | null;
  /** Those in play, oldest first. After a load, match them to your enemies by id. */
  readonly agents: Agent[];
  setKey(key: string): void;
  /** Returns at once, whatever has become of the service. */
  nextAgent(species: string): Agent;
  /** A mix of the species that have a `cost`, at once. */
  nextWave(budget: number): Agent[];
  /** Closes the agent with its stats, by default as `"died"`. Only its first report counts. */
  report(agent: Agent, fate?: Fate): void;
  /** Also reports every agent in play. An encounter that was not ready yet is only dropped. */
  endEncounter(result: Result, details?: Details): void;
  /** Ends one slice of endless play, and begins the next at once, by default with the same brief. Agents stay in play. */
  checkpoint(score: number, brief?: Brief): Encounter | null;
  /** The encounter and its agents as text, for a save slot. Play may go on. */
  suspend(): string;
  /** Puts back what `suspend` gave. However often it is loaded, it counts once. */
  resume(suspended: string): Encounter | null;
}

/** One player's client, from `createClient`. */
export class Client extends Calls {
  private constructor();
  /**
   * Resolves after one round trip on a kept connection. An encounter that is still open ends as a quit. It gives
   * null if the signal, `endEncounter`, `resume`, another `beginEncounter` or `close` cancels it first.
   */
  beginEncounter(brief?: Brief, options?: { signal?: AbortSignal }): Promise<Encounter | null>;
  /** This player's consent to be that one's teammate. It is empty offline, or if none comes in 10 s. */
  ticketFor(holder: string): Promise<string>;
  /** Saves now, and sends what is waiting. Resolves when the requests now in flight are over. */
  flush(): Promise<void>;
  /** Flushes, and stops. An open encounter stays open for the next run, and what is unsent goes then. */
  close(): Promise<void>;
  /** A timer calls this, so a game need not. */
  tick(): void;
}

/** The core alone, which does nothing between calls of `tick`. Most games want `createClient`. */
export class GameClient extends Calls {
  /** `clock` gives Unix time, in seconds. */
  constructor(
    settings: Settings,
    storage: Storage,
    transport: Transport,
    log?: (line: string) => void,
    clock?: () => number,
  );
  /** Calls back once, from `tick`, unless `isAlive` turns false first. */
  beginEncounter(brief?: Brief, onReady?: (encounter: Encounter) => void, isAlive?: () => boolean): void;
  /** Empty until it has come. */
  ticketFor(holder: string): string;
  /** `nowS` is real time, on any clock that pausing and slow motion do not touch. */
  tick(nowS?: number): void;
  flush(): void;
  close(): void;
}

export class Agent {
  private constructor();
  readonly species: string;
  /** Keep it in your save, to find the agent again. Put it in bug reports, too. */
  readonly id: string;
  readonly source: Source;
  /** Empty if the device bred it. */
  readonly family: string;
  readonly traits: Readonly<Record<string, number | undefined>>;
  readonly choices: Readonly<Record<string, string | undefined>>;
  /** A copy of the totals so far. */
  readonly stats: Record<string, number>;
  trait(name: string, byDefault: number): number;
  choice(name: string, byDefault: string): string;
  /** By default it adds 1. */
  addStat(name: string, amount?: number): void;
  setStat(name: string, total: number): void;
}

export class Encounter {
  private constructor();
  readonly id: string;
  readonly source: Source;
  readonly opponentLevel: number;
  readonly allyLevel: number;
  readonly knobs: Readonly<Record<string, number | undefined>>;
  readonly winChance: number;
  /** No level that is allowed can meet the target. */
  readonly saturated: boolean;
  /** The player's arm of the game's experiment when it began. Empty if there is none. */
  readonly arm: string;
  /** Null if the axis has no ladder, or offline if no brain of it was saved or shipped. */
  readonly opponentRung: Rung | null;
  /** Set whenever its rung is. */
  readonly opponentBrain: Brain | null;
  readonly allyRung: Rung | null;
  readonly allyBrain: Brain | null;
  knob(name: string, byDefault: number): number;
}

/** One step of a ladder. */
export interface Rung {
  /** From 0, the weakest. */
  index: number;
  rungCount: number;
  name: string;
  brainId: string;
}

export interface Gate {
  inputs: readonly number[];
  outputs: readonly number[];
  weights: readonly number[];
}

/** As GetBrain gives it. */
export interface BrainData {
  readonly sensorCount: number;
  readonly motorCount: number;
  readonly skipChance: number;
  readonly gates: readonly Gate[];
}

export interface Brain extends BrainData {}

/** It holds no state, so any number of agents can share it. */
export class Brain {
  constructor(brain: BrainData);
  /**
   * Moves `states[agent]` on by one step, and returns the action. A state starts at 0. Sensor n is
   * bit n of `sensors`. `draw` gives numbers in [0, 1), as `Math.random` does.
   */
  step(states: Uint32Array, agent: number, sensors: number, draw: () => number): number;
}

/** One text, for one game and player. Either method may throw. */
export interface Storage {
  /** Empty or null if nothing was ever saved. */
  load(): string | null | undefined;
  /** Replaces it whole, or not at all. */
  save(text: string): void;
}

/** A POST of JSON. */
export interface Request {
  url: string;
  headers: Record<string, string>;
  body: string;
  timeoutS: number;
}

export interface Response {
  /** Zero if no answer came. The body then says why, if that is known. */
  status: number;
  body: string;
  retryAfter?: string;
}

export interface Transport {
  /** Returns at once. `done` may be called at any time, or never. */
  send(request: Request, done: (response: Response) => void): void;
  /** What else to check on this platform when no answer comes. */
  advice?: string;
}

export class FetchTransport implements Transport {
  /** While it is set, requests may outlive the page. */
  keepalive: boolean;
  advice: string;
  send(request: Request, done: (response: Response) => void): void;
}

export {};
