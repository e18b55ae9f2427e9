// The page's text and controls: the menu between rounds, and the display during one.

import { describeBest } from "./bests.js";
import { isOnline, lastRound, refusal } from "./director.js";
import { ROUND_S } from "./round.js";
import { forecast, headline, history, outage, pace, recap, SWARMS } from "./words.js";

export const element = (id) => document.getElementById(id);

/** An unchanged text is left alone, since this runs every frame. */
function write(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/** The value of each group of radio buttons. */
export const controls = () => Object.fromEntries(new FormData(element("menu")));

/** A value that no button has is ignored. */
export function setControls(values) {
  for (const input of element("menu").querySelectorAll("input")) {
    if (values?.[input.name] === input.value) input.checked = true;
  }
}

/** What the player has chosen. `kind` names the round among the bests. */
export function readMenu() {
  const { mode, target, swarm, condition } = controls();
  const isDirected = mode === "director";
  return { isDirected, target: Number(target), swarm, kind: isDirected ? `target ${target}` : condition };
}

export function showMenu(isReady) {
  const { isDirected, swarm, kind } = readMenu();
  element("directed").hidden = element("rule").hidden = !isDirected;
  element("fixed").hidden = isDirected;
  element("menu").ariaBusy = String(!isReady);
  write("start", isReady ? "Play" : "Choosing a predator…");
  write("swarm-note", SWARMS[swarm]);
  write("best", isDirected ? describeBest(kind) : "");
  for (const input of element("menu").elements.condition) {
    input.parentElement.querySelector("small").textContent = describeBest(input.value);
  }
}

export function showChoice(encounter, choices) {
  const last = lastRound();
  write("chooser", isOnline(encounter) ? "Next round" : "Playing offline");
  showPredator(encounter, last?.rung);
  write("history", refusal ? "" : history(encounter, choices, last));
  write("forecast", isOnline(encounter) ? forecast(encounter, choices.target) : outage(refusal));
}

export function showMissingLadder() {
  write("start", "The stored game has lost a ladder");
}

function showPredator({ opponentRung: { index, rungCount }, opponentBrain }, lastIndex) {
  write("predator-rung", `${index + 1} of ${rungCount}`);
  write("predator-pace", pace(opponentBrain));
  const bars = Array.from({ length: rungCount }, (_, n) => {
    const bar = document.createElement("i");
    bar.style.height = `${25 + (75 * (n + 1)) / rungCount}%`;
    bar.className = n === index ? "chosen" : n === lastIndex ? "before" : "";
    return bar;
  });
  element("ladder").replaceChildren(...bars);
}

export function showResult(round, isBest) {
  element("menu").dataset.result = round.isWon ? "won" : "lost";
  write("headline", headline(round));
  write("recap", recap(round));
  element("new-best").hidden = !isBest;
}

/** `banner` is the large word over the arena, if any. */
export function showRound({ round, seen, near }, banner) {
  const leftS = Math.ceil(ROUND_S - round.survivedS);
  write("time", `${Math.floor(leftS / 60)}:${String(leftS % 60).padStart(2, "0")}`);
  write("allies", String(round.allyCount));
  write("banner", banner);
  const danger = round.isOver ? "" : near > 0.15 ? "near" : seen > 0.5 ? "seen" : "hidden";
  write("danger", { near: "Too close!", seen: "In its sight", hidden: "Unseen" }[danger] ?? "");
  if (element("danger").className !== danger) element("danger").className = danger;
  element("alarm").style.opacity = round.isWon ? 0 : Math.min(1.5 * near, 1);
  element("progress").style.transform = `scaleX(${round.survivedS / ROUND_S})`;
}
