"""Equations 3.1 to 3.4 of the thesis, defined for every finite input."""

from __future__ import annotations

import numpy as np

from evenmatch_service.evolution.selection import Floats

STEADY_GROWTH_RATE = 2.0
"""Equation 3.4 when total fitness does not change."""
MAX_GROWTH_RATE = 1e6


def growth_rate(total: float, previous_total: float) -> float:
    """Equation 3.4. A total of zero or less shows no trend, so it counts as steady."""
    if total <= 0:
        return STEADY_GROWTH_RATE
    return min(1 + max(previous_total, 0) / total, MAX_GROWTH_RATE)


def next_deltas(means: Floats, previous: Floats, rate: float, last_spawned: int | None) -> Floats:
    """Equations 3.2 and 3.3. Families with equal means share the better rank."""
    # Nf − R is how many families are no better than this one, itself included.
    no_better = np.searchsorted(np.sort(means), means, side="right")
    deltas = previous + rate * no_better / len(means)
    if last_spawned is not None:
        deltas[last_spawned] = 0
    return deltas


def probabilities(means: Floats, deltas: Floats) -> Floats:
    """Equation 3.1. Negative means are raised until the lowest is zero; no weight is even odds."""
    # Working in quarters keeps the largest doubles from overflowing.
    weights = means / 4 - min(means.min(), 0) / 4 + deltas / 4
    if not weights.any():
        return np.full(len(means), 1 / len(means))
    weights /= weights.max()
    result: Floats = weights / weights.sum()
    return result
