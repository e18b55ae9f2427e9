"""What a content's row says, and when that deserves a designer's look."""

from __future__ import annotations

import math
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from evenmatch_service.director.config import DAY_S, DirectorConfig
from evenmatch_service.director.content import Tally
from evenmatch_service.director.insight import sure_result
from evenmatch_service.engine.campaign.counts import has_left
from evenmatch_service.records.campaign import Row

LATELY_S = 7 * DAY_S
_FEWEST_FIRST_TRIES = 30
_FEWEST_LEFT = 10
_DEVIATIONS = 4
"""Three would cry wolf a dozen times among 10,000 contents."""
_LARGE_MISS = 0.1
_STUCK_RATIO = 3
"""Of the tries that a win takes, to those that it would take at the target."""
_LEAVING_RATIO = 2


class Flag(IntEnum):
    """The most pressing comes first."""

    UNWINNABLE = 1
    GOT_HARDER = 2
    GOT_EASIER = 3
    STUCK = 4
    LEAVING = 5
    BELOW_TARGET = 6
    ABOVE_TARGET = 7
    UNLOSABLE = 8


class Figures(NamedTuple):
    """Of one content, or of several together. The fields are as a `Row`'s."""

    tries: Tally
    first_tries: Tally
    first_targets: float
    until_won: Tally
    helped: int
    in_parties: int
    late: int
    authored: Tally
    reached: int
    last_count: int
    """The players who were last seen there."""
    left_count: int
    """Those of them who have left."""

    @classmethod
    def of(cls, rows: Iterable[Row], today: int) -> Figures:
        rows = list(rows)
        last_counts = [last_seen(row, today) for row in rows]
        return cls(
            _total([row.tries for row in rows]),
            _total([row.first_tries for row in rows]),
            sum(row.first_targets for row in rows),
            _total([row.until_won for row in rows]),
            sum(row.helped for row in rows),
            sum(row.in_parties for row in rows),
            sum(row.late for row in rows),
            _total([row.authored for row in rows]),
            sum(row.reached for row in rows),
            sum(last for last, _ in last_counts),
            sum(left for _, left in last_counts),
        )


def last_seen(row: Row, today: int) -> tuple[int, int]:
    """How many players were last seen there, and how many of those have left."""
    last = left = 0
    for day, count in row.last_days.items():
        if count > 0:
            last += count
            left += count * has_left(day, today)
    return last, left


def tries_to_win(row: Row) -> float:
    """The tries of those who have not won yet count too, or the stuck would not show."""
    return row.until_won[0] / (row.until_won[1] or 1)


def sure_result_of(row: Row, config: DirectorConfig) -> bool | None:
    tries = Tally(row.tries[0] + row.authored[0], row.tries[1] + row.authored[1])
    return sure_result(tries, row.groups.bit_count(), row.sure_loss, config)


def flags_of(row: Row, own_target: float | None, now: float, config: DirectorConfig) -> list[Flag]:
    """All but LEAVING, which depends on the other contents."""
    if (is_won := sure_result_of(row, config)) is not None:
        return [Flag.UNLOSABLE if is_won else Flag.UNWINNABLE]
    flags = []
    if row.changed_at and now - row.changed_at < LATELY_S:
        flags.append(Flag.GOT_HARDER if row.got_harder else Flag.GOT_EASIER)
    if (first_count := row.first_tries[0]) >= _FEWEST_FIRST_TRIES:
        target = own_target or row.first_targets / first_count
        if tries_to_win(row) * target >= _STUCK_RATIO:
            flags.append(Flag.STUCK)
    count, won = row.under_target
    if row.target == own_target and count >= _FEWEST_FIRST_TRIES:
        miss = won / count - row.target
        if abs(miss) > max(_LARGE_MISS, _DEVIATIONS * _sd(row.target, count)):
            flags.append(Flag.ABOVE_TARGET if miss > 0 else Flag.BELOW_TARGET)
    return flags


def is_leaving(left_count: int, reached: int, whole: Figures) -> bool:
    """Whether players leave at a content much more often than at the others."""
    if left_count < _FEWEST_LEFT or not 0 < reached < whole.reached:
        return False
    share = left_count / reached
    elsewhere = (whole.left_count - left_count) / (whole.reached - reached)
    sd = _sd(min(whole.left_count / whole.reached, 1.0), reached)
    return share >= _LEAVING_RATIO * elsewhere and share - elsewhere > _DEVIATIONS * sd


def _sd(share: float, count: int) -> float:
    return math.sqrt(share * (1.0 - share) / count)


def _total(tallies: list[tuple[int, float]]) -> Tally:
    return Tally(sum([each[0] for each in tallies]), sum([each[1] for each in tallies]))
