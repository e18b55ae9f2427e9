"""The families that are left when the generational GA ends, and which become templates."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from evenmatch_client import Agent

GENE_HEADINGS = (
    "Health/\nAttack",
    "Hunger/\nMetabolism",
    "Speed/\nLifetime",
    "Ag",
    "Pa",
    "Co",
    "Se",
)
_WORDS = {
    "He": "Health",
    "At": "Attack",
    "Hu": "Hunger",
    "Me": "Metabolism",
    "Sp": "Speed",
    "Li": "Lifetime",
    "L": "Low",
    "H": "High",
}
_FAMILY_NAME = re.compile("Cor(He|At)(Hu|Me)(Sp|Li)NCorAg([LH])Pa([LH])Co([LH])Se([LH])")


class Survivor(NamedTuple):
    """One family in the last generation of one trial."""

    trial: int
    best: Agent
    member_count: int

    def gene_words(self) -> list[str]:
        """The family's name spelled out, in the order of GENE_HEADINGS."""
        parts = _FAMILY_NAME.fullmatch(self.best.family)
        if parts is None:
            raise ValueError(f"expected a family of the arena, got {self.best.family!r}")
        return [_WORDS[part] for part in parts.groups()]


def survivors(trial: int, agents: Sequence[Agent], fitness: Iterable[float]) -> list[Survivor]:
    """A generation's families, largest first, each with its fittest member."""
    ranked = sorted(zip(fitness, agents, strict=True), key=lambda scored: scored[0])
    best = {agent.family: agent for _, agent in ranked}
    counts = Counter(agent.family for agent in agents)
    return [Survivor(trial, best[family], count) for family, count in counts.most_common()]


def choose_templates(scenarios: Iterable[Sequence[Survivor]], limit: int) -> list[Survivor]:
    """One survivor for each family. Scenarios take turns, each with its largest family first."""
    queues = [sorted(found, key=lambda survivor: -survivor.member_count) for found in scenarios]
    turns = chain.from_iterable(zip_longest(*map(_first_of_each_family, queues)))
    return _first_of_each_family(survivor for survivor in turns if survivor)[:limit]


def _first_of_each_family(found: Iterable[Survivor]) -> list[Survivor]:
    first: dict[str, Survivor] = {}
    for survivor in found:
        first.setdefault(survivor.best.family, survivor)
    return list(first.values())
