"""A weak, an average and a strong simulated player, for a designer to watch on their own game."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import numpy as np

from evenmatch_client import Director, Encounter, Result
from evenmatch_sim.players.direction.cohort import NEUTRAL_ALLY, sigmoid

NAMES = ("Weak", "Average", "Strong")
SKILLS = (0.3, 0.55, 0.8)
SLOPE = 9.0
ALLY_WEIGHT = 0.5


def straight_difficulty(opponent_level: float, ally_level: float | None) -> float:
    help_given = 0.0 if ally_level is None else ALLY_WEIGHT * (ally_level - NEUTRAL_ALLY)
    return opponent_level - help_given


@dataclass(frozen=True, slots=True)
class Cast:
    """What is assumed of the players. Their skills never change."""

    has_ally: bool
    skills: Sequence[float] = SKILLS
    """For each of `NAMES`, the difficulty at which they win half of their rounds."""
    slope: float = SLOPE
    difficulty: Callable[[float, float | None], float] = straight_difficulty
    """Of an opponent level and an ally level, which is None in a game without an ally."""

    def lead(self, skill: float, opponent_level: float, ally_level: float) -> float:
        """The log-odds of a win on ordinary content."""
        difficulty = self.difficulty(opponent_level, ally_level if self.has_ally else None)
        return self.slope * (skill - difficulty)

    def chance(self, name: str, opponent_level: float, ally_level: float) -> float:
        lead = self.lead(self.skills[NAMES.index(name)], opponent_level, ally_level)
        return float(sigmoid(np.array(lead)))


class Round(NamedTuple):
    encounter: Encounter
    target: float
    true_chance: float
    won: bool


Previews = Mapping[str, Sequence[Round]]
"""The rounds of each of `NAMES`."""


def preview(
    new_game: Callable[[], Director], cast: Cast, targets: Sequence[float], seed: int
) -> Previews:
    """`targets` says what the game aims at in each round.

    Each player has a game of their own, since a young game judges newcomers by those before them.
    """
    rounds: dict[str, list[Round]] = {name: [] for name in NAMES}
    for name, rng in zip(NAMES, np.random.default_rng(seed).spawn(len(NAMES)), strict=True):
        director = new_game()
        for target in targets:
            encounter = director.begin_encounter(name)
            chance = cast.chance(name, encounter.opponent_level, encounter.ally_level)
            won = rng.random() < chance
            director.end_encounter(name, encounter.id, Result.WON if won else Result.LOST)
            rounds[name].append(Round(encounter, target, chance, won))
    return rounds


def settled(rounds: Sequence[Round], read: Callable[[Encounter], float]) -> float:
    """The median over the second half of the rounds."""
    return median(read(played.encounter) for played in rounds[len(rounds) // 2 :])
