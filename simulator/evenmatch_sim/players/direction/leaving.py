"""Simulated players who leave a game for good when they are bored or frustrated.

These rules are invented. They give an experiment something to find, and are no evidence about
people. A player knows only whether they won, and nothing of their arm or of the director.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from random import Random

SKILLS = (0.1, 0.9)
SLOPE = 9.0
ENCOUNTERS_A_DAY = 3
CHANCE_TO_PLAY = 0.8
"""On each day after their first."""
DRIFTING_AWAY = 0.01
"""The chance of leaving after any encounter."""
FRUSTRATION = 0.12
"""What each loss in a row adds to that, after the first."""
BOREDOM = 0.04
"""And each win in a row, after `WINS_ENJOYED`."""
WINS_ENJOYED = 5


@dataclass(slots=True)
class FicklePlayer:
    name: str
    skill: float
    """The level at which they win half of the time."""
    rng: Random
    wins_in_a_row: int = 0
    losses_in_a_row: int = 0
    has_left: bool = False

    @classmethod
    def numbered(cls, number: int, seed: int) -> FicklePlayer:
        rng = Random(f"{seed} {number}")
        return cls(f"simulated-{seed}-{number}", rng.uniform(*SKILLS), rng)

    def plays_today(self) -> bool:
        return self.rng.random() < CHANCE_TO_PLAY

    def play(self, level: float) -> bool:
        """Says whether they won. They may then have left."""
        won = self.rng.random() < 1 / (1 + math.exp(SLOPE * (level - self.skill)))
        self.wins_in_a_row = self.wins_in_a_row + 1 if won else 0
        self.losses_in_a_row = 0 if won else self.losses_in_a_row + 1
        frustration = FRUSTRATION * max(self.losses_in_a_row - 1, 0)
        boredom = BOREDOM * max(self.wins_in_a_row - WINS_ENJOYED, 0)
        self.has_left = self.rng.random() < DRIFTING_AWAY + frustration + boredom
        return won
