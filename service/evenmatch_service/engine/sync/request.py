"""What a device sends in one Sync, and the notices that tell it what was wrong."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from evenmatch_service.director.encounter import Brief, EndRequest
from evenmatch_service.director.opening import Played
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.evolution.outcomes import Fate, Outcome
from evenmatch_service.game.direction import Direction
from evenmatch_service.game.wording import show, suggest

MAX_EVENTS = 128
MAX_RUNS = 8
"""In one call: few enough that its own runs cannot push each other out of a record."""
MAX_POOLS = 16
MAX_NOTICES = 16
_LASTING = (
    *(Reason.FIELD_REQUIRED, Reason.FIELD_INVALID, Reason.LIMIT_EXCEEDED, Reason.TICKET_INVALID),
    *(Reason.SPECIES_NOT_FOUND, Reason.NO_DIRECTOR),
    *(Reason.RECORD_NOT_FOUND, Reason.RECORD_UNREADABLE),
)
"""A repeat would be refused again, so refusing the whole call would block the outbox for ever."""


class PlayedEncounter(NamedTuple):
    number: int
    run: str
    brief: Brief
    age_s: float
    """How long ago it began, by the device's clock. NaN if that is not known."""
    played: Played
    ending: EndRequest
    """With the id that the device made."""


class ScoredAgent(NamedTuple):
    number: int
    run: str
    species: str
    id: str
    genes: Mapping[str, float]
    choices: Mapping[str, str]
    level: float | None
    fate: Fate | None
    stats: Mapping[str, float]
    age: int
    """How many more of its species were put into play while it lived."""
    spawn_count: int = 0
    """How many the device had put into play by then, in all. 0 if that is not known."""
    is_saved: bool = False
    """It is in one of the game's saves, and so may be scored again on another device."""


class Report(NamedTuple):
    """For agents that Spawn had opened."""

    species: str
    outcomes: Sequence[Outcome]


class Request(NamedTuple):
    device: str = ""
    encounters: Sequence[PlayedEncounter | EndRequest] = ()
    """In rising order, as the agents are. An `EndRequest` is for what BeginEncounter had opened."""
    agents: Sequence[ScoredAgent] = ()
    reports: Sequence[Report] = ()
    brief: Brief | None = None
    genome_counts: Mapping[str, int] = {}
    ticket_holders: Sequence[str] = ()


class Notices:
    """For the game's log. Only the first of each topic is kept, and only so many topics."""

    def __init__(self) -> None:
        self.by_topic: dict[str, str] = {}

    def has_room_for(self, topic: str) -> bool:
        return topic not in self.by_topic and len(self.by_topic) < MAX_NOTICES

    def add(self, topic: str, message: str) -> None:
        if self.has_room_for(topic):
            self.by_topic[topic] = message

    def without_unknown_conditions(self, brief: Brief, direction: Direction) -> Brief:
        """A build may be older or newer than the game file."""
        known, given = direction.conditions, brief.conditions
        for name in given:
            if name not in known and self.has_room_for(topic := f"condition {show(name)}"):
                problem = "is not under [director.conditions], and was left out"
                self.add(topic, f"{topic} {problem}. {suggest(name, known)}")
        return brief._replace(conditions={n: x for n, x in given.items() if n in known})

    @contextmanager
    def instead_of_refusal(self, topic: str, loss: str) -> Iterator[None]:
        """`loss` says what is then not done. A refusal that may pass is still raised."""
        try:
            yield
        except RefusalError as refusal:
            if refusal.reason not in _LASTING:
                raise
            field = str(refusal).partition(" ")[0]
            self.add(f"{topic}: {field}", f"{loss}: {refusal}")
