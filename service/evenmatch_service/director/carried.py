"""The part of a migrated player's skill that cannot be worked out from their record alone."""

from typing import NamedTuple

from evenmatch_service.director.content import Rating
from evenmatch_service.director.maths import attenuation, clip, dot, logit
from evenmatch_service.director.model import Model
from evenmatch_service.director.skill import Skill
from evenmatch_service.game.direction import Direction


class Carried(NamedTuple):
    """The grid director also revised a skill by news of the last content, and of margins.

    Under `preserve`, it also gave a lower level on a content that it knew little of.
    """

    content: int
    content_sensitivity: float
    content_basis: float
    margin_sensitivities: list[float]
    """In the parameters that `Knowledge.retired` keeps."""
    margin_basis: float

    def correction(
        self, skill: Skill, model: Model, direction: Direction, tag: int, rating: Rating | None
    ) -> float:
        """What to add to the mean, once, before the player's first encounter under this model."""
        news = 0.0
        if retired := model.knowledge.retired:
            news += dot(self.margin_sensitivities, retired) - self.margin_basis
        if rating and tag == self.content:
            difficulty, _ = rating.difficulty(0.0, model.content_sd)
            news += self.content_sensitivity * (difficulty - self.content_basis)
        usual = dot(skill.sensitivities, model.parameters) - skill.basis
        most = model.config.largest_correction
        correction = clip(usual + news, -most, most) - clip(usual, -most, most)
        if rating and direction.content == "preserve":
            _, variance = rating.difficulty(0.0, model.content_sd)
            lead = logit(direction.target(skill.encounter_count)) / model.slope
            correction -= lead / attenuation(variance) - lead
        return correction
