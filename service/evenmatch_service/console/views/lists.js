// A game's players or populations, a page at a time, and a box to go straight to one.

import { admin, asAnswer, insight } from "../api.js";
import { h, named, update } from "../dom.js";
import { count, level, time } from "../format.js";
import { idMeant } from "../pasted.js";
import { go, linkTo } from "../routes.js";
import {
  empty,
  field,
  form,
  heading,
  idInput,
  number,
  options,
  table,
  tag,
  words,
} from "../widgets.js";

const PAGE_SIZE = 50;
const MOST_CALLS = 20;
/** Listing walks the store, so it is repeated less often than the rest. */
const INTERVAL_MS = 10_000;
const FIRST_PAGE = "first";

/** The service's pages may be short or empty, so one of ours can take several. */
async function gather(method, request, listField, pageToken = "") {
  const rows = [];
  for (let call = 0; call < MOST_CALLS && rows.length < PAGE_SIZE; call++) {
    const page = await admin(method, { ...request, pageSize: PAGE_SIZE, pageToken });
    rows.push(...page[listField]);
    if (!(pageToken = page.nextPageToken)) break;
  }
  return { rows, next: pageToken };
}

function listView({ game, fields }, { view, title, method, finder, columns, whenEmpty }) {
  const [list, pager] = [h("div"), h("div.row")];
  // The service pages only forward, so the address holds the way back.
  const earlier = fields.earlier?.split(",") ?? [];
  const pageLink = (label, pages) => {
    const page = pages.at(-1) === FIRST_PAGE ? "" : pages.at(-1);
    const href = linkTo(view, { game: game.name, page, earlier: pages.slice(0, -1).join(",") });
    return h("a.button", { href }, label);
  };
  let dueAt = 0;
  let listedUnder;

  async function refresh() {
    const settings = `${game.summary.revision} ${game.summary.useDefaults}`;
    if (performance.now() < dueAt && settings === listedUnder) return;
    const {
      rows = [],
      next,
      refusal,
    } = await gather(method, { game: game.name }, view, fields.page).catch(asAnswer);
    if (rows.length || next) dueAt = performance.now() + INTERVAL_MS;
    listedUnder = settings;
    let nothing = fields.page ? "There are no more." : whenEmpty;
    if (next) nothing = "None in this part of the store. There may be more on the next page.";
    if (refusal)
      nothing =
        refusal.reason === "FIELD_INVALID"
          ? "This page of the list is out of date."
          : refusal.message;
    update(list, rows.length ? table(title, columns(rows), rows) : empty(nothing));
    update(
      pager,
      fields.page && pageLink("First page", []),
      earlier.length > 0 && pageLink("Previous page", earlier),
      next && pageLink("Next page", [...earlier, fields.page ?? FIRST_PAGE, next]),
      rows.length > 0 &&
        h(
          "span.note",
          `${count(rows.length)} ${next || fields.page ? "on this page" : "in all"}, in no set order`,
        ),
    );
  }

  return {
    title,
    node: h("div", heading("", title, finder), h("section.card.list", list, pager)),
    refresh,
  };
}

export const stateTags = ({ frozen, unreadable, pinnedOpponentLevel, pinnedAllyLevel }) => [
  frozen && tag("Frozen"),
  (pinnedOpponentLevel ?? pinnedAllyLevel) !== undefined && tag("Pinned"),
  unreadable && h("span.tag.warn", "Damaged"),
];

export function playersView(context) {
  const { game } = context;
  const id = idInput();
  const lookUp = (player) => admin("GetPlayer", { game: game.name, player });
  const find = async () => go("player", { game: game.name, id: await idMeant(id.value, lookUp) });
  const finder = form(find, field("Player id", id), h("button.primary", "Find"));
  const columns = (rows) => [
    words("Player", (row) => [
      h("a", { href: linkTo("player", { game: game.name, id: row.player }) }, named(row.player)),
      stateTags(row),
    ]),
    rows.some((row) => row.arm) && words("Arm", (row) => named(row.arm)),
    number("Encounters", (row) => count(row.countedEncounterCount)),
    rows.some((row) => row.partyEncounterCount) &&
      number("In a party", (row) => count(row.partyEncounterCount)),
    rows.some((row) => row.offlineEncounterCount) &&
      number("Device chose the level", (row) => count(row.offlineEncounterCount)),
    number("Next opponent level", (row) => level(row.next?.opponentLevel)),
    game.shape.director?.hasAlly && number("Next ally level", (row) => level(row.next?.allyLevel)),
    number("Last played", (row) =>
      row.activeTime || row.unreadable ? time(row.activeTime) : "never",
    ),
  ];
  const whenEmpty =
    "No players yet. One appears when the game first calls BeginEncounter for them.";
  return listView(context, {
    view: "players",
    title: "Players",
    method: "ListPlayers",
    finder,
    columns,
    whenEmpty,
  });
}

export function populationsView(context) {
  const { game } = context;
  const id = idInput();
  const species = h("select", options(game.shape.species.map(({ name }) => [name, name])));
  const find = async () => {
    const name = { game: game.name, species: species.value };
    const lookUp = (population) => insight("GetPopulationInsight", { ...name, population });
    go("population", { ...name, id: await idMeant(id.value, lookUp) });
  };
  const finder = form(
    find,
    species.length > 1 && field("Species", species),
    field("Population id", id),
    h("button.primary", "Find"),
  );
  const href = (row) =>
    linkTo("population", { game: game.name, species: row.species, id: row.population });
  const columns = () => [
    words("Population", (row) => [
      h("a", { href: href(row) }, named(row.population)),
      stateTags(row),
    ]),
    words("Species", (row) => named(row.species)),
    number("Agents in play", (row) => count(row.openCount)),
    number("Agents scored", (row) => count(row.scoredCount)),
    number("Last played", (row) => time(row.activeTime)),
  ];
  const whenEmpty = "No populations yet. One appears when the game first calls Spawn for it.";
  return listView(context, {
    view: "populations",
    title: "Populations",
    method: "ListPopulations",
    finder,
    columns,
    whenEmpty,
  });
}
