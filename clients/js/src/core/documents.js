// Reads JSON that may hold anything. Whatever is missing or of the wrong type is left out.
//
// A game's own names may be "__proto__" or "12", so nothing is assigned to an object by such a name,
// and what must keep its order is a Map.

/** @param {unknown} value @returns {value is Doc} */
export const isDoc = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @param {unknown} value @returns {value is number} */
export const isNumber = (value) => Number.isFinite(value);

/** @param {unknown} value */
export const number = (value, byDefault = 0) => (isNumber(value) ? value : byDefault);

/** @param {unknown} value */
export const text = (value) => (typeof value === "string" ? value : "");

/** @param {unknown} value @returns {Doc} */
export const child = (value) => (isDoc(value) ? value : {});

/** Undefined unless it is an object with something in it. @param {unknown} value */
export const filled = (value) => (Object.keys(child(value)).length ? child(value) : undefined);

/** @param {unknown} value @returns {unknown[]} */
const items = (value) => (Array.isArray(value) ? value : []);

/** @param {unknown} value */
export const children = (value) => items(value).filter(isDoc);

/** @param {unknown} value */
export const numbers = (value) => items(value).filter(isNumber);

/** @param {unknown} value */
export const texts = (value) => items(value).filter((item) => typeof item === "string");

/** @param {unknown} list */
export const byName = (list) => new Map(children(list).map((each) => [text(each.name), each]));

/** An object's numbers. @param {unknown} value @returns {Map<string, number>} */
export function table(value) {
  const values = new Map();
  for (const [name, each] of Object.entries(child(value))) if (isNumber(each)) values.set(name, each);
  return values;
}

/** It has no prototype, so any name is safe. @template T @param {Iterable<readonly [string, T]>} entries @returns {Record<string, T>} */
export const asRecord = (entries) => Object.setPrototypeOf(Object.fromEntries(entries), null);

/** A name that the game gave. It may be a numeric id, or end in half an emoji, which no request can carry. @param {unknown} value */
export function nameOf(value) {
  if (typeof value === "number" || typeof value === "bigint") return String(value);
  return text(value).replace(/\p{Surrogate}/gu, "\uFFFD");
}

/** Empty unless it is an object. @param {unknown} body */
export function parse(body) {
  try {
    return child(JSON.parse(text(body).replace(/^\uFEFF/, "")));
  } catch {
    return {};
  }
}

/** Adds fields to an object. All are JSON already, so that large ones are not written anew. @param {string} body @param {Record<string, string>} fields */
export function extend(body, fields) {
  let start = body.slice(0, -1);
  for (const [key, value] of Object.entries(fields)) start += `,"${key}":${value}`;
  return `${start}}`;
}

/** An array, of what is JSON already. @param {Iterable<string>} bodies */
export const list = (bodies) => `[${[...bodies].join()}]`;
