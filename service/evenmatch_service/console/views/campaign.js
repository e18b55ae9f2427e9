// Charts of a whole campaign, in playing order.

import { Chart } from "../chart.js";
import { h, update } from "../dom.js";
import { count, percent, shareOf, tenths } from "../format.js";
import { card } from "../widgets.js";

const nameOf = ({ firstContent, lastContent, contentCount }) =>
  contentCount > 1 ? `${firstContent} to ${lastContent}` : firstContent;

/** A line's `of` takes a stretch and the whole campaign. */
const CHARTS = [
  {
    title: "First tries",
    note: "How often a player wins a content when they first meet it.",
    y: { format: percent },
    lines: [
      { label: "Won", colour: "accent", of: ({ firstTries }) => firstTries.winRate },
      { label: "Target", colour: "text", dash: [7, 4], of: ({ play }) => play.firstTryTarget },
    ],
  },
  {
    title: "Where players stop",
    note: "The share of all players whose last content it is.",
    y: { format: percent, leastTop: 0.04 },
    lines: [
      {
        label: "Last seen here",
        colour: "accent",
        of: ({ play }, whole) => shareOf(play.lastSeenCount, whole.play.lastSeenCount),
      },
      {
        label: "Away for a week",
        colour: "second",
        dash: [2, 3],
        of: ({ play }, whole) => shareOf(play.leftCount, whole.play.lastSeenCount),
      },
    ],
  },
  {
    title: "Tries to win",
    note: "For each first win. The tries of those who have not won yet count too.",
    y: { format: tenths, leastTop: 2 },
    lines: [{ label: "Tries", colour: "accent", of: ({ play }) => play.triesToWin }],
  },
  {
    title: "Help",
    note: "The share of tries that were eased after a run of losses.",
    y: { format: percent, leastTop: 0.1 },
    lines: [
      {
        label: "Helped",
        colour: "accent",
        of: ({ play, tries }) => shareOf(play.helpedCount, tries.count),
      },
    ],
  },
];

export function campaignCharts(signal) {
  let names = new Map();
  const x = {
    title: "Place in playing order",
    format: count,
    isWhole: true,
    nameOf: (place) => names.get(place),
  };
  const charts = CHARTS.map(({ title, y }) => new Chart({ label: title, x, y, signal }));
  const cards = CHARTS.map(({ title, note }, index) => card(title, note, charts[index].node));
  const grouping = h("p.note");
  const pairs = [h("div.pair", cards.slice(0, 2)), h("div.pair", cards.slice(2))];
  const node = h("div.stack", grouping, pairs);

  function show({ stretches, whole }) {
    node.hidden = stretches.length < 2;
    if (node.hidden) return;
    names = new Map(stretches.map((each) => [each.firstPlace, nameOf(each)]));
    const size = stretches[0].contentCount;
    update(grouping, size > 1 && `Each point of a chart takes ${size} neighbours together.`);
    const seriesOf = ({ of, ...line }) => ({
      ...line,
      values: stretches.map((each) => of(each, whole) ?? null),
    });
    CHARTS.forEach(({ lines }, index) =>
      charts[index].show([...names.keys()], lines.map(seriesOf)),
    );
  }

  return { node, show };
}
