"""Turns genomes into what the game applies."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from evenmatch_service.game.definition import Species
from evenmatch_service.game.family_names import family_name
from evenmatch_service.game.genes import Genomes


class Agent(NamedTuple):
    id: str
    family: str
    traits: dict[str, float]
    choices: dict[str, str]
    species: str = ""


def express(
    species: Species,
    genomes: Genomes,
    ids: Sequence[str] = (),
    level: float | None = None,
    species_name: str = "",
) -> list[Agent]:
    """One agent for each genome, with traits in the order of the game file. Ids default to ""."""
    layout, traits_of = species.layout, species.formulas.traits_of
    return [
        Agent(agent_id, family_name(layout, key), *traits_of(genes, level), species_name)
        for agent_id, key, genes in zip(
            ids or [""] * len(genomes),
            layout.family_keys(genomes),
            genomes.tolist(),
            strict=True,
        )
    ]
