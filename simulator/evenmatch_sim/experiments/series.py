"""A run of the arena as series with one value for each death."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from evenmatch_sim.arena.family_types import FamilyType
from evenmatch_sim.arena.history import History

Series: TypeAlias = NDArray[np.float64]


def spawned(history: History) -> NDArray[np.int32]:
    """The family that entered play last before each death, as an index into `families`."""
    # Between two deaths one predator leaves and one enters, so the sums differ by just those two.
    replacements = np.diff(history.living.sum(axis=1)) + history.dead[:-1]
    return np.concatenate([history.living[0, -1:], replacements]).astype(np.int32)


def attack_spawns(history: History) -> Series:
    """1 where the newest predator is of an Attack family, and 0 where it is of a Health family."""
    attacking = np.array([FamilyType.of(family).attacking for family in history.families], float)
    return attacking[spawned(history)]


def scores_by_type(history: History) -> dict[FamilyType, Series]:
    """The dead predator's fitness where it is of the type and has one, and NaN elsewhere."""
    types = np.array([FamilyType.of(family) for family in history.families])[history.dead]
    return {wanted: np.where(types == wanted, history.fitness, np.nan) for wanted in FamilyType}


def moving_mean(values: Series, before: int, after: int) -> Series:
    """Over each value and so many on either side. The window narrows at the ends."""
    totals = np.concatenate([[0.0], np.cumsum(values)])
    index = np.arange(len(values))
    start = np.maximum(index - before, 0)
    stop = np.minimum(index + after + 1, len(values))
    means: Series = (totals[stop] - totals[start]) / (stop - start)
    return means
