"""The methods that the director is compared with, behind the same interface."""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from typing import Unpack

import numpy as np

from evenmatch_client import Brief, Encounter, EncounterReceipt, Result, Status
from evenmatch_sim.players.direction.cohort import NEUTRAL_ALLY, Floats, sigmoid

Rounds = list[tuple[float, float]]
"""The level of each of a player's rounds so far, and its score: 1 for a win."""

STAIR = 0.1


class Baseline(ABC):
    """Sets the opponent level from a player's own rounds, as a `Director`.

    It ignores briefs and margins, and never moves the ally. A player has one encounter open at a
    time.
    """

    def __init__(self, target: float, start: float) -> None:
        self.target = target
        self.start = start
        self._rounds: defaultdict[str, Rounds] = defaultdict(list)
        self._levels: dict[str, float] = {}

    def begin_encounter(self, player: str, **brief: Unpack[Brief]) -> Encounter:
        return Encounter(
            id=str(len(self._rounds[player])),
            opponent_level=self._levels.setdefault(player, self.start),
            ally_level=NEUTRAL_ALLY,
            win_chance=self.target,
            knobs={},
            saturated=False,
        )

    def end_encounter(
        self,
        player: str,
        encounter_id: str,
        result: Result,
        *,
        margin: float | None = None,
        assisted: bool = False,
        score: float | None = None,
    ) -> EncounterReceipt:
        rounds = self._rounds[player]
        rounds.append((self._levels[player], score or float(result is Result.WON and not assisted)))
        self._levels[player] = min(max(self.next_level(rounds), 0.0), 1.0)
        return EncounterReceipt(Status.RECORDED)

    @abstractmethod
    def next_level(self, rounds: Rounds) -> float: ...


class FixedLevel(Baseline):
    def next_level(self, rounds: Rounds) -> float:
        return self.start


class Staircase(Baseline):
    """Steps up on a win and down on a loss, in the ratio that settles at the target."""

    def next_level(self, rounds: Rounds) -> float:
        level, won = rounds[-1]
        return level + STAIR * (won - self.target)


class Elo(Baseline):
    """A staircase whose steps start large and shrink to a floor."""

    def __init__(self, target: float, start: float, floor: float, burst: float) -> None:
        super().__init__(target, start)
        self.floor = floor
        self.burst = burst

    def next_level(self, rounds: Rounds) -> float:
        level, won = rounds[-1]
        return level + (self.floor + self.burst / len(rounds)) * (won - self.target)


class DeltaLogit(Baseline):
    """Steps by δ until a logistic regression on the player's own rounds can be trusted."""

    _DELTA = 0.05
    _LEAST_ROUNDS = 10
    _LEAST_OF_EACH_RESULT = 4
    _RIDGE = 0.01  # Keeps the fit finite when one level separates the wins from the losses.
    _NEWTON_STEPS = 8

    def next_level(self, rounds: Rounds) -> float:
        levels, wins = np.array(rounds, np.float64).T
        rarer = min(wins.sum(), len(wins) - wins.sum())
        if len(rounds) >= self._LEAST_ROUNDS and rarer >= self._LEAST_OF_EACH_RESULT:
            centre = levels.mean()
            intercept, slope = self._fit(levels - centre, wins)
            if slope < -1.0:
                wanted = math.log(self.target / (1.0 - self.target))
                return float(centre + (wanted - intercept) / slope)
        level, won = rounds[-1]
        return level + (self._DELTA if won else -self._DELTA)

    def _fit(self, levels: Floats, wins: Floats) -> Floats:
        design = np.column_stack([np.ones_like(levels), levels])
        coefficients = np.zeros(2)
        for _ in range(self._NEWTON_STEPS):
            chances = sigmoid(design @ coefficients)
            curvature = (design.T * chances * (1.0 - chances)) @ design + self._RIDGE * np.eye(2)
            ascent = design.T @ (wins - chances) - self._RIDGE * coefficients
            coefficients += np.linalg.solve(curvature, ascent)
        return coefficients
