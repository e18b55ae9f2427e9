// Joins the game to the director: an encounter is begun for the menu, and ended with its round.

import { recordBest } from "./bests.js";
import { Brain, createClient } from "./evenmatch/browser.js";
import { Painter } from "./painter.js";
import { isCalm } from "./palette.js";
import { element, readMenu, showChoice, showMenu, showMissingLadder, showResult, showRound } from "./panels.js";
import { Round, YOU } from "./round.js";
import { Scene } from "./scene.js";
import { Steering } from "./steering.js";
import { NOBODY } from "./world.js";

const COUNTDOWN_S = 3;
const RESUME_S = 1;
const ENDING_S = 1.6;
/** After a stall the game slows down, instead of playing on unseen. */
const LONGEST_FRAME_S = 0.25;

const asked = (name) => new URLSearchParams(location.search).get(name);
const { game, fallback, ancestors, ...setup } = await (await fetch("setup.json")).json();
const player = asked("player") || setup.player;
const client = createClient({ game, player, fallback, url: location.origin });
const painter = new Painter(element("arena"));
const steering = new Steering(element("stage"), () => screen === "countdown" || screen === "playing");

/** One of menu, countdown, playing, paused and ending. */
let screen = "menu";
/** Until a countdown or an ending is over. */
let waitS = 0;
/** The brains of the coming or current round, with its encounter if it has one. */
let match;
/** The latest round that counts. */
let last;
export let scene;

function enter(name, seconds = 0) {
  document.body.dataset.screen = screen = name;
  waitS = seconds;
  element("menu").scrollTop = 0;
  element({ menu: "start", paused: "resume" }[name] ?? "stage").focus({ preventScroll: true });
}

function newScene(you) {
  const seed = asked("seed") ? Number(asked("seed")) : crypto.getRandomValues(new Uint32Array(1))[0];
  scene = new Scene(new Round(seed, match.predator, match.swarm, you));
}

/** An encounter that was only shown must not count as a quit. */
function withdraw() {
  client.endEncounter("cancelled");
  match = undefined;
}

async function prepare() {
  withdraw();
  const { isDirected, target, kind } = readMenu();
  showMenu(false);
  if (document.hidden) return;
  if (isDirected) {
    const encounter = await client.beginEncounter({ targetWinRate: target });
    if (!encounter) return; // The menu has changed meanwhile.
    if (!encounter.opponentBrain || !encounter.allyBrain) return showMissingLadder();
    match = { kind, encounter, predator: encounter.opponentBrain, swarm: encounter.allyBrain };
    showChoice(encounter, target, last);
  } else {
    const [predator, swarm] = kind.split(" ");
    match = { kind, predator: new Brain(ancestors.predator[predator]), swarm: new Brain(ancestors.swarm[swarm]) };
  }
  showMenu(true);
  newScene(NOBODY);
}

function finish() {
  const { round } = scene;
  if (!round.world.step) return withdraw();
  if (round.isOver) client.endEncounter(round.isWon ? "won" : "lost", { margin: round.margin });
  else client.endEncounter("quit");
  if (match.encounter) last = { encounter: match.encounter, round };
  showResult(round, round.isOver && recordBest(match.kind, round));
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
  waitS -= seconds;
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
  if (!scene) return;
  pass(seconds);
  painter.draw(scene, screen === "countdown");
  const banners = { countdown: String(Math.ceil(waitS)), ending: scene.round.isWon ? "Survived!" : "Caught" };
  if (screen !== "menu") showRound(scene, banners[screen] ?? "");
}

element("menu").addEventListener("change", prepare);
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
  void client.flush();
});
addEventListener("pagehide", () => {
  leaveRound();
  withdraw();
  void client.flush();
});
addEventListener("pageshow", (event) => event.persisted && prepare());

element("player").textContent = player;
enter("menu");
void prepare();
requestAnimationFrame(frame);
