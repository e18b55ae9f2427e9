// Where players get stuck, and where they leave: every content, in playing order.

import { actions } from "../actions.js";
import { asAnswer, insight } from "../api.js";
import { contentCaveats } from "../caveats.js";
import { h, named, update } from "../dom.js";
import { contentLink, flagTag, invitesReset } from "../flags.js";
import { NONE, count, counted, percent, shareOf } from "../format.js";
import { go, linkTo } from "../routes.js";
import {
  bar,
  empty,
  field,
  form,
  heading,
  number,
  options,
  table,
  tile,
  words,
} from "../widgets.js";
import { campaignCharts } from "./campaign.js";
import { resetContent, triesToWin, tryTiles } from "./content.js";

const PAGE_SIZE = 50;
const ORDERS = [
  ["", "Playing order"],
  ["flagged", "Flagged only"],
  ["tries_to_win", "Most tries to win"],
  ["last_seen", "Most last seen"],
  ["left", "Most left"],
];
const LEGEND =
  "A bar's tick is the target. Last seen is a share of all players, who may still be playing. Left is a share of those who reached the content, and counts players who have been away for a week.";

/** An address can be edited by hand, so what makes no sense is dropped. */
function queryOf({ search = "", order, page }) {
  const isOrder = ORDERS.some(([value]) => value === order);
  return { search, order: isOrder ? order : "", page: /^[1-9]\d{0,5}$/.test(page) ? +page : 1 };
}

const requestOf = ({ search, order, page }) => ({
  search,
  order: `CONTENT_ORDER_${order.toUpperCase() || "UNSPECIFIED"}`,
  pageSize: PAGE_SIZE,
  skip: (page - 1) * PAGE_SIZE,
});

function columnsOf(game, { contents, whole }, isAdmin) {
  const figure = (title, cell, kind = number) =>
    kind(title, ({ summary }) => (summary.unreadable ? NONE : cell(summary)));
  const targetOf = ({ targetWinRate, play }) => targetWinRate ?? play.firstTryTarget;
  const mayReset = ({ flags, summary }) => summary.unreadable || invitesReset(flags);
  const reset = ({ content }) =>
    h("button.link", { value: content, "aria-label": `Reset ${content}…` }, "Reset…");
  return [
    number("#", ({ place }) => count(place)),
    words("Content", (row) =>
      h(
        "div.flagged",
        contentLink(game, row.summary.content),
        row.flags.map(flagTag),
        row.summary.unreadable && h("span.tag.warn", "Damaged"),
        isAdmin && mayReset(row) && reset(row.summary),
      ),
    ),
    figure("First tries won", ({ firstTries }) => percent(firstTries.winRate)),
    figure("Target", (summary) => percent(targetOf(summary))),
    contents.some(({ summary }) => summary.firstTries?.count) &&
      figure("Against target", (it) => bar(0, it.firstTries.winRate ?? 0, targetOf(it)), words),
    figure("First tries", ({ firstTries }) => count(firstTries.count)),
    figure("Tries to win", triesToWin),
    figure("Helped", ({ play, tries }) => percent(shareOf(play.helpedCount, tries.count))),
    figure("Last seen", ({ play }) =>
      percent(shareOf(play.lastSeenCount, whole.play.lastSeenCount)),
    ),
    figure("Left", ({ play }) => percent(shareOf(play.leftCount, play.reachedCount))),
  ];
}

function whyNone({ search, order, page }, { contentCount, foundCount }) {
  if (!contentCount)
    return "No contents yet. One appears when the game names a map, boss or mode in BeginEncounter.";
  if (foundCount && page > 1) return "There are no more.";
  const kind = order === "flagged" ? "flagged content" : "content";
  return search ? [`No ${kind} has “`, named(search), "” in its name."] : "No content is flagged.";
}

