"""Measures predictions against results, and ranks what was learned about contents."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenmatch_service.director.insight import content_difficulty
from evenmatch_service.director.parameters import Floats

if TYPE_CHECKING:
    from evenmatch_service.replay.log import Log
    from evenmatch_service.replay.prediction import Replayed

Z_95 = 1.96
_BIN_COUNT = 10
_LEAST_CHANCE = 1e-12
_FEWEST_PLAYERS = 10
"""With fewer, their spread says too little about chance."""
_CONTENTS_AT_EACH_END = 5


class Bin(NamedTuple):
    """The encounters whose predicted win chance was from `low` to `high`."""

    low: float
    high: float
    encounter_count: int
    predicted: float
    won: float
    dispersion: float = 1.0
    """The variance of their results, as a share of what wins and losses alone would have."""

    @property
    def chance_sd(self) -> float:
        """How far `won` strays from `predicted` by luck alone."""
        variance = self.dispersion * self.predicted * (1 - self.predicted)
        return math.sqrt(variance / self.encounter_count)


class RankedContent(NamedTuple):
    rank: int
    name: str
    difficulty: float
    """In logits, above ordinary content. So is `sd`."""
    sd: float
    encounter_count: int
    won: float


def log_losses(win_chances: Floats, won: Floats) -> Floats:
    """Of each encounter, in nats. A score is that share of a win, and the rest of a loss."""
    if_won, if_lost = -np.log(np.maximum([win_chances, 1 - win_chances], _LEAST_CHANCE))
    losses: Floats = won * if_won + (1 - won) * if_lost
    return losses


def number_names(names: Sequence[str]) -> NDArray[np.int64]:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64)


def standard_error(values: Floats, players: Sequence[str]) -> float | None:
    """Of the mean, given that one player's encounters go together. None if there are too few."""
    totals = np.bincount(number_names(players), values - values.mean())
    if len(totals) < _FEWEST_PLAYERS:
        return None
    return math.sqrt(len(totals) * totals.var(ddof=1)) / len(values)


def calibration(win_chances: Floats, won: Floats) -> list[Bin]:
    """Leaves out empty bins."""
    indices = np.minimum((win_chances * _BIN_COUNT).astype(int), _BIN_COUNT - 1)
    bins = []
    for index in np.unique(indices).tolist():
        inside = indices == index
        chances, results = win_chances[inside], won[inside]
        means = float(chances.mean()), float(results.mean()), _dispersion(chances, results)
        bins.append(Bin(index / _BIN_COUNT, (index + 1) / _BIN_COUNT, int(inside.sum()), *means))
    return bins


def _dispersion(win_chances: Floats, won: Floats) -> float:
    """If the chances are right, the two sums add up to the variance of wins and losses."""
    error, partiality = ((won - win_chances) ** 2).sum(), (won * (1 - won)).sum()
    return float(error / (error + partiality)) if partiality else 1.0


def calibration_gaps(bins: Sequence[Bin]) -> tuple[float, float]:
    """The mean gap between predicted and won, and the gap that luck alone would leave."""
    counts = [b.encounter_count for b in bins]
    gap = np.average([abs(b.predicted - b.won) for b in bins], weights=counts)
    luck = np.average([b.chance_sd for b in bins], weights=counts) * math.sqrt(2 / math.pi)
    return float(gap), float(luck)


def extreme_contents(log: Log, replayed: Replayed) -> list[RankedContent]:
    """The hardest few and the easiest few, hardest first."""
    counts, wins = Counter(log.contents), defaultdict[str, float](float)
    for name, won in zip(log.contents or (), log.won, strict=False):
        wins[name] += won
    learned = [
        (name, *content_difficulty(known.rating, replayed.model))
        for name, known in replayed.contents.items()
    ]
    learned.sort(key=lambda content: -content[1])
    return [
        RankedContent(rank, name, mean, variance**0.5, counts[name], wins[name] / counts[name])
        for rank, (name, mean, variance) in enumerate(learned, 1)
        if not _CONTENTS_AT_EACH_END < rank <= len(learned) - _CONTENTS_AT_EACH_END
    ]
