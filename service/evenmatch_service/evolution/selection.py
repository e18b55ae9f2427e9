"""What every selection rule offers a population."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evenmatch_service.evolution.agents import Agents
from evenmatch_service.evolution.config import EvolutionConfig
from evenmatch_service.game.genes import Genomes, Layout

Floats: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True)
class Roulette:
    """The roulette as the next spawn will see it. Each array has a row for each family."""

    representatives: Genomes
    mean_fitness: Floats
    delta: Floats
    probability: Floats
    growth_rate: float


class Offspring(NamedTuple):
    genomes: Genomes
    odds: NDArray[np.float32]
    """Of the family that each child was bred from, at its turn of the roulette."""


class Context(NamedTuple):
    """What a rule sees of its population during one call."""

    layout: Layout
    config: EvolutionConfig
    open_agents: Agents
    spawn_count: int
    """This less an agent's serial is how many spawns it has been open for."""


class Prior(NamedTuple):
    """What a new population should expect, and how far to believe it."""

    coefficients: NDArray[np.float32]
    confidence: float
    """In [0, 1]."""


class Selection(Protocol):
    """One population's families, and the rule that breeds from them.

    A rule's state is bounded, and is all in the fields of its dataclass. The same state,
    arguments and seed give the same result.
    """

    @classmethod
    def create(cls, context: Context, founders: Genomes, seed: int, prior: Prior | None) -> Self:
        """Starts from the founders' families, if there are any. A rule may ignore the prior."""

    def breed(self, context: Context, count: int, seed: int) -> Offspring:
        """Turns the roulette `count` times, and returns a child for each turn."""

    def learn(self, context: Context, scored: Agents) -> None:
        """Takes in one or more agents that were just closed with a score, as reported."""

    def roulette(self, context: Context) -> Roulette:
        """Changes nothing. The probabilities add up to 1, and every number is finite."""

    def inherit(self, context: Context, old: Layout) -> Self:
        """What was learned under the `old` layout, carried over by trait name."""
