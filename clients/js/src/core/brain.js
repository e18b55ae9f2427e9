// Runs a Markov network. docs/reference/ladders.md gives the rules.

import { children, number, numbers } from "./documents.js";

/** @import { BrainData } from "../../types/common.js" */

const STATE_BITS = 32;
const MOST_MOTORS = 16;
const MOST_WIRES = 4;

export class Brain {
  #sensorMask;

  /** @param {BrainData} brain */
  constructor({ sensorCount, motorCount, skipChance, gates }) {
    this.sensorCount = sensorCount;
    this.motorCount = motorCount;
    this.skipChance = skipChance;
    this.gates = gates;
    this.#sensorMask = (2 ** sensorCount - 1) | 0;
  }

  /** @param {Uint32Array} states @param {number} agent @param {number} sensors @param {() => number} draw */
  step(states, agent, sensors, draw) {
    const old = (states[agent] & ~this.#sensorMask) | (sensors & this.#sensorMask);
    let next = 0;
    for (let n = 0; n < this.gates.length; n++) {
      const { inputs, outputs, weights } = this.gates[n];
      let row = 0;
      for (let i = 0; i < inputs.length; i++) row = (row << 1) | ((old >>> inputs[i]) & 1);
      const width = 1 << outputs.length;
      const start = row * width;
      let total = 0;
      for (let i = 0; i < width; i++) total += weights[start + i];
      const drawn = draw() * total;
      let column = 0;
      for (let sum = weights[start]; sum <= drawn && column < width - 1;) sum += weights[start + ++column];
      for (let i = 0; i < outputs.length; i++) next |= ((column >> i) & 1) << outputs[i];
    }
    states[agent] = next;
    return draw() < this.skipChance ? 0 : next >>> (STATE_BITS - this.motorCount);
  }
}

/** Undefined if it is damaged. @param {Doc} doc */
export function readBrain(doc) {
  const { sensorCount = 0, motorCount } = doc;
  const gates = children(doc.gates).map((gate) => ({
    inputs: numbers(gate.inputs),
    outputs: numbers(gate.outputs),
    weights: numbers(gate.weights),
  }));
  if (!isWhole(motorCount, 1, MOST_MOTORS) || !isWhole(sensorCount, 0, STATE_BITS - motorCount)) return undefined;
  for (const { inputs, outputs, weights } of gates) {
    if (!areWires(inputs) || !areWires(outputs) || weights.length !== 2 ** (inputs.length + outputs.length)) return;
  }
  return new Brain({ sensorCount, motorCount, skipChance: number(doc.skipChance), gates });
}

/** @param {number[]} bits */
const areWires = (bits) => isWhole(bits.length, 1, MOST_WIRES) && bits.every((bit) => isWhole(bit, 0, STATE_BITS - 1));

/** @param {unknown} value @param {number} least @param {number} most @returns {value is number} */
function isWhole(value, least, most) {
  return typeof value === "number" && Number.isInteger(value) && value >= least && value <= most;
}
