"""Statistics that hold however often one looks, and whenever one stops."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

_TIGHTEST_AT = 2500 / 8.2
"""Intervals are at their narrowest, beside a fixed test's, at two arms of 5,000 players."""
_POWER_Z = 0.8416
"""Four chances in five."""
_SHARE_PRIOR_WEIGHT = 100.0


class Sample(NamedTuple):
    """One figure for one arm, among the players who entered in one phase."""

    player_count: int
    value: float
    variance: float
    """Of the value."""


class Difference(NamedTuple):
    value: float
    low: float
    high: float


def difference(pairs: Iterable[tuple[Sample, Sample]], alpha: float) -> Difference | None:
    """Of an arm from the control, each pair in that order. None if there is nothing to compare.

    Players are compared only with those of their own phase. Early players differ from later ones,
    and an arm that has grown has more of the later.
    """
    weighted = [(pair_size(a.player_count, c.player_count), a, c) for a, c in pairs]
    if not (size := sum(weight for weight, _, _ in weighted)):
        return None
    value = sum(weight * (a.value - c.value) for weight, a, c in weighted) / size
    variance = sum(weight**2 * (a.variance + c.variance) for weight, a, c in weighted) / size**2
    reach = critical_value(size, alpha) * math.sqrt(variance)
    return Difference(value, value - reach, value + reach)


def pair_size(count: float, other_count: float) -> float:
    """The size of one sample whose mean is as well known as the difference of these two."""
    return count * other_count / (count + other_count) if count and other_count else 0.0


def critical_value(size: float, alpha: float) -> float:
    """In standard errors: the asymptotic confidence sequence of Waudby-Smith and others (2024)."""
    time = size / _TIGHTEST_AT
    return math.sqrt((1 + 1 / time) * math.log((1 + time) / alpha**2))


def size_to_find(effect: float, sd: float, alpha: float) -> float:
    """The pair size at which a true difference of `effect` is found four times in five."""
    size = 1.0
    while (critical_value(size, alpha) + _POWER_Z) * sd / math.sqrt(size) > effect:
        size *= 1.02
    return size


def mismatch_evidence(counts: Mapping[str, int], shares: Mapping[str, float]) -> float:
    """The log odds that players did not come by these shares, against that they did.

    It is a Dirichlet mixture, so by chance it ever passes log(x) once in x times at most.
    """
    weight = _SHARE_PRIOR_WEIGHT
    evidence = math.lgamma(weight) - math.lgamma(weight + sum(counts.values()))
    for arm, count in counts.items():
        if count:
            prior = weight * shares[arm]
            evidence += math.lgamma(prior + count) - math.lgamma(prior)
            evidence -= count * math.log(shares[arm])
    return evidence
