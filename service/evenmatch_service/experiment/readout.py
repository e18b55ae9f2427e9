"""Works out each arm's figures from its players. The unit is the player, never the encounter."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenmatch_service.experiment.allocation import (
    NO_ARM,
    SLOT_COUNT,
    Schedule,
    arms_by_slot,
    arms_of,
)
from evenmatch_service.experiment.participation import DAY_S, LAST_DAY, LONG_STREAK
from evenmatch_service.experiment.sequential import (
    Difference,
    Sample,
    difference,
    mismatch_evidence,
)

ALPHA = 0.05
"""The chance of ever finding a difference between equal arms, over all of them together."""
_MISMATCH_ODDS = 1000.0

Rows = NDArray[np.void]
"""Of `participation.ROW`."""
_Column = NDArray[np.generic]


class Metric(Enum):
    DAY_1_RETURN = auto()
    DAY_7_RETURN = auto()
    ENCOUNTERS_PER_PLAYER = auto()
    WIN_RATE = auto()
    QUIT_RATE = auto()
    LOSING_STREAK_RATE = auto()


class Figure(NamedTuple):
    player_count: int
    """Of those whom it rests on."""
    value: float | None
    difference: Difference | None
    """From the control."""


class ArmReadout(NamedTuple):
    share: float
    """Now, or when the experiment ended."""
    player_count: int
    expected_count: float
    moved_count: int
    """Of its players, those whom a change of shares, or a pause, has since taken out of it."""
    waiting_count: int
    """And those whose last day is still to end."""
    mixed_count: int
    """Of their encounters, those of a party of mixed arms."""
    figures: dict[Metric, Figure]


class Readout(NamedTuple):
    arms: dict[str, ArmReadout]
    """The control comes first."""
    started_at: int
    ended_at: int | None
    phase_count: int
    alpha: float
    """For each arm's comparison with the control."""
    has_wrong_sizes: bool


class _Players:
    """Columns of what the schedule says of each row."""

    def __init__(self, schedule: Schedule, arm_count: int, rows: Rows) -> None:
        table = arms_by_slot(schedule)
        starts = [phase.started_at for phase in schedule]
        next_move = np.full(table.shape, math.inf)
        for phase in reversed(range(len(schedule) - 1)):
            stays = table[phase] == table[phase + 1]
            next_move[phase] = np.where(stays, next_move[phase + 1], starts[phase + 1])
        phases = np.maximum(np.searchsorted(starts, rows["entered_at"], side="right") - 1, 0)
        slots = rows["slot"] % SLOT_COUNT
        arms = table[phases, slots]
        self.shape = len(schedule), arm_count
        self.cell = np.where(arms == NO_ARM, 0, phases * arm_count + arms)
        self._is_in = arms != NO_ARM
        self.moved_at = next_move[phases, slots]
        """It follows from the hash alone, so leaving out those who moved favours no arm."""

    def total(self, chosen: NDArray[np.bool], values: Any = 1) -> NDArray[np.float64]:
        """By phase of entry, and arm."""
        weights = (chosen & self._is_in) * values
        sums = np.bincount(self.cell, weights, math.prod(self.shape))
        return sums.reshape(self.shape).astype(float)


