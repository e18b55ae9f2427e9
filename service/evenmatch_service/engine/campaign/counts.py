"""What play adds to a content's row. Play from before its latest reset adds nothing."""

from __future__ import annotations

from typing import NamedTuple

from evenmatch_service import ids
from evenmatch_service.director.config import DAY_S
from evenmatch_service.director.content import SLOT_COUNT, Rating, with_score
from evenmatch_service.records.campaign import Row

AWAY_DAYS = 7
"""Whole days without an encounter, after which a player has left."""
LONG_AGO = 0
_MOST_UNDER_TARGET = 400

_LATELY_WEIGHT, _USUAL_WEIGHT = 20.0, 400.0
"""In tries at a content that is well known."""
_WELL_KNOWN_PRECISION = 10.0
_LEAST_USUAL_WEIGHT = 100.0
_CHANGE_LOGITS = 1.0


class Try(NamedTuple):
    """A counted result. A party's is one try, and is a first or a helped one if its host's is."""

    time: int
    name: str
    group: int
    score: float
    target: float
    rating: Rating
    is_first: bool
    is_unbeaten: bool
    is_helped: bool
    in_party: bool
    is_late: bool
    is_steered: bool

    def add_to(self, row: Row, today: int) -> None:
        row.name, row.active_at = self.name, max(row.active_at, self.time)
        row.groups |= self.group
        row.sure_loss = self.rating.sure_loss
        _follow_difficulty(row, self.rating, self.time)
        if not self.is_steered:
            row.authored = with_score(row.authored, self.score)
            return
        row.tries = with_score(row.tries, self.score)
        row.helped += self.is_helped
        row.in_parties += self.in_party
        row.late += self.is_late
        if self.is_unbeaten:
            row.until_won = with_score(row.until_won, self.score > 0)
        if self.is_first:
            row.first_tries = with_score(row.first_tries, self.score)
            row.first_targets += self.target
            count, won = row.under_target if row.target == self.target else (0, 0.0)
            recent = (count // 2, won / 2) if count == _MOST_UNDER_TARGET else (count, won)
            row.target, row.under_target = self.target, with_score(recent, self.score)


class Arrival(NamedTuple):
    """A player has reached a content that is new to them."""

    time: int
    name: str
    group: int
    place: int
    follows: int

    def add_to(self, row: Row, today: int) -> None:
        row.name, row.groups = self.name, row.groups | self.group
        row.reached += 1
        row.places += self.place
        # Boyer and Moore's vote, which finds a majority with one counter.
        leader, lead = row.follows
        if leader == self.follows or not lead:
            row.follows = self.follows, lead + 1
        else:
            row.follows = leader, lead - 1


class LastSeen(NamedTuple):
    """One more, or one fewer, of the players who were last seen at a content at that time."""

    time: int
    change: int
    name: str = ""

    def add_to(self, row: Row, today: int) -> None:
        row.name, row.active_at = self.name or row.name, max(row.active_at, self.time)
        days, day = row.last_days, day_of(self.time)
        days[day] = days.get(day, 0) + self.change
        for old in [each for each in days if each != LONG_AGO and has_left(each, today)]:
            days[LONG_AGO] = days.get(LONG_AGO, 0) + days.pop(old)
        if days.get(day) == 0:
            del days[day]


Count = Try | Arrival | LastSeen


def day_of(time: float) -> int:
    return int(time // DAY_S)


def has_left(last_day: int, today: int) -> bool:
    return today - last_day > AWAY_DAYS


def group_of(player: str) -> int:
    """Named players have the higher bits, since anyone can make anonymous ones."""
    return 1 << ids.digest(player) % SLOT_COUNT + (0 if ids.is_anonymous(player) else SLOT_COUNT)


def _follow_difficulty(row: Row, rating: Rating, time: int) -> None:
    """Win rates would not show a change, since the director may offset it."""
    if not (weight := min(rating.precision / _WELL_KNOWN_PRECISION, 1.0)):
        return
    row.lately = _averaged(row.lately, rating.estimate, weight, _LATELY_WEIGHT)
    row.usually = _averaged(row.usually, rating.estimate, weight, _USUAL_WEIGHT)
    change = row.lately[0] - row.usually[0]
    if abs(change) >= _CHANGE_LOGITS and row.usually[1] >= _LEAST_USUAL_WEIGHT:
        row.changed_at, row.got_harder, row.usually = time, change > 0, row.lately


def _averaged(
    average: tuple[float, float], value: float, weight: float, most: float
) -> tuple[float, float]:
    mean, total = average
    total = min(total + weight, most)
    return mean + (value - mean) * weight / total, total
