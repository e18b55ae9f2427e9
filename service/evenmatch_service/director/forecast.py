"""A player's chance of winning, at every difficulty."""

import math

import numpy as np

from evenmatch_kernels import kernel
from evenmatch_service.director.grid import CELL, CELL_COUNT, LOWEST_SKILL
from evenmatch_service.director.parameters import UPSET_CHANCE, Floats, Stored

_OVERHANG = 80
"""Cells tabulated past each end of the grid of skills, where content can push a difficulty."""
_POINT_COUNT = CELL_COUNT + 2 * _OVERHANG
_EASIEST = LOWEST_SKILL - _OVERHANG * CELL
_HALVING_COUNT = 24
_NO_EXTRAS, _WHOLE = np.zeros(1), np.ones(1, np.float32)


class Forecast:
    """The chance of a win, averaged over a belief."""

    __slots__ = ("_chances", "_offset")

    def __init__(self, weights: Stored, offset: float, steepness: float) -> None:
        self._chances = _tabulate(weights, steepness)
        self._offset = offset

    def win_chance(self, difficulty: float) -> float:
        return _look_up(self._chances, difficulty - self._offset)

    def difficulty_for(
        self, target: float, extras: Floats = _NO_EXTRAS, shares: Stored = _WHOLE
    ) -> float:
        """The difficulty that meets the target on average, once each extra is added to it."""
        return _solve(self._chances, target, extras, shares) + self._offset


@kernel(fastmath=True)
def _tabulate(weights: Stored, steepness: float) -> Floats:
    # Both axes have the same spacing, so one row of sigmoids serves every difficulty.
    sigmoids = np.zeros(_POINT_COUNT + CELL_COUNT - 1)
    odds = math.exp(steepness * CELL * (_POINT_COUNT - 1 - _OVERHANG))
    ratio = math.exp(-steepness * CELL)
    for i in range(len(sigmoids)):
        sigmoids[i] = 1.0 / (1.0 + odds)
        odds *= ratio
    chances = np.zeros(_POINT_COUNT)
    for point in range(_POINT_COUNT):
        window = sigmoids[_POINT_COUNT - 1 - point :]
        chance = 0.0
        for i in range(CELL_COUNT):
            chance += weights[i] * window[i]
        chances[point] = UPSET_CHANCE + (1.0 - 2.0 * UPSET_CHANCE) * chance
    return chances


@kernel()
def _look_up(chances: Floats, difficulty: float) -> float:
    place = min(max((difficulty - _EASIEST) / CELL, 0.0), _POINT_COUNT - 1.0)
    point = min(int(place), _POINT_COUNT - 2)
    return float(chances[point] + (place - point) * (chances[point + 1] - chances[point]))


@kernel()
def _solve(chances: Floats, target: float, extras: Floats, shares: Stored) -> float:
    easy, hard = _EASIEST, _EASIEST + CELL * _POINT_COUNT
    for _ in range(_HALVING_COUNT):
        middle = 0.5 * (easy + hard)
        excess = 0.0
        for i in range(len(extras)):
            excess += shares[i] * (_look_up(chances, middle + extras[i]) - target)
        if excess > 0.0:
            easy = middle
        else:
            hard = middle
    return easy
