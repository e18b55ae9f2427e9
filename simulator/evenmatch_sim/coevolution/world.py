"""All that co-evolution needs to know of a world."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evenmatch_sim.markov.genome import decode, random_founder
from evenmatch_sim.markov.network import Brain


@dataclass(frozen=True)
class Side:
    name: str
    """Its ladder is written to NAME.ladder.json."""
    sensor_count: int
    motor_count: int
    founder: Callable[[np.random.Generator], bytes] = random_founder
    max_skip_chance: float = 1.0
    """The most that a rung may skip. At 1 it never acts."""

    def brain(self, genome: bytes) -> Brain:
        return Brain(decode(genome), self.sensor_count, self.motor_count)


class Score(NamedTuple):
    fitness: tuple[float, float]
    """Of each side: 0 or more. Parents are drawn in proportion to it, and it ranks the rungs."""
    measures: tuple[float, ...] = ()
    """One for each of the world's `measures`."""


@dataclass(frozen=True)
class World:
    name: str
    """A run resumes only under the same name, and if its first generation scores as it did."""
    sides: tuple[Side, Side]
    play: Callable[[Brain, Brain, int], Score]
    """Plays one game from a 32-bit seed, which must be its only source of chance.

    Threads call it at once, so give its kernel `nogil=True`.
    """
    measures: Sequence[tuple[str, str]] = ()
    """What to chart through the generations: the name of each file, and the label of its axis."""

    def scores(self, first: Brain, second: Brain, seed: int) -> list[float]:
        """A game's two fitnesses and then its measures."""
        fitness, measures = self.play(first, second, seed)
        if not all(0 <= value < math.inf for value in fitness):
            raise ValueError(f"{self.name}: fitness must be finite and 0 or more, got {fitness}")
        if len(measures) != len(self.measures):
            raise ValueError(f"{self.name}: expected {len(self.measures)} measures, got {measures}")
        return [*fitness, *measures]
