// A population's family shares over time, whole or grouped by parts of their names.

import { Chart } from "../chart.js";
import { h, patch } from "../dom.js";
import { SLOT_COUNT, Slots, decoderOf, described } from "../families.js";
import { count, percent } from "../format.js";
import { card, field, options } from "../widgets.js";

/** A group on show keeps its place until another is this much commoner, so that none flickers. */
const INCUMBENCY = 1.3;

const fits = (familyParts) =>
  familyParts.reduce((size, { codes }) => size * codes.length, 1) <= SLOT_COUNT;

/** If they all fit, each has the same colour in every population. */
function allGroups({ familyParts }, parts) {
  const chosen = parts.map((part) => familyParts[part]);
  const extend = (groups, { codes }) =>
    groups.flatMap((group) => codes.map((code) => [...group, code]));
  return fits(chosen) ? chosen.reduce(extend, [[]]).map(described) : undefined;
}

/** Each names the parts that tell its groups apart. The first has as many as can all be shown. */
function groupingsOf({ familyParts }) {
  const all = [...familyParts.keys()];
  const grouping = (parts) => ({
    parts,
    label:
      parts.length === all.length
        ? "Whole family"
        : parts.map((part) => familyParts[part].name).join(" · "),
  });
  const fitting = all.filter((part) => fits(familyParts.slice(0, part + 1)));
  const candidates = [fitting, all, ...all.map((part) => [part])].filter((parts) => parts.length);
  return [...new Map(candidates.map((parts) => [parts.join(), grouping(parts)])).values()];
}

function sharesByGroup(periods, groupOf) {
  const groups = new Map();
  periods.forEach(({ shares }, index) => {
    for (const { name, value } of shares) {
      const group = groupOf(name);
      if (!groups.has(group))
        groups.set(
          group,
          periods.map(() => 0),
        );
      groups.get(group)[index] += value;
    }
  });
  return groups;
}

/** The latest periods count for more, so that a family that has just taken over is shown. */
function leaders(groups, slots) {
  const merit = (name) =>
    groups.get(name).reduce((sum, share) => sum * 0.95 + share, 0) *
    (slots.has(name) ? INCUMBENCY : 1);
  return [...groups.keys()].sort((a, b) => merit(b) - merit(a)).slice(0, SLOT_COUNT);
}

function seriesOf(periods, groups, slots) {
  const series = [...groups]
    .filter(([label]) => slots.has(label))
    .map(([label, values]) => ({ label, ...slots.markOf(label), values }))
    .sort((a, b) => a.letter.localeCompare(b.letter));
  const rest = periods.map((period, index) =>
    series.reduce((left, { values }) => left - values[index], 1),
  );
  const values = rest.map((share) => (share > 1e-9 ? share : 0));
  const others = {
    label: "other families, too many to follow one by one",
    letter: "…",
    colour: "layer-rest",
    values,
  };
  return values.some(Boolean) ? [...series, others] : series;
}

export function sharesCard({ signal, refresh }) {
  const x = { title: "Agents spawned", format: count, isWhole: true };
  const whenEmpty = "Nothing has spawned since the traits were edited.";
  const chart = new Chart({ label: "Family shares", x, y: { format: percent }, whenEmpty, signal });
  const picker = h("select.broad", { change: refresh });
  const slots = new Slots();

  /** Returns a function from a family to its group's letter and colour, if it has them. */
  function show(species, allPeriods) {
    const groupings = groupingsOf(species);
    patch(picker, options(groupings.map(({ label }, index) => [index, label])));
    const [decode, { parts }] = [decoderOf(species), groupings[picker.value]];
    const groupOf = (family) =>
      described(decode(family).filter((code, part) => parts.includes(part))) || family;
    // The newest period is still filling, and a few agents would draw a cliff.
    const periods = allPeriods.filter(
      ({ spawnCount }) => spawnCount * 2 >= allPeriods[0].spawnCount,
    );
    const groups = sharesByGroup(periods, groupOf);
    slots.assign(allGroups(species, parts) ?? leaders(groups, slots).sort());
    // The first period is drawn from its start, or a young population would have no width.
    const starts = periods.slice(0, 1).map(({ lastSpawn, spawnCount }) => lastSpawn - spawnCount);
    const series = seriesOf(periods, groups, slots).map((each) => ({
      ...each,
      values: [each.values[0], ...each.values],
    }));
    chart.show([...starts, ...periods.map(({ lastSpawn }) => lastSpawn)], series);
    return (family) => slots.markOf(groupOf(family));
  }

  const note =
    "A family is a kind of enemy: agents whose traits lean the same way. Each layer is a share of the agents spawned.";
  return {
    node: card("Family shares", note, h("div.row", field("Group by", picker)), chart.node),
    show,
  };
}
