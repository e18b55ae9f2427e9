"""The whole experiment: a run for each seed, with its CSV files and the first run's chart."""

from __future__ import annotations

from pathlib import Path

from evenmatch_lab.experiments.both_loops.careers import EVERYONE, Career, play_careers
from evenmatch_lab.experiments.both_loops.chart import both_loops_chart
from evenmatch_lab.experiments.both_loops.csv_files import save_careers, save_encounters
from evenmatch_service.game.definition import Game
from evenmatch_service.local import LocalClient
from evenmatch_sim.coevolution.cross_play import Progress
from evenmatch_sim.experiments.chart_frame import DPI


def run_study(
    game: Game, encounter_count: int, seeds: range, folder: Path, progress: Progress
) -> list[Career]:
    careers: list[Career] = []
    for seed in seeds:
        # A service of its own, so that no run learns from another.
        service = LocalClient(game, seed)
        with progress(f"Seed {seed}: encounters", encounter_count * len(EVERYONE)) as advance_to:
            played = play_careers(
                service,
                EVERYONE,
                encounter_count=encounter_count,
                seed=seed,
                on_progress=advance_to,
            )
        careers += played
        save_encounters(played, folder / f"both-loops-seed{seed}.csv")
        if seed == seeds[0]:
            both_loops_chart(played).savefig(folder / f"both-loops-seed{seed}.png", dpi=DPI)
    save_careers(careers, folder / "both-loops.csv")
    return careers