def read_out(
    schedule: Schedule, rows: Rows, now: float, metrics: Iterable[Metric] = Metric
) -> Readout:
    ended_at = None if schedule[-1].shares else schedule[-1].started_at
    if ended_at is not None:
        schedule, now = schedule[:-1], ended_at
    shares = schedule[-1].shares
    arms = arms_of(schedule)
    players, alpha = _Players(schedule, len(arms), rows), ALPHA / (len(arms) - 1)

    has_stayed = np.isinf(players.moved_at)
    entered = players.total(np.ones(len(rows), bool))
    planned = np.array([[phase.shares.get(arm, 0.0) for arm in arms] for phase in schedule])
    is_waiting = has_stayed & (rows["entered_at"] + (LAST_DAY + 1) * DAY_S > now)
    counts = {
        "player_count": entered,
        "moved_count": players.total(~has_stayed),
        "waiting_count": players.total(is_waiting),
        "mixed_count": players.total(has_stayed, rows["mixed_count"]),
    }
    ratios = _ratios(rows, players.moved_at, now)
    figures = {metric: _figures(players, metric, *ratios[metric], alpha) for metric in metrics}
    readouts = {
        arm: ArmReadout(
            share=shares.get(arm, 0.0),
            expected_count=float(entered.sum(axis=1) @ planned[:, number]),
            figures={metric: of_arms[number] for metric, of_arms in figures.items()},
            **{name: int(total[:, number].sum()) for name, total in counts.items()},
        )
        for number, arm in enumerate(arms)
    }
    evidence = sum(
        mismatch_evidence(dict(zip(arms, map(int, counted), strict=True)), phase.shares)
        for counted, phase in zip(entered, schedule, strict=True)
    )
    has_wrong_sizes = evidence > math.log(_MISMATCH_ODDS)
    return Readout(
        readouts, schedule[0].started_at, ended_at, len(schedule), alpha, has_wrong_sizes
    )


def _ratios(
    rows: Rows, moved_at: NDArray[np.float64], now: float
) -> Mapping[Metric, tuple[_Column, _Column]]:
    """Each player's numerator and denominator. A denominator of 0 leaves them out."""

    def returned(day: int) -> tuple[_Column, _Column]:
        is_over = rows["entered_at"] + (day + 1) * DAY_S <= np.minimum(moved_at, now)
        return rows["days"] >> day & 1, is_over

    has_stayed = np.isinf(moved_at)
    unmixed = rows["encounter_count"] - rows["mixed_count"]
    return {
        Metric.DAY_1_RETURN: returned(1),
        Metric.DAY_7_RETURN: returned(LAST_DAY),
        Metric.ENCOUNTERS_PER_PLAYER: (rows["encounter_count"], has_stayed),
        Metric.WIN_RATE: (rows["score_total"], rows["result_count"] * has_stayed),
        Metric.QUIT_RATE: (rows["quit_count"], unmixed * has_stayed),
        Metric.LOSING_STREAK_RATE: (rows["losses_in_a_row"] >= LONG_STREAK, has_stayed),
    }


def _figures(
    players: _Players, metric: Metric, numerator: _Column, denominator: _Column, alpha: float
) -> list[Figure]:
    """By arm. A ratio's variance is that of its players' residuals, as by the delta method."""
    top, bottom = numerator.astype(float), denominator.astype(float)
    chosen = bottom > 0
    counts = players.total(chosen)
    tops, bottoms = players.total(chosen, top), players.total(chosen, bottom)
    values = tops / np.maximum(bottoms, 1)
    squares = players.total(chosen, (top - values.ravel()[players.cell] * bottom) ** 2)
    # One more than was seen, so that a few players who all did the same do not look certain.
    variances = (squares + 1) / np.maximum(bottoms, 1) ** 2

    def samples(arm: int) -> list[Sample]:
        columns = zip(counts[:, arm], values[:, arm], variances[:, arm], strict=True)
        return [Sample(int(count), float(value), float(var)) for count, value, var in columns]

    def from_control(arm: int) -> Difference | None:
        found = difference(zip(samples(arm), samples(0), strict=True), alpha)
        if found is None or metric is Metric.ENCOUNTERS_PER_PLAYER:
            return found
        # Two shares cannot be further apart than this, however few the players.
        return Difference(found.value, max(found.low, -1.0), min(found.high, 1.0))

    return [
        Figure(
            int(counts[:, arm].sum()),
            float(tops[:, arm].sum() / total) if (total := bottoms[:, arm].sum()) else None,
            from_control(arm) if arm else None,
        )
        for arm in range(players.shape[1])
    ]
