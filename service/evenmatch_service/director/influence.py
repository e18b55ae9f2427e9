"""Holds each player to a share of what their game learns, so that no one can move the rest.

A share is of two things: how many lessons count, and how far they move the game's parameters. The
second is measured in standard deviations of the knowledge, so it bounds every prediction at once.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from evenmatch_service.director.lesson import Lesson
from evenmatch_service.director.maths import clip
from evenmatch_service.director.model import Model
from evenmatch_service.director.parameters import NAMES


@dataclass(slots=True)
class Influence:
    """What one player has taught their game. It fades as the game learns more."""

    weight: float = 0.0
    recent_weight: float = 0.0
    """The totals of their lessons: of all, and of those among the last few."""
    faded_at: float = 0.0
    """The total weight of the game's lessons when they last gave one."""
    pull: NDArray[np.float32] = field(default_factory=lambda: np.zeros(len(NAMES), np.float32))
    """The sum of their lessons' residuals times gradients. The covariance turns it into a move.

    It is held in single precision, as it is stored, so that a restart changes nothing.
    """
    effects_pull: dict[str, float] = field(default_factory=dict)

    def admit(self, lesson: Lesson, model: Model) -> Lesson:
        """Gives the lesson as much weight as the player has room for, and charges them for it."""
        config, knowledge = model.config, model.knowledge
        is_first = lesson.is_first and not self.weight  # A count of results can fall back to 0.
        self._fade(model)
        fair_share = config.fair_shares / _recent_players(model)
        share = max(fair_share, config.least_share_of_lessons)
        say = clip(share * knowledge.shared_weight(config) - self.weight, 0.0, 1.0)
        self.weight += say
        recent_room = max(fair_share, config.least_recent_share) * config.recent_lessons
        recent_say = clip(recent_room - self.recent_weight, 0.0, say)
        self.recent_weight += recent_say
        if weight := say * lesson.weight:
            weight *= self._pull_by(weight, lesson, model)
        mix_weight = say * lesson.mix_weight
        return lesson._replace(
            say=say, recent_say=recent_say, weight=weight, mix_weight=mix_weight, is_first=is_first
        )

    def _fade(self, model: Model) -> None:
        config, knowledge = model.config, model.knowledge
        # Lessons still waiting to be folded make this too low for a while, never too high.
        if (since := knowledge.total_weight - self.faded_at) <= 0.0:
            return
        self.faded_at += since
        self.weight *= math.exp(-since / config.mix_lessons)
        self.recent_weight *= math.exp(-since / config.recent_lessons)
        kept = math.exp(-since / (config.pull_lessons * max(knowledge.player_count, 1)))
        self.pull = kept * self.pull
        self.effects_pull = {name: kept * pull for name, pull in self.effects_pull.items()}

    def _pull_by(self, weight: float, lesson: Lesson, model: Model) -> float:
        """Adds the largest part of the lesson that leaves the pull in bounds, and returns it."""
        config, knowledge, size = model.config, model.knowledge, weight * lesson.residual
        pull, step = self.pull.astype(np.float64), np.array(lesson.gradient) * size
        move = knowledge.covariance.dot(step)
        # The squared length of `pull + part * step` is a quadratic in the part.
        a, b = float(move.dot(step)), float(move.dot(pull))
        c = float(knowledge.covariance.dot(pull).dot(pull))
        pulls, steps = self.effects_pull, {}
        if lesson.effects:
            steps = {name: size * each for name, each in lesson.effects.gradient.items()}
            a += knowledge.effects.covariance_of(steps, steps, config)
            b += knowledge.effects.covariance_of(steps, pulls, config)
            c += knowledge.effects.covariance_of(pulls, pulls, config)
        most = config.pull_sds / math.sqrt(_recent_players(model))
        room = max(max(most, config.least_pull_sds) ** 2 - c, 0.0)
        part = 1.0 if a + 2.0 * b <= room else (math.sqrt(b * b + a * room) - b) / a
        self.pull = (pull + part * step).astype(np.float32)
        if steps:
            added = {name: pulls.get(name, 0.0) + part * each for name, each in steps.items()}
            self.effects_pull = pulls | added
        return part


def _recent_players(model: Model) -> float:
    return clip(model.knowledge.player_count, 1, model.config.mix_players)
