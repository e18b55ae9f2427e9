"""Choosing levels where a ladder allows only those of its rungs."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence

from evenmatch_service.director.maths import evenly_spread

Pair = tuple[float, float]
"""An opponent level and an ally level."""


def open_rungs(rungs: Sequence[float], low: float, high: float) -> Sequence[float]:
    """Those from low to high; failing any, the nearest. A fixed level is a span of no width."""
    if inside := [level for level in rungs if low <= level <= high]:
        return inside
    return [min(rungs, key=lambda level: max(low - level, level - high))]


def around(rungs: Sequence[float], level: float) -> Sequence[float]:
    """The rung on each side of the level, nearest first. With no rungs, the level itself."""
    if not rungs:
        return (level,)
    below, above = bisect_right(rungs, level) - 1, bisect_left(rungs, level)
    sides = {rungs[max(below, 0)], rungs[min(above, len(rungs) - 1)]}
    return sorted(sides, key=lambda rung: (abs(rung - level), rung))


def pick(
    pairs: Sequence[Pair], chance_at: Callable[[Pair], float], wanted: float, turn: int
) -> Pair:
    """Alternates between the pairs on each side of the wanted chance, so that the mean meets it.

    The nearest pair alone could miss by half of a wide gap for ever. Earlier pairs win ties.
    """
    chances = {pair: round(chance_at(pair) - wanted, 4) for pair in pairs}
    easier = min((p for p in pairs if chances[p] >= 0), key=chances.__getitem__, default=None)
    harder = max((p for p in pairs if chances[p] < 0), key=chances.__getitem__, default=None)
    if easier is None or harder is None:
        return min(pairs, key=lambda pair: abs(chances[pair]))
    share_of_harder = chances[easier] / (chances[easier] - chances[harder])
    return harder if evenly_spread(turn) < share_of_harder else easier
