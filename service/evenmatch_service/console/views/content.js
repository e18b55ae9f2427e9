// One content: how players get on with it, what to change, and its reset.

import { actions, ask } from "../actions.js";
import { admin, asAnswer, insight } from "../api.js";
import { contentCaveats } from "../caveats.js";
import { h, named, patch, update } from "../dom.js";
import { flagFinding } from "../flags.js";
import { NONE, count, counted, level, percent, shareOf, signed, tenths, time } from "../format.js";
import { linkTo } from "../routes.js";
import { card, empty, findingItem, heading, tile } from "../widgets.js";

/** A task for `actions`, whose `outcome` shows that the call takes a few seconds. */
export async function resetContent(game, content, outcome) {
  const effect = h(
    "p",
    "The director forgets how hard it is, and its figures here start again. Players keep their skill. This cannot be undone, and a small patch does not need it.",
  );
  if (!(await ask(["Reset ", named(content), "?"], effect, "Reset content"))) return;
  patch(outcome, "Resetting, which takes a few seconds…");
  const { existed } = await admin("ResetContent", { game, content });
  return [named(content), existed ? " was reset." : " has not been played, so nothing was reset."];
}

export const triesToWin = ({ play, tries }) =>
  tries.winRate === 0 ? "No win" : tenths(play.triesToWin);

/** Of one content, or of the whole campaign. */
export const tryTiles = ({ tries, firstTries, play }) => [
  tile(
    "First tries won",
    percent(firstTries.winRate),
    firstTries.count
      ? `of ${count(firstTries.count)}, against a target of ${percent(play.firstTryTarget)}`
      : "none has ended",
  ),
  tile("Tries to win", triesToWin({ play, tries }), "for each first win"),
  tile(
    "Helped",
    percent(shareOf(play.helpedCount, tries.count)),
    `of all ${count(tries.count)} ${tries.count === 1 ? "try" : "tries"}`,
  ),
];

function tilesOf(summary, whole) {
  const { play, extraLevel, extraLevelSd } = summary;
  const playerCount = whole.play.lastSeenCount;
  return [
    tryTiles(summary),
    tile(
      "Last seen here",
      percent(shareOf(play.lastSeenCount, playerCount)),
      `${count(play.lastSeenCount)} of ${counted(playerCount, "player")}`,
    ),
    tile(
      "Left here",
      percent(shareOf(play.leftCount, play.reachedCount)),
      `${count(play.leftCount)} of the ${count(play.reachedCount)} who reached it`,
    ),
    tile(
      "Difficulty, in level",
      extraLevel === undefined ? NONE : signed(extraLevel),
      extraLevel === undefined
        ? "not learned yet"
        : `± ${level(extraLevelSd)}, beside an ordinary encounter`,
    ),
  ];
}

function contentBody(game, { place, summary, flags }, { whole, contentCount }) {
  if (summary.unreadable)
    return empty("A record of this content is damaged. Play goes on, and a reset mends it.");
  const findings = flags.map((flag) => flagFinding(flag, "It", summary, game.shape.director));
  const facts = [
    `It is number ${count(place)} of ${count(contentCount)} in the playing order.`,
    summary.targetWinRate && ` Its own target is ${percent(summary.targetWinRate)}.`,
    summary.activeTime && ` Last played: ${time(summary.activeTime)}.`,
    summary.resetTime && ` Reset: ${time(summary.resetTime)}.`,
  ];
  return [
    h("dl.tiles", tilesOf(summary, whole)),
    card(
      "Findings",
      facts,
      flags.length ? h("ul.findings", findings.map(findingItem)) : h("p", "It has no flag."),
      h("div.caveats", contentCaveats(game, summary)),
    ),
  ];
}

export function contentView({ game, fields, isAdmin, refresh: refreshPage }) {
  const { id = "" } = fields;
  const { outcome, button, about } = actions(refreshPage);
  const reset = button("button", "Reset…", () => resetContent(game.name, id, outcome));
  const body = h("div.stack");

  async function refresh() {
    const answer = await insight("GetCampaign", { game: game.name, content: id }).catch(asAnswer);
    const found = id && game.shape.director ? answer.contents?.[0] : undefined;
    const missing = "Nobody has played a content of this name, and the game file has none.";
    about(found?.summary.resetTime);
    reset.hidden = !isAdmin || !found;
    update(
      body,
      found ? contentBody(game, found, answer) : empty(answer.refusal?.message ?? missing),
    );
  }

  const all = h("a.button", { href: linkTo("contents", { game: game.name }) }, "All contents");
  const node = h("div", heading("Content", id, h("div.row", all, reset)), outcome, body);
  return { title: id, node, refresh };
}
