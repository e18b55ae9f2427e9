"""How the two levels make one difficulty, and back."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from evenmatch_service.director.maths import clip
from evenmatch_service.director.parameters import (
    ALLY_BEND,
    ALLY_WEIGHT,
    FIRST_SEGMENT,
    SEGMENT_COUNT,
)

NEUTRAL_ALLY = 0.5
"""The ally level that neither adds to difficulty nor takes from it."""


class Curve:
    """Difficulty is `threat(opponent_level) - support(ally_level)`.

    Threat rises from 0 to 1. Support rises too, unless the ally has been found to do harm.
    """

    def __init__(self, parameters: Sequence[float]) -> None:
        steepnesses = [math.exp(each) for each in parameters[FIRST_SEGMENT:]]
        total = sum(steepnesses)
        self._rises = [steepness / total for steepness in steepnesses]
        self._starts = [0.0, *accumulate(self._rises[:-1])]
        self._weight = parameters[ALLY_WEIGHT]
        self._bend = parameters[ALLY_BEND]

    def threat(self, opponent_level: float) -> float:
        segment, part = _locate(opponent_level)
        return self._starts[segment] + part * self._rises[segment]

    def support(self, ally_level: float | None) -> float:
        return 0.0 if ally_level is None else self._weight * self._ally_shape(ally_level)

    def difficulty(self, opponent_level: float, ally_level: float | None) -> float:
        return self.threat(opponent_level) - self.support(ally_level)

    def opponent_level_for(self, threat: float) -> float:
        """The level in [0, 1] whose threat is nearest."""
        segment = bisect_right(self._starts, threat, 1) - 1
        part = (threat - self._starts[segment]) / self._rises[segment]
        return clip((segment + part) / SEGMENT_COUNT, 0.0, 1.0)

    def ally_level_for(self, support: float) -> float:
        """The level in [0, 1] whose support is nearest."""
        shape = support / self._weight if self._weight else math.copysign(1.0, support)
        if shape <= self._ally_shape(0.0):
            return 0.0
        if shape >= self._ally_shape(1.0):
            return 1.0
        # The root of the quadratic, in the form that survives a bend of zero.
        return NEUTRAL_ALLY + 2.0 * shape / (1.0 + math.sqrt(1.0 + 4.0 * self._bend * shape))

    def gradient(self, opponent_level: float, ally_level: float | None) -> list[float]:
        """The derivative of the difficulty in each parameter."""
        segment, part = _locate(opponent_level)
        threat = self._starts[segment] + part * self._rises[segment]
        gradient = [0.0] * FIRST_SEGMENT
        gradient += [rise * (1.0 - threat) for rise in self._rises[:segment]]
        gradient.append(self._rises[segment] * (part - threat))
        gradient += [rise * -threat for rise in self._rises[segment + 1 :]]
        if ally_level is not None:
            gradient[ALLY_WEIGHT] = -self._ally_shape(ally_level)
            gradient[ALLY_BEND] = -self._weight * (ally_level - NEUTRAL_ALLY) ** 2
        return gradient

    def _ally_shape(self, ally_level: float) -> float:
        above = ally_level - NEUTRAL_ALLY
        return above + self._bend * above * above


def _locate(level: float) -> tuple[int, float]:
    """A level's piece of the curve, and how far along that it lies."""
    place = level * SEGMENT_COUNT
    segment = int(place) if place < SEGMENT_COUNT else SEGMENT_COUNT - 1
    return segment, place - segment
