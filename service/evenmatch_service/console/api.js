// Calls the service's public API, with this tab's key.

const KEY = "evenmatch.key";
const TIMEOUT_MS = 15_000;
const PATIENCE_MS = 1000;

const lateCalls = new Set();
let tellWaiting = () => {};

export class Refusal extends Error {
  constructor(reason, message) {
    super(message);
    this.reason = reason;
  }
}

export const hasKey = () => sessionStorage.getItem(KEY) !== null;
export const keepKey = (key) => sessionStorage.setItem(KEY, key);
export const forgetKey = () => sessionStorage.removeItem(KEY);

/** Relative to the page, so that a proxy may serve both under any path. */
export const urlOf = (service, method) =>
  new URL(`evenmatch.v1.${service}Service/${method}`, location.origin + location.pathname).href;

/** The listener is told whether any call is taking long. */
export const onWaiting = (listener) => (tellWaiting = listener);

/** Returns what to call when the wait is over. */
function beginWait() {
  const timer = setTimeout(() => {
    lateCalls.add(timer);
    tellWaiting(true);
  }, PATIENCE_MS);
  return () => {
    clearTimeout(timer);
    lateCalls.delete(timer);
    tellWaiting(lateCalls.size > 0);
  };
}

async function call(service, method, request) {
  const headers = { "content-type": "application/json" };
  if (hasKey()) headers.authorization = `Bearer ${sessionStorage.getItem(KEY)}`;
  const endWait = beginWait();
  let response, answer;
  try {
    const options = { method: "POST", headers, body: JSON.stringify(request) };
    response = await fetch(urlOf(service, method), {
      ...options,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    answer = await response.json();
  } catch {
    throw new Refusal("NO_ANSWER", "The service is not answering.");
  } finally {
    endWait();
  }
  if (response.ok) return answer;
  const message = answer.message ?? `the service answered with status ${response.status}`;
  const sentence = message[0].toUpperCase() + message.slice(1) + (/[.?]$/.test(message) ? "" : ".");
  throw new Refusal(response.headers.get("evenmatch-reason"), sentence);
}

export const admin = (method, request = {}) => call("Admin", method, request);
export const insight = (method, request) => call("Insight", method, request);
export const difficulty = (method, request) => call("Difficulty", method, request);
export const experiment = (method, request) => call("Experiment", method, request);

const OF_ONE_RECORD = [
  "RECORD_NOT_FOUND",
  "RECORD_UNREADABLE",
  "SPECIES_NOT_FOUND",
  "NO_DIRECTOR",
  "FIELD_REQUIRED",
  "FIELD_INVALID",
  "LIMIT_EXCEEDED",
];

/** For `catch`: a refusal that concerns only what was asked for becomes `{ refusal }`. */
export function asAnswer(error) {
  if (OF_ONE_RECORD.includes(error.reason)) return { refusal: error };
  throw error;
}
