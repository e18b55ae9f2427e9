// The player's best round of each kind.

import { ROUND_S } from "./round.js";
import { load, save, takeSharedBests } from "./saved.js";
import { seconds } from "./words.js";

for (const [kind, best] of Object.entries(takeSharedBests())) recordBest(kind, { ...best });

/** Whether it beat an earlier best. Of two wins, the one with more allies left is better. */
export function recordBest(kind, { survivedS, allyCount }) {
  const old = bestOf(kind);
  if (old && (survivedS - old.survivedS || allyCount - old.allyCount) <= 0) return false;
  save(`best ${kind}`, { survivedS, allyCount });
  return Boolean(old);
}

export function describeBest(kind) {
  const best = bestOf(kind);
  if (!best) return "No best yet";
  return best.survivedS < ROUND_S ? `Best: ${seconds(best.survivedS)}` : `Best: ${ROUND_S} s, ${best.allyCount} left`;
}

function bestOf(kind) {
  const best = load(`best ${kind}`);
  return Number.isFinite(best?.survivedS) ? best : undefined;
}
