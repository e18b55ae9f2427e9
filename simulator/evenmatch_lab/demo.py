"""Plays and narrates the demo's two acts."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from matplotlib.figure import Figure

from evenmatch_client import Client
from evenmatch_lab.experiments.both_loops.careers import EVERYONE, play_careers
from evenmatch_lab.experiments.both_loops.chart import both_loops_chart
from evenmatch_lab.experiments.both_loops.tables import print_careers
from evenmatch_lab.experiments.predator_words import predator_words
from evenmatch_service.cli.terminal import file_errors, out, print_table, progress_bar
from evenmatch_sim.arena.bots import Style
from evenmatch_sim.arena.family_types import FamilyType
from evenmatch_sim.arena.loop import play
from evenmatch_sim.arena.rules import Scenario
from evenmatch_sim.experiments.chart_frame import DPI
from evenmatch_sim.experiments.type_chart import type_chart

_BATCH = 4
"""Agents fetched, and deaths reported, in one call, as a game with a small pool would."""


def play_acts(
    client: Client,
    name: str,
    death_count: int,
    encounter_count: int,
    seed: int,
    chart: Path,
    codes: bool,
) -> None:
    """`name` is the first act's population, and starts the id of each player in the second."""
    _save(_evolution_act(client, name, death_count, seed, codes), chart)
    second_chart = chart.with_stem(f"{chart.stem}-both-loops")
    _save(_both_loops_act(client, name, encounter_count, seed, codes), second_chart)


def _evolution_act(
    client: Client, population: str, death_count: int, seed: int, codes: bool
) -> Figure:
    out.print("\nAct 1: predators evolve, as their prey turn from fleeing to fighting.")
    with progress_bar("Predator deaths", death_count) as advance_to:
        history = play(
            client,
            Scenario.SWAP,
            death_count=death_count,
            seed=seed,
            population=population,
            batch=_BATCH,
            on_progress=advance_to,
        )
    for title, start, stop in (
        ("Before the swap, while prey flee", 0, history.swap_death),
        ("After the swap, when prey fight", history.swap_death or 0, None),
    ):
        words = predator_words(dict(history.leading_families(start, stop, count=None)))
        out.print(f"\n{title}: {words}.")
        attack = history.attack_share()[start:stop].mean()
        out.print(f"{attack:.0%} of the living favour attack, and {1 - attack:.0%} favour health.")
        if codes:
            leaders = history.leading_families(start, stop)
            print_table(
                ["Commonest families", "Type", "Share of the living"],
                [[name, FamilyType.of(name), f"{share:.0%}"] for name, share in leaders],
            )
    return type_chart(history, codes=codes)


def _both_loops_act(
    client: Client, prefix: str, encounter_count: int, seed: int, codes: bool
) -> Figure:
    out.print("\nAct 2: predators evolve against simulated players, with the director and without.")
    # One runner is enough to show that it breeds other predators.
    entrants = [e for e in EVERYONE if e.style is Style.FIGHTER or e.skill == "average"]
    with (
        progress_bar("Encounters", encounter_count * len(entrants)) as advance_to,
        ThreadPoolExecutor(len(entrants)) as executor,
    ):
        careers = play_careers(
            client,
            entrants,
            encounter_count=encounter_count,
            seed=seed,
            prefix=prefix,
            executor=executor,
            on_progress=advance_to,
        )
    print_careers(careers, codes=codes)
    return both_loops_chart(careers, codes=codes)


def _save(figure: Figure, path: Path) -> None:
    with file_errors(path):
        figure.savefig(path, dpi=DPI)
    out.print(f"\nThe chart is in {path}")
