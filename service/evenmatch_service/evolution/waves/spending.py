"""The ways to spend a budget as fully as the costs allow."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

MOST_STEPS = 25
"""Costs are round if all are multiples of one step, and the cheapest is at most this many."""


def exactly(amount: float) -> Fraction:
    """The number as it was written, so that three costs of 0.1 make 0.3."""
    return Fraction(str(float(amount)))


def in_steps(costs: Sequence[float]) -> tuple[float, list[int]]:
    """A step, and each cost in whole steps. Costs that are not round are rounded up."""
    amounts = list(map(exactly, costs))
    step = max(_common_step(amounts), min(amounts) / MOST_STEPS)
    return float(step), [math.ceil(amount / step) for amount in amounts]


def _common_step(amounts: Sequence[Fraction]) -> Fraction:
    unit = Fraction(1, math.lcm(*(amount.denominator for amount in amounts)))
    return unit * math.gcd(*(amount // unit for amount in amounts))


class Purse:
    """What is left of a budget. Buy what `can_buy` allows until it allows nothing.

    With round costs, that spends the most that any mix could. With others, so few mixes reach the
    very most that none could be chosen, and it leaves less than the cheapest cost.
    """

    def __init__(self, costs: Sequence[float], budget: float) -> None:
        amounts = list(map(exactly, costs))
        step = _common_step(amounts)
        self._prices = [amount // step for amount in amounts]
        self._left = exactly(budget) // step
        self._totals = None
        if min(self._prices) <= MOST_STEPS:
            self._totals = _totals(self._prices, self._left)
            self._left = self._totals.bit_length() - 1

    def prefer(self, indices: Sequence[int]) -> None:
        """If these alone can spend as much, no purchase will make another one necessary."""
        if self._totals:
            totals = _totals([self._prices[index] for index in indices], self._left)
            if totals >> self._left:
                self._totals = totals

    def can_buy(self, index: int) -> bool:
        rest = self._left - self._prices[index]
        return rest >= 0 and (self._totals is None or bool(self._totals >> rest & 1))

    def buy(self, index: int) -> None:
        self._left -= self._prices[index]


def _totals(prices: Sequence[int], most: int) -> int:
    """Has a bit set for each total, up to `most`, that these prices can add up to."""
    totals, mask = 1, (2 << most) - 1
    for price in prices:
        for doubling in range((most // price).bit_length()):
            totals |= (totals << (price << doubling)) & mask
    return totals
