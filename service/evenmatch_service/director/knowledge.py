"""What is learned about a game across its players. It names none of them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from evenmatch_kernels import kernel
from evenmatch_service.director import margins, mix
from evenmatch_service.director.lesson import Lesson
from evenmatch_service.director.parameters import (
    ALLY_WEIGHT,
    LEAST,
    LOG_CONTENT_SD,
    LOG_SLOPE,
    MARGIN_SAMPLE_SIZE,
    MOST,
    PARAMETER_COUNT,
    PRIOR_COVARIANCE,
    PRIOR_MEAN,
    Floats,
    Stored,
)

_FORGETTING = 5e-6
"""The share of the prior's doubt that returns with each lesson, since games get patched."""
_FEW_PLAYERS = 20
"""A game of fewer forgets faster, so that a patch costs each of them no more encounters."""


@dataclass(slots=True)
class Knowledge:
    """A Gaussian belief over the parameters, a sample of margins, and the mix of content."""

    parameters: Stored
    covariance: Stored
    margin_samples: Stored
    """A row for losses, then one for wins."""
    margins_taken: Floats
    content_mix: Stored
    """How much has lately been played at each of `mix.DIFFICULTIES`."""
    lesson_count: int = 0
    total_weight: float = 0.0
    """Of the lessons folded."""
    player_count: int = 0
    """Of all who have given a lesson. The fewer they are, the more say each one has."""

    @classmethod
    def new(cls) -> Knowledge:
        return cls(
            parameters=PRIOR_MEAN.astype(np.float32),
            covariance=PRIOR_COVARIANCE.astype(np.float32),
            margin_samples=np.zeros((2, MARGIN_SAMPLE_SIZE), np.float32),
            margins_taken=np.zeros(2),
            content_mix=mix.new(),
        )

    @property
    def slope(self) -> float:
        """Logits of win chance between opponent levels 0 and 1."""
        return math.exp(self.parameters[LOG_SLOPE])

    @property
    def ally_weight(self) -> float:
        """The worth of the ally's whole range, as a multiple of the opponent's."""
        return float(self.parameters[ALLY_WEIGHT])

    @property
    def content_sd(self) -> float:
        """How much contents differ, in logits."""
        return math.exp(self.parameters[LOG_CONTENT_SD])

    def rank_margin(self, won: bool, margin: float | None) -> tuple[float, float]:
        """Between which shares of such results the margin lies. 0 and 1 say nothing."""
        if margin is None:
            return 0.0, 1.0
        row = int(won)
        return margins.rank(self.margin_samples[row], self.margins_taken.item(row), float(margin))

    def fold(self, lessons: Iterable[Lesson]) -> None:
        """Learns in place. The lessons may come from older knowledge, and in any order."""
        # A new array, since waiting lessons hold the old one.
        parameters = self.parameters.astype(np.float64)
        covariance = self.covariance.astype(np.float64)
        weight = 0.0
        for lesson in lessons:
            self.lesson_count += 1
            self.player_count += lesson.is_first
            weight += lesson.weight
            _learn(parameters, covariance, lesson.score, lesson.parameters, lesson.weight)
            if lesson.mix_weight:
                mix.add(self.content_mix, lesson.content_difficulty, lesson.mix_weight)
            if lesson.margin is not None:
                row = int(lesson.won)
                sample, taken = self.margin_samples[row], self.margins_taken.item(row)
                self.margins_taken[row] = margins.add(sample, taken, lesson.margin, lesson.weight)
        self.total_weight += weight
        kept = math.exp(-_FORGETTING * weight * max(_FEW_PLAYERS / max(self.player_count, 1), 1.0))
        parameters = PRIOR_MEAN + math.sqrt(kept) * (parameters - PRIOR_MEAN)
        covariance = PRIOR_COVARIANCE + kept * (covariance - PRIOR_COVARIANCE)
        self.parameters = parameters.astype(np.float32)
        self.covariance = covariance.astype(np.float32)


@kernel()
def _learn(
    parameters: Floats, covariance: Floats, score: Floats, scored_at: Stored, weight: float
) -> None:
    """One step of a Kalman filter that takes the square of the score as the information.

    However surprising a fresh outcome is, its step is at most half a standard deviation.
    """
    direction = np.zeros(PARAMETER_COUNT)
    surprise = 0.0
    unlearned = 1.0
    for i in range(PARAMETER_COUNT):
        along = 0.0
        for j in range(PARAMETER_COUNT):
            along += covariance[i, j] * score[j]
        direction[i] = along
        surprise += along * score[i]
        # Whatever was learned since the lesson was scored must not be learned twice.
        unlearned -= score[i] * (parameters[i] - scored_at[i])
    gain = weight / (1.0 + weight * surprise)
    step = weight * unlearned / max(1.0, surprise)
    for i in range(PARAMETER_COUNT):
        moved = parameters[i] + step * direction[i]
        parameters[i] = min(max(moved, LEAST[i]), MOST[i])
        for j in range(PARAMETER_COUNT):
            covariance[i, j] -= gain * (direction[i] * direction[j])
