// A uPlot chart with a legend, a tooltip, and the same numbers as a table.
//
// A series is `{ label, colour, values }`, where `colour` names a CSS variable. It is a line unless
// it has `dash`, `dots` ("filled" or "hollow"), `low` (a band up to its values) or `letter` (a layer
// of a stack), so that no two are told apart by colour alone.

import { h, named, patch, update } from "./dom.js";
import uPlot from "./uplot/uPlot.esm.js";
import { empty, number, table, words } from "./widgets.js";

const HEIGHT = 250;
const FONT = "12px system-ui, sans-serif";
const dark = matchMedia("(prefers-color-scheme: dark)");
const colourOf = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

export const letterMark = ({ letter, colour }) => h(`span.letter.${colour}`, letter);

function swatch(series) {
  if (series.letter) return letterMark(series);
  let shape = h("line", { x2: 24, y1: 6, y2: 6, "stroke-dasharray": series.dash?.join(" ") });
  if (series.dots) shape = h(`circle.${series.dots}`, { cx: 12, cy: 6, r: 4 });
  if (series.low) shape = h("rect", { width: 24, height: 12 });
  return h(`svg.swatch.${series.colour}`, { viewBox: "0 0 24 12", "aria-hidden": "true" }, shape);
}

/** The indexes of the values that have no neighbour, and so would draw no line. */
const lonePoints = (values) =>
  [...values.keys()].filter(
    (i) => values[i] !== null && (values[i - 1] ?? values[i + 1] ?? null) === null,
  );

function styleOf({ colour, dash, dots, low, letter }) {
  const ink = colourOf(colour);
  const points = { show: false };
  if (letter) return { stroke: colourOf("surface"), width: 1, fill: ink, points };
  if (low) return { stroke: ink, width: 0, points };
  if (dots) {
    const fill = dots === "filled" ? ink : colourOf("surface");
    return { stroke: ink, paths: () => null, points: { show: true, size: 9, width: 2, fill } };
  }
  const alone = {
    show: false,
    filter: (plot, line) => lonePoints(plot.data[line]),
    size: dash ? 11 : 7,
    fill: dash ? "transparent" : ink,
  };
  return {
    stroke: ink,
    width: dash ? 1.5 : 2.5,
    dash: dash?.map((length) => length * devicePixelRatio),
    points: alone,
  };
}

/** What uPlot draws, in order. A stack goes from its top down, each layer over the one before. */
function layersOf(allSeries) {
  if (!allSeries[0].letter) {
    return allSeries.flatMap((series) => [
      series,
      ...(series.low ? [{ ...series, values: series.low, isFloor: true }] : []),
    ]);
  }
  let tops = [];
  const stack = (series) => {
    tops = series.values.map((share, index) => share + (tops[index] ?? 0));
    return { ...series, shares: series.values, values: tops };
  };
  return allSeries.map(stack).reverse();
}

function drawLetters(plot, layers) {
  const { ctx, bbox } = plot;
  const inset = 9 * devicePixelRatio;
  ctx.save();
  Object.assign(ctx, {
    font: `bold ${12 * devicePixelRatio}px system-ui`,
    textAlign: "center",
    textBaseline: "middle",
  });
  ctx.fillStyle = colourOf("on-layer");
  for (const { letter, shares, values } of layers.filter((layer) => layer.letter)) {
    const breadths = shares.map(
      (share, i) => share + Math.min(share, shares[i - 1] ?? 0, shares[i + 1] ?? 0),
    );
    const widest = breadths.indexOf(Math.max(...breadths));
    if (shares[widest] < 0.07) continue;
    const x = Math.min(
      Math.max(plot.valToPos(plot.data[0][widest], "x", true), bbox.left + inset),
      bbox.left + bbox.width - inset,
    );
    ctx.fillText(letter, x, plot.valToPos(values[widest] - shares[widest] / 2, "y", true));
  }
  ctx.restore();
}

function axisOf({ format, isTime, isWhole }) {
  const line = { stroke: colourOf("line"), width: 1 };
  const axis = {
    stroke: colourOf("muted"),
    font: FONT,
    labelFont: FONT,
    grid: line,
    ticks: { ...line, size: 4 },
  };
  if (isTime) return { ...axis, space: 90, values: (plot, ticks) => timeLabels(ticks) };
  if (isWhole)
    axis.incrs = [0, 1, 2, 3, 4, 5, 6, 7, 8].flatMap((power) =>
      [1, 2, 5].map((step) => step * 10 ** power),
    );
  return { ...axis, values: (plot, ticks) => ticks.map(format) };
}

function rangeOf({ margin, leastTop }, least, most) {
  if (margin) return [least - margin, most + margin];
  return [0, leastTop ? Math.max(leastTop, 1.1 * most) : 1];
}

function timeLabels(ticks) {
  const stepMs = ticks[1] - ticks[0];
  let style = { timeStyle: stepMs >= 60_000 ? "short" : "medium" };
  if (stepMs >= 3 * 3_600_000) style = { weekday: "short", hour: "numeric" };
  if (stepMs >= 86_400_000) style = { month: "short", day: "numeric" };
  return ticks.map((tick) => (tick % 1000 ? "" : new Date(tick).toLocaleString([], style)));
}

