// Shows what someone else has saved, and lets the editor choose where both changed the same lines.

import { h, named, patch } from "../dom.js";
import { changesBetween, isHeader } from "../merging.js";
import { differingFiles, plain } from "./draft.js";

/** The same line can stand in several tables, so each change says where it is. */
function diff(beforeText, afterText) {
  const [before, after] = [beforeText, afterText].map((text) => plain(text).split("\n"));
  let shift = 0;
  const lines = changesBetween(before, after).map(({ start, end, added }) => {
    const place = start + shift;
    shift += added.length - (end - start);
    const table = after.slice(0, place).findLast(isHeader);
    return [
      h("span.place", `Line ${place + 1}`, table && `, under ${table.trim()}`),
      before.slice(start, end).map((line) => h("span.removed", `− ${line}`)),
      added.map((line) => h("span.added", `+ ${line}`)),
    ];
  });
  return lines.length > 0 && h("pre.diff", { tabindex: 0 }, lines);
}

function news({ seen, latest }) {
  const [first, last] = [seen.summary.revision + 1, latest.summary.revision];
  const files = differingFiles(latest, seen);
  return [
    h("p", h("b", `Someone saved revision${first < last ? `s ${first} to` : ""} ${last}.`)),
    diff(seen.text, latest.text),
    files.length > 0 && h("p", "They changed ", named(files.join(", ")), "."),
  ];
}

function choice({ conflicts, files }) {
  const side = (label, lines) => [
    h("span.place", label),
    lines.length ? lines.map((line) => h("span", line || " ")) : h("span", "(nothing)"),
  ];
  return [
    h(
      "p",
      h("b", "You both changed the same thing."),
      " Choose whose stays. All other changes to the text are kept.",
    ),
    conflicts.map(({ mine, theirs }) =>
      h("pre.diff", { tabindex: 0 }, side("Mine", mine), side("Theirs", theirs)),
    ),
    files.length > 0 && h("p", "Yours has an older ", named(files.join(", ")), "."),
  ];
}

export function conflictNotice(buttons) {
  const facts = h("div", { role: "alert" });
  const row = h("div.row", buttons);
  const node = h("div.banner.warn.news", { hidden: true }, facts, row);

  function show(draft) {
    const { conflict } = draft;
    node.hidden = draft.seen === draft.latest;
    row.hidden = !conflict;
    const effect =
      draft.shown === draft.base
        ? "That has been brought into the text here."
        : "Saving the older revision would undo that.";
    patch(facts, !node.hidden && [news(draft), conflict ? choice(conflict) : h("p", effect)]);
  }

  return { node, show };
}
