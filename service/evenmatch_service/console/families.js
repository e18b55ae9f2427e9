// Families in the service's words, and their colours.

import { named } from "./dom.js";
import { amount } from "./format.js";
import { number, words } from "./widgets.js";

export const SLOT_COUNT = 8;

/** A function from a family's name to the FamilyCode of each of its parts. Codes hold no punctuation. */
export function decoderOf({ familyParts }) {
  const groups = familyParts.map(
    ({ codes }) => `(?:NCor)??(${codes.map(({ code }) => code).join("|")})`,
  );
  const pattern = new RegExp(`^(?:Cor)??${groups.join("")}$`);
  return (family) => {
    const found = family.match(pattern)?.slice(1) ?? [];
    return found.map((text, part) => familyParts[part].codes.find(({ code }) => code === text));
  };
}

/** Of some FamilyCodes, as "tough and slow; element: ice". */
export const described = (codes) => codes.map(({ words, meaning }) => words || meaning).join("; ");

/** Of an AgentAccount. */
export const agentWords = ({ words, agent }) =>
  words || (agent.family ? "nothing stands out" : "no longer known");

export const valueIn = (agent, trait) =>
  agent.choices.find(({ name }) => name === trait)?.choice ??
  amount(agent.traits.find(({ name }) => name === trait)?.value);

/** A column for each trait that the example has. */
export function traitColumns(example, agentOf) {
  const column =
    (kind) =>
    ({ name }) =>
      kind(named(name), (row) => named(valueIn(agentOf(row), name)));
  return [...example.traits.map(column(number)), ...example.choices.map(column(words))];
}

/** Gives names a letter and a colour each, which they keep for as long as they stay on show. */
export class Slots {
  #slots = new Map();

  assign(names) {
    for (const name of this.#slots.keys()) if (!names.includes(name)) this.#slots.delete(name);
    for (const name of names.filter((each) => !this.#slots.has(each))) {
      const taken = new Set(this.#slots.values());
      this.#slots.set(
        name,
        [...Array(SLOT_COUNT).keys()].find((slot) => !taken.has(slot)),
      );
    }
  }

  has(name) {
    return this.#slots.has(name);
  }

  markOf(name) {
    const slot = this.#slots.get(name);
    if (slot === undefined) return undefined;
    return { letter: String.fromCharCode(65 + slot), colour: `layer-${slot}` };
  }
}
