"""How the two levels make one difficulty, and back."""

import math

import numpy as np

from evenmatch_kernels import kernel
from evenmatch_service.director.parameters import (
    ALLY_BEND,
    ALLY_WEIGHT,
    COLUMN_COUNT,
    FIRST_SEGMENT,
    SEGMENT_COUNT,
    Floats,
    Stored,
)

NEUTRAL_ALLY = 0.5
"""The ally level that neither adds to difficulty nor takes from it."""


class Curve:
    """Difficulty is `threat(opponent_level) - support(ally_level)`. Both only ever rise."""

    __slots__ = ("_bend", "_rises", "_weight")

    def __init__(self, parameters: Stored) -> None:
        self._rises = _rises(parameters)
        self._weight = float(parameters[ALLY_WEIGHT])
        self._bend = float(parameters[ALLY_BEND])

    def threat(self, opponent_level: float) -> float:
        """0 at level 0 and 1 at level 1."""
        return _threat(self._rises, float(opponent_level))

    def support(self, ally_level: float | None) -> float:
        return 0.0 if ally_level is None else self._weight * self._ally_shape(ally_level)

    def difficulty(self, opponent_level: float, ally_level: float | None) -> float:
        return self.threat(opponent_level) - self.support(ally_level)

    def opponent_level_for(self, threat: float) -> float:
        """The level in [0, 1] whose threat is nearest."""
        return _level_for(self._rises, threat)

    def ally_level_for(self, support: float) -> float:
        """The level in [0, 1] whose support is nearest."""
        if support <= self.support(0.0):
            return 0.0
        if support >= self.support(1.0):
            return 1.0
        shape = support / self._weight
        # The root of the quadratic, in the form that survives a bend of zero.
        return NEUTRAL_ALLY + 2.0 * shape / (1.0 + math.sqrt(1.0 + 4.0 * self._bend * shape))

    def gradient(self, opponent_level: float, ally_level: float | None) -> Floats:
        """The derivative of the difficulty in each column."""
        gradient = _threat_gradient(self._rises, float(opponent_level))
        if ally_level is not None:
            gradient[ALLY_WEIGHT] = -self._ally_shape(ally_level)
            gradient[ALLY_BEND] = -self._weight * (ally_level - NEUTRAL_ALLY) ** 2
        return gradient

    def _ally_shape(self, ally_level: float) -> float:
        above = ally_level - NEUTRAL_ALLY
        return above + self._bend * above * above


@kernel()
def _rises(parameters: Stored) -> Floats:
    """Each segment's share of the whole rise."""
    rises = np.zeros(SEGMENT_COUNT)
    total = 0.0
    for i in range(SEGMENT_COUNT):
        rises[i] = math.exp(parameters[FIRST_SEGMENT + i])
        total += rises[i]
    for i in range(SEGMENT_COUNT):
        rises[i] /= total
    return rises


@kernel()
def _threat(rises: Floats, level: float) -> float:
    threat = 0.0
    for i in range(SEGMENT_COUNT):
        threat += rises[i] * min(max(level * SEGMENT_COUNT - i, 0.0), 1.0)
    return threat


@kernel()
def _level_for(rises: Floats, threat: float) -> float:
    climbed = 0.0
    for i in range(SEGMENT_COUNT):
        climbed += min(max(threat / rises[i], 0.0), 1.0)
        threat -= rises[i]
    return climbed / SEGMENT_COUNT


@kernel()
def _threat_gradient(rises: Floats, level: float) -> Floats:
    threat = _threat(rises, level)
    gradient = np.zeros(COLUMN_COUNT)
    for i in range(SEGMENT_COUNT):
        climbed = min(max(level * SEGMENT_COUNT - i, 0.0), 1.0)
        gradient[FIRST_SEGMENT + i] = rises[i] * (climbed - threat)
    return gradient
