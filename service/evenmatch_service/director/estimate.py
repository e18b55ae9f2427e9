"""A player's skill, for people to look at. No choice reads it."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from evenmatch_service.director import referee
from evenmatch_service.director.curve import Curve
from evenmatch_service.director.grid import SKILLS
from evenmatch_service.director.knowledge import Knowledge
from evenmatch_service.director.skill import Skill

_MOMENTS = np.array([SKILLS, SKILLS**2], np.float32)


class Estimate(NamedTuple):
    """Of a skill, as the difficulty at which the player would win half of the time."""

    mean: float
    sd: float

    def as_levels(self, knowledge: Knowledge) -> tuple[float, float, float]:
        """The opponent levels at one deviation below, at the mean, and at one above.

        They go on past 0 and 1 for a player who is beyond the game's range.
        """
        curve = Curve(knowledge.parameters)
        low, middle, high = (
            curve.opponent_level_for(threat) if 0 < threat < 1 else threat
            for threat in (self.mean - self.sd, self.mean, self.mean + self.sd)
        )
        return low, middle, high


def estimate(skill: Skill, knowledge: Knowledge) -> Estimate:
    weights, offset = referee.blend(skill, *skill.current(knowledge, None, 0.0))
    mean, mean_square = _MOMENTS.dot(weights).tolist()
    return Estimate(mean + offset, math.sqrt(max(mean_square - mean**2, 0.0)))
