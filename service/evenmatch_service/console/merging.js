// Compares and merges game files, line by line.

import { diff3Merge, diffIndices } from "./diff3/diff3.js";

/** In order. Each replaces the lines of `before` from `start` up to `end` with `added`. */
export const changesBetween = (before, after) =>
  diffIndices(before, after).map(({ buffer1: [start, length], buffer2Content: added }) => ({
    start,
    end: start + length,
    added,
  }));

export const isHeader = (line) => /^\s*\[.*\]\s*(#.*)?$/.test(line);

/** Where both add lines at one place, keys must go before a new table, or they would join it. */
function rankOf({ added }) {
  const statements = added.filter((line) => !/^\s*(#|$)/.test(line));
  if (!statements.some(isHeader)) return 0;
  return isHeader(statements[0]) ? 2 : 1;
}

function overlap(one, other) {
  if (JSON.stringify(one) === JSON.stringify(other)) return true;
  const areAtOnePlace = one.start === other.end && other.start === one.end;
  if (areAtOnePlace) return rankOf(one) === 1 && rankOf(other) === 1;
  return one.start < other.end && other.start < one.end;
}

const lineByLine = ({ start, end, added }) =>
  added.length === end - start
    ? added.map((line, n) => ({ start: start + n, end: start + n + 1, added: [line] }))
    : { start, end, added };

/** To diff3, edits to neighbouring lines conflict. In a game file, each line stands alone. */
function settle({ o: base, a, b }) {
  const [mine, theirs] = [a, b].map((lines) => changesBetween(base, lines).flatMap(lineByLine));
  const favouring = (first) => {
    const isKept = (change, side) => side === first || !first.some((it) => overlap(it, change));
    return [mine, theirs]
      .flatMap((side) => side.filter((change) => isKept(change, side)))
      .sort((x, y) => x.start - y.start || x.end - y.end || rankOf(x) - rankOf(y))
      .reduceRight(
        (lines, { start, end, added }) => lines.toSpliced(start, end - start, ...added),
        base,
      );
  };
  return { mine: favouring(mine), theirs: favouring(theirs) };
}

/**
 * `conflicts` has each place where both changed the same lines. The texts `mine` and `theirs` differ
 * only there, and have all other changes of both.
 */
export function merge(mine, base, theirs) {
  const regions = diff3Merge(...[mine, base, theirs].map((text) => text.split("\n"))).map(
    ({ ok, conflict }) => (ok ? { mine: ok, theirs: ok } : settle(conflict)),
  );
  const textOf = (side) => regions.flatMap((region) => region[side]).join("\n");
  return {
    mine: textOf("mine"),
    theirs: textOf("theirs"),
    conflicts: regions.filter((region) => region.mine.join("\n") !== region.theirs.join("\n")),
  };
}
