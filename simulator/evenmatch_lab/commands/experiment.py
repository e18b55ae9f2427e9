"""`evenmatch experiment`: a subcommand for each experiment, since their options differ."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from evenmatch_service.cli.terminal import fail_on, file_errors, out, progress_bar
from evenmatch_sim import arena
from evenmatch_sim.arena.rules import Scenario

experiment = typer.Typer(help="Reproduce a published experiment.", no_args_is_help=True)

_RESULTS = Path("evenmatch-results")
_SCENARIO_HELP = {
    Scenario.PASSIVE: "Predators evolve against prey that flee.",
    Scenario.AGGRESSIVE: "Predators evolve against prey that fight.",
    Scenario.SWAP: "Prey flee, and from half-way they return as fighters.",
    Scenario.REVERSE_SWAP: "Prey fight, and from half-way they return to flee.",
}


Encounters = Annotated[
    int, typer.Option(min=10, max=100_000, help="How many encounters each bot plays.")
]
_Seeds = Annotated[int, typer.Option(min=1, help="How many runs, each with the next seed.")]
_FirstSeed = Annotated[int, typer.Option(min=0, help="The first seed, whose run is charted.")]
_Folder = Annotated[
    Path, typer.Option("--out", file_okay=False, metavar="DIR", help="For CSV and the chart.")
]


def _thesis(
    context: typer.Context,
    size: Annotated[
        Literal["small", "large"],
        typer.Option(help="20 predators and 10 prey on 1 km², or ten times each."),
    ] = "small",
    selection: Annotated[
        Literal["adaptive", "thesis"], typer.Option(help="The rule that breeds the predators.")
    ] = "adaptive",
    seeds: _Seeds = 3,
    seed: _FirstSeed = 1,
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
    ] = _RESULTS,
) -> None:
    from evenmatch_lab.experiments.thesis.study import Study, arena_game
    from evenmatch_lab.experiments.thesis.tables import print_halves, print_leads
    from evenmatch_service.game.parsing import GameFileError

    templates = templates or arena.TEMPLATES_FILE
    with fail_on(GameFileError), file_errors(templates):
        game = arena_game(selection, templates)
    study = Study(game, Scenario(context.info_name or ""), size, deaths)
    with file_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        summaries = study.run(range(seed, seed + seeds), folder, progress_bar)
    print_halves(summaries)
    if study.scenario.swaps:
        print_leads(summaries)
    out.print(f"\nThe CSV files, and the charts of seed {seed}, are in {folder / study.name}*")


for _scenario, _help in _SCENARIO_HELP.items():
    experiment.command(_scenario.value, help=_help)(_thesis)


@experiment.command()
def both_loops(
    seeds: _Seeds = 3,
    seed: _FirstSeed = 1,
    encounters: Encounters = 1000,
    folder: _Folder = _RESULTS,
) -> None:
    """Simulated players meet evolving predators, with the director and without."""
    from evenmatch_lab.experiments.both_loops.study import run_study
    from evenmatch_lab.experiments.both_loops.tables import print_careers, print_gaps
    from evenmatch_service.cli.game_files import read_game

    game = read_game(arena.GAME_FILE)
    with file_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        careers = run_study(game, encounters, range(seed, seed + seeds), folder, progress_bar)
    print_careers(careers)
    if seeds > 1:
        print_gaps(careers)
    out.print(f"\nThe CSV files, and the chart of seed {seed}, are in {folder / 'both-loops'}*")


@experiment.command()
def orthogonal(
    games: Annotated[
        int,
        typer.Option(min=1, max=10_000, help="For each skill and mix. The other parts follow it."),
    ] = 25,
    encounters: Annotated[
        int, typer.Option(min=4, max=10_000, help="How many each player has under the director.")
    ] = 160,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same results.")] = 1,
    folder: _Folder = _RESULTS,
) -> None:
    """Simulated players meet mixes of an evolved predator and evolved allies."""
    from evenmatch_lab.experiments.orthogonal.chart import study_chart
    from evenmatch_lab.experiments.orthogonal.study import play_study, save_study
    from evenmatch_lab.experiments.orthogonal.tables import print_study
    from evenmatch_lab.workers import run_on_threads
    from evenmatch_service.cli.game_files import read_game
    from evenmatch_service.local import LocalClient
    from evenmatch_sim.experiments.chart_frame import DPI
    from evenmatch_sim.swarm.browser_game import TWO_AXES_FILE

    game, stem = read_game(TWO_AXES_FILE), f"orthogonal-seed{seed}"
    assert game.director
    with file_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        study = play_study(
            run_on_threads,
            partial(LocalClient, game),
            game.director.target_win_rate,
            game_count=games,
            encounter_count=encounters,
            seed=seed,
        )
        print_study(study)
        save_study(study, folder, stem)
        study_chart(study).savefig(folder / f"{stem}.png", dpi=DPI)
    out.print("\nEach ± is a 95% confidence interval.")
    out.print(f"The CSV files and the chart are in {folder / stem}*")
