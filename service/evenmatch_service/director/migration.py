"""Turns what the grid director learned into what this one would have.

That director wrote records of formats 1 and 2, and knowledge files of version 1. Its belief about a
skill was a probability for each cell of a grid.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evenmatch_service.director.carried import Carried
from evenmatch_service.director.config import DirectorConfig
from evenmatch_service.director.content import SLOT_COUNT, Content, Rating
from evenmatch_service.director.encounter import Brief, Encounter
from evenmatch_service.director.influence import Influence
from evenmatch_service.director.knowledge import Knowledge
from evenmatch_service.director.margins import MarginSample
from evenmatch_service.director.maths import attenuation, clip, dot, logit, sigmoid
from evenmatch_service.director.mix import UNNAMED, Mix, MixEntry
from evenmatch_service.director.opening import Levels
from evenmatch_service.director.parameters import FIRST_SEGMENT, LOG_DRIFT_SD, LOG_SLOPE, NAMES
from evenmatch_service.director.player import Player
from evenmatch_service.director.policy import Steering
from evenmatch_service.director.skill import Skill

GRID_NAMES = (
    *("log_slope", "log_drift_sd", "log_newcomer_sd", "newcomer_mean", "practice_gain"),
    *("ally_weight", "ally_bend", "log_content_sd", "margin_trust"),
    *("log_margin_scale", "log_loss_margin", "log_win_margin"),
    *NAMES[FIRST_SEGMENT:],
)
GRID_MIX = np.arange(-6.0, 6.5, 0.5)
"""The difficulties, in logits, for which its mix had a weight."""

_OLD_PLACES = [i for i, name in enumerate(GRID_NAMES) if name in NAMES]
_RETIRED_PLACES = [i for i, name in enumerate(GRID_NAMES) if name not in NAMES]
_NEW_PLACES = [NAMES.index(GRID_NAMES[i]) for i in _OLD_PLACES]
_SKILLS = -0.75 + 0.025 * np.arange(101)
_NO_MARGIN = -2.0
_DRIFT_WITH_JUMPS = math.log(1.5)
"""It had small jumps besides its drift, which the drift now has to cover."""
_USUAL_TARGET = 0.7
_HEAVIEST_MIX = 500.0
_SURE_LOGITS = 3.0


class GridSkill(NamedTuple):
    """Its fields are in the order that they were stored in."""

    weights: NDArray[Any]
    offset: float
    tangents: NDArray[Any]
    shifts: NDArray[Any]
    basis: NDArray[Any]
    plain_weights: NDArray[Any]
    sole_margin: float
    margin_odds: float
    margin_bias: float
    hold: float
    encounter_count: int
    aptitude: float
    aptitude_precision: float
    content_tag: int
    surplus: float
    seat: int
    credit: float
    credited_at: int


class GridEncounter(NamedTuple):
    serial: int
    nonce: int
    request: int
    brief: Brief
    target: float
    opponent_level: float
    ally_level: float | None
    win_chance: float
    saturated: bool
    content_estimate: tuple[float, float]
    too_hard: bool = False


def player_from_grid(
    secret: bytes,
    skill: GridSkill,
    encounters: Sequence[GridEncounter],
    begin_count: int,
    last_levels: Levels,
    config: DirectorConfig,
) -> Player:
    """Their next level must not change, so no break is assumed and no loss is presumed."""
    ally_phase = (skill.encounter_count / 20 + skill.seat / SLOT_COUNT) % 1.0
    return Player(
        secret,
        skill.seat,
        Influence(),
        _skill(skill, config) if skill.encounter_count else Skill(),
        Steering(ally_phase, last_levels),
        [_encounter(encounter, config) for encounter in encounters],
        begin_count,
        begun_at_result=begin_count,
        presumed_until=begin_count,
        carried=Carried(
            skill.content_tag,
            float(skill.shifts[-1]),
            float(skill.basis[-1]),
            skill.shifts[_RETIRED_PLACES].tolist(),
            float(skill.shifts[_RETIRED_PLACES].dot(skill.basis[_RETIRED_PLACES])),
        ),
    )


def rating_from_grid(estimate: float, precision: float, config: DirectorConfig) -> Rating:
    """A content that was rated near the ordinary must have been both won and lost."""
    evidence = min(precision, 1.0) * config.least_evidence
    return Rating(
        estimate,
        precision,
        evidence if estimate > -_SURE_LOGITS else 0.0,
        evidence if estimate < _SURE_LOGITS else 0.0,
    )


def content_from_grid(
    seat_precisions: Sequence[float], estimate: float, precision: float, config: DirectorConfig
) -> Content:
    """Its tries were not counted."""
    weights = [float(each > 0) for each in seat_precisions]
    return Content(rating_from_grid(estimate, precision, config), weights=weights)


def knowledge_from_grid(
    parameters: ArrayLike,
    covariance: ArrayLike,
    loss_margins: Sequence[float],
    win_margins: Sequence[float],
    content_mix: ArrayLike,
    config: DirectorConfig,
) -> Knowledge:
    """The caller copies the counts."""
    prior = Knowledge.new(config)
    matrix = prior.covariance
    kept = np.asarray(covariance, float)[np.ix_(_OLD_PLACES, _OLD_PLACES)]
    matrix[np.ix_(_NEW_PLACES, _NEW_PLACES)] = kept
    size = config.margin_sample_size
    return Knowledge(
        _parameters(parameters, prior.parameters),
        matrix,
        MarginSample(list(loss_margins[-size:]), 1.0 - _USUAL_TARGET),
        MarginSample(list(win_margins[-size:]), _USUAL_TARGET),
        _mix(np.asarray(content_mix, float)),
        level_mean=0.5,
        level_variance=0.15**2,
        retired=np.asarray(parameters)[_RETIRED_PLACES].tolist(),
    )


def _placed(values: ArrayLike, defaults: Sequence[float]) -> list[float]:
    placed = np.array(defaults)
    placed[_NEW_PLACES] = np.asarray(values)[_OLD_PLACES]
    return list(placed.tolist())


def _parameters(values: ArrayLike, defaults: Sequence[float]) -> list[float]:
    parameters = _placed(values, defaults)
    parameters[LOG_DRIFT_SD] += _DRIFT_WITH_JUMPS
    return parameters


def _skill(old: GridSkill, config: DirectorConfig) -> Skill:
    skills, weights = _SKILLS + old.offset, old.weights.astype(float)
    if old.sole_margin != _NO_MARGIN:
        # It blended a belief that used margins with one that did not.
        share = sigmoid(old.margin_odds)
        skills = np.concatenate([skills + old.margin_bias, skills]) + old.hold
        weights = np.concatenate([share * weights, (1.0 - share) * old.plain_weights.astype(float)])
    weights /= weights.sum()
    variance = float(weights.dot((skills - weights.dot(skills)) ** 2))
    variance = clip(variance, 0.02**2, config.largest_skill_sd**2)

    # The Gaussian is placed to meet the usual target at the same level as the grid did.
    slope, easy, hard = math.exp(old.basis[LOG_SLOPE]), -3.0, 4.0
    while hard - easy > 1e-4:
        middle = 0.5 * (easy + hard)
        chance = weights.dot(0.5 + 0.5 * np.tanh(0.5 * slope * (skills - middle)))
        easy, hard = (middle, hard) if chance > _USUAL_TARGET else (easy, middle)
    lead = logit(_USUAL_TARGET) / attenuation(slope**2 * variance)
    # It also leaned by a logit for each 6 wins of surplus past these limits.
    lean = (old.surplus - clip(old.surplus, -10.0, 20.0)) / 6.0

    zeros = [0.0] * len(NAMES)
    sensitivities = _placed(old.shifts, zeros)
    return Skill(
        mean=easy + (lead + lean) / slope,
        variance=variance,
        encounter_count=old.encounter_count,
        win_count=old.encounter_count // 2,
        sole_margin=None if old.sole_margin == _NO_MARGIN else old.sole_margin,
        sensitivities=sensitivities,
        basis=dot(sensitivities, _parameters(old.basis, zeros)),
    )


def _encounter(old: GridEncounter, config: DirectorConfig) -> Encounter:
    rating = rating_from_grid(*old.content_estimate, config) if old.brief.content else None
    fields: tuple[Any, ...] = (*old[:4], rating, *old[4:9], old.too_hard)
    return Encounter(*fields)


def _mix(weights: NDArray[Any]) -> Mix:
    """It named no contents, so its entries get tags that none has, and fade as play goes on."""
    total = float(weights.sum())
    old = zip((weights / total).tolist(), GRID_MIX.tolist(), strict=True)
    return {
        UNNAMED - 1 - i: MixEntry(share * min(total, _HEAVIEST_MIX), difficulty)
        for i, (share, difficulty) in enumerate(old)
        if share > 1e-4
    }
