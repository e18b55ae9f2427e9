"""`evenmatch experiment`: a subcommand for each experiment, since their options differ."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from evenmatch_service.cli.both_loops import both_loops
from evenmatch_service.cli.orthogonal import orthogonal
from evenmatch_service.cli.terminal import fail, file_errors, out, print_table, progress_bar
from evenmatch_sim.arena import GAME_FILE, SPECIES
from evenmatch_sim.arena.rules import LARGE, SMALL, Scenario, Size

if TYPE_CHECKING:
    from evenmatch_service.game.definition import Game
    from evenmatch_sim.arena.history import History
    from evenmatch_sim.experiments.summary import Half, Summary

experiment = typer.Typer(help="Reproduce a published experiment.", no_args_is_help=True)

_PUBLISHED = {"small": (SMALL, 5000), "large": (LARGE, 15_000)}
"""Each size, and how many deaths the thesis played at it."""
_SCENARIO_HELP = {
    Scenario.PASSIVE: "Predators evolve against prey that flee.",
    Scenario.AGGRESSIVE: "Predators evolve against prey that fight.",
    Scenario.SWAP: "Prey flee, and from half-way they return as fighters.",
    Scenario.REVERSE_SWAP: "Prey fight, and from half-way they return to flee.",
}


def _arena(
    context: typer.Context,
    size: Annotated[
        Literal["small", "large"],
        typer.Option(help="20 predators and 10 prey on 1 km², or ten times each."),
    ] = "small",
    selection: Annotated[
        Literal["adaptive", "thesis"], typer.Option(help="The rule that breeds the predators.")
    ] = "adaptive",
    seeds: Annotated[int, typer.Option(min=1, help="How many runs, each with the next seed.")] = 3,
    seed: Annotated[int, typer.Option(min=0, help="The first seed, whose run is charted.")] = 1,
    deaths: Annotated[
        int | None,
        typer.Option(min=100, max=1_000_000, help="By default 5,000, or 15,000 if large."),
    ] = None,
    templates: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, metavar="FILE", help="Instead of the bundled."),
    ] = None,
    folder: Annotated[
        Path, typer.Option("--out", file_okay=False, metavar="DIR", help="For CSV and charts.")
    ] = Path("evenmatch-results"),
) -> None:
    from evenmatch_sim.experiments.csv_files import save_deaths, save_summaries
    from evenmatch_sim.experiments.summary import summarise

    scenario = Scenario(context.info_name or "")
    game = arena_game(selection, templates)
    arena_size, death_count = _PUBLISHED[size][0], deaths or _PUBLISHED[size][1]
    name = f"{scenario}-{size}-{selection}"
    summaries = []
    with file_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for run in range(seed, seed + seeds):
            history = _play(game, scenario, arena_size, death_count, run)
            summaries.append(summarise(history, run))
            save_deaths(history, folder / f"{name}-seed{run}.csv")
            if run == seed:
                caption = f"{scenario}, {size}, {selection} selection, seed {run}"
                _save_charts(history, folder, f"{name}-seed{run}", caption)
        settings = {"experiment": scenario, "size": size, "selection": selection}
        save_summaries(summaries, {**settings, "death_count": death_count}, folder / f"{name}.csv")
    _print_halves(summaries)
    if scenario.swaps:
        _print_leads(summaries)
    out.print(f"\nThe CSV files, and the charts of seed {seed}, are in {folder / name}*")


for _scenario, _help in _SCENARIO_HELP.items():
    experiment.command(_scenario.value, help=_help)(_arena)
experiment.command()(both_loops)
experiment.command()(orthogonal)


def arena_game(selection: str, templates: Path | None = None) -> Game:
    """The bundled game, as if its file named this selection and these templates."""
    import tomllib

    import tomli_w

    from evenmatch_service.game.parsing import MAX_FILE_BYTES, GameFileError, parse_game
    from evenmatch_sim.arena.survivors import TEMPLATES_FILE

    templates = templates or TEMPLATES_FILE
    document = tomllib.loads(GAME_FILE.read_text(encoding="utf-8"))
    document["species"][SPECIES] |= {"selection": selection, "templates": templates.name}
    try:
        with file_errors(templates), templates.open("rb") as file:
            text = tomli_w.dumps(document).encode(errors="replace")
            return parse_game(text, "--templates", lambda _: file.read(MAX_FILE_BYTES + 1))
    except GameFileError as error:
        fail(error)


def _play(game: Game, scenario: Scenario, size: Size, death_count: int, seed: int) -> History:
    from evenmatch_service.local import LocalClient
    from evenmatch_sim.arena.loop import play

    with progress_bar(f"Seed {seed}: predator deaths", death_count) as advance_to:
        # A service of its own, so that no run learns from another.
        service = LocalClient(game, seed)
        return play(
            service, scenario, death_count=death_count, seed=seed, size=size, on_progress=advance_to
        )


def _save_charts(history: History, folder: Path, stem: str, caption: str) -> None:
    from evenmatch_sim.experiments.chart_frame import DPI
    from evenmatch_sim.experiments.family_chart import family_chart
    from evenmatch_sim.experiments.fitness_charts import mean_fitness_chart, total_fitness_chart
    from evenmatch_sim.experiments.type_chart import type_chart

    for suffix, title, chart in (
        ("families", "Agents by family", family_chart),
        ("types", "Agents by type", type_chart),
        ("mean-fitness", "Mean fitness by type", mean_fitness_chart),
        ("total-fitness", "Total fitness by type", total_fitness_chart),
    ):
        figure = chart(history, title=f"{title}: {caption}")
        figure.savefig(folder / f"{stem}-{suffix}.png", dpi=DPI)


def _print_halves(summaries: Sequence[Summary]) -> None:
    def row(half: Half) -> list[str]:
        shares = (f"{half.living_share:.0%}", f"{half.spawn_share:.0%}")
        return [half.expected, *shares, "yes" if half.as_expected else "no", half.commonest_type]

    print_table(
        ["Seed", "Half", "Expected", "Its living", "Its spawns", "It led", "Commonest type"],
        [
            [str(summary.seed), order, *row(half)]
            for summary in summaries
            for order, half in zip(("first", "second"), summary.halves, strict=True)
        ],
    )
    led = sum(all(half.as_expected for half in summary.halves) for summary in summaries)
    out.print(
        f"\nIn {led} of {len(summaries)} runs, the expected side had most of the living and most "
        "of the spawns in both halves."
    )


def _print_leads(summaries: Sequence[Summary]) -> None:
    from evenmatch_sim.experiments.summary import LEAD_HOLD, LEAD_WINDOW

    def row(summary: Summary) -> list[str]:
        counts = (summary.change_deaths, summary.living_lead_deaths, summary.spawn_lead_deaths)
        return [str(summary.seed), *("not seen" if n is None else f"{n:,}" for n in counts)]

    print_table(
        ["Seed", "Deaths until all prey changed", "Then to lead the living", "Or the spawns"],
        map(row, summaries),
    )
    out.print(
        f"\n{summaries[0].halves[1].expected} leads once it has averaged over half in the last "
        f"{LEAD_WINDOW} deaths, and keeps that up for {LEAD_HOLD} more."
    )
