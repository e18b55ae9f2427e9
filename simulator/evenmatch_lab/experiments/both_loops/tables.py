"""`evenmatch experiment both-loops`, and the tables that it shares with the demo."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated

import typer

from evenmatch_service.cli.terminal import file_errors, out, print_table, progress_bar
from evenmatch_sim.arena import GAME_FILE
from evenmatch_sim.arena.bots import Style

if TYPE_CHECKING:
    from evenmatch_sim.experiments.both_loops import Career

Encounters = Annotated[
    int, typer.Option(min=10, max=100_000, help="How many encounters each bot plays.")
]


def both_loops(
    seeds: Annotated[int, typer.Option(min=1, help="How many runs, each with the next seed.")] = 3,
    seed: Annotated[int, typer.Option(min=0, help="The first seed, whose run is charted.")] = 1,
    encounters: Encounters = 1000,
    folder: Annotated[
        Path, typer.Option("--out", file_okay=False, metavar="DIR", help="For CSV and the chart.")
    ] = Path("evenmatch-results"),
) -> None:
    """Simulated players meet evolving predators, with the director and without."""
    from evenmatch_sim.experiments.both_loops_chart import both_loops_chart
    from evenmatch_sim.experiments.both_loops_csv import save_careers, save_encounters
    from evenmatch_sim.experiments.chart_frame import DPI

    careers: list[Career] = []
    with file_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for run in range(seed, seed + seeds):
            played = _play(encounters, run)
            careers += played
            save_encounters(played, folder / f"both-loops-seed{run}.csv")
            if run == seed:
                both_loops_chart(played).savefig(folder / f"both-loops-seed{run}.png", dpi=DPI)
        save_careers(careers, folder / "both-loops.csv")
    print_careers(careers)
    if seeds > 1:
        _print_gaps(careers)
    out.print(f"\nThe CSV files, and the chart of seed {seed}, are in {folder / 'both-loops'}*")


def print_careers(careers: Sequence[Career]) -> None:
    """Win rates and levels, as a range where there are several seeds, then what was bred."""
    from evenmatch_sim.experiments import both_loops as figures

    def row(entrant: figures.Entrant) -> list[str]:
        steered = [c for c in careers if c.entrant == entrant]
        alone = [c for c in careers if c.entrant == entrant._replace(directed=False)]
        return [
            f"{entrant.skill} {entrant.style}",
            _span([career.win_rate for career in steered]),
            _span([career.level for career in steered]),
            _span([career.win_rate for career in alone]),
        ]

    def bred(style: Style) -> list[str]:
        group = figures.directed(careers, style)
        attack = figures.attack_share(group)
        commonest = next(iter(figures.family_shares(group)))
        return [style, f"{attack:.0%}", f"{1 - attack:.0%}", commonest]

    print_table(
        ["Simulated player", "Wins with the director", "At level", "Wins without"],
        map(row, dict.fromkeys(c.entrant for c in careers if c.entrant.directed)),
    )
    out.print(
        f"The target is {figures.TARGET_WIN_RATE}. Figures are for each player's last "
        f"{len(careers[0].settled):,} encounters of {len(careers[0].rounds):,}."
    )
    print_table(["Bred by a", "Attack", "Health", "Commonest family"], map(bred, Style))


def _play(encounter_count: int, seed: int) -> list[Career]:
    from evenmatch_service.cli.game_files import read_game
    from evenmatch_service.local import LocalClient
    from evenmatch_sim.experiments.both_loops import EVERYONE, play_careers

    with progress_bar(f"Seed {seed}: encounters", encounter_count * len(EVERYONE)) as advance_to:
        # A service of its own, so that no run learns from another.
        service = LocalClient(read_game(GAME_FILE), seed)
        return play_careers(
            service, EVERYONE, encounter_count=encounter_count, seed=seed, on_progress=advance_to
        )


def _print_gaps(careers: Sequence[Career]) -> None:
    from evenmatch_sim.experiments.both_loops import family_gaps

    def row(label: str, same_style: bool) -> list[str]:
        gaps = family_gaps(careers, same_style=same_style)
        return [label, f"{fmean(gaps):.2f}", _span(gaps)]

    print_table(
        ["Two players of one skill, on other seeds", "Gap between families", "Range"],
        [row("Same style", True), row("Different styles", False)],
    )
    out.print("A gap of 0 is the same mix of families, and 1 is none in common.")


def _span(values: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(f"{end:.2f}" for end in (min(values), max(values))))
