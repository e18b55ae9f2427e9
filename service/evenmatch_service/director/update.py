"""Learning from one result: a Gaussian update of the skill and of the offset on the content."""

import math
from typing import NamedTuple

from evenmatch_service.director import parameters as at
from evenmatch_service.director import sensitivity
from evenmatch_service.director.attribution import Attribution, attribute, remember
from evenmatch_service.director.content import Rating
from evenmatch_service.director.context import Context
from evenmatch_service.director.forecast import Forecast, Meeting, forecast
from evenmatch_service.director.lesson import ContentLesson, EffectsLesson, Lesson
from evenmatch_service.director.maths import attenuation, clip, dot, sigmoid
from evenmatch_service.director.model import Model
from evenmatch_service.director.skill import Skill

_VARIED = -1.0
_MARGIN_INFORMATION = 1.0 / 3.0
"""Fisher's, about the centre of a logistic distribution, from one draw that is seen in full."""
_LARGEST_SHRINKAGE = 0.7
_NO_CONTENT = Attribution()


class Observation(NamedTuple):
    tag: int
    rating: Rating | None
    opponent_level: float
    ally_level: float | None
    """None, not 0, in a game without an ally."""
    score: float
    """1 for a win and 0 for a loss."""
    margin: float | None = None
    weight: float = 1.0
    """Under 1 for a result that may not have been honestly played."""
    context: Context | None = None

    @property
    def in_party(self) -> bool:
        return self.context is not None and self.context.party_size > 1


class _Surprise(NamedTuple):
    """A result beside its prediction. The fields that a `Lesson` has mean the same here."""

    odds: Forecast
    chance: float
    residual: float
    information: float
    gradient: list[float]
    worth: float
    """To the player, in wins or losses. The game hears it as one, so that no one's say can grow."""
    own_attenuation: float
    """The derivative of the predicted log-odds in the player's own lead."""


def observe(skill: Skill, model: Model, seen: Observation, slot: int) -> Lesson:
    """Updates the skill in place."""
    skill.turn_to(seen.tag, model)
    is_one_sided = skill.is_one_sided
    surprise = _compare(skill, model, seen)
    blame, content, practised = _NO_CONTENT, None, 1.0
    if meeting := surprise.odds.meeting:
        blame = attribute(skill, model, meeting, seen.score, surprise.chance)
        features = seen.context.features if seen.context else {}
        content = _content_lesson(skill, model, surprise, meeting, blame, slot, features)
        # Progress through contents cannot be told from practice. Coming back to one can.
        unfamiliarity = 1.0 if meeting.offset.is_unbeaten else meeting.unfamiliarity
        practised = 1.0 - max(blame.youth, unfamiliarity)
    residual, information = _learn(skill, model, seen, surprise, blame)
    surprise.gradient[at.PRACTICE_GAIN] *= practised

    steepness = attenuation(surprise.odds.variance) * model.slope
    return Lesson(
        seen.opponent_level,
        seen.score,
        surprise.chance,
        residual,
        information,
        surprise.gradient,
        dot(surprise.gradient, model.parameters),
        weight=blame.game_weight,
        mix_weight=blame.mix_weight,
        margin=seen.margin if blame.withheld < 0.5 else None,
        is_first=skill.encounter_count == 1,
        is_one_sided=is_one_sided,
        content=content,
        effects=_effects_lesson(seen.context, seen.rating, model, steepness)
        if seen.context
        else None,
    )


def revise(skill: Skill, model: Model, residual: float) -> None:
    """Adds to the residual of a result that has been learned from already."""
    k = attenuation(model.slope**2 * skill.variance)
    skill.mean += k * model.slope * skill.variance * residual
    skill.jump_odds = skill.jump_odds._replace(down=0.0)


def _compare(skill: Skill, model: Model, seen: Observation) -> _Surprise:
    odds = forecast(skill, model, seen.rating, seen.in_party)
    if seen.context:
        odds = seen.context.around(odds, model)
    k = attenuation(odds.variance)
    difficulty = model.curve.difficulty(seen.opponent_level, seen.ally_level)
    # The update leaves out the least chance, or endless wins would raise skill without end.
    raw_chance = sigmoid(k * (odds.lead - model.slope * difficulty))
    information = seen.weight * raw_chance * (1.0 - raw_chance)
    return _Surprise(
        odds,
        odds.win_chance(difficulty, model),
        seen.weight * (seen.score - raw_chance),
        information,
        sensitivity.gradient(skill, model, odds, seen.opponent_level, seen.ally_level),
        skill.dispersion.worth(k * k * odds.variance * information, model.config),
        k * seen.context.share if seen.context else k,
    )


def _learn(
    skill: Skill, model: Model, seen: Observation, surprise: _Surprise, blame: Attribution
) -> tuple[float, float]:
    """Updates the player's terms. Returns the residual and information, with the margin's."""
    odds, chance, residual, information, gradient, worth, own = surprise
    config, score, kept = model.config, seen.score, 1.0 - blame.withheld
    held_before, gain = skill.mean + skill.hold, own * model.slope * skill.variance
    excess = _margin_excess(skill, model, seen, chance if score else 1.0 - chance)
    if excess:
        residual += _spend_margin(skill, model, excess, gain * kept)
        information += model.margin_trust**2 * (_MARGIN_INFORMATION - information)
    step = _move_skill(
        skill, model, odds, gradient, gain, worth * residual, worth * information, kept
    )
    if seen.in_party:
        party_gain = own * model.slope * skill.party_variance(config)
        skill.party_offset += party_gain * kept * worth * residual
        skill.party_certainty += party_gain**2 * kept * worth * information
    if meeting := odds.meeting:
        offset_gain = own * meeting.offset.variance
        meeting.offset.mean += offset_gain * worth * surprise.residual
        meeting.offset.variance -= offset_gain**2 * worth * surprise.information
        meeting.offset.moved += step
        skill.withhold(meeting.offset, blame.withheld, model)
        remember(skill, model, meeting, score, blame.contested)

    weight = seen.weight * blame.relevance
    skill.jump_odds = skill.jump_odds.after(score, chance, weight, config.skill_jumps)
    skill.dispersion = skill.dispersion.after(score, chance, config)
    _move_on(skill, model, seen.weight * kept, seen.in_party)
    skill.win_count += score
    skill.hold = max(held_before - skill.mean, 0.0) if score and excess else 0.0
    return residual, information


