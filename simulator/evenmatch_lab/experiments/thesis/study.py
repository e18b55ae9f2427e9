"""One of the thesis's experiments: a run for each seed, with its CSV files and charts."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from evenmatch_lab.experiments.thesis.csv_files import save_deaths, save_summaries
from evenmatch_lab.experiments.thesis.family_chart import family_chart
from evenmatch_lab.experiments.thesis.fitness_charts import mean_fitness_chart, total_fitness_chart
from evenmatch_lab.experiments.thesis.summary import Summary, summarise
from evenmatch_service.game.definition import Game
from evenmatch_service.game.parsing import MAX_FILE_BYTES, parse_game
from evenmatch_service.local import LocalClient
from evenmatch_sim.arena import GAME_FILE, SPECIES, TEMPLATES_FILE
from evenmatch_sim.arena.history import History
from evenmatch_sim.arena.loop import play
from evenmatch_sim.arena.rules import LARGE, SMALL, Scenario
from evenmatch_sim.coevolution.cross_play import Progress
from evenmatch_sim.experiments.chart_frame import DPI
from evenmatch_sim.experiments.type_chart import type_chart

_PUBLISHED = {"small": (SMALL, 5000), "large": (LARGE, 15_000)}
"""Each size, and how many deaths the thesis played at it."""


def arena_game(selection: str, templates: Path = TEMPLATES_FILE) -> Game:
    """The bundled game, as if its file named these two. Raises GameFileError or OSError."""
    document = tomllib.loads(GAME_FILE.read_text(encoding="utf-8"))
    document["species"][SPECIES] |= {"selection": selection, "templates": templates.name}
    text = tomli_w.dumps(document).encode(errors="replace")
    with templates.open("rb") as file:
        return parse_game(text, "--templates", lambda _: file.read(MAX_FILE_BYTES + 1))


@dataclass(frozen=True)
class Study:
    game: Game
    scenario: Scenario
    size: str
    death_count: int | None
    """None is as many as the thesis played at that size."""

    @property
    def selection(self) -> str:
        return self.game.species[SPECIES].selection

    @property
    def name(self) -> str:
        """What the name of each of its files starts with."""
        return f"{self.scenario}-{self.size}-{self.selection}"

    def run(self, seeds: range, folder: Path, progress: Progress) -> list[Summary]:
        """Only the first seed's run is charted."""
        size, published_count = _PUBLISHED[self.size]
        death_count = self.death_count or published_count
        summaries = []
        for seed in seeds:
            with progress(f"Seed {seed}: predator deaths", death_count) as advance_to:
                history = play(
                    LocalClient(self.game, seed),  # So that no run learns from another.
                    self.scenario,
                    death_count=death_count,
                    seed=seed,
                    size=size,
                    on_progress=advance_to,
                )
            summaries.append(summarise(history, seed))
            save_deaths(history, folder / f"{self.name}-seed{seed}.csv")
            if seed == seeds[0]:
                caption = f"{self.scenario}, {self.size}, {self.selection} selection, seed {seed}"
                _save_charts(history, folder, f"{self.name}-seed{seed}", caption)
        shared = {"experiment": self.scenario, "size": self.size, "selection": self.selection}
        save_summaries(
            summaries, {**shared, "death_count": death_count}, folder / f"{self.name}.csv"
        )
        return summaries


def _save_charts(history: History, folder: Path, stem: str, caption: str) -> None:
    for suffix, title, chart in (
        ("families", "Agents by family", family_chart),
        ("types", "Agents by type", type_chart),
        ("mean-fitness", "Mean fitness by type", mean_fitness_chart),
        ("total-fitness", "Total fitness by type", total_fitness_chart),
    ):
        figure = chart(history, title=f"{title}: {caption}")
        figure.savefig(folder / f"{stem}-{suffix}.png", dpi=DPI)
