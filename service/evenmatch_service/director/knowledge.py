"""What is learned about a game across its players. It names none of them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from evenmatch_service.director import kalman, mix
from evenmatch_service.director.config import DirectorConfig
from evenmatch_service.director.curve import Curve
from evenmatch_service.director.effects import NO_EFFECTS, Effects
from evenmatch_service.director.lesson import Lesson
from evenmatch_service.director.margins import MarginSample
from evenmatch_service.director.maths import clip, evenly_spread
from evenmatch_service.director.mix import Mix
from evenmatch_service.director.parameters import LOG_SLOPE, PRACTICE_GAIN, Floats, prior_of


@dataclass(slots=True)
class Knowledge:
    """A Gaussian belief over the game's parameters, its recent margins and its mix of content."""

    parameters: list[float]
    covariance: Floats
    loss_margins: MarginSample = field(default_factory=MarginSample)
    win_margins: MarginSample = field(default_factory=MarginSample)
    mix: Mix = field(default_factory=dict)
    named_share: float = 1.0
    """Of recent encounters, those that name a content. The mix is of these."""
    level_mean: float = 0.0
    level_variance: float = 0.0
    """Of recent encounters' opponent levels."""
    lesson_count: int = 0
    total_weight: float = 0.0
    """Of the lessons folded, each by its player's say."""
    player_count: int = 0
    """Of all who have given a lesson. The fewer they are, the more say each one has."""
    retired: list[float] = field(default_factory=list)
    """Parameters of the grid director, for its players who have not yet come back."""
    effects: Effects = NO_EFFECTS

    @classmethod
    def new(cls, config: DirectorConfig) -> Knowledge:
        prior = prior_of(config)
        return cls(prior.mean.tolist(), prior.covariance.copy())

    def margins(self, won: bool) -> MarginSample:
        return self.win_margins if won else self.loss_margins

    def shared_weight(self, config: DirectorConfig) -> float:
        """Of the lessons that are shared out among the recent players."""
        return min(self.total_weight, config.mix_lessons) + config.prior_lessons

    def fold(self, lessons: Sequence[Lesson], config: DirectorConfig) -> None:
        """Learns in place. The lessons may come from older knowledge, and in any order.

        It always makes a new list of parameters, by which a `Model` is known to be out of date.
        """
        age = 0.0
        for lesson in lessons:
            self.lesson_count += 1
            self.player_count += lesson.is_first
            age += lesson.is_first / config.mix_players + lesson.mix_weight / config.mix_lessons
            self.total_weight += lesson.say
            self._fold_recent(lesson, config)
            if (content := lesson.content) and lesson.say:
                mix.add(self.mix, content, lesson.mix_weight, self.lesson_count, config.mix_size)
        kept = math.exp(-min(age, 1.0))
        for entry in self.mix.values():
            entry.weight *= kept
        if weighty := [lesson for lesson in lessons if lesson.weight]:
            self._fold_parameters(weighty, config)
        else:
            self.parameters = self.parameters.copy()

    def _fold_recent(self, lesson: Lesson, config: DirectorConfig) -> None:
        # Starting knowledge brings a count of players, but none of lessons.
        span = min(max(self.lesson_count, self.player_count), config.recent_lessons)
        rate = lesson.recent_say / span
        apart = lesson.opponent_level - self.level_mean
        self.level_mean += rate * apart
        self.level_variance = (1.0 - rate) * (self.level_variance + rate * apart * apart)
        self.named_share += rate * lesson.mix_weight * (bool(lesson.content) - self.named_share)
        if lesson.margin is not None and evenly_spread(self.lesson_count) < lesson.recent_say:
            chance = lesson.chance if lesson.score else 1.0 - lesson.chance
            self.margins(bool(lesson.score)).add(lesson.margin, chance, config.margin_sample_size)

    def _fold_parameters(self, lessons: Sequence[Lesson], config: DirectorConfig) -> None:
        """One step of an extended Kalman filter for each lesson."""
        prior = prior_of(config)
        parameters, covariance = np.array(self.parameters), self.covariance.copy()
        for lesson in lessons:
            kalman.step(parameters, covariance, np.array(lesson.gradient), lesson.basis, lesson)

        weight = sum(lesson.weight for lesson in lessons)
        for gradient, apart in self._departures(config):
            direction = covariance.dot(gradient)
            information = config.slope_ridge * weight
            gain = information / (1.0 + information * float(direction.dot(gradient)))
            parameters -= gain * apart * direction
            covariance -= gain * direction[:, None] * direction
        wander = config.practice_drift_sd**2 * sum(lesson.is_first for lesson in lessons)
        room = config.practice_gain.sd**2 - covariance[PRACTICE_GAIN, PRACTICE_GAIN]
        covariance[PRACTICE_GAIN, PRACTICE_GAIN] += clip(room, 0.0, wander)
        haste = max(config.few_players / max(self.player_count, 1), 1.0)
        kept = math.exp(-config.forgetting * haste * weight)
        parameters = prior.mean + math.sqrt(kept) * (parameters - prior.mean)
        self.parameters = parameters.clip(prior.least, prior.most).tolist()
        self.covariance = prior.covariance + kept * (covariance - prior.covariance)
        self.effects = self.effects.taught(lessons, config).loosened(NO_EFFECTS, kept, config)

    def _departures(self, config: DirectorConfig) -> list[tuple[Floats, float]]:
        """How far the slope, and the curve's steepness where it is played, are from their priors.

        Each is a logarithm, with its gradient.
        """
        of_slope = np.zeros(len(self.parameters))
        of_slope[LOG_SLOPE] = 1.0
        reach = 1.5 * math.sqrt(self.level_variance) + config.least_level_reach
        low, high = max(self.level_mean - reach, 0.0), min(self.level_mean + reach, 1.0)
        curve = Curve(self.parameters)
        rise = curve.threat(high) - curve.threat(low)
        of_rise = np.subtract(curve.gradient(high, None), curve.gradient(low, None))
        return [
            (of_slope, self.parameters[LOG_SLOPE] - config.log_slope.mean),
            (of_rise / rise, math.log(rise / (high - low))),
        ]