def _effects_lesson(
    context: Context, rating: Rating | None, model: Model, steepness: float
) -> EffectsLesson:
    """Only what differs between plays of one content speaks of a feature.

    Otherwise gear that rises through a campaign, or a party that is needed for a raid, would take
    the blame for those contents.
    """
    usual = rating.features if rating else {}
    gradient = {
        name: steepness * (context.features.get(name, 0.0) - usual.get(name, 0.0))
        for name in (*context.features, *usual)
    }
    return EffectsLesson(gradient, steepness * (context.effect - model.effects.total(usual)))


def _content_lesson(
    skill: Skill,
    model: Model,
    surprise: _Surprise,
    meeting: Meeting,
    blame: Attribution,
    slot: int,
    features: dict[str, float],
) -> ContentLesson:
    # The better the player's own offset is known, the less their result says of the content.
    widest = meeting.others_share * model.offset_sd**2
    reliance = min((meeting.offset.variance + 1e-6) / (widest + 1e-6), 1.0)
    k = attenuation(surprise.odds.variance - meeting.variance)
    information = surprise.information * reliance * k * k
    # Without this, a campaign that gets harder would read as every player getting worse.
    rise = -blame.youth * meeting.unfamiliarity * meeting.others_share * model.slope * skill.drifted
    return ContentLesson(
        skill.content,
        slot,
        meeting.difficulty,
        meeting.variance,
        information * rise - reliance * k * surprise.residual,
        information,
        blame.contested,
        meeting.difficulty - skill.neighbourhood,
        meeting.unfamiliarity,
        features,
        meeting.offset.try_count,
        meeting.offset.losses_in_a_row,
    )


def _margin_excess(skill: Skill, model: Model, seen: Observation, chance: float) -> float:
    """How many wins the margin would add, if margins could be trusted in full."""
    if seen.margin is None or seen.margin == skill.sole_margin:
        return 0.0
    skill.sole_margin = seen.margin if skill.sole_margin is None else _VARIED
    excess = model.knowledge.margins(bool(seen.score)).excess(seen.margin, chance)
    distrust = model.config.margin_distrust * sum(skill.jump_odds)
    return (excess if seen.score else -excess) / (1.0 + distrust)


def _spend_margin(skill: Skill, model: Model, excess: float, gain: float) -> float:
    """The residual that a margin adds. The budget keeps a style of play from passing for skill."""
    budget, before = model.config.margin_budget, skill.margin_total
    skill.margin_total = clip(before + model.margin_trust * excess, -budget, budget)
    if abs(skill.margin_total) < budget:
        skill.sensitivities[at.MARGIN_TRUST] += gain * excess
    return skill.margin_total - before


def _move_skill(
    skill: Skill,
    model: Model,
    odds: Forecast,
    gradient: list[float],
    gain: float,
    residual: float,
    information: float,
    kept: float,
) -> float:
    """Returns the step of the mean."""
    step = gain * residual
    # Part of the doubt is still about where the player began, and settling that is not drift.
    initial = skill.sensitivities[at.NEWCOMER_MEAN] * model.newcomer_sd**2 / skill.variance
    drift = step * (1.0 - clip(initial, 0.0, 1.0))
    skill.drifted = model.config.drift_decay * skill.drifted + drift
    information *= kept
    if gain * gain * information > _LARGEST_SHRINKAGE * skill.variance:
        information = _LARGEST_SHRINKAGE * skill.variance / (gain * gain)
    sensitivity.follow(skill, model, odds, gradient, gain, kept * residual, information)
    skill.mean += step
    skill.variance -= gain * gain * information
    return step


def _move_on(skill: Skill, model: Model, share: float, in_party: bool) -> None:
    """Lets that share of an encounter pass: skill wanders, may have jumped, and is practised."""
    config = model.config
    drift = share * model.drift_sd**2
    jump = skill.jump_odds.variance(config.skill_jumps)
    practice = share * math.exp(-skill.encounter_count / config.practice_encounters)
    practice /= config.practice_encounters
    skill.encounter_count += 1
    if in_party:  # A change may be a teammate's doing, and must not reach the solo game.
        skill.party_certainty = max(skill.party_certainty - drift - jump, 0.0)
        skill.party_drift += drift
        skill.party_offset += practice * model.practice_gain
    else:
        skill.widen(drift + jump, config)
        if skill.variance < config.largest_skill_sd**2:
            skill.variance_sensitivities[at.LOG_DRIFT_SD] += 2.0 * drift
        skill.mean += practice * model.practice_gain
        skill.sensitivities[at.PRACTICE_GAIN] += practice
    skill.basis = dot(skill.sensitivities, model.parameters)
