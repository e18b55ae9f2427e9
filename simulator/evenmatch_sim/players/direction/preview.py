"""A weak, an average and a strong simulated player, for a designer to watch on their own game."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import numpy as np

from evenmatch_client import Director, Encounter, Result
from evenmatch_sim.players.direction.cohort import NEUTRAL_ALLY, sigmoid
from evenmatch_sim.players.direction.genres import around_the_chance, teamwork

NAMES = ("Weak", "Average", "Strong")
SKILLS = (0.3, 0.55, 0.8)
SLOPE = 9.0
ALLY_WEIGHT = 0.5
CONDITION_WORTH = 0.2
"""Of the level range, from one end of a condition to the other."""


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

    def chance(self, skill: float, opponent_level: float, ally_level: float) -> float:
        return float(sigmoid(np.array(self.lead(skill, opponent_level, ally_level))))


class Situation(NamedTuple):
    """How every round of a preview is played."""

    content: str = ""
    party_size: int = 1
    """The teammates are average players."""
    condition: tuple[str, Sequence[float]] | None = None
    """Its name and range. Each round has it at either end, of which the second helps."""
    scored: bool = False
    """A round ends in a score around the true chance, and not in a win or a loss."""


class Round(NamedTuple):
    encounter: Encounter
    target: float
    true_chance: float
    score: float
    """1 for a win, and 0 for a loss."""
    condition: float | None


Previews = Mapping[str, Sequence[Round]]
"""The rounds of each of `NAMES`."""


def preview(
    new_game: Callable[[], Director],
    cast: Cast,
    targets: Sequence[float],
    seed: int,
    situation: Situation,
) -> Previews:
    """`targets` says what the game aims at in each round.

    Each player has a game of their own, since a young game judges newcomers by those before them.
    """
    rounds = {}
    for name, rng in zip(NAMES, np.random.default_rng(seed).spawn(len(NAMES)), strict=True):
        director = new_game()
        rounds[name] = [_play(director, name, cast, situation, each, rng) for each in targets]
    return rounds


def _play(
    director: Director,
    name: str,
    cast: Cast,
    situation: Situation,
    target: float,
    rng: np.random.Generator,
) -> Round:
    teammates = [f"Teammate {number}" for number in range(1, situation.party_size)]
    skill = teamwork([cast.skills[NAMES.index(name)], *[cast.skills[1]] * len(teammates)])
    conditions, value = {}, None
    if situation.condition:
        (key, ends), end = situation.condition, int(rng.integers(2))
        value = conditions[key] = ends[end]
        skill += CONDITION_WORTH * (end - 0.5)
    encounter = director.begin_encounter(
        name, content=situation.content, teammates=teammates, conditions=conditions
    )
    levels = encounter.opponent_level, encounter.ally_level
    chance = cast.chance(skill, *levels)
    if situation.scored:
        score = around_the_chance(cast.lead(skill, *levels), rng)
        director.end_encounter(name, encounter.id, Result.SCORED, score=score)
    else:
        score = float(rng.random() < chance)
        director.end_encounter(name, encounter.id, Result.WON if score else Result.LOST)
    return Round(encounter, target, chance, score, value)


def settled(rounds: Sequence[Round], read: Callable[[Encounter], float]) -> float:
    """The median over the second half of the rounds."""
    return median(read(played.encounter) for played in rounds[len(rounds) // 2 :])
