"""Choosing the levels of an encounter, once it is known how difficult it should be."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from evenmatch_service.director import rungs
from evenmatch_service.director.curve import NEUTRAL_ALLY, Curve
from evenmatch_service.director.maths import clip


class Span(NamedTuple):
    """The levels that one axis may take."""

    low: float
    high: float
    rungs: Sequence[float] = ()
    """If any, the only levels that may be given, rising. A step may always reach the next one."""

    def clip(self, level: float) -> float:
        return clip(level, self.low, self.high)

    def narrowed(self, low: float, high: float) -> Span:
        if low <= self.low <= self.high <= high:
            return self
        return Span(self.clip(low), self.clip(high), self.rungs)

    def near(self, level: float | None, step: float | None) -> Span:
        return self if level is None or step is None else self.narrowed(level - step, level + step)

    def fixed_at(self, level: float | None) -> Span:
        return self if level is None else Span(level, level, self.rungs).on_rungs()

    def on_rungs(self) -> Span:
        """From the lowest to the highest rung that it allows."""
        if not self.rungs:
            return self
        allowed = rungs.open_rungs(self.rungs, self.low, self.high)
        return Span(allowed[0], allowed[-1], self.rungs)


def reach(curve: Curve, opponents: Span, allies: Span) -> tuple[float, float]:
    """The least and the greatest difficulty that the spans allow."""
    supports = curve.support(allies.low), curve.support(allies.high)
    return curve.threat(opponents.low) - max(supports), curve.threat(opponents.high) - min(supports)


def balanced_allies(curve: Curve, wanted: float, opponents: Span, allies: Span) -> Span:
    """The allies that some opponent can balance; failing any, the one that comes nearest."""
    if allies.low == allies.high:
        return allies
    ends = (curve.ally_level_for(curve.threat(level) - wanted) for level in opponents[:2])
    return allies.narrowed(*sorted(ends))


def sweep(allies: Span, phase: float, widest: float) -> float:
    """A triangle wave, as near the middle as it fits."""
    width = min(allies.high - allies.low, widest)
    bottom = clip(NEUTRAL_ALLY - width / 2.0, allies.low, allies.high - width)
    return bottom + width * abs(2.0 * (phase % 1.0) - 1.0)


def levels_for(
    curve: Curve,
    wanted: float,
    opponents: Span,
    allies: Span,
    ally_level: float,
    chance_at: Callable[[float], float],
    turn: int,
) -> rungs.Pair:
    """The pair whose difficulty is nearest to the wanted one, with an ally near `ally_level`."""
    ally_level = balanced_allies(curve, wanted, opponents, allies).clip(ally_level)
    pairs = []
    for ally in rungs.around(allies.rungs, ally_level):
        level = opponents.clip(curve.opponent_level_for(wanted + curve.support(ally)))
        pairs += [(opponent, ally) for opponent in rungs.around(opponents.rungs, level)]
    if len(pairs) == 1:
        return pairs[0]
    return rungs.pick(
        pairs, lambda pair: chance_at(curve.difficulty(*pair)), chance_at(wanted), turn
    )
