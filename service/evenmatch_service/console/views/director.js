// The director's part of the overview: the win rate, the curve and the contents.

import { Chart } from "../chart.js";
import { isRated } from "../content_findings.js";
import { h, update } from "../dom.js";
import { recentWins } from "../findings.js";
import { contentLink, flagTag } from "../flags.js";
import { NONE, count, counted, level, percent, signed, time } from "../format.js";
import { termsFor } from "../results.js";
import { bar, card, number, table, tile, words } from "../widgets.js";

const FEWEST_FOR_CURVE = 100;

function tilesOf(director, terms) {
  const { size, winRate, targetWinRate } = recentWins(director);
  const { playerCount, tooHardCount, tooEasyCount } = director;
  const since = director.periods.length ? " since the targets were edited" : "";
  const beyond = (label, beyondCount) =>
    playerCount
      ? tile(label, count(beyondCount), `of ${counted(playerCount, "recent player")}`)
      : tile(label, NONE, "players count after five encounters");
  return [
    tile(
      terms.title,
      percent(winRate),
      size ? `over the last ${counted(size, "encounter")}` : `no encounter has ended${since}`,
    ),
    tile(
      "Target",
      percent(targetWinRate ?? director.targetWinRate),
      size
        ? `over the same, up to ${time(director.periods.at(-1).endTime)}`
        : "from the definition",
    ),
    beyond("Too hard at the easiest", tooHardCount),
    beyond("Too easy at the hardest", tooEasyCount),
  ];
}

function curveNote(
  { learnedEncounterCount: size, ofAnonymousPlayers, hasAlly, minOpponentLevel, maxOpponentLevel },
  terms,
) {
  const source = `${counted(size, "encounter")}${ofAnonymousPlayers ? " of anonymous players" : ""}`;
  return [
    `A typical newcomer's ${terms.expected} at each level${hasAlly ? ", beside a middling ally" : ""}. `,
    size < FEWEST_FOR_CURVE
      ? `It is still mostly assumed, after ${source}.`
      : `Learned from ${source}, and rough at levels that few play.`,
    (minOpponentLevel > 0 || maxOpponentLevel < 1) &&
      ` The game allows ${level(minOpponentLevel)} to ${level(maxOpponentLevel)}.`,
  ];
}

function contentsCard(game, contents) {
  const widest = Math.max(0.1, ...contents.map(({ extraLevel }) => Math.abs(extraLevel)));
  function verdict(content) {
    if (content.flags.length) return h("div.flagged", content.flags.map(flagTag));
    if (!isRated(content)) return h("span.note", "No clear difference");
    return content.extraLevel > 0 ? "Harder" : "Easier";
  }
  const columns = [
    words("Content", ({ name }) => contentLink(game, name)),
    words("Verdict", verdict),
    words("Easier or harder", ({ extraLevel }) => bar(0.5, 0.5 + extraLevel / widest / 2, 0.5)),
    number(
      "In level",
      ({ extraLevel, extraLevelSd }) => `${signed(extraLevel)} ± ${level(extraLevelSd)}`,
    ),
    number("Encounters", ({ encounterCount }) => count(encounterCount)),
    number("Won", ({ winRate }) => percent(winRate)),
  ];
  if (contents.some(({ targetWinRate }) => targetWinRate))
    columns.push(number("Own target", ({ targetWinRate }) => percent(targetWinRate)));
  const note =
    "How the maps, bosses and modes that were played last compare with the game's ordinary encounter. +0.10 is like an opponent 0.10 higher in level, on average over the range.";
  return card(
    "Contents",
    note,
    table(
      "Contents",
      columns,
      contents.toSorted((a, b) => b.extraLevel - a.extraLevel),
    ),
  );
}

function effectsCard(effects) {
  const columns = [
    words("Condition or party", ({ description }) => description),
    number(
      "Worth, in level",
      ({ worthLevel, worthLevelSd }) => `${signed(worthLevel)} ± ${level(worthLevelSd)}`,
    ),
  ];
  const note =
    "With something worth +0.10, players do as well against an opponent 0.10 higher in level. The ± is one standard deviation.";
  return card("Conditions and parties", note, table("Conditions and parties", columns, effects));
}

export function directorCards(game, signal) {
  const y = { format: percent };
  const whenEmpty = "No encounter has ended in a win, a loss or a score yet.";
  const wins = new Chart({
    label: "Win rate over time",
    x: { title: "Time", format: time, isTime: true },
    y,
    whenEmpty,
    signal,
  });
  const curve = new Chart({
    label: "Difficulty curve",
    x: { title: "Opponent level", format: level },
    y,
    signal,
  });
  const [tiles, note, contents, effects] = [h("dl.tiles"), h("span"), h("div"), h("div")];
  const winTitle = h("span");
  const winNote =
    "All players together, with a score as that share of a win. A point may hold as few as 20 encounters, so expect it to swing around the target.";
  const charts = h(
    "div.pair",
    card(winTitle, winNote, wins.node),
    card("Difficulty curve", note, curve.node),
  );
  const node = h("div.stack", charts, contents, effects);

  function show(director) {
    node.hidden = tiles.hidden = !director;
    if (!director) return;
    // The newest period is still filling, and a handful of results would draw a cliff.
    const isFilled = (period, index, all) =>
      period.encounterCount >= 20 || index < all.length - 1 || index === 0;
    const periods = director.periods.filter(isFilled);
    const terms = termsFor(recentWins(director));
    update(tiles, tilesOf(director, terms));
    update(winTitle, terms.title);
    wins.show(
      periods.map((period) => Date.parse(period.endTime)),
      [
        { label: terms.series, colour: "accent", values: periods.map(({ winRate }) => winRate) },
        {
          label: "Predicted",
          colour: "second",
          dash: [2, 3],
          values: periods.map((period) => period.predictedWinRate),
        },
        {
          label: "Target",
          colour: "text",
          dash: [7, 4],
          values: periods.map((period) => period.targetWinRate),
        },
      ],
    );
    update(note, curveNote(director, terms));
    curve.show(
      director.curve.map((point) => point.opponentLevel),
      [
        {
          label: terms.expectedTitle,
          colour: "accent",
          values: director.curve.map((point) => point.winChance),
        },
        {
          label: "Target",
          colour: "text",
          dash: [7, 4],
          values: director.curve.map(() => director.targetWinRate),
        },
      ],
    );
    update(contents, director.contents.length > 0 && contentsCard(game, director.contents));
    update(effects, director.effects.length > 0 && effectsCard(director.effects));
  }

  return { tiles, node, show };
}
