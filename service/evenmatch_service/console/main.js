// Opens the view that the address names, and keeps it fresh.
//
// A view is a function of `{ game, fields, isAdmin, refresh, signal }`. It returns
// `{ title, node, refresh }`, and `isUnsaved` if leaving it could lose work.

import { ask } from "./actions.js";
import { Refusal, admin, forgetKey, insight, onWaiting } from "./api.js";
import { h, patch } from "./dom.js";
import { time } from "./format.js";
import { markTab, showHeader } from "./header.js";
import { Live } from "./live.js";
import { onNavigation, renamePage } from "./navigation.js";
import { currentRoute, linkTo } from "./routes.js";
import { askForKey, isAsking, needsKey, onKey, stopAsking } from "./sign_in.js";
import { agentView } from "./views/agent.js";
import { contentView } from "./views/content.js";
import { contentsView } from "./views/contents.js";
import { definitionView } from "./views/definition.js";
import { experimentView } from "./views/experiment.js";
import { gameView } from "./views/game.js";
import { playersView, populationsView } from "./views/lists.js";
import { playerView } from "./views/player.js";
import { populationView } from "./views/population.js";
import { empty, heading } from "./widgets.js";

const VIEWS = new Map(
  Object.entries({
    game: gameView,
    contents: contentsView,
    content: contentView,
    players: playersView,
    player: playerView,
    populations: populationsView,
    population: populationView,
    agent: agentView,
    experiment: experimentView,
    definition: definitionView,
  }),
);

const byId = (id) => document.getElementById(id);
const live = new Live(refresh);
let route = currentRoute();
/**
 * Its `shape` is a GetGameInsight that is fetched once for each revision. Read only species and
 * settings from it, since its figures of play go out of date.
 */
let game;
let open;
let freshAt;
/** Why the last refresh failed, if it did. */
let trouble;

async function refresh() {
  if (isAsking()) return;
  const wanted = route;
  let refusal;
  try {
    await load(wanted);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    refusal = error;
  }
  if (wanted !== route) return;
  byId("view").ariaBusy = null;
  trouble = refusal && !needsKey(refusal) ? refusal : undefined;
  if (!refusal) freshAt = Date.now();
  else if (!trouble) {
    showHeader();
    askForKey(refusal);
  } else if (open?.route !== route) close();
  showTrouble();
}

function showTrouble() {
  const since = open && freshAt && ` What you see is from ${time(freshAt)}.`;
  const next = live.isPaused ? " Resume updates to try again." : " Trying again…";
  patch(byId("trouble"), trouble && [trouble.message, since, next]);
}

async function load(wanted) {
  const listed = await admin("ListGames");
  stopAsking();
  wanted.fields.game ??= listed.games[0]?.game;
  const summary = listed.games.find((each) => each.game === wanted.fields.game);
  const shape = summary && (await shapeOf(summary));
  if (wanted !== route) return;
  if (summary) {
    if (game?.name !== summary.game) game = { name: summary.game };
    Object.assign(game, { summary, shape });
  }
  const make = summary && VIEWS.get(wanted.view);
  showHeader(listed, summary && game, wanted.view);
  const isSame = open?.route === wanted && open.make === make;
  if (isSame && (open.isAdmin === listed.isAdmin || open.view.isUnsaved?.()))
    return open.view.refresh();
  await show(wanted, make, listed.isAdmin);
}

function shapeOf(summary) {
  const isCurrent = game?.name === summary.game && game.summary.revision === summary.revision;
  return isCurrent ? game.shape : insight("GetGameInsight", { game: summary.game });
}

async function show(wanted, make, isAdmin) {
  const closing = new AbortController();
  const context = {
    game,
    fields: wanted.fields,
    isAdmin,
    refresh: () => live.now(),
    signal: closing.signal,
  };
  const view = (make ?? missingView)(context);
  await view.refresh();
  if (wanted !== route) return closing.abort();
  const isFirst = !open;
  close();
  // The address must name the game, or a pasted link would open whichever comes first.
  if (make) renamePage(linkTo(wanted.view, wanted.fields));
  open = { route: wanted, make, isAdmin, view, closing };
  byId("view").append(view.node);
  document.title = [view.title, make && game.name, "Evenmatch"].filter(Boolean).join(" · ");
  scrollTo(0, 0);
  // Arrow keys step through the games, so that list keeps the focus.
  if (!isFirst && document.activeElement !== byId("games")) view.node.querySelector("h1").focus();
}

function close() {
  open?.closing.abort();
  open = undefined;
  byId("view").replaceChildren();
}

function missingView() {
  const why =
    "This link names a game or a view that is not here, or a game that your token may not see. ";
  const node = h(
    "div",
    heading("", "Nothing here"),
    empty(why, h("a", { href: "#/" }, "Go to the start")),
  );
  return { title: "Nothing here", node, refresh() {} };
}

const mayLeave = async () =>
  !open?.view.isUnsaved?.() ||
  ask("Leave without saving?", h("p", "Your edit will be lost."), "Discard my edit");

onNavigation({
  mayLeave,
  stay: () => live.now(),
  proceed() {
    route = currentRoute();
    markTab(route.view);
    byId("view").ariaBusy = true;
    live.restart();
  },
});

onWaiting((isWaiting) => patch(byId("waiting"), isWaiting && "Waiting for the service…"));

addEventListener("beforeunload", (event) => {
  if (open?.view.isUnsaved?.()) event.preventDefault();
});

byId("pause").addEventListener("click", ({ target }) => {
  live.isPaused = !live.isPaused;
  patch(target, live.isPaused ? "Resume updates" : "Pause updates");
  target.classList.toggle("primary", live.isPaused);
  showTrouble();
});

byId("sign-out").addEventListener("click", async () => {
  if (!(await mayLeave())) return;
  forgetKey();
  close();
  location.reload();
});

onKey(() => live.now());
live.now();
