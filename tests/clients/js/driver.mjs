// Runs the JavaScript core on the commands that the conformance README lists.

import { connect } from "node:net";
import { createInterface } from "node:readline";

import { FetchTransport, FileStorage, GameClient } from "../../../clients/js/src/node.js";

const AGENT = ["id", "species", "family", "source", "traits", "choices", "stats"];
const ENCOUNTER = ["id", "source", "opponent_level", "ally_level", "win_chance", "saturated", "knobs", "arm"];

const number = (value) => (value === "nan" ? NaN : value);
const camel = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const camelCased = (fields) =>
  fields && Object.fromEntries(Object.entries(fields).map(([k, v]) => [camel(k), number(v)]));
const fieldsOf = (owner, names) => owner && Object.fromEntries(names.map((name) => [name, owner[camel(name)]]));

const [log, ready] = [[], []];
let client, held, owner;
let [pending, clockS] = [0, 0];
const hold = (agent) => held.push(agent) - 1;

function send(request, done) {
  pending++;
  new FetchTransport().send(request, (response) => {
    done(response);
    pending--;
  });
}

const commands = {
  start({ settings, storage }) {
    const [write, clock] = [(line) => log.push(line), () => clockS];
    client = new GameClient(camelCased(settings), new FileStorage(storage), { send }, write, clock);
    held = [];
  },
  tick: (c) => client.tick(c.now_s),
  status() {},
  batch(c) {
    const seconds = [];
    const results = c.commands.map((command) => {
      const startedMs = performance.now();
      const result = run(command);
      seconds.push((performance.now() - startedMs) / 1000);
      return result;
    });
    return { results, seconds };
  },
  next_agent: (c) => hold(client.nextAgent(c.species)),
  next_wave: (c) => client.nextWave(number(c.budget)).map(hold),
  agents: () => client.agents.map(hold),
  agent: (c) => fieldsOf(held[c.agent], AGENT),
  trait: (c) => held[c.agent].trait(c.name, c.default),
  choice: (c) => held[c.agent].choice(c.name, c.default),
  add_stat: (c) => held[c.agent].addStat(c.name, number(c.value)),
  set_stat: (c) => held[c.agent].setStat(c.name, number(c.value)),
  report: (c) => client.report(held[c.agent], c.fate.toLowerCase()),
  begin_encounter({ brief }) {
    const own = (owner = { isAlive: true });
    const onReady = ({ id }) => ready.push(id);
    client.beginEncounter(camelCased(brief), onReady, () => own.isAlive);
  },
  destroy_owner: () => void (owner.isAlive = false),
  encounter: () => fieldsOf(client.encounter, ENCOUNTER),
  knob: (c) => client.encounter.knob(c.name, c.default),
  rung({ axis, sensors, draw }) {
    const { [`${axis}Rung`]: rung, [`${axis}Brain`]: brain } = client.encounter;
    return rung && [rung.index, rung.rungCount, rung.name, brain.step(new Uint32Array(1), 0, sensors, () => draw)];
  },
  end_encounter: (c) => client.endEncounter(c.result.toLowerCase(), camelCased(c)),
  checkpoint: (c) => void client.checkpoint(number(c.score), camelCased(c.brief)),
  suspend: () => client.suspend(),
  resume: (c) => client.resume(c.text) !== null,
  ticket_for: (c) => client.ticketFor(c.holder),
  set_key: (c) => client.setKey(c.key),
  flush: () => client.flush(),
  close: () => client.close(),
  german: () => (0.5).toLocaleString(),
};

function run(command) {
  clockS = command.clock_s ?? clockS;
  return commands[command.do](command) ?? null;
}

const control = connect({ port: Number(process.env.CONTROL_PORT), host: "127.0.0.1", noDelay: true });
for await (const line of createInterface({ input: control })) {
  const result = run(JSON.parse(line));
  const state = fieldsOf(client, ["player", "is_offline", "needs_key"]);
  control.write(`${JSON.stringify({ result, pending, log: log.splice(0), ready: ready.splice(0), ...state })}\n`);
}
process.exit(0);
