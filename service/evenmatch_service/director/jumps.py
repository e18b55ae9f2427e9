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
        factor, fresh = math.exp(jumps.logits), weight * jumps.chance
        up = (self.up + fresh) * math.pow(_likelihood_ratio(score, chance, factor), weight)
        down = (self.down + fresh) * math.pow(_likelihood_ratio(score, chance, 1 / factor), weight)
        return JumpOdds(min(up, _LARGEST_ODDS), min(down, _LARGEST_ODDS))

    def allowing_for(self, chance: float) -> float:
        """The chance of a win, given that there may have been a jump either way."""
        return (chance + self.up) / (1.0 + self.up + self.down)

    def variance(self, jumps: Jumps) -> float:
        """What to add to the estimate's, so that it can follow."""
        # Squared, or the odds that luck alone gives would keep every estimate restless.
        odds = (self.up + self.down) ** 2
        return (jumps.sd * odds / (1.0 + odds)) ** 2


def _likelihood_ratio(score: float, chance: float, factor: float) -> float:
    """Of the result, if the odds of a win have been multiplied by the factor."""
    return math.pow(factor, score) / (1.0 - chance + chance * factor)
