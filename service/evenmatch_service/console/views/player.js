// One player: what the director believes of them, what it has given them, and why.

import { admin, asAnswer, insight } from "../api.js";
import { Chart } from "../chart.js";
import { h, named, update } from "../dom.js";
import { count, level } from "../format.js";
import { linkTo } from "../routes.js";
import { card, empty, heading } from "../widgets.js";
import { playerControls } from "./controls.js";
import { allEncounters, encountersTable, seriesOf } from "./encounters.js";
import { stateTags } from "./lists.js";
import { playerNotes, playerTiles } from "./player_figures.js";
import { whyCard } from "./why.js";

const SKILL_NOTE =
  "Skill is the opponent level at which they would win half of the time, so a target above 50% gives them levels below it. " +
  "It also falls when enemies evolve to be better. " +
  "The band is the director's doubt, as one standard deviation. Outside 0 to 1, they are beyond the game's range.";

export function playerView(context) {
  const {
    game,
    fields: { id = "", encounter: asked },
    isAdmin,
    signal,
  } = context;
  const request = { game: game.name, player: id };
  const x = { title: "Recent encounters, oldest first", format: count, isWhole: true };
  const chart = new Chart({
    label: "Skill and levels",
    x,
    y: { format: level, margin: 0.1 },
    whenEmpty: "No encounter has ended yet.",
    signal,
  });
  const [tags, tiles] = [h("div.row"), h("dl.tiles")];
  const [absence, notes, why, recent] = [h("div"), h("div.remarks"), h("div"), h("div")];
  const controls = isAdmin ? playerControls(context, request) : undefined;
  const body = h(
    "div.stack",
    asked ? [why, tiles, notes] : [tiles, notes, why],
    card("Skill", SKILL_NOTE, chart.node),
    card("Recent encounters", "Newest first. Open one to see why it had its level.", recent),
  );
  const whyLink = (encounter) =>
    linkTo("player", { game: game.name, id, encounter: `${encounter}` });
  const populationLink = ({ name }) =>
    h(
      "a",
      { href: linkTo("population", { game: game.name, species: name, id }) },
      "Their ",
      named(name),
      " population",
    );

  async function refresh() {
    const answers = Promise.all([
      admin("GetPlayer", request),
      insight("GetPlayerInsight", request),
      insight("GetGameInsight", { game: game.name }),
    ]);
    const { summary, detail, overview, refusal } = await answers.then(
      ([{ summary }, detail, overview]) => ({ summary, detail, overview }),
      asAnswer,
    );
    body.hidden = Boolean(refusal);
    update(absence, refusal && empty(refusal.message));
    update(tags, summary && [stateTags(summary), game.shape.species.map(populationLink)]);
    controls?.show(summary, refusal);
    if (refusal) return;
    const encounters = allEncounters(detail);
    update(tiles, playerTiles(summary, detail, encounters, game, whyLink));
    update(notes, playerNotes(summary, detail, overview, game));
    update(why, whyCard(asked, encounters, summary.next, game.shape.director?.settings.hasPacing));
    chart.show(
      detail.encounters.map((each, index) => index + 1),
      seriesOf(detail.encounters),
    );
    update(recent, encountersTable(encounters, summary.arm, whyLink));
  }

  return {
    title: id,
    node: h("div", heading("Player", id, tags), h("div.stack", absence, body, controls?.node)),
    refresh,
  };
}
