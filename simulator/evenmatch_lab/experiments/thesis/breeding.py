"""Breeds the arena's starting families with the thesis's generational GA."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from evenmatch_client import Agent
from evenmatch_lab.experiments.thesis.generational import GENERATION_COUNT, Genes, evolve
from evenmatch_lab.experiments.thesis.survivors import Survivor, survivors
from evenmatch_service.game.definition import Species
from evenmatch_service.game.expression import express
from evenmatch_service.game.fitness import Scorer
from evenmatch_sim.arena.rules import Scenario
from evenmatch_sim.coevolution.cross_play import Progress


@dataclass(frozen=True)
class ArenaGenetics:
    """Reads the GA's genes as the service would. A pair's gene is the share of its first trait."""

    species: Species

    @property
    def gene_count(self) -> int:
        return self.species.layout.gene_count

    def express(self, genes: Genes) -> list[Agent]:

        layout = self.species.layout
        genomes = genes[:, layout.gene_of_column].astype("float32")
        for pair in layout.trade_off_columns:
            genomes[:, pair.start + 1] = 1 - genomes[:, pair.start]
        return [Agent(*agent) for agent in express(self.species, genomes)]

    def fitness(self, stats: Mapping[str, float]) -> float:

        return Scorer(self.species).fitness(list(stats.items()))


def breed(
    species: Species, trial_count: int, seed: int, progress: Progress
) -> dict[str, list[Survivor]]:
    """The survivors of every trial, by the kind of prey."""

    genetics = ArenaGenetics(species)
    by_prey: dict[str, list[Survivor]] = {}
    for prey in (Scenario.PASSIVE, Scenario.AGGRESSIVE):
        aggressive = prey.starts_aggressive
        with progress(f"Generations, {prey} prey", trial_count * GENERATION_COUNT) as advance_to:
            for trial in range(trial_count):
                run = evolve(genetics, aggressive=aggressive, seed=(seed, aggressive, trial))
                for done, generation in enumerate(run, 1):
                    advance_to(trial * GENERATION_COUNT + done)
                    if done == GENERATION_COUNT:
                        by_prey.setdefault(prey, []).extend(survivors(trial + 1, *generation))
    return by_prey
