"""Turns genomes into what the game applies, and reported stats into fitness."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from evenmatch_service.game.definition import Species
from evenmatch_service.game.family_names import family_name
from evenmatch_service.game.genes import Genomes
from evenmatch_service.game.wording import show, suggest


class Agent(NamedTuple):
    id: str
    family: str
    traits: dict[str, float]
    choices: dict[str, str]


class InvalidStatsError(ValueError):
    """Stats that give no fitness. The message names the stat."""


def express(
    species: Species, genomes: Genomes, ids: Sequence[str] = (), level: float | None = None
) -> list[Agent]:
    """One agent for each genome, with traits in the order of the game file. Ids default to ""."""
    layout = species.layout
    agents = []
    for agent_id, key, genome in zip(
        ids or [""] * len(genomes), layout.family_keys(genomes), genomes.tolist(), strict=True
    ):
        genes = dict(zip(layout.columns, genome, strict=True))
        agent = Agent(agent_id, family_name(layout, key), {}, {})
        for name, trait in species.traits.items():
            if trait.choices:
                agent.choices[name] = trait.choices[int(genes[name])]
            else:
                agent.traits[name] = trait.value(genes[name], level)
        agents.append(agent)
    return agents


def fitness(species: Species, stats: Sequence[tuple[str, float]]) -> float:
    """The weighted sum of the stats, always finite. Raises InvalidStatsError."""
    total = 0.0
    seen = set()
    for name, value in stats:
        if name not in species.fitness:
            hint = suggest(name, species.fitness)
            raise InvalidStatsError(f"{show(name)} is not a stat of this species. {hint}")
        if name in seen:
            raise InvalidStatsError(f"{show(name)} is given twice; send one total")
        if not math.isfinite(value):
            raise InvalidStatsError(f"{show(name)} must be a finite number, got {value}")
        seen.add(name)
        total += species.fitness[name] * value
        if not math.isfinite(total):
            raise InvalidStatsError(f"{show(name)} makes the weighted sum overflow")
    return total
