// Keys and touches, as one action a step.

import { ADD_TURN, ADVANCE, SUBTRACT_TURN } from "./world.js";

// The screen's y points down, so adding to a heading turns right. Codes are places, not letters.
const KEYS = { ArrowLeft: SUBTRACT_TURN, KeyA: SUBTRACT_TURN, ArrowRight: ADD_TURN, KeyD: ADD_TURN };

/** A browser makes no click of a tap while another finger is down, as one that steers is. */
export function pressButtonsWithAnyFinger() {
  addEventListener("touchend", (event) => {
    for (const { target, clientX, clientY } of event.changedTouches) {
      const button = target.closest("button");
      if (!event.cancelable || !button?.contains(document.elementFromPoint(clientX, clientY))) continue;
      event.preventDefault(); // Or a lone finger would click twice.
      button.click();
    }
  });
}

export class Steering {
  /** By key or finger. The latest wins. */
  #held = new Map();
  /** A tap that falls between two steps still turns once. */
  #tapped;
  #surface;

  /** Each half of `surface` turns to its side. Its `data-turn` shows what is held. */
  constructor(surface, isActive) {
    this.#surface = surface;
    const sideOf = (event) => (event.clientX < innerWidth / 2 ? SUBTRACT_TURN : ADD_TURN);
    addEventListener("keydown", (event) => {
      if (!(event.code in KEYS) || !isActive() || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      if (!this.#held.has(event.code)) this.#press(event.code, KEYS[event.code]);
    });
    addEventListener("keyup", (event) => this.#release(event.code));
    surface.addEventListener("pointerdown", (event) => {
      if (isActive() && !event.button && !event.target.closest("button")) this.#press(event.pointerId, sideOf(event));
    });
    addEventListener("pointermove", (event) => {
      const held = this.#held.get(event.pointerId);
      if (held && held !== sideOf(event)) this.#press(event.pointerId, sideOf(event));
    });
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, (event) => this.#release(event.pointerId));
    surface.addEventListener("contextmenu", (event) => isActive() && event.preventDefault());
    addEventListener("blur", () => [...this.#held.keys()].forEach((source) => this.#release(source)));
  }

  /** The action for one step. */
  take = () => {
    const action = this.#tapped ?? this.#latest() ?? ADVANCE;
    this.#tapped = undefined;
    return action;
  };

  #latest() {
    let latest;
    for (latest of this.#held.values());
    return latest;
  }

  #press(source, action) {
    this.#held.delete(source);
    this.#held.set(source, action);
    this.#tapped = action;
    this.#show();
  }

  #release(source) {
    if (this.#held.delete(source)) this.#show();
  }

  #show() {
    this.#surface.dataset.turn = { [SUBTRACT_TURN]: "left", [ADD_TURN]: "right" }[this.#latest()] ?? "";
  }
}
