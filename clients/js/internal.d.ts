// The types that the sources' JSDoc names everywhere. They are no part of the package.

type Doc = Record<string, unknown>;
type Log = import("./src/core/log.js").Log;
type Plan = import("./src/core/plan.js").Plan;

/** What the parts of one client share. */
interface Context {
  settings: ReturnType<typeof import("./src/core/settings.js").checkSettings>;
  plan: Plan;
  log: Log;
  /** Unix time, in seconds. */
  clock: () => number;
  outboxCharacters: number;
}
