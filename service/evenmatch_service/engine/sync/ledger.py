"""How a record knows the events that it has counted. It is stored in the write that counts them.

A device sends its events in rising order, and always from the oldest that was not acknowledged.
So a record has counted an event exactly if it has counted that number, or a higher one.
"""

from typing import NamedTuple

from evenmatch_service import ids
from evenmatch_service.director.player import Player

KEPT_DEVICES = 32
KEPT_ENCOUNTER_IDS = 64
_ID_BYTES = 4


class Sender(NamedTuple):
    """A player's device. Records keep only digests, which name nobody."""

    player: str
    device: str

    @property
    def tag(self) -> int:
        return ids.digest(*self) >> 32

    def mark_of(self, encounter_id: str) -> bytes:
        digest = ids.digest(self.player, encounter_id).to_bytes(8)
        return digest[:_ID_BYTES] if encounter_id else b""


def advance(last_numbers: dict[int, int], tag: int, number: int) -> None:
    """Past the cap, the device that was heard longest ago is forgotten."""
    last_numbers.pop(tag, None)
    last_numbers[tag] = number
    if len(last_numbers) > KEPT_DEVICES:
        del last_numbers[next(iter(last_numbers))]


class Entry(NamedTuple):
    """A played encounter, as the record of one who played it keeps it."""

    tag: int
    number: int
    mark: bytes
    is_host: bool = True

    def is_in(self, player: Player) -> bool:
        marks = player.encounter_marks
        starts = range(0, len(marks), _ID_BYTES)
        return self.number <= self._last_numbers(player).get(self.tag, -1) or any(
            marks[start : start + _ID_BYTES] == self.mark for start in starts
        )

    def add_to(self, player: Player) -> None:
        advance(self._last_numbers(player), self.tag, self.number)
        marks = player.encounter_marks + self.mark
        player.encounter_marks = marks[-KEPT_ENCOUNTER_IDS * _ID_BYTES :]

    def _last_numbers(self, player: Player) -> dict[int, int]:
        return player.last_numbers if self.is_host else player.hosts_last_numbers
