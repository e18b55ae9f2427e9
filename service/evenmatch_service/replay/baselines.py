"""Simple predictors to judge the director by. Each predicts from earlier encounters only."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenmatch_kernels import kernel
from evenmatch_service.director.parameters import Floats
from evenmatch_service.replay.log import Log
from evenmatch_service.replay.scoring import log_losses, number_names

_BAND_COUNT = 10
_PRIOR_COUNT = 2
"""A running rate starts as if this many encounters had gone as expected."""
_MOST_TUNING_PASSES = 5


class _Elo(NamedTuple):
    """In logits. A rating moves by (floor + burst / sqrt(encounters + 1)) times the surprise."""

    player_floor: float = 0.05
    player_burst: float = 0.4
    item_floor: float = 0.0
    item_burst: float = 0.4
    start: float = 0.0
    level_slope: float = 4.0
    """With `ally_slope`, sets the ratings that bands start from."""
    ally_slope: float = 0.0


_STEPS = (0.0, 0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1.2, 1.6)
_SLOPES = (0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0, 12.0, 15.0, 20.0)
_STARTS = (-3.0, -2.0, -1.5, -1.0, -0.5, 0.0, 0.5, 1.0, 1.5, 2.0, 3.0)
_CHOICES = (_STEPS, _STEPS, _STEPS, _STEPS, _STARTS, _SLOPES, _SLOPES)


def baselines(log: Log, first_scored: int) -> dict[str, Floats]:
    """Each one's win chance for every encounter, by name."""
    won = np.array(log.won, np.float64)
    overall = (np.cumsum(won) - won + _PRIOR_COUNT / 2) / (np.arange(len(won)) + _PRIOR_COUNT)
    return {
        "Elo, tuned in hindsight": _tuned_elo(log, won, first_scored),
        "Each player's win rate so far": _player_rates(log, overall.tolist()),
        "Everyone's win rate so far": overall,
        "A coin": np.full(len(won), 0.5),
    }


def _player_rates(log: Log, overall: Sequence[float]) -> Floats:
    wins, counts = Counter[str](), Counter[str]()
    rates = []
    for player, won, expected in zip(log.players, log.won, overall, strict=True):
        rates.append((wins[player] + _PRIOR_COUNT * expected) / (counts[player] + _PRIOR_COUNT))
        wins[player] += won
        counts[player] += 1
    return np.array(rates)


def _tuned_elo(log: Log, won: Floats, first_scored: int) -> Floats:
    """Tunes one setting at a time, on the very encounters that are scored."""
    rated = _rated(log)
    levels, allies = (np.array(column or [0.5]) - 0.5 for column in (log.levels, log.ally_levels))

    def predict(elo: _Elo) -> Floats:
        leads = np.zeros(len(won)) + elo.start - elo.level_slope * levels + elo.ally_slope * allies
        return _elo(rated, leads, won, *elo[:4])

    losses: dict[_Elo, float] = {}

    def loss(elo: _Elo) -> float:
        if elo not in losses:
            losses[elo] = log_losses(predict(elo)[first_scored:], won[first_scored:]).mean()
        return losses[elo]

    best = _Elo()
    for _ in range(_MOST_TUNING_PASSES):
        for setting, choices in zip(_Elo._fields, _CHOICES, strict=True):
            best = min(best, *(best._replace(**{setting: choice}) for choice in choices), key=loss)
    return predict(best)


def _rated(log: Log) -> NDArray[np.int64]:
    """For each encounter, the index of its player's rating, then of its bands' and content's."""
    columns = [number_names(log.players)]
    for levels in filter(None, (log.levels, log.ally_levels)):
        bands = np.minimum(np.multiply(levels, _BAND_COUNT).astype(np.int64), _BAND_COUNT - 1)
        columns.append(bands + columns[-1].max() + 1)
    if log.contents:
        columns.append(number_names(log.contents) + columns[-1].max() + 1)
    return np.column_stack(columns)


@kernel()
def _elo(
    rated: NDArray[np.int64],
    leads: Floats,
    won: Floats,
    player_floor: float,
    player_burst: float,
    item_floor: float,
    item_burst: float,
) -> Floats:
    """Every rating is held as what it adds to the player's lead."""
    ratings = np.zeros(rated.max() + 1)
    counts = np.zeros(len(ratings))
    chances = np.zeros(len(won))
    for i in range(len(won)):
        lead = leads[i]
        for j in range(rated.shape[1]):
            lead += ratings[rated[i, j]]
        chances[i] = 1.0 / (1.0 + math.exp(-lead))
        for j in range(rated.shape[1]):
            index = rated[i, j]
            floor, burst = (item_floor, item_burst) if j else (player_floor, player_burst)
            counts[index] += 1.0
            ratings[index] += (floor + burst / math.sqrt(counts[index])) * (won[i] - chances[i])
    return chances
