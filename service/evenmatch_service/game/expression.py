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
    layout = species.layout
    # Each trait's column is looked up once, however many agents there are.
    placed = [(name, trait, layout.column_of[name]) for name, trait in species.traits.items()]
    numbers = [(name, trait.value, column) for name, trait, column in placed if trait.range]
    choices = [(name, trait.choices, column) for name, trait, column in placed if trait.choices]
    return [
        Agent(
            agent_id,
            family_name(layout, key),
            {name: value(genes[column], level) for name, value, column in numbers},
            {name: options[int(genes[column])] for name, options, column in choices},
            species_name,
        )
        for agent_id, key, genes in zip(
            ids or [""] * len(genomes),
            layout.family_keys(genomes),
            genomes.tolist(),
            strict=True,
        )
    ]