function pagerOf(linkOf, { page }, { contents, foundCount }) {
  const [first, lastPage] = [(page - 1) * PAGE_SIZE, Math.ceil(foundCount / PAGE_SIZE)];
  const link = (label, to) => h("a.button", { href: linkOf(to) }, label);
  return [
    page > 2 && link("First page", 1),
    page > 1 && link("Previous page", page - 1),
    page < lastPage && link("Next page", page + 1),
    page < lastPage - 1 && link("Last page", lastPage),
    contents.length > 0 &&
      h(
        "span.note",
        `${count(first + 1)} to ${count(first + contents.length)} of ${count(foundCount)}`,
      ),
  ];
}

function tilesOf(game, { contentCount, flaggedCount, whole }) {
  const href = linkTo("contents", { game, order: "flagged" });
  const flagged = flaggedCount
    ? h("a", { href }, `${count(flaggedCount)} flagged`)
    : "none flagged";
  const { leftCount, lastSeenCount } = whole.play;
  return [
    tile("Contents", count(contentCount), flagged),
    tryTiles(whole),
    tile(
      "Have left",
      percent(shareOf(leftCount, lastSeenCount)),
      `of ${counted(lastSeenCount, "player")}`,
    ),
  ];
}

const damageWarning = (share) =>
  h(
    "p.banner.warn",
    `The counts of about ${percent(share)} of the contents are in damaged records, and are missing here. Resetting one of those contents starts them again.`,
  );

function finderOf(game, query) {
  const search = h("input", { type: "search", value: query.search, spellcheck: "false" });
  const order = h("select", options(ORDERS));
  order.value = query.order;
  const find = () => go("contents", { game, search: search.value.trim(), order: order.value });
  return form(find, field("Search", search), field("Show", order), h("button.primary", "Find"));
}

export function contentsView({ game, fields, isAdmin, refresh: refreshPage, signal }) {
  const query = queryOf(fields);
  const isOpening = !query.search && !query.order && query.page === 1;
  const linkOf = (page) =>
    linkTo("contents", { game: game.name, ...query, page: page > 1 && String(page) });
  const { outcome, run, trigger, about } = actions(refreshPage);
  const charts = campaignCharts(signal);
  const [tiles, caveats, pager] = [h("dl.tiles"), h("div.caveats"), h("div.row")];
  // A patch does not carry listeners over, so the list listens for its buttons.
  const list = h("div", {
    click: ({ target: { tagName, value } }) =>
      tagName === "BUTTON" && run(() => resetContent(game.name, value, outcome)),
  });
  trigger(list);

  async function refresh() {
    const request = { game: game.name, ...requestOf(query) };
    const answer = await insight("GetCampaign", request).catch(asAnswer);
    const problem = game.shape.director ? answer.refusal?.message : "This game has no director.";
    if (problem) {
      for (const part of [tiles, caveats, pager]) update(part);
      charts.show({ stretches: [] });
      return update(list, empty(problem));
    }
    const { contents, contentCount, unreadableShare, whole } = answer;
    about(contents.map(({ summary }) => summary.resetTime).filter(Boolean));
    // Whoever searches or turns a page wants the list, with nothing to scroll past.
    update(tiles, isOpening && contentCount > 0 && tilesOf(game.name, answer));
    charts.show(isOpening ? answer : { stretches: [] });
    update(
      caveats,
      unreadableShare > 0 && damageWarning(unreadableShare),
      contentCaveats(game, whole),
    );
    update(
      list,
      contents.length
        ? [h("p.note", LEGEND), table("Contents", columnsOf(game.name, answer, isAdmin), contents)]
        : empty(whyNone(query, answer)),
    );
    update(pager, pagerOf(linkOf, query, answer));
  }

  const node = h(
    "div",
    heading("", "Contents", finderOf(game.name, query)),
    h("div.stack", tiles, caveats, charts.node, h("section.card.list", outcome, list, pager)),
  );
  return { title: "Contents", node, refresh };
}
