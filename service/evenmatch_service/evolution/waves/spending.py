"""The ways to spend a budget as fully as the costs allow."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

MAX_STEPS = 1 << 18
"""A budget is searched in steps that divide every cost, unless that would take more than this."""


def exactly(amount: float) -> Fraction:
    """The number as it was written, so that three costs of 0.1 make 0.3."""
    return Fraction(str(float(amount)))


class Purse:
    """What is left of a budget. Buying only what `can_buy` allows spends the most that can be."""

    def __init__(self, costs: Sequence[float], budget: float) -> None:
        """No cost may be above the budget."""
        amounts, whole = list(map(exactly, costs)), exactly(budget)
        unit = Fraction(1, math.lcm(*(amount.denominator for amount in amounts)))
        step = max(unit * math.gcd(*(int(a / unit) for a in amounts)), whole / MAX_STEPS)
        self._prices = [math.ceil(amount / step) for amount in amounts]
        self._totals = _totals(self._prices, whole // step)
        self._left = len(self._totals.rstrip("0")) - 1
        self.spendable = float(self._left * step)

    def can_buy(self, species: int) -> bool:
        rest = self._left - self._prices[species]
        return rest >= 0 and self._totals[rest] == "1"

    def buy(self, species: int) -> None:
        self._left -= self._prices[species]


def _totals(prices: Sequence[int], most: int) -> str:
    """Has a 1 at each total, up to `most`, that some of these prices add up to."""
    totals, mask = 1, (2 << most) - 1
    for price in set(prices):
        for doubling in range((most // price).bit_length()):
            totals |= (totals << (price << doubling)) & mask
    return f"{totals:b}"[::-1]
