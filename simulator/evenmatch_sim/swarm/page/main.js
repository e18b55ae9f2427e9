// The game's screens, and what moves it from one to the next.

import { recordBest } from "./bests.js";
import * as director from "./director.js";
import { Brain } from "./evenmatch/browser.js";
import { Painter } from "./painter.js";
import { isCalm } from "./palette.js";
import * as panels from "./panels.js";
import { element } from "./panels.js";
import { Round, YOU } from "./round.js";
import { load, onSaveElsewhere, save } from "./saved.js";
import { Scene } from "./scene.js";
import { asked, player, setup } from "./setup.js";
import { pressButtonsWithAnyFinger, Steering } from "./steering.js";
import { NOBODY } from "./world.js";

const COUNTDOWN_S = 3;
const RESUME_S = 1;
const ENDING_S = 1.6;
/** How soon a menu that may be out of date asks again. */
const REFRESH_S = 1;
/** After a stall the game slows down, instead of playing on unseen. */
const LONGEST_FRAME_S = 0.25;

const painter = new Painter(element("arena"));
const steering = new Steering(element("stage"), () => screen === "countdown" || screen === "playing");

/** One of menu, countdown, playing, paused and ending. */
let screen = "menu";
/** Until a countdown or an ending is over, or the menu asks again. */
let waitS = 0;
/** The choices and brains of the coming or current round, with its encounter if it has one. */
let match;
export let scene;

/** Whether leaving now would count as a loss. */
const isAtStake = () => screen !== "menu" && screen !== "ending" && Boolean(match.encounter && scene.round.world.step);
const warnOfLoss = (event) => isAtStake() && event.preventDefault();

function enter(name, seconds = Infinity) {
  document.body.dataset.screen = screen = name;
  waitS = seconds;
  element("stake").hidden = !isAtStake();
  // Only during a round, since this listener can keep a page out of the back-forward cache.
  if (name === "menu") removeEventListener("beforeunload", warnOfLoss);
  else addEventListener("beforeunload", warnOfLoss);
  element("menu").scrollTop = 0;
  element({ menu: "start", paused: "resume" }[name] ?? "stage").focus({ preventScroll: true });
}

function newScene(you) {
  const seed = asked("seed") ? Number(asked("seed")) : crypto.getRandomValues(new Uint32Array(1))[0];
  scene = new Scene(new Round(seed, match.predator, match.swarm, you));
}

function withdraw() {
  director.withdraw();
  match = undefined;
}

async function prepare() {
  const shown = scene?.round.you === NOBODY ? match : undefined;
  const choices = panels.readMenu();
  withdraw();
  waitS = Infinity;
  panels.showMenu(false);
  if (document.hidden) return;
  if (choices.isDirected) {
    const encounter = await director.ask(choices);
    if (!encounter) return; // The menu has changed meanwhile.
    if (!director.isOnline(encounter)) waitS = REFRESH_S;
    if (!encounter.opponentBrain || !encounter.allyBrain) return panels.showMissingLadder();
    match = { choices, encounter, predator: encounter.opponentBrain, swarm: encounter.allyBrain };
    panels.showChoice(encounter, choices);
  } else {
    const [predator, swarm] = choices.kind.split(" ");
    const { ancestors } = setup;
    match = { choices, predator: new Brain(ancestors.predator[predator]), swarm: new Brain(ancestors.swarm[swarm]) };
  }
  panels.showMenu(true);
  if (match.predator !== shown?.predator || match.swarm !== shown.swarm) newScene(NOBODY);
}

function finish() {
  const { round } = scene;
  if (!round.world.step) return withdraw();
  if (match.encounter) director.report(match, round);
  panels.showResult(round, round.isOver && recordBest(match.choices.kind, round));
}

function leaveRound() {
  if (screen !== "menu" && screen !== "ending") finish();
  enter("menu");
}

function pause() {
  if (screen === "countdown" || screen === "playing") enter("paused");
}

function resume() {
  enter("countdown", scene.round.world.step ? RESUME_S : COUNTDOWN_S);
}

function pass(seconds) {
  if (screen === "playing" || (screen === "menu" && scene.round.you === NOBODY && !isCalm())) {
    scene.round.pass(seconds, steering.take, scene.onStep);
  }
  if (screen !== "paused") scene.pass(seconds);
  if (screen === "countdown" && waitS <= 0) {
    steering.take(); // Taps during the countdown are dropped.
    enter("playing");
  } else if (screen === "playing" && scene.round.isOver) {
    finish();
    enter("ending", ENDING_S);
  } else if (screen === "ending" && waitS <= 0) {
    enter("menu");
    void prepare();
  } else if (screen === "menu" && match && scene.round.isOver) {
    newScene(NOBODY);
  }
}

let lastFrameMs;
function frame(nowMs) {
  requestAnimationFrame(frame);
  const seconds = Math.min((nowMs - (lastFrameMs ?? nowMs)) / 1000, LONGEST_FRAME_S);
  lastFrameMs = nowMs;
  waitS -= seconds;
  if (screen === "menu" && waitS <= 0) void prepare();
  if (!scene) return;
  pass(seconds);
  painter.draw(scene, screen === "countdown");
  const banners = { countdown: String(Math.ceil(waitS)), ending: scene.round.isWon ? "Survived!" : "Caught" };
  if (screen !== "menu") panels.showRound(scene, banners[screen] ?? "");
}

element("menu").addEventListener("change", () => {
  save("choices", panels.controls());
  element("new-best").hidden = true;
  void prepare();
});
// Not at once, so that the other tab's result can reach the service first.
onSaveElsewhere(() => {
  element("new-best").hidden = true;
  if (screen === "menu") waitS = REFRESH_S;
});
element("menu").addEventListener("submit", (event) => {
  event.preventDefault();
  if (!match || screen !== "menu") return;
  newScene(YOU);
  resume();
});
element("pause").addEventListener("click", pause);
element("resume").addEventListener("click", resume);
element("leave").addEventListener("click", () => {
  leaveRound();
  void prepare();
});
addEventListener("keydown", ({ code, repeat }) => {
  if ((code === "Escape" || code === "KeyP") && !repeat) (screen === "paused" ? resume : pause)();
});
addEventListener("blur", pause);
// A phone may drop a hidden page without a word, so the menu's encounter is not left open.
document.addEventListener("visibilitychange", () => {
  pause();
  if (screen === "menu") void prepare();
  director.flush();
});
addEventListener("pagehide", () => {
  leaveRound();
  withdraw();
  director.flush();
});
addEventListener("pageshow", (event) => event.persisted && prepare());

pressButtonsWithAnyFinger();
panels.setControls(load("choices"));
element("player").textContent = player;
enter("menu");
void prepare();
requestAnimationFrame(frame);
