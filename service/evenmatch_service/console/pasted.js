// Ids that were pasted with a space, or an invisible character, at either end.

import { Refusal } from "./api.js";

export const trimmed = (id) => id.replace(/^[\s\p{Cf}]+|[\s\p{Cf}]+$/gu, "");

/** A real id may have such ends, so they go only if `lookUp` finds nothing under it. */
export async function idMeant(typed, lookUp) {
  const bare = trimmed(typed);
  if (!bare || bare === typed) return typed;
  try {
    await lookUp(typed);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.reason === "RECORD_NOT_FOUND") return bare;
  }
  return typed;
}
