"""How a record knows the events that it has counted. It is stored in the write that counts them.

A device sends its events in rising order, and always from the oldest that was not acknowledged.
So a record has counted an event exactly if it has counted that number, or a higher one, from the
same run of the game.
"""

from collections import Counter
from typing import NamedTuple

from evenmatch_service import ids
from evenmatch_service.director.player import Player

KEPT_RUNS = 32
KEPT_ENCOUNTER_IDS = 64
KEPT_AGENT_IDS = 256
_RUN_BITS = 16
_ID_BYTES = 4


class Sender(NamedTuple):
    """A player's device. Records keep only digests, which name nobody."""

    player: str
    device: str

    def tag_of(self, run: str) -> int:
        """The device's digest, and then the run's."""
        device, own = (ids.digest(*self, *more) >> 64 - _RUN_BITS for more in ((), (run,)))
        return device << _RUN_BITS | own

    def mark_of(self, own_id: str) -> bytes:
        """Of an encounter or an agent. It is the same on each of the player's devices."""
        return ids.digest(self.player, own_id).to_bytes(8)[:_ID_BYTES] if own_id else b""


def advance(last_numbers: dict[int, int], tag: int, number: int) -> None:
    """Past the cap, the device with most runs loses its oldest, so that none crowds out another."""
    last_numbers.pop(tag, None)
    last_numbers[tag] = number
    if len(last_numbers) > KEPT_RUNS:
        counts = Counter(each >> _RUN_BITS for each in last_numbers)
        del last_numbers[max(last_numbers, key=lambda each: counts[each >> _RUN_BITS])]


def has_mark(marks: bytes, mark: bytes) -> bool:
    return (
        bool(mark)
        and mark in marks
        and any(
            marks[start : start + _ID_BYTES] == mark for start in range(0, len(marks), _ID_BYTES)
        )
    )


def with_mark(marks: bytes, mark: bytes, most: int) -> bytes:
    return (marks + mark)[-most * _ID_BYTES :]


class Entry(NamedTuple):
    """A played encounter, as the record of one who played it keeps it."""

    tag: int
    number: int
    mark: bytes
    is_host: bool = True

    def is_in(self, player: Player) -> bool:
        last = self._last_numbers(player).get(self.tag, -1)
        return self.number <= last or has_mark(player.encounter_marks, self.mark)

    def add_to(self, player: Player) -> None:
        advance(self._last_numbers(player), self.tag, self.number)
        player.encounter_marks = with_mark(player.encounter_marks, self.mark, KEPT_ENCOUNTER_IDS)

    def _last_numbers(self, player: Player) -> dict[int, int]:
        return player.last_numbers if self.is_host else player.hosts_last_numbers
