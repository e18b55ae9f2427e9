// A text area with line numbers and marked mistakes, which are drawn on a copy behind it.

import { h, patch } from "../dom.js";
import { changesBetween } from "../merging.js";

export function textBox({ isReadOnly, onInput }) {
  const lines = h("div.lines", { "aria-hidden": "true" });
  const attributes = {
    "aria-label": "Game file",
    spellcheck: "false",
    autocapitalize: "off",
    readonly: isReadOnly,
  };
  const area = h("textarea", attributes);

  function mark(mistakes) {
    const line = (text, index) => {
      const here = mistakes
        .filter((mistake) => mistake.line === index + 1)
        .map(({ message }) => message.replace(/^\S+: /, ""));
      return here.length ? h("div.mistaken", text, h("span", here.join(" "))) : h("div", text);
    };
    patch(lines, area.value.split("\n").map(line));
    area.setAttribute("aria-invalid", mistakes.length > 0);
  }

  area.addEventListener("input", () => {
    mark([]);
    onInput();
  });

  return {
    node: h("div.text-box", lines, area),
    mark,
    get text() {
      return area.value;
    },
    set text(value) {
      area.value = value;
      mark([]);
    },
    /** Replaces only the lines that differ, so that someone who is typing keeps their place. */
    revise(value) {
      const linesOf = (text) => text.split(/(?<=\n)/);
      const before = linesOf(area.value);
      const offsetOf = (line) => before.slice(0, line).join("").length;
      for (const { start, end, added } of changesBetween(before, linesOf(value)).reverse())
        area.setRangeText(added.join(""), offsetOf(start), offsetOf(end));
      mark([]);
    },
    goTo(line) {
      const start = area.value
        .split("\n")
        .slice(0, line - 1)
        .reduce((sum, text) => sum + text.length + 1, 0);
      area.focus({ preventScroll: true });
      area.setSelectionRange(start, start);
      lines.children[line - 1]?.scrollIntoView({ block: "center" });
    },
  };
}
