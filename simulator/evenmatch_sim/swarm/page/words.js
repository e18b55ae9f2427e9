// What the page says of a round. Each sentence rests on a result, or on the director's answer.

const percent = (chance) => `${Math.min(Math.max(Math.round(100 * chance), 1), 99)}%`;
const counted = (count, one, many) => `${count} ${count === 1 ? one : many}`;
/** Rounded down, so that only a win shows the full time. */
export const seconds = (timeS) => `${(Math.floor(10 * timeS) / 10).toFixed(1)} s`;

export function headline(round) {
  if (round.isWon) return "You survived!";
  return `${round.isCaught ? "Caught" : "You left"} at ${seconds(round.survivedS)}`;
}

export function recap(round) {
  const { allyCount, escapeCount } = round;
  const allies = `${counted(allyCount, "ally was", "allies were")} left.`;
  const spared = round.isWon && allyCount === 1 ? " The predator spares the last two." : "";
  const alone = round.isCaught && !round.coverCount ? "No ally was in your ring. " : "";
  return alone + allies + spared + (escapeCount ? ` ${counted(escapeCount, "attack", "attacks")} on you missed.` : "");
}

export const SWARMS = {
  resting: "They stay put, so cover is easy to find.",
  flocking: "Keep up, or you are the easy target.",
};

/** A brain stands still for the moves that it skips. */
export const pace = ({ skipChance }) => (skipChance ? `${percent(1 - skipChance)} of full speed` : "Full speed");

/** All that has happened since `last`, the latest round that counted, and what the predator did. */
export function history({ opponentRung }, { target, swarm }, last) {
  if (!last) return "The predator is matched to you after every round.";
  const changes = [
    target !== last.target && `asked to win ${target > last.target ? "more" : "less"}`,
    swarm !== last.swarm && "changed your allies",
  ].filter(Boolean);
  const since = changes.length ? `, then ${changes.join(" and ")}` : "";
  const told = last.result === "quit" ? "You left a round, which counts as a loss" : `You ${last.result} your last matched round`;
  return `${told}${since}. ${change(opponentRung.index - last.rung)}`;
}

function change(rise) {
  if (!rise) return "The predator is the same.";
  return `The predator is ${counted(Math.abs(rise), "level", "levels")} ${rise > 0 ? "stronger" : "weaker"}.`;
}

export function forecast({ winChance, opponentRung: { index, rungCount } }, target) {
  const chance = `Your chance is about ${percent(winChance)}`;
  if (Math.abs(winChance - target) < 0.025) return `${chance}.`;
  if (winChance > target && index === rungCount - 1) return `${chance}, but there is no stronger predator.`;
  if (winChance < target && index === 0) return `${chance}, but there is no weaker predator.`;
  return `${chance}. Easier and harder rounds are mixed to average ${percent(target)}.`;
}

/** It gives no chance, since the client's own is for a level between two rungs. */
export function outage(refusal) {
  if (refusal) return `The service refused this page: ${refusal} For now, only this browser counts your rounds.`;
  return "The service is not answering. Your results will be sent when it is back.";
}
