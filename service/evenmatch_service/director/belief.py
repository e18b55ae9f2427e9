"""The filter that follows one player's skill, and the derivatives that let the game learn.

`weights` is a probability for each cell of the grid. Two more arrays say how it would differ had
the game's parameters been other than they were:

- `tangents`, of shape (SHAPING_COUNT, CELL_COUNT), holds its exact derivatives in the parameters
  that change its shape. Summaries will not do for these: with them the slope is overestimated.
- `shifts` holds the derivative of its mean in every column.
"""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from evenmatch_kernels import kernel
from evenmatch_service.director.grid import CELL, CELL_COUNT, SKILLS
from evenmatch_service.director.likelihood import BY_LOGIT, ROW_OF_PARAMETER, VALUE
from evenmatch_service.director.parameters import (
    COLUMN_COUNT,
    LOG_DRIFT_SD,
    LOG_SLOPE,
    LOG_WIN_MARGIN,
    MARGIN_TRUST,
    SHAPING_COUNT,
    Floats,
    Stored,
)

_JUMP_SIZE = 0.085
"""The mean size of a sudden change of skill."""
_JUMPS_PER_VARIANCE = 200.0
"""Ties the chance of a jump to the drift: 2% an encounter at a drift sd of 0.01."""
_RESTART_CHANCE = 0.00015
"""Each encounter, that the past says nothing: the player was not trying, or is someone else now.

It is not learned, since no game's history may rule this out.
"""


@kernel()
def update(
    weights: Stored,
    tangents: Stored,
    shifts: Stored,
    table: Floats,
    steepness: float,
    lead: float,
    gradient: Floats,
) -> Floats:
    """Applies Bayes' rule in place, and returns the score of the outcome in each column.

    The score is the derivative of the outcome's log-probability given the player's whole past.
    `table` is the likelihood, `gradient` the derivative of the difficulty, and `lead` turns a
    place on the grid into skill less difficulty.
    """
    total = _dot(weights, table[VALUE])
    for i in range(CELL_COUNT):
        tangents[LOG_SLOPE, i] += weights[i] * table[BY_LOGIT, i] * steepness * (SKILLS[i] + lead)
        weights[i] *= table[VALUE, i] / total
        for column in range(SHAPING_COUNT):
            tangents[column, i] *= table[VALUE, i] / total

    score = np.zeros(COLUMN_COUNT)
    for column in range(SHAPING_COUNT):
        score[column] = _centre(tangents[column], weights)
        shifts[column] = _dot(tangents[column], SKILLS)
    on_score, on_mean = _effects(weights, table[BY_LOGIT])
    for column in range(SHAPING_COUNT, COLUMN_COUNT):
        by_logit = steepness * (shifts[column] - gradient[column])
        score[column] = by_logit * on_score
        shifts[column] += by_logit * on_mean
    for column in range(MARGIN_TRUST, LOG_WIN_MARGIN + 1):
        on_score, on_mean = _effects(weights, table[ROW_OF_PARAMETER + column])
        score[column] += on_score
        shifts[column] += on_mean
    return score


@kernel()
def drift(weights: Stored, tangents: Stored, drift_sd: float) -> None:
    """Lets one encounter pass, in place: skill wanders a little and, rarely, jumps."""
    variance = drift_sd * drift_sd
    change = np.zeros(CELL_COUNT)
    for i in range(CELL_COUNT):
        change[i] = -weights[i]
    total = _spread(weights, variance)
    for i in range(CELL_COUNT):
        weights[i] /= total
        change[i] += weights[i]
        weights[i] += _RESTART_CHANCE * (1.0 / CELL_COUNT - weights[i])
    for column in range(SHAPING_COUNT):
        _spread(tangents[column], variance)
        _centre(tangents[column], weights)
    # The change is nearly proportional to the variance, which gives its derivative.
    for i in range(CELL_COUNT):
        tangents[LOG_DRIFT_SD, i] += 2.0 * change[i]


@kernel()
def drift_alone(weights: Stored, drift_sd: float) -> None:
    """As `drift`, for a belief that has no tangents."""
    total = _spread(weights, drift_sd * drift_sd)
    for i in range(CELL_COUNT):
        weights[i] /= total
        weights[i] += _RESTART_CHANCE * (1.0 / CELL_COUNT - weights[i])


def slide(rows: Iterable[NDArray[np.floating]], cells: int) -> None:
    """Moves beliefs and tangents up the grid, in place. What would fall off an end stays there."""
    landing = np.clip(np.arange(CELL_COUNT) + cells, 0, CELL_COUNT - 1)
    for row in rows:
        row[:] = np.bincount(landing, row, CELL_COUNT)


@kernel()
def _spread(row: Stored, variance: float) -> float:
    """Applies one step's wandering and jumps. Returns the total, less what left the grid."""
    # Passing more than a quarter to each neighbour at once would make the belief ripple.
    pass_count = int(2.0 * variance / CELL**2) + 1
    share = 0.5 * variance / CELL**2 / pass_count
    for _ in range(pass_count):
        inflow = 0.0
        for i in range(CELL_COUNT - 1):
            outflow = share * (row[i] - row[i + 1])
            row[i] += inflow - outflow
            inflow = outflow
        row[CELL_COUNT - 1] += inflow

    # A running sum from each end spreads the jumps as a Laplace distribution.
    fade = math.exp(-CELL / _JUMP_SIZE)
    from_below = np.zeros(CELL_COUNT)
    running = 0.0
    for i in range(CELL_COUNT):
        running = fade * running + row[i]
        from_below[i] = running
    running = total = 0.0
    for i in range(CELL_COUNT - 1, -1, -1):
        landed = (from_below[i] + running) * (1.0 - fade) / (1.0 + fade)
        running = fade * (running + row[i])
        row[i] += _JUMPS_PER_VARIANCE * variance * (landed - row[i])
        total += row[i]
    return total


@kernel()
def _centre(tangent: Stored, weights: Stored) -> float:
    """Makes a tangent sum to zero, as that of probabilities must. Returns its former sum."""
    total = 0.0
    for i in range(CELL_COUNT):
        total += tangent[i]
    for i in range(CELL_COUNT):
        tangent[i] -= total * weights[i]
    return total


@kernel()
def _effects(weights: Stored, values: Floats) -> tuple[float, float]:
    """The mean of the values, and their covariance with skill."""
    mean = skill = product = 0.0
    for i in range(CELL_COUNT):
        mean += weights[i] * values[i]
        skill += weights[i] * SKILLS[i]
        product += weights[i] * values[i] * SKILLS[i]
    return mean, product - mean * skill


@kernel()
def _dot(row: Stored, values: Floats) -> float:
    # numba's own dot product needs scipy.
    total = 0.0
    for i in range(CELL_COUNT):
        total += row[i] * values[i]
    return total
