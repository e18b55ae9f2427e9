// What an admin can do to one player or population.

import { actions, ask } from "../actions.js";
import { admin } from "../api.js";
import { h, named, patch } from "../dom.js";
import { counted, level } from "../format.js";
import { trimmed } from "../pasted.js";
import { card, field, form } from "../widgets.js";

const control = (what, effect) => h("div.control", h("div", what), h("p.note", effect));

const isSure = (verb, id, effect, label) =>
  ask(
    [`${verb} `, named(id), "?"],
    [h("p", effect), h("p", h("b", "This cannot be undone."))],
    label,
  );

const canReset = (refusal) => !refusal || refusal.reason === "RECORD_UNREADABLE";

function freezer(button, method, request, effect) {
  let isFrozen = false;
  const toggle = button("button", "", async () => {
    const { summary } = await admin(method, { ...request, frozen: !isFrozen });
    return summary.frozen ? "Frozen." : "Thawed.";
  });
  const node = control(toggle, effect);
  function show(record) {
    node.hidden = !record;
    isFrozen = Boolean(record?.frozen);
    patch(toggle, isFrozen ? "Thaw" : "Freeze");
  }
  return { node, show };
}

function deleter(button, game, player) {
  const effect =
    "Deletes every record under this id: skill, populations of every species, and anonymous identity.";
  const remove = async () => {
    if (!(await isSure("Delete", player, effect, "Delete player"))) return;
    const { recordCount } = await admin("DeletePlayer", { game, player });
    return recordCount
      ? `Deleted ${counted(recordCount, "record")}.`
      : "There was nothing to delete.";
  };
  return control(button("button.danger", "Delete player…", remove), effect);
}

/** What was typed stays until the pin changes, whoever changes it. */
function showPin(input, pin = "") {
  if (input.defaultValue !== `${pin}`) input.value = input.defaultValue = pin;
}

function mayPinStranger(player) {
  const spaces =
    trimmed(player) !== player && "It has a space, or an invisible character, at one end. ";
  return ask(
    ["Pin ", named(player), "?"],
    h("p", "Nobody has played under this id. ", spaces, "The pin would wait until somebody does."),
    "Pin anyway",
  );
}

function pinOutcome({ next, pinnedOpponentLevel, pinnedAllyLevel }, game) {
  if (game.summary.useDefaults)
    return "Pinned, but it has no effect until the game leaves its defaults.";
  const rung = (who, pin, given) =>
    pin !== undefined && level(pin) !== level(given)
      ? ` The ${who}'s ladder has no rung at ${level(pin)}, so they get ${level(given)}.`
      : "";
  return (
    "Pinned, from their next encounter." +
    rung("opponent", pinnedOpponentLevel, next?.opponentLevel) +
    rung("ally", pinnedAllyLevel, next?.allyLevel)
  );
}

function pinner({ run, trigger, button }, request, game) {
  const hasAlly = Boolean(game.shape.director?.hasAlly);
  const levelInput = () =>
    h("input", {
      type: "number",
      min: 0,
      max: 1,
      step: "any",
      placeholder: "0 to 1",
      required: !hasAlly,
    });
  const inputs = { opponentLevel: levelInput(), allyLevel: levelInput() };
  let hasPlayed = false;
  const pin = async () => {
    const given = Object.entries(inputs).filter(([, input]) => input.value !== "");
    if (!given.length) return inputs.opponentLevel.focus();
    if (!hasPlayed && !(await mayPinStranger(request.player))) return;
    const { summary } = await admin("PinPlayer", {
      ...request,
      ...Object.fromEntries(given.map(([name, input]) => [name, input.valueAsNumber])),
    });
    return pinOutcome(summary, game);
  };
  const unpin = button("button", "Unpin", async () => {
    await admin("PinPlayer", request);
    return "Unpinned.";
  });
  const levels = [
    field("Opponent level", inputs.opponentLevel),
    hasAlly && field("Ally level", inputs.allyLevel),
  ];
  const pinForm = form(() => run(pin), levels, trigger(h("button", "Pin")), unpin);
  function show(summary) {
    hasPlayed = Boolean(summary?.activeTime);
    showPin(inputs.opponentLevel, summary?.pinnedOpponentLevel);
    showPin(inputs.allyLevel, summary?.pinnedAllyLevel);
    unpin.hidden = (summary?.pinnedOpponentLevel ?? summary?.pinnedAllyLevel) === undefined;
  }
  const effect = `Fixes their level, whatever the game asks for. The director still learns.${hasAlly ? " A blank level is left to it." : ""}`;
  return { node: control(pinForm, effect), show };
}

export function playerControls({ game, refresh }, request) {
  const doing = actions(refresh);
  const { outcome, button, about } = doing;
  const pin = pinner(doing, request, game);
  const freeze = freezer(
    button,
    "FreezePlayer",
    request,
    "While they are frozen, their results teach the director nothing.",
  );
  const effect =
    "The director forgets their skill and meets them anew, unfrozen and unpinned. Their populations stay.";
  const reset = control(
    button("button.danger", "Reset…", async () => {
      if (!(await isSure("Reset", request.player, effect, "Reset player"))) return;
      await admin("ResetPlayer", request);
      return "Reset. They start again at their next encounter.";
    }),
    effect,
  );
  function show(summary, refusal) {
    const { frozen, pinnedOpponentLevel, pinnedAllyLevel } = summary ?? {};
    const { useDefaults, revision } = game.summary;
    about(frozen, pinnedOpponentLevel, pinnedAllyLevel, useDefaults, revision);
    pin.show(summary);
    freeze.show(summary);
    reset.hidden = !canReset(refusal);
  }
  return {
    node: card(
      "Controls",
      "",
      pin.node,
      freeze.node,
      reset,
      deleter(button, game.name, request.player),
      outcome,
    ),
    show,
  };
}

export function populationControls({ game, refresh }, request) {
  const { outcome, button, about } = actions(refresh);
  const freeze = freezer(
    button,
    "FreezePopulation",
    request,
    "While it is frozen, it spawns at the odds that it had, and learns nothing.",
  );
  const effect =
    "It forgets its families and starts again. Agents that are in play can no longer be reported.";
  const reset = control(
    button("button.danger", "Reset…", async () => {
      if (!(await isSure("Reset", request.population, effect, "Reset population"))) return;
      await admin("ResetPopulation", request);
      return "Reset. It starts again at its next spawn.";
    }),
    effect,
  );
  function show(detail, refusal) {
    about(detail?.frozen);
    freeze.show(detail);
    reset.hidden = !canReset(refusal) && refusal.reason !== "SPECIES_NOT_FOUND";
  }
  return {
    node: card(
      "Controls",
      "",
      freeze.node,
      reset,
      deleter(button, game.name, request.population),
      outcome,
    ),
    show,
  };
}
