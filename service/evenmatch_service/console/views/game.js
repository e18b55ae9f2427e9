// A game at a glance: findings first, then the numbers behind them.

import { actions, ask } from "../actions.js";
import { admin, insight } from "../api.js";
import { overviewCaveats } from "../caveats.js";
import { h, named, patch, update } from "../dom.js";
import { findingsOf, recentWins } from "../findings.js";
import { card, findingItem, heading } from "../widgets.js";
import { directorCards } from "./director.js";
import { firstRun } from "./first_run.js";
import { enemyCards } from "./traits.js";

function offSwitch({ game, refresh }) {
  const { outcome, button, about } = actions(refresh);
  const node = button("button", "", async () => {
    const useDefaults = !game.summary.useDefaults;
    const effect = h(
      "p",
      "Every player gets the default level and unevolved agents, at once. Nothing learned is lost, and you can switch back.",
    );
    if (
      useDefaults &&
      !(await ask(["Switch ", named(game.name), " to its defaults?"], effect, "Switch to defaults"))
    )
      return;
    await admin("SwitchGame", { game: game.name, useDefaults });
    return !useDefaults && "The game is adapting again.";
  });
  function show() {
    about(game.summary.useDefaults);
    patch(node, game.summary.useDefaults ? "Resume adapting" : "Switch to defaults…");
  }
  return { node, outcome, show };
}

export function gameView(context) {
  const { game, isAdmin, signal } = context;
  const control = isAdmin ? offSwitch(context) : undefined;
  const [findings, caveats] = [h("ul.findings"), h("div.caveats")];
  const director = directorCards(game.name, signal);
  const species = h("div.stack");
  const welcome = firstRun(game.name);
  const body = h(
    "div.stack",
    director.tiles,
    card("Findings", "", findings, caveats),
    director.node,
    species,
  );

  async function refresh() {
    const answer = await insight("GetGameInsight", { game: game.name });
    const hasResults = Boolean(answer.director?.periods.length);
    const hasAgents = answer.species.some(({ traits }) =>
      traits.some(({ periods }) => periods.length),
    );
    body.hidden = !hasResults && !hasAgents;
    // It stays until its last step is done.
    welcome.node.hidden = answer.director ? hasResults : hasAgents;
    if (!welcome.node.hidden) welcome.show(answer);
    control?.show();
    update(findings, findingsOf(answer, game.summary).map(findingItem));
    update(
      caveats,
      answer.director && overviewCaveats(game.name, answer.director, recentWins(answer.director)),
    );
    director.show(answer.director);
    update(species, enemyCards(answer));
  }

  const node = h(
    "div",
    heading("Game", game.name, control?.node),
    control?.outcome,
    h("div.stack", welcome.node, body),
  );
  return { title: "Overview", node, refresh };
}
