"""What a content does to an encounter, in the units of the belief."""

import math
from typing import NamedTuple

from evenmatch_service.director.content import Content
from evenmatch_service.director.knowledge import Knowledge

_LOGISTIC_BLUR = math.pi / 8.0
"""Gaussian doubt of variance v flattens a sigmoid by about 1 / sqrt(1 + v * this)."""


class Setting(NamedTuple):
    slope: float
    steepness: float
    """The slope, flattened by doubt about the content."""
    content_difficulty: float
    """In logits."""
    content_variance: float

    @property
    def extra(self) -> float:
        """What the content adds to the difficulty."""
        return self.content_difficulty / self.slope


def setting_of(knowledge: Knowledge, content: Content | None) -> Setting:
    slope = knowledge.slope
    if content is None:
        return Setting(slope, slope, 0.0, 0.0)
    mean, variance = content.difficulty(knowledge.content_sd)
    return Setting(slope, slope / math.sqrt(1.0 + _LOGISTIC_BLUR * variance), mean, variance)
