"""What is known about one named map, boss or mode, from everyone who has played it."""

from __future__ import annotations

import math
import struct
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from evenmatch_service.director.config import DirectorConfig
from evenmatch_service.director.effects import Features
from evenmatch_service.director.jumps import JumpOdds
from evenmatch_service.director.lesson import ContentLesson, Lesson
from evenmatch_service.director.maths import clip
from evenmatch_service.director.mix import UNNAMED

SLOT_COUNT = 16
"""Each player teaches a content through one slot, which bounds their influence and names nobody."""
_HALF_PRECISION = struct.Struct(f"{SLOT_COUNT}e")
"""Slots' sums are rounded as they will be stored, so that a restart changes nothing."""


def tag_of(name: str) -> int:
    return zlib.crc32(name.encode()) if name else UNNAMED


def sure_evidence(sure_score: float, score: float, chance: float, config: DirectorConfig) -> float:
    """How much a result says that a content always gives one score: a log-likelihood ratio."""
    if_sure = 1.0 - config.upset_chance if score == sure_score else config.upset_chance
    return math.log(if_sure / (score * chance + (1.0 - score) * (1.0 - chance)))


class Rating(NamedTuple):
    """All that an encounter reads of a content. The default is one that nobody has played."""

    estimate: float = 0.0
    """Its difficulty in logits, by its results alone."""
    precision: float = 0.0
    sure_win: float = 0.0
    sure_loss: float = 0.0
    """The evidence that it cannot be lost, and that it cannot be won."""
    departure: float = 0.0
    """How far it has proved to be from its neighbours, as a boss or after a patch."""
    features: dict[str, float] = {}  # noqa: RUF012 - never changed in place
    """The means of those with which it is played. What they add cannot be told from its own."""

    def difficulty(self, prior_mean: float, prior_sd: float) -> tuple[float, float]:
        """The mean and variance, once the estimate is shrunk towards what was expected."""
        variance = 1.0 / (self.precision + max(prior_sd, self.departure) ** -2)
        return prior_mean + (self.estimate - prior_mean) * self.precision * variance, variance


class Tally(NamedTuple):
    played: int = 0
    won: float = 0
    """The sum of the scores."""


def with_score(tally: tuple[int, float], score: float) -> Tally:
    played, won = tally[0] + 1, tally[1] + score
    return Tally(played, won if won % 1 else int(won))  # An integer stores smaller.


def is_due(lessons: Iterable[Lesson], rating: Rating, config: DirectorConfig) -> bool:
    """Whether a content's waiting lessons would change it enough to be folded at once."""
    residual = information = 0.0
    for lesson in lessons:
        assert lesson.content
        residual += lesson.content.residual
        information += lesson.content.information
    return information > config.due_share * rating.precision or abs(residual) > config.due_residual


@dataclass(slots=True)
class Content:
    rating: Rating = field(default_factory=Rating)
    jump_odds: JumpOdds = field(default_factory=JumpOdds)
    pulls: list[float] = field(default_factory=lambda: [0.0] * SLOT_COUNT)
    weights: list[float] = field(default_factory=lambda: [0.0] * SLOT_COUNT)
    """The sums of each slot's residuals, and of its lessons. They fade only as other slots play."""
    tries: Tally = field(default_factory=Tally)

    @property
    def player_count(self) -> int:
        """How many have played it, as far as the slots can tell."""
        return SLOT_COUNT - self.weights.count(0.0)

    def fold(self, lessons: Iterable[Lesson], config: DirectorConfig) -> None:
        """Learns, in place, from lessons that were played on this content."""
        for lesson in lessons:
            assert lesson.content
            self.tries = with_score(self.tries, lesson.score)
            # The harder a slot has pulled already, the less it says of a patch.
            freshness = 1.0 - abs(self.pulls[lesson.content.slot]) / config.largest_pull
            weight = self._admit(lesson.content, config)
            if not lesson.is_one_sided:
                self.jump_odds = self.jump_odds.after(
                    lesson.score, lesson.chance, weight * freshness, config.content_jumps
                )
            self._rate(lesson, lesson.content, weight, config)

    def _admit(self, lesson: ContentLesson, config: DirectorConfig) -> float:
        """The share of the lesson that its slot still has room for."""
        most = config.largest_pull
        # One slot cannot raise the odds of a patch this far, so several have agreed on it.
        if sum(self.jump_odds) < config.agreed_jump_odds:
            most = min(config.content_reach / lesson.variance, most)
        given, before = self.weights[lesson.slot], self.pulls[lesson.slot]
        weight = clip(config.slot_lessons - given, 0.0, 1.0)
        after = clip(before + weight * lesson.residual, min(-most, before), max(most, before))
        if lesson.residual:
            weight = clip((after - before) / lesson.residual, 0.0, weight)
        self.pulls = _faded(self.pulls, lesson.slot, after, config)
        self.weights = _faded(self.weights, lesson.slot, given + weight, config)
        return weight

    def _rate(
        self, lesson: Lesson, taught: ContentLesson, weight: float, config: DirectorConfig
    ) -> None:
        estimate, precision, sure_win, sure_loss, departure, features = self.rating
        widening = weight * self.jump_odds.variance(config.content_jumps)
        precision = precision / (1.0 + precision * widening) + weight * taught.information
        if precision:
            # The residual is carried from the difficulty that it was worked out at to the estimate.
            residual = taught.residual + taught.information * (taught.difficulty - estimate)
            estimate += weight * residual / precision
        departure = max(math.sqrt(departure**2 + widening), weight * abs(taught.departure))

        def evidence(sure_score: float) -> float:
            found = sure_evidence(sure_score, lesson.score, lesson.chance, config)
            return weight * min(found, config.largest_evidence_step) if found > 0 else found

        least, most = config.least_evidence, config.largest_evidence
        self.rating = Rating(
            estimate,
            min(precision, config.largest_content_precision),
            clip(sure_win + evidence(1.0), least, most),
            clip(sure_loss + evidence(0.0), least, most),
            min(departure, config.largest_departure),
            _towards(features, taught.features, weight / (sum(self.weights) or 1.0)),
        )


def _faded(sums: list[float], slot: int, own: float, config: DirectorConfig) -> list[float]:
    sums = [each * config.pull_decay for each in sums]
    sums[slot] = own
    return list(_HALF_PRECISION.unpack(_HALF_PRECISION.pack(*sums)))


def _towards(means: Features, features: Features, rate: float) -> dict[str, float]:
    moved = {name: (1.0 - rate) * mean for name, mean in means.items()}
    return moved | {name: moved.get(name, 0.0) + rate * each for name, each in features.items()}
