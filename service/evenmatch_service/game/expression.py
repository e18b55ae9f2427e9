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
