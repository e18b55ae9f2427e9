"""The places of the numbers that are learned about a game, and their prior."""

from functools import cache
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenmatch_service.director.config import DirectorConfig

Floats = NDArray[np.float64]

SEGMENT_COUNT: Final = 16
"""The straight pieces of the difficulty curve."""

# What must stay positive is held as a logarithm.
_SCALARS: Final = (
    "log_slope",
    "log_drift_sd",
    "log_newcomer_sd",
    "log_content_sd",
    "log_offset_sd",
    "newcomer_mean",
    "practice_gain",
    "ally_weight",
    "ally_bend",
    "margin_trust",
    "first_try_cost",
)
(
    LOG_SLOPE,
    LOG_DRIFT_SD,
    LOG_NEWCOMER_SD,
    LOG_CONTENT_SD,
    LOG_OFFSET_SD,
    NEWCOMER_MEAN,
    PRACTICE_GAIN,
    ALLY_WEIGHT,
    ALLY_BEND,
    MARGIN_TRUST,
    FIRST_TRY_COST,
    FIRST_SEGMENT,
) = range(len(_SCALARS) + 1)
SHAPING_COUNT: Final = 3
"""The first parameters change the variance of a belief about skill, as well as its mean."""
NAMES: Final = (*_SCALARS, *(f"log_steepness_{i}" for i in range(SEGMENT_COUNT)))


class GamePrior(NamedTuple):
    mean: Floats
    covariance: Floats
    least: Floats
    most: Floats


@cache
def prior_of(config: DirectorConfig) -> GamePrior:
    priors = [getattr(config, name) for name in _SCALARS] + [config.log_steepness] * SEGMENT_COUNT
    mean, sd, least, most = np.array(priors).T
    levels = np.arange(SEGMENT_COUNT) / SEGMENT_COUNT
    apart = np.abs(levels[:, None] - levels)
    correlation = np.eye(len(NAMES))
    correlation[FIRST_SEGMENT:, FIRST_SEGMENT:] = np.exp(-apart / config.curve_smoothness)
    return GamePrior(mean, correlation * np.outer(sd, sd), least, most)
