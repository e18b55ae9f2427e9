"""What a game says to begin and end an encounter, and what it is told."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from evenmatch_service.director.content import Rating
from evenmatch_service.director.context import Context
from evenmatch_service.director.lesson import Lesson
from evenmatch_service.ids import Status


class Result(IntEnum):
    WON = 1
    LOST = 2
    QUIT = 3
    CANCELLED = 4
    SCORED = 5


class Brief(NamedTuple):
    """What the game asks of one encounter. None leaves a matter to the game file."""

    content: str = ""
    target_win_rate: float | None = None
    opponent_level: float | None = None
    ally_level: float | None = None
    min_opponent_level: float | None = None
    max_opponent_level: float | None = None
    conditions: Mapping[str, float] = {}
    teammates: Sequence[str] = ()
    """Ids or tickets. No record keeps them, so deleting a player leaves no trace in another's."""


class Encounter(NamedTuple):
    serial: int
    nonce: int
    request: int
    """A digest of the request id that began it; 0 for none."""
    brief: Brief
    rating: Rating | None
    """What was known of the content at the start, so that ending needs no look at its record."""
    target: float
    opponent_level: float
    ally_level: float | None
    """None in a game without an ally."""
    win_chance: float
    saturated: bool
    """No levels from floor to ceiling, with any ally, reach the target, whatever is fixed."""
    too_hard: bool
    """It is saturated at the easy end. The chance cannot tell, since a boss lowers it."""
    slack: float = 0.0
    """How much easier than wanted the opponent could be made, in logits. It may be negative."""
    is_capped: bool = False
    """The opponent was fixed, or at the ceiling."""
    steps: bytes = b""
    """How the opponent level came about, as `explanation` packs it. Older ones have none."""
    context: Context | None = None
    """None for a player alone, with no conditions."""
    presumed_lost: bool = False
    """It was passed over, and has been counted as a loss unless it is ended after all."""
    arm: str = ""
    """The host's, whose settings were played."""

    @property
    def party_size(self) -> int:
        return self.context.party_size if self.context else 1

    @property
    def is_hosted(self) -> bool:
        """False for a teammate's copy, which teaches them, but must not count again in the game."""
        return self.context.is_host if self.context else True


class EndRequest(NamedTuple):
    encounter_id: str
    result: Result | None
    """None if the game gave no result that we know."""
    margin: float | None = None
    assisted: bool = False
    score: float | None = None


class EndResult(NamedTuple):
    status: Status
    message: str = ""
    encounter: Encounter | None = None
    """Set if it was recorded."""
    score: float | None = None
    """Set if it counted: 1 for a win and 0 for a loss."""
    lesson: Lesson | None = None
    """Set if it counted, and had not been presumed lost before."""


NOT_ISSUED = EndResult(Status.UNKNOWN_ID, "encounter_id was not issued to this player")
