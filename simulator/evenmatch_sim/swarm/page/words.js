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

/** `last` is the latest encounter that was reported from this page, with its round. */
export function reasons(encounter, target, last) {
  if (encounter.source !== "service") {
    return [
      "The director did not answer, so the page chose this round from what it already knew.",
      "Its result will be sent when the director is back.",
    ];
  }
  const history = last
    ? `${lastResult(last.round)} ${changes(last.encounter, encounter)}`
    : "The director goes by any rounds that you have played here before, and learns from each new one.";
  return [history, forecast(encounter, target)];
}

function lastResult(round) {
  if (round.isWon) return "You survived the last round that counted.";
  if (round.isCaught) return `You were caught at ${seconds(round.survivedS)} in the last round that counted.`;
  return "You left a round, which counts as a loss.";
}

function changes(before, now) {
  const [predator, swarm] = ["opponentRung", "allyRung"].map((rung) => now[rung].index - before[rung].index);
  if (!predator && !swarm) return "Both rungs stay.";
  const moved = (by, up, down) => (by ? `is ${counted(Math.abs(by), "rung", "rungs")} ${by > 0 ? up : down}` : "stays");
  // Not "stronger", which would promise help: a higher swarm is harder for a player who strays.
  return `The predator ${moved(predator, "stronger", "weaker")}, and the swarm ${moved(swarm, "higher", "lower")}.`;
}

function forecast({ winChance, saturated }, target) {
  const chance = `It puts your chance of surviving at ${percent(winChance)}`;
  if (saturated) {
    const end = winChance < target ? "easier" : "harder";
    return `${chance}. It aims for ${percent(target)}, but knows no ${end} mix.`;
  }
  if (Math.abs(winChance - target) < 0.025) return `${chance}, and aims for ${percent(target)}.`;
  return `${chance}. Rungs are steps, so it mixes easier and harder rounds to average ${percent(target)}.`;
}
