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


def observe(skill: Skill, model: Model, seen: Observation, slot: int, credit: float) -> Lesson:
    """Updates the skill in place. `credit`, in [0, 1], is the player's say in the game."""
    config, score, context = model.config, seen.score, seen.context
    skill.turn_to(seen.tag, model)
    is_one_sided = skill.is_one_sided
    held_before = skill.mean + skill.hold
    in_party = context is not None and context.party_size > 1
    odds = forecast(skill, model, seen.rating, in_party)
    if context:
        odds = context.around(odds, model)
    k, difficulty = attenuation(odds.variance), model.curve.difficulty(*seen[2:4])
    gradient = sensitivity.gradient(skill, model, odds, seen.opponent_level, seen.ally_level)
    # The update leaves out the least chance, or endless wins would raise skill without end.
    raw_chance = sigmoid(k * (odds.lead - model.slope * difficulty))
    residual = seen.weight * (score - raw_chance)
    information = seen.weight * raw_chance * (1.0 - raw_chance)
    chance = odds.win_chance(difficulty, model)
    # The game hears a score as it would a win or a loss, so that no player's say can grow.
    worth = skill.dispersion.worth(k * k * odds.variance * information, config)
    skill.dispersion = skill.dispersion.after(score, chance, config)

    own = k * context.share if context else k
    gain = own * model.slope * skill.variance
    blame, content = Attribution(), None
    if meeting := odds.meeting:
        blame = attribute(skill, model, meeting, score, chance)
        content = _content_lesson(skill, model, odds, meeting, blame, slot, residual, information)
        offset_gain = own * meeting.offset.variance
        meeting.offset.mean += offset_gain * worth * residual
        meeting.offset.variance -= offset_gain**2 * worth * information
        # The order in which contents are first met cannot be told from practice.
        gradient[at.PRACTICE_GAIN] *= 1.0 - max(blame.youth, meeting.unfamiliarity)

    kept = 1.0 - blame.withheld
    excess = _margin_excess(skill, model, seen, chance if score else 1.0 - chance)
    if excess:
        residual += _spend_margin(skill, model, excess, gain * kept)
        information += model.margin_trust**2 * (_MARGIN_INFORMATION - information)
    step = _move_skill(
        skill, model, odds, gradient, gain, worth * residual, worth * information, kept
    )
    if in_party:
        party_gain = own * model.slope * skill.party_variance(config)
        skill.party_offset += party_gain * kept * worth * residual
        skill.party_certainty += party_gain**2 * kept * worth * information
    if meeting:
        meeting.offset.moved += step
        skill.withhold(meeting.offset, blame.withheld, model)
        remember(skill, model, meeting, score, blame.contested)

    weight = seen.weight * blame.relevance
    skill.jump_odds = skill.jump_odds.after(score, chance, weight, config.skill_jumps)
    if not in_party:
        practised = blame.relevance * gradient[at.PRACTICE_GAIN]
        _learn_aptitude(skill, model, practised, worth * residual, worth * information)
    _move_on(skill, model, seen.weight * kept, in_party)
    skill.win_count += score
    skill.hold = max(held_before - skill.mean, 0.0) if score and excess else 0.0

    sensitivity.discount_curve(gradient, model)
    count = skill.encounter_count
    is_sampled = count <= config.margins_in_full or count % config.margin_thinning == 0
    in_mix = 1.0 if count <= config.campaign_encounters else credit
    return Lesson(
        seen.opponent_level,
        score,
        chance,
        residual,
        information,
        gradient,
        dot(gradient, model.parameters),
        weight=credit * blame.game_weight,
        mix_weight=in_mix * blame.mix_weight,
        margin=seen.margin if is_sampled and credit * kept > 0.5 else None,
        is_first=count == 1,
        is_one_sided=is_one_sided,
        content=content,
        effects=_effects_lesson(context, k * model.slope) if context else None,
    )


def revise(skill: Skill, model: Model, residual: float) -> None:
    """Adds to the residual of a result that has been learned from already."""
    k = attenuation(model.slope**2 * skill.variance)
    skill.mean += k * model.slope * skill.variance * residual
    skill.jump_odds = skill.jump_odds._replace(down=0.0)


def _effects_lesson(context: Context, steepness: float) -> EffectsLesson:
    gradient = {name: steepness * value for name, value in context.features.items()}
    return EffectsLesson(gradient, steepness * context.effect)


def _content_lesson(
    skill: Skill,
    model: Model,
    odds: Forecast,
    meeting: Meeting,
    blame: Attribution,
    slot: int,
    residual: float,
    information: float,
) -> ContentLesson:
    # The better the player's own offset is known, the less their result says of the content.
    widest = meeting.others_share * model.offset_sd**2
    reliance = min((meeting.offset.variance + 1e-6) / (widest + 1e-6), 1.0)
    k = attenuation(odds.variance - meeting.variance)
    information *= reliance * k * k
    # Without this, a campaign that gets harder would read as every player getting worse.
    rise = -blame.youth * meeting.unfamiliarity * meeting.others_share * model.slope * skill.drifted
    return ContentLesson(
        skill.content,
        slot,
        meeting.difficulty,
        meeting.variance,
        information * rise - reliance * k * residual,
        information,
        blame.contested,
        not meeting.rating.precision,
        meeting.unfamiliarity,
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


def _learn_aptitude(
    skill: Skill, model: Model, gradient: float, residual: float, information: float
) -> None:
    """One Newton step on the player's own gain from practice."""
    skill.aptitude_information += information * gradient**2
    step = gradient * residual / (skill.aptitude_information + model.config.aptitude_sd**-2)
    skill.aptitude += step
    skill.mean += step * skill.sensitivities[at.PRACTICE_GAIN]
    skill.drifted += step * skill.sensitivities[at.PRACTICE_GAIN]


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
        skill.mean += practice * (model.practice_gain + skill.aptitude)
        skill.drifted += practice * skill.aptitude
        skill.sensitivities[at.PRACTICE_GAIN] += practice
    skill.basis = dot(skill.sensitivities, model.parameters)
