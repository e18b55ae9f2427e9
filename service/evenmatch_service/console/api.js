// Calls the service's public API, with this tab's key.

const KEY = "evenmatch.key";
const TIMEOUT_MS = 15_000;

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

async function call(service, method, request) {
  const headers = { "content-type": "application/json" };
  if (hasKey()) headers.authorization = `Bearer ${sessionStorage.getItem(KEY)}`;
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
