"""The chance of an outcome at each skill on the grid."""

import math

import numpy as np

from evenmatch_kernels import kernel
from evenmatch_service.director.grid import CELL_COUNT, SKILLS
from evenmatch_service.director.parameters import (
    LOG_LOSS_MARGIN,
    LOG_MARGIN_SCALE,
    LOG_WIN_MARGIN,
    MARGIN_TRUST,
    UPSET_CHANCE,
    Floats,
    Stored,
)

# The rows of a table: the likelihood, the derivative of its logarithm in the logit, and then
# in each parameter from MARGIN_TRUST to LOG_WIN_MARGIN.
VALUE, BY_LOGIT = 0, 1
ROW_OF_PARAMETER = 2 - MARGIN_TRUST
_ROW_COUNT = ROW_OF_PARAMETER + LOG_WIN_MARGIN + 1

_LARGEST_LOGIT = 60.0


@kernel()
def tabulate(
    parameters: Stored, steepness: float, even_skill: float, won: bool, low: float, high: float
) -> Floats:
    """`even_skill` is the place on the grid that wins half of the time.

    The margin ranked between `low` and `high` among its kind, which puts the size of the hidden
    result between two bounds. The ranks 0 and 1 leave only who won. A margin that is not
    trusted is `blind`: its rank is uniform whatever the skill.
    """
    earned = 1.0 - 2.0 * UPSET_CHANCE
    trust = parameters[MARGIN_TRUST]
    side = LOG_WIN_MARGIN if won else LOG_LOSS_MARGIN
    typical, scale = math.exp(parameters[side]), math.exp(parameters[LOG_MARGIN_SCALE])
    least, least_by_side = _size_at_rank(low, typical, scale)
    most, most_by_side = _size_at_rank(high, typical, scale)
    least_odds, most_odds = math.exp(least), math.exp(most)
    width, sign = high - low, 1.0 if won else -1.0
    table = np.zeros((_ROW_COUNT, CELL_COUNT))
    for i in range(CELL_COUNT):
        against = math.exp(min(sign * steepness * (even_skill - SKILLS[i]), _LARGEST_LOGIT))
        at_all = 1.0 / (1.0 + against)
        past_least = 1.0 / (1.0 + against * least_odds)
        past_most = 1.0 / (1.0 + against * most_odds)
        at_least, at_most = past_least * (1.0 - past_least), past_most * (1.0 - past_most)
        blind, informed = width * at_all, past_least - past_most
        value = earned * (blind + trust * (informed - blind)) + width * UPSET_CHANCE
        rise = (1.0 - trust) * blind * (1.0 - at_all) + trust * (at_least - at_most)
        trusted = earned * trust / value
        table[VALUE, i] = value
        table[BY_LOGIT, i] = sign * earned * rise / value
        table[ROW_OF_PARAMETER + MARGIN_TRUST, i] = earned * (informed - blind) / value
        table[ROW_OF_PARAMETER + LOG_MARGIN_SCALE, i] = trusted * (
            at_most * most - at_least * least
        )
        table[ROW_OF_PARAMETER + side, i] = trusted * (
            at_most * most_by_side - at_least * least_by_side
        )
    return table


@kernel()
def of_result(steepness: float, even_skill: float, won: bool) -> Stored:
    """The VALUE row alone, for an encounter without a margin."""
    sign = 1.0 if won else -1.0
    chances = np.zeros(CELL_COUNT, np.float32)
    for i in range(CELL_COUNT):
        against = math.exp(min(sign * steepness * (even_skill - SKILLS[i]), _LARGEST_LOGIT))
        chances[i] = UPSET_CHANCE + (1.0 - 2.0 * UPSET_CHANCE) / (1.0 + against)
    return chances


@kernel()
def _size_at_rank(rank: float, typical: float, scale: float) -> tuple[float, float]:
    """A quantile of the positive part of a logistic, and its derivative in log(typical)."""
    if rank >= 1.0:
        return 4.0 * _LARGEST_LOGIT, 0.0
    odds = typical * rank / (1.0 - rank)
    return scale * math.log1p(odds), scale * odds / (1.0 + odds)
