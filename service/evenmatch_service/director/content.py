"""What is known about one named map, boss or mode."""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from evenmatch_kernels import kernel
from evenmatch_service.director.lesson import Lesson
from evenmatch_service.director.parameters import Stored

SEAT_COUNT = 16
"""Each player speaks through one seat only, which bounds their influence."""

_SEAT_PRECISION = 8.0
"""The most that a seat remembers, about 50 encounters, so that a patched content is relearned."""
_SEAT_VARIANCE = 0.3**2
"""Players really differ over a content, so no seat is ever trusted beyond this, in logits."""
_OUTLIER_SDS = 1.5
"""A seat further than this from the rest pulls no harder for it (Huber's estimator)."""
_REACH = 0.75
"""How far from ordinary, in logits, a content may be taken by each seat that agrees."""
_CROWD = 8
"""In a game of fewer players than this, each reaches further: nobody else will teach it."""
_HEARD_PRECISION = 0.1
"""A seat agrees in full once it knows this much, which is about one encounter."""
_INSISTENT_PRECISION = 0.5
"""Of a few encounters. One encounter alone often takes a content as far as a seat can reach."""
_POOLING_PASS_COUNT = 8
_PRECISION, _TOTAL = 0, 1
_HEAVIEST_SEAT = 1 / (1 / _SEAT_PRECISION + _SEAT_VARIANCE)
_NO_SEATS = np.zeros((2, 0), np.float32)


@dataclass(slots=True)
class Content:
    tag: int
    """A checksum of the name, by which a player's record notices a change of content."""
    seats: Stored
    """Shape (2, SEAT_COUNT): each seat's precision, and that times its estimate."""
    estimate: float = 0.0
    """What the seats say together, in logits, before it is shrunk towards ordinary content."""
    precision: float = 0.0

    @classmethod
    def new(cls, name: str, estimate: float = 0.0, precision: float = 0.0) -> Content:
        """What is already known of the content, if anything, is dealt evenly among the seats."""
        seats = np.zeros((2, SEAT_COUNT), np.float32)
        # The inverse of the weight that `_pool` gives a seat.
        weight = min(precision / SEAT_COUNT, _HEAVIEST_SEAT)
        seats[_PRECISION] = weight / (1 - weight * _SEAT_VARIANCE)
        seats[_TOTAL] = seats[_PRECISION] * estimate
        return cls(zlib.crc32(name.encode()), seats, estimate, weight * SEAT_COUNT)

    @classmethod
    def view(cls, name: str, estimate: float, precision: float) -> Content:
        """As `new`, but only to be read: it has no seats to fold into."""
        precision = min(precision / SEAT_COUNT, _HEAVIEST_SEAT) * SEAT_COUNT
        return cls(zlib.crc32(name.encode()), _NO_SEATS, estimate, precision)

    def difficulty(self, content_sd: float) -> tuple[float, float]:
        """The mean and variance, in logits, given how much the game's contents differ."""
        variance = 1.0 / (self.precision + content_sd**-2)
        return self.estimate * self.precision * variance, variance

    @property
    def player_count(self) -> int:
        """How many have played it, as far as the seats can tell."""
        return int(np.count_nonzero(self.seats[_PRECISION]))

    def is_dragged(self, player_count: int) -> bool:
        """Whether one seat has insisted on more than it can reach, and no other agrees."""
        at_reach = math.isclose(abs(self.estimate), _reach(player_count))
        return at_reach and self.precision > _INSISTENT_PRECISION

    def fold(self, lessons: Iterable[Lesson]) -> None:
        """Learns, in place, from lessons that were played on this content."""
        precisions, totals = self.seats[_PRECISION], self.seats[_TOTAL]
        player_count = 1
        for lesson in lessons:
            player_count = max(lesson.player_count, player_count)
            seat, information = lesson.seat, lesson.content_score**2
            precision = precisions.item(seat) + information
            total = totals.item(seat) + information * lesson.content_difficulty
            kept = _SEAT_PRECISION / max(precision, _SEAT_PRECISION)
            precisions[seat] = kept * precision
            totals[seat] = kept * (total + lesson.content_score)
        self.estimate, self.precision = _pool(self.seats, _reach(player_count))


def _reach(player_count: int) -> float:
    return _REACH * max(_CROWD / max(player_count, 1), 1.0)


@kernel()
def _pool(seats: Stored, reach: float) -> tuple[float, float]:
    estimate = pooled = 0.0
    for done in range(_POOLING_PASS_COUNT):
        total = pooled = 0.0
        for seat in range(SEAT_COUNT):
            precision = seats[_PRECISION, seat]
            if precision <= 0.0:
                continue
            opinion = seats[_TOTAL, seat] / precision
            weight = precision / (1.0 + precision * _SEAT_VARIANCE)
            sds = abs(opinion - estimate) * math.sqrt(weight)
            if done > 0 and sds > _OUTLIER_SDS:
                weight *= _OUTLIER_SDS / sds
            total += weight * opinion
            pooled += weight
        if pooled > 0.0:
            estimate = total / pooled
    farthest = 0.0
    for seat in range(SEAT_COUNT):
        if seats[_TOTAL, seat] * estimate > 0.0:
            farthest += reach * min(seats[_PRECISION, seat] / _HEARD_PRECISION, 1.0)
    return min(max(estimate, -farthest), farthest), pooled
