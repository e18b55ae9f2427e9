"""Noticing that results have stopped fitting an estimate."""

from __future__ import annotations

import math
from typing import NamedTuple

from evenmatch_service.director.config import Jumps

_LARGEST_ODDS = 20.0


class JumpOdds(NamedTuple):
    """The odds that wins have lately become much likelier than predicted, and much less likely.

    Each is a Shiryaev-Roberts statistic: a jump may come at any result, and Bayes' rule weighs it.
    """

    up: float = 0.0
    down: float = 0.0

    def after(self, score: float, chance: float, weight: float, jumps: Jumps) -> JumpOdds:
        def updated(odds: float, factor: float) -> float:
            ratio = math.pow(factor, score) / (1.0 - chance + chance * factor)
            return min((odds + weight * jumps.chance) * math.pow(ratio, weight), _LARGEST_ODDS)

        factor = math.exp(jumps.logits)
        return JumpOdds(updated(self.up, factor), updated(self.down, 1.0 / factor))

    def allowing_for(self, chance: float) -> float:
        """The chance of a win, given that there may have been a jump either way."""
        return (chance + self.up) / (1.0 + self.up + self.down)

    def variance(self, jumps: Jumps) -> float:
        """What to add to the estimate's, so that it can follow."""
        # Squared, or the odds that luck alone gives would keep every estimate restless.
        odds = (self.up + self.down) ** 2
        return (jumps.sd * odds / (1.0 + odds)) ** 2
