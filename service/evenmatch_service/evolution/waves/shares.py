"""The share of a budget that each species should have, given how it does for its cost."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean

EVEN_PART = 1 / 3
"""Of a budget, split evenly whatever the scores, so that waves are varied and a change shows."""
SHARPNESS = 12
"""A species that is a tenth behind the best has a third of its weight."""
_LEAST_WEIGHT = 1e-9


def weights_of(worths: Sequence[float | None], lean: float) -> list[float]:
    """A worth is fitness for cost, in any unit. One that is not known is taken as the average.

    The best has a weight of 1. So have all if `lean` is 0, and it is 1 to lean fully.
    """
    known = [worth for worth in worths if worth is not None] or [0.0]
    best, average = max(known), fmean(known)
    scale = abs(best) or -min(known) or 1.0
    gaps = (best - (average if worth is None else worth) for worth in worths)
    return [max(1 - lean + lean * (1 + gap / scale) ** -SHARPNESS, _LEAST_WEIGHT) for gap in gaps]


def shares_of(weights: Sequence[float], max_shares: Sequence[float]) -> list[float]:
    """They add up to 1. What a species may not take goes to the others, by weight."""
    caps = stretched(max_shares)
    shares = [min(EVEN_PART / len(caps), cap) for cap in caps]
    left, weight_left = 1 - sum(shares), sum(weights)
    for i in sorted(range(len(caps)), key=lambda i: (caps[i] - shares[i]) / weights[i]):
        extra = min(caps[i] - shares[i], left * weights[i] / weight_left)
        shares[i] += extra
        left -= extra
        weight_left -= weights[i]
    return shares


def stretched(max_shares: Sequence[float]) -> list[float]:
    """If they add up to less than 1, all are raised in proportion, since a budget is spent."""
    total = min(sum(max_shares), 1)
    return [share / total for share in max_shares]
