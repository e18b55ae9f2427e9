"""Simple predictors to judge the director by. Each predicts from earlier encounters only."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import chain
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
_EFFECTS = tuple(sign * x for x in (0, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8) for sign in (1, -1))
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
    """A party's is the mean of its members'."""
    wins, counts = defaultdict[str, float](float), Counter[str]()
    rates = []
    for members, won, expected in zip(log.parties, log.won, overall, strict=True):
        own = [(wins[m] + _PRIOR_COUNT * expected) / (counts[m] + _PRIOR_COUNT) for m in members]
        rates.append(sum(own) / len(own))
        for member in members:
            wins[member] += won
            counts[member] += 1
    return np.array(rates)


def _tuned_elo(log: Log, won: Floats, first_scored: int) -> Floats:
    """Tunes one setting at a time, on the very encounters that are scored.

    The settings are those of `_Elo`, and then a slope for each feature.
    """
    parties = log.parties
    sizes = np.array([len(members) for members in parties])
    members = number_names(list(chain.from_iterable(parties)))
    items, features = _items(log), _features(log, sizes)
    levels, allies = (np.array(column or [0.5]) - 0.5 for column in (log.levels, log.ally_levels))

    def predict(settings: tuple[float, ...]) -> Floats:
        elo, slopes = _Elo(*settings[: len(_CHOICES)]), settings[len(_CHOICES) :]
        leads = features @ slopes + elo.start - elo.level_slope * levels + elo.ally_slope * allies
        return _elo(members, sizes, items, leads, won, *elo[:4])

    @cache
    def loss(settings: tuple[float, ...]) -> float:
        return float(log_losses(predict(settings)[first_scored:], won[first_scored:]).mean())

    feature_count = features.shape[1]
    best = (*_Elo(), *[0.0] * feature_count)
    for _ in range(_MOST_TUNING_PASSES):
        for i, choices in enumerate((*_CHOICES, *[_EFFECTS] * feature_count)):
            best = min(best, *((*best[:i], each, *best[i + 1 :]) for each in choices), key=loss)
    return predict(best)


def _items(log: Log) -> NDArray[np.int64]:
    """For each encounter, the indices of its bands' and its content's ratings."""
    columns = [
        np.minimum(np.multiply(levels, _BAND_COUNT).astype(np.int64), _BAND_COUNT - 1)
        for levels in filter(None, (log.levels, log.ally_levels))
    ]
    if log.contents:
        columns.append(number_names(log.contents))
    items = np.zeros((len(log.rows), len(columns)), np.int64)
    for j, column in enumerate(columns):
        items[:, j] = column + items.max() + 1
    return items


def _features(log: Log, sizes: NDArray[np.int64]) -> Floats:
    """A column for each condition, and one for a party's size. A missing value is the mean."""
    columns = [
        [math.nan if value is None else log.conditions[name].share(value) for value in values]
        for name, values in log.condition_values.items()
    ]
    if log.teammates:
        columns.append(np.log(sizes).tolist())
    features = np.array(columns).reshape(len(columns), len(sizes)).T
    centred: Floats = np.nan_to_num(features - np.nanmean(features, axis=0))
    return centred


@kernel()
def _elo(
    members: NDArray[np.int64],
    sizes: NDArray[np.int64],
    items: NDArray[np.int64],
    leads: Floats,
    won: Floats,
    player_floor: float,
    player_burst: float,
    item_floor: float,
    item_burst: float,
) -> Floats:
    """Every rating is held as what it adds to the lead. A party's is the mean of its members'.

    `members` has one party after another, and `sizes` the length of each.
    """
    players, ratings = np.zeros(members.max() + 1), np.zeros(items.max() + 1 if items.size else 0)
    player_counts, counts = np.zeros(len(players)), np.zeros(len(ratings))
    chances = np.zeros(len(won))
    end = 0
    for i in range(len(won)):
        party, end = members[end : end + sizes[i]], end + sizes[i]
        lead = leads[i]
        for member in party:
            lead += players[member] / sizes[i]
        for item in items[i]:
            lead += ratings[item]
        chances[i] = 1.0 / (1.0 + math.exp(-lead))
        surprise = won[i] - chances[i]
        for member in party:
            player_counts[member] += 1.0
            step = player_floor + player_burst / math.sqrt(player_counts[member])
            players[member] += step * surprise
        for item in items[i]:
            counts[item] += 1.0
            ratings[item] += (item_floor + item_burst / math.sqrt(counts[item])) * surprise
    return chances
