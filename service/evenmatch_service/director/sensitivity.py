"""The derivatives by which a result teaches the game's parameters.

A prediction depends on them directly, and through all that they have made of the player's past.
So each player carries the derivatives of their belief (recursive maximum likelihood).
"""

from evenmatch_service.director import parameters as at
from evenmatch_service.director.forecast import Forecast
from evenmatch_service.director.maths import BLUR, attenuation
from evenmatch_service.director.model import Model
from evenmatch_service.director.skill import Skill


def gradient(
    skill: Skill, model: Model, odds: Forecast, opponent_level: float, ally_level: float | None
) -> list[float]:
    """The derivative of the predicted log-odds in each parameter."""
    slope, k = model.slope, attenuation(odds.variance)
    difficulty = model.curve.difficulty(opponent_level, ally_level)
    of_difficulty = model.curve.gradient(opponent_level, ally_level)
    steepness = k * slope
    result = [steepness * (s - d) for s, d in zip(skill.sensitivities, of_difficulty, strict=True)]
    result[at.LOG_SLOPE] += steepness * (odds.strength - difficulty)

    by_variance = -0.5 * BLUR * k**3 * (odds.lead - slope * difficulty)
    for i, of_variance in enumerate(_of_variance(skill, model)):
        result[i] += by_variance * of_variance
    if meeting := odds.meeting:
        # The wider a prior, the less its term is shrunk, and the more doubt is left in it.
        shrinkage = meeting.variance / max(model.content_sd, meeting.rating.departure) ** 2
        apart = meeting.difficulty - skill.neighbourhood
        result[at.LOG_CONTENT_SD] += 2.0 * shrinkage * (by_variance * meeting.variance - k * apart)
        offset = meeting.offset
        shrinkage = min(offset.variance / (meeting.others_share * model.offset_sd**2 + 1e-9), 1.0)
        apart = offset.mean - slope * offset.withheld
        result[at.LOG_OFFSET_SD] += 2.0 * shrinkage * (by_variance * offset.variance + k * apart)
        result[at.FIRST_TRY_COST] -= k * meeting.unfamiliarity
    return result


def follow(
    skill: Skill,
    model: Model,
    odds: Forecast,
    of_log_odds: list[float],
    gain: float,
    residual: float,
    information: float,
) -> None:
    """Differentiates the update of a belief by `gain * residual`. Call it before that update."""
    pull = gain * information
    skill.sensitivities = [
        s - pull * g for s, g in zip(skill.sensitivities, of_log_odds, strict=True)
    ]
    by_variance = -0.5 * BLUR * attenuation(odds.variance) ** 2
    for i, of_variance in enumerate(_of_variance(skill, model)):
        of_log_gain = skill.variance_sensitivities[i] / skill.variance + by_variance * of_variance
        of_log_gain += i == at.LOG_SLOPE
        skill.sensitivities[i] += gain * residual * of_log_gain
        skill.variance_sensitivities[i] -= 2.0 * gain * pull * of_log_gain


def _of_variance(skill: Skill, model: Model) -> list[float]:
    """The derivatives of the skill's variance, in squared logits."""
    scale = model.slope**2
    result = [scale * each for each in skill.variance_sensitivities]
    result[at.LOG_SLOPE] += 2.0 * scale * skill.variance
    return result