export class Chart {
  #axes;
  #plot;
  #look;
  #data;
  #layers;
  #canvas = h("div.canvas", { role: "img" });
  #tooltip = h("div.tooltip", { hidden: true });
  #legend = h("ul.legend");
  #numbers = h("div");
  #details = h(
    "details",
    { toggle: () => this.#tabulate() },
    h("summary", "Show as a table"),
    this.#numbers,
  );
  #figure = h("div.chart", this.#canvas, this.#tooltip, this.#legend, this.#details);
  #placeholder;

  /**
   * `x` is `{ title, format }`, maybe with `isTime`, `isWhole`, or `nameOf` to name each point.
   * `y` is `{ format }`, and runs from 0 to 1 unless it has a `margin` to leave around its values,
   * or a `leastTop` that grows to hold them.
   */
  constructor({ label, x, y, whenEmpty, signal }) {
    this.#axes = { label, x, y };
    this.#canvas.setAttribute("aria-label", `${label}. The same numbers follow as a table.`);
    this.#placeholder = empty(whenEmpty);
    this.node = h("div", this.#placeholder, this.#figure);
    const observer = new ResizeObserver(() => requestAnimationFrame(() => this.#draw()));
    observer.observe(this.#canvas);
    dark.addEventListener("change", () => this.#draw(), { signal });
    signal.addEventListener("abort", () => {
      observer.disconnect();
      this.#plot?.destroy();
      this.#data = undefined;
    });
  }

  show(xs, series) {
    this.#placeholder.hidden = xs.length > 0;
    this.#figure.hidden = !xs.length;
    this.#data = xs.length ? { xs, series } : undefined;
    if (!xs.length) return;
    update(
      this.#legend,
      series.map((each) => h("li", swatch(each), h("bdi", each.label))),
    );
    this.#tabulate();
    this.#draw();
  }

  #textOf({ values, low }, index) {
    const { format } = this.#axes.y;
    return low ? `${format(low[index])} to ${format(values[index])}` : format(values[index]);
  }

  #tabulate() {
    if (!this.#details.open || !this.#data) return;
    const { xs, series } = this.#data;
    const { label, x } = this.#axes;
    const columns = series.map((each) =>
      number(each.letter ? letterMark(each) : each.label, (i) => this.#textOf(each, i)),
    );
    const place = number(x.title, (i) => x.format(xs[i]));
    const name = x.nameOf && words("Name", (i) => named(x.nameOf(xs[i])));
    update(this.#numbers, table(label, [place, name, ...columns], [...xs.keys()]));
  }

  #draw() {
    const width = this.#canvas.clientWidth;
    if (!this.#data || !width) return;
    this.#layers = layersOf(this.#data.series);
    const columns = [this.#data.xs, ...this.#layers.map((layer) => layer.values)];
    const look = JSON.stringify([width, dark.matches, this.#layers.map((layer) => layer.colour)]);
    if (look === this.#look) return this.#plot.setData(columns);
    this.#look = look;
    this.#plot?.destroy();
    this.#plot = new uPlot(this.#options(width), columns, this.#canvas);
  }

  #options(width) {
    const { x, y } = this.#axes;
    const margin = x.isTime ? 5000 : 1;
    const band = (layer, i) =>
      layer.isFloor ? [{ series: [i, i + 1], fill: colourOf(layer.colour) }] : [];
    return {
      width,
      height: HEIGHT,
      ms: 1,
      padding: [10, x.isTime ? 44 : 16, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
      scales: {
        x: { time: Boolean(x.isTime), range: () => this.#span(margin) },
        y: { range: (plot, least, most) => rangeOf(y, least, most) },
      },
      axes: [
        { ...axisOf(x), size: 28, label: x.isTime ? undefined : x.title, labelSize: 18 },
        { ...axisOf(y), size: 48 },
      ],
      series: [{}, ...this.#layers.map(styleOf)],
      bands: this.#layers.flatMap(band),
      hooks: {
        draw: [(plot) => drawLetters(plot, this.#layers)],
        setCursor: [(plot) => this.#point(plot)],
      },
    };
  }

  #span(margin) {
    const xs = this.#data?.xs ?? [0];
    return xs[0] === xs.at(-1) ? [xs[0] - margin, xs[0] + margin] : [xs[0], xs.at(-1)];
  }

  #point({ cursor: { idx, left }, width }) {
    this.#tooltip.hidden = idx === null || idx === undefined || idx >= (this.#data?.xs.length ?? 0);
    if (this.#tooltip.hidden) return;
    const { x } = this.#axes;
    const row = (each) =>
      h(
        "div",
        swatch(each),
        !each.letter && h("span", each.label),
        h("b", this.#textOf(each, idx)),
      );
    const present = this.#data.series.filter((each) => each.values[idx] !== null);
    const at = this.#data.xs[idx];
    const title = x.nameOf ? named(x.nameOf(at)) : `${x.title}: ${x.format(at)}`;
    patch(this.#tooltip, h("p", title), present.map(row));
    this.#tooltip.classList.toggle("left", left > width / 2 - 48);
  }
}
