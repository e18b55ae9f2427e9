// The top of the page: which game, which view, and who is looking.

import { hasKey } from "./api.js";
import { h, named, patch } from "./dom.js";
import { time } from "./format.js";
import { go, linkTo } from "./routes.js";
import { options } from "./widgets.js";

const byId = (id) => document.getElementById(id);
const picker = byId("games");
picker.addEventListener("change", () => go("game", { game: picker.value }));
/** The game whose tabs are shown. */
let shown;

function tabsOf({ director, species }) {
  return [
    ["Overview", "game"],
    director && ["Contents", "contents", "content"],
    director && ["Players", "players", "player"],
    species.length && ["Populations", "populations", "population"],
    species.length && ["Why this enemy?", "agent"],
    director && ["Experiment", "experiment"],
    ["Definition", "definition"],
  ].filter(Boolean);
}

function lossWarning({ name, summary }) {
  return [
    `The store lost data of `,
    named(name),
    ` (noticed ${time(summary.lossTime)}). Players may be missing here, and exports are refused. Restore it with `,
    h("code", "evenmatch import FILE --restore"),
    ". If there is no export, run ",
    h("code", "evenmatch games accept-loss GAME"),
    ".",
  ];
}

export function markTab(view) {
  const tab = ([label, ...views]) =>
    h(
      "a",
      {
        href: linkTo(views[0], { game: shown.name }),
        "aria-current": views.includes(view) && "page",
      },
      label,
    );
  patch(document.querySelector("nav"), shown && tabsOf(shown.shape).map(tab));
}

/** `game` is unset until one has loaded, and `listed` until the service has let us in. */
export function showHeader(listed, game, view) {
  const names = listed?.games.map((each) => each.game) ?? [];
  picker.hidden = !names.length;
  patch(picker, options(names.map((name) => [name, name])));
  if (picker.value !== (game?.name ?? "")) picker.value = game?.name ?? "";
  shown = game;
  markTab(view);
  byId("pause").hidden = !listed;
  byId("reader").hidden = !listed || listed.isAdmin;
  byId("sign-out").hidden = !listed || !hasKey();
  patch(byId("loss"), game?.summary.lossTime && lossWarning(game));
  const warning =
    " is switched to its defaults. Every player gets the same game, and nothing is being learned.";
  patch(byId("defaults"), game?.summary.useDefaults && [named(game.name), warning]);
}
