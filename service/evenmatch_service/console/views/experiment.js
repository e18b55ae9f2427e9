// An experiment's readout: the verdict first, then each arm beside the control.

import { actions, ask } from "../actions.js";
import { Refusal, asAnswer, experiment } from "../api.js";
import { h, named, patch, update } from "../dom.js";
import { counted, time } from "../format.js";
import { linkTo } from "../routes.js";
import { card, empty, field, form, heading, options } from "../widgets.js";
import { armCards } from "./arms.js";

/** A readout goes through a row for every player, so it is repeated as rarely as a list. */
const INTERVAL_MS = 10_000;

/** A target has no effect beside pacing, so a game file that has both is refused. */
const example = (hasPacing) => `[experiment]
name = "launch"

[experiment.arms]
control = { share = 0.1, adapt = false }  # The game as you authored it.
usual = { share = 0.45 }  # The game as [director] has it.
gentle = { share = 0.45, target_win_rate = 0.8${hasPacing ? ", pacing = []" : ""} }`;

function invitation(game) {
  const definition = h("a", { href: linkTo("definition", { game: game.name }) }, "the game file");
  return card(
    "This game has no experiment",
    "",
    h(
      "p",
      "An experiment splits your players into arms, which play with different settings, and compares how many come back. It shows whether adapting helps, and which win rate suits your players. Your game's code does not change.",
    ),
    h(
      "p",
      ["To start one, add these lines to the end of ", definition, "."],
      !game.shape.director && " It needs a [director] too.",
    ),
    h("pre.example", example(game.shape.director?.settings.hasPacing)),
  );
}

function verdictCard(readout) {
  const { verdict, arms, startTime, endTime, warnings } = readout;
  const players = counted(
    arms.reduce((sum, arm) => sum + arm.playerCount, 0),
    "player",
  );
  const span = endTime
    ? `ran from ${time(startTime)} to ${time(endTime)}`
    : `has run since ${time(startTime)}`;
  return h(
    "section.card",
    h("h2.conclusion", named(verdict)),
    h(
      "p.note",
      [named(readout.experiment), ` ${span}, with ${players}. `],
      "Only the share who come back on day 7 decides.",
      !endTime && " You may look every day, and stop as soon as there is a winner.",
    ),
    warnings.map((warning) => h("p.banner.warn", warning)),
  );
}

function otherExperiments(game, { experiment: shown, experiments }) {
  const link = (name) =>
    h("li", h("a", { href: linkTo("experiment", { game, name }) }, named(name)));
  const others = experiments.filter((name) => name !== shown).reverse();
  return others.length > 0 && card("Other experiments", "Latest first.", h("ul", others.map(link)));
}

function effectOf({ name, overrides }, { winner }) {
  return [
    overrides
      ? [h("p", "The experiment ends, and every player gets these settings:"), h("pre", overrides)]
      : h("p", "The experiment ends, and every player gets [director] as it is."),
    /^adapt = false$/m.test(overrides) && h("p", h("b", "The game will stop adapting.")),
    name !== winner &&
      h("p", h("b", winner ? ["The winner is ", named(winner), "."] : "No arm has won.")),
    h("p", "This saves a new revision of the game file. The readout is kept."),
  ];
}

function adoption({ game, refresh }, outdate) {
  const { outcome, run, trigger, about } = actions(refresh);
  let readout, isChosen;
  const choice = h("select", { change: () => (isChosen = true), required: true });

  async function adopt() {
    const request = { game: game.name, experiment: readout.experiment, arm: choice.value };
    const arm = readout.arms.find(({ name }) => name === request.arm);
    if (!(await ask(["Adopt ", named(arm.name), "?"], effectOf(arm, readout), "Adopt arm"))) return;
    const { summary } = await experiment("AdoptArm", request)
      .catch((error) => {
        if (!["STALE_REVISION", "RECORD_NOT_FOUND"].includes(error.reason)) throw error;
        throw new Refusal(error.reason, "Not adopted: someone changed the experiment meanwhile.");
      })
      .finally(outdate);
    return [
      ["Every player now has the settings of ", named(arm.name)],
      `, as revision ${summary.revision}. If you keep your own copy of the game file, replace it with that revision.`,
    ];
  }

  const node = card(
    "End the experiment",
    "Adopting an arm makes its settings those of the game, for every player.",
    form(() => run(adopt), field("Arm", choice), trigger(h("button", "Adopt…"))),
  );

  function show(latest) {
    readout = latest;
    const names = (readout?.arms ?? []).filter((arm) => "overrides" in arm).map((arm) => arm.name);
    const wanted = isChosen ? choice.value : readout?.winner;
    patch(choice, options([["", "Choose an arm"], ...names.map((name) => [name, name])]));
    choice.value = names.includes(wanted) ? wanted : "";
    node.hidden = !names.length;
    about(game.summary.revision);
  }
  return { node, outcome, show };
}

export function experimentView(context) {
  const { game, fields, isAdmin } = context;
  const [top, others] = [h("div.stack"), h("div.stack")];
  let dueAt = 0;
  let readFor;
  const adopter = isAdmin ? adoption(context, () => (dueAt = 0)) : undefined;

  async function refresh() {
    const summary = JSON.stringify(game.summary);
    if (performance.now() < dueAt && summary === readFor) return;
    const request = { game: game.name, experiment: fields.name };
    const { refusal, ...readout } = await experiment("GetReadout", request).catch(asAnswer);
    [dueAt, readFor] = [performance.now() + INTERVAL_MS, summary];
    adopter?.show(refusal ? undefined : readout);
    patch(others, !refusal && otherExperiments(game.name, readout));
    if (refusal) return update(top, fields.name ? empty(refusal.message) : invitation(game));
    update(top, verdictCard(readout), armCards(readout));
  }

  const body = h("div.stack", top, adopter?.node, adopter?.outcome, others);
  return { title: "Experiment", node: h("div", heading("", "Experiment"), body), refresh };
}
