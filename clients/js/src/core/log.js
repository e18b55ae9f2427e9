// Says each thing once, so that a mistake in a frame's code does not flood the console.

const MOST_TOPICS = 256;

export class Log {
  #write;
  /** @type {Set<string>} */
  #said = new Set();

  /** @param {(line: string) => void} write */
  constructor(write) {
    this.#write = write;
  }

  /** @param {string} topic @param {string} message */
  once(topic, message) {
    if (this.#said.has(topic) || this.#said.size >= MOST_TOPICS) return;
    this.#said.add(topic);
    try {
      this.#write(`Evenmatch: ${message.replace(/[\r\n\u2028\u2029]+/g, " ")}`);
    } catch {
      // A broken logger must not stop the game, and there is nowhere else to say so.
    }
  }

  /** @param {string} owner @param {string} kind @param {string} name @param {string[]} known */
  lacks(owner, kind, name, known) {
    const message = `${owner} has no ${kind} ${quote(name)}. It has: ${known.join(", ") || "none"}.`;
    this.once(`${owner} ${kind} ${name}`, message);
  }

  /** @param {string} topic */
  forget(topic) {
    this.#said.delete(topic);
  }
}

/** @param {string} name */
export const quote = (name) => JSON.stringify(name);

/** @param {unknown} error */
export const describe = (error) => (error instanceof Error ? error.message : "an unknown error");
