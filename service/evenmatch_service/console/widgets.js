// The pieces that views are made of.

import { h, named } from "./dom.js";

export const heading = (kind, name, ...rest) =>
  h(
    "div.heading",
    h(
      "div",
      kind && h("p.kind", kind),
      h(name.length > 48 ? "h1.long" : "h1", { tabindex: -1 }, named(name)),
    ),
    rest,
  );

export const card = (title, note, ...body) =>
  h("section.card", h("h2", title), note && h("p.note", note), body);

export const empty = (...words) => h("p.empty", words);

export const tag = (text) => h("span.tag", text);

export const tile = (label, value, note) =>
  h("div.tile", h("dt", label), h("dd", h("strong", value), h("span", note)));

const TONES = { warn: "Look", good: "Good", info: "Note", early: "Early" };

export const findingItem = ({ tone, words, advice }) =>
  h("li", h(`span.tag.${tone}`, TONES[tone]), h("div", words, advice && h("p.advice", advice)));

export const field = (label, input) => h("label", label, input);

export const options = (pairs) => pairs.map(([value, label]) => h("option", { value }, label));

export const idInput = (value = "") =>
  h("input", {
    value,
    required: true,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });

export function form(submit, ...children) {
  const onSubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return h("form.row", { submit: onSubmit }, children);
}

export const words = (title, cell) => ({ title, cell, kind: "words" });
export const number = (title, cell) => ({ title, cell, kind: "number" });

/** Columns come from `words` and `number`. One that is false is left out. */
export function table(label, columns, rows) {
  const shown = columns.filter(Boolean);
  const head = h(
    "tr",
    shown.map(({ title, kind }) => h(`th.${kind}`, { scope: "col" }, title)),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      shown.map(({ cell, kind }) => h(`td.${kind}`, cell(row))),
    ),
  );
  const scroller = { tabindex: 0, role: "group", "aria-label": label };
  return h(
    "div.table",
    scroller,
    h("table", { "aria-label": label }, h("thead", head), h("tbody", body)),
  );
}

/** A bar from `from` to `to`, both in [0, 1], with a tick at `mark`. Its number is always beside it. */
export function bar(from, to, mark) {
  const x = (share) => Math.min(Math.max(share, 0), 1) * 100;
  return h(
    "svg.bar",
    { viewBox: "0 0 100 14", preserveAspectRatio: "none", "aria-hidden": "true" },
    h("rect.track", { y: 3, width: 100, height: 8 }),
    h("rect.filled", {
      x: x(Math.min(from, to)),
      y: 3,
      width: Math.abs(x(to) - x(from)),
      height: 8,
    }),
    mark !== undefined && h("line", { x1: x(mark), x2: x(mark), y2: 14 }),
  );
}

/** Shares in [0, 1], oldest first, against a dashed line at `mark`. */
export function sparkline(shares, mark) {
  const y = (share) => (29 - share * 28).toFixed(1);
  const drawn = shares.length === 1 ? [shares[0], shares[0]] : shares;
  const points = drawn.map(
    (share, index) => `${((index * 160) / (drawn.length - 1)).toFixed(1)},${y(share)}`,
  );
  return h(
    "svg.sparkline",
    { viewBox: "0 0 160 30", preserveAspectRatio: "none", "aria-hidden": "true" },
    h("line", { x2: 160, y1: y(mark), y2: y(mark) }),
    h("polyline", { points: points.join(" ") }),
  );
}
