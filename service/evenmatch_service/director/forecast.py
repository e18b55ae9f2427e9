"""A player's chance of winning the content in hand, at every difficulty."""

import math
from typing import NamedTuple

from evenmatch_service.director.content import Rating
from evenmatch_service.director.maths import attenuation, sigmoid
from evenmatch_service.director.model import Model
from evenmatch_service.director.skill import Offset, Skill


class Meeting(NamedTuple):
    """The terms that a named content adds to a player's forecast."""

    rating: Rating
    difficulty: float
    variance: float
    offset: Offset
    unfamiliarity: float
    others_share: float
    """Of the game's play. An offset is relative to other contents, so an only one has none."""


class Forecast(NamedTuple):
    """A Gaussian, in logits, so that the terms of several players add."""

    lead: float
    """Over a difficulty of zero."""
    variance: float
    strength: float
    """The part of the lead that is the same on every content, in units of the level range."""
    strength_variance: float
    meeting: Meeting | None
    felt: float = 0.0
    """The part of the lead that the level is not to offset, as an upgrade's."""
    felt_variance: float = 0.0
    """How much that varies between encounters."""

    def win_chance(self, difficulty: float, model: Model) -> float:
        chance = sigmoid(attenuation(self.variance) * (self.lead - model.slope * difficulty))
        least = model.config.least_chance
        return least + (1.0 - 2.0 * least) * chance


def forecast(skill: Skill, model: Model, rating: Rating | None, in_party: bool = False) -> Forecast:
    """Call `skill.turn_to` first. There is no rating for an encounter that names no content."""
    strength, variance = skill.mean, skill.variance
    if in_party:
        strength += skill.party_offset
        variance += skill.party_variance(model.config)
    lead, variance = model.slope * strength, model.slope**2 * variance
    if rating is None:
        return Forecast(lead, variance, strength, variance, None)
    difficulty, content_variance = rating.difficulty(skill.neighbourhood, model.content_sd)
    others_share = max(1.0 - model.shares.get(skill.content, 0.0), 0.0)
    offset = skill.offsets.get(skill.content) or Offset(0.0, others_share * model.offset_sd**2)
    unfamiliarity = math.exp(-offset.try_count / model.config.familiarity_tries)
    # On a content that is most of the game, what is special to the player is simply their skill.
    general = max(1.0 - 2.0 * others_share, 0.0) * offset.mean
    return Forecast(
        lead + offset.mean - difficulty - model.first_try_cost * unfamiliarity,
        variance + offset.variance + content_variance,
        strength + general / model.slope,
        variance,
        Meeting(rating, difficulty, content_variance, offset, unfamiliarity, others_share),
    )
