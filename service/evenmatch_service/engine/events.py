"""What the engine tells its listeners, once a call's change is in the store.

A call only queues an event. Each listener is given them in order, in a thread of its own, so one
that is slow or fails neither delays nor fails a call. A repeated call for agents or an encounter
makes no event, and a replica that is killed loses those that were waiting. Only the writer of
event files is given each at once, since its line must not wait until after the answer.
"""

from __future__ import annotations

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from evenmatch_service.director.effects import Effects
from evenmatch_service.director.encounter import Encounter, EndRequest, EndResult
from evenmatch_service.director.insight import Estimate
from evenmatch_service.director.lesson import Lesson
from evenmatch_service.director.progress import Progress
from evenmatch_service.evolution.agents import Agents
from evenmatch_service.evolution.outcomes import Fate, Outcome, Receipt
from evenmatch_service.evolution.selection import Floats
from evenmatch_service.evolution.waves.presence import Presence
from evenmatch_service.experiment.allocation import Assignment
from evenmatch_service.game.definition import Species
from evenmatch_service.game.genes import Genomes, Layout

_LATE_S = 600
MAX_WAITING = 1 << 16
"""For each listener. Beyond this, it misses the oldest."""
_GATHERING_S = 0.25
"""Waking a thread for each event would cost more than most listeners do."""

log = logging.getLogger(__name__)


class AgentsSpawned(NamedTuple):
    game: str
    species: str
    population: str
    tag: int
    """Random, and the same until the population or player is reset. It names nobody."""
    layout: Layout
    genomes: Genomes
    is_bred: bool
    """False for the designer's defaults."""
    expired_count: int
    """Older agents that these pushed past the cap."""
    odds: Floats | None
    """Of the population's families, now and then: they cost too much to work out each time."""
    definition: Species
    presence: Presence
    """What they add to their species' part in waves."""


class WaveChosen(NamedTuple):
    """Each of its species then has an `AgentsSpawned`."""

    game: str
    population: str
    budget: float
    spent: dict[str, float]
    """By species."""


class AgentsReported(NamedTuple):
    game: str
    species: str
    population: str
    outcomes: Sequence[Outcome]
    receipts: Sequence[Receipt]


class AgentsScored(NamedTuple):
    game: str
    species: str
    population: str
    tag: int
    layout: Layout
    agents: Agents
    fates: Sequence[Fate]
    agent_ids: Sequence[str]
    keys: Sequence[str]
    """No two scores in a population share one. A device's ids need not differ."""
    definition: Species


class EncounterBegun(NamedTuple):
    game: str
    player: str
    tag: int
    encounter: Encounter
    encounter_count: int
    """How many of the player's have counted so far."""
    presumed: Sequence[Encounter]
    """The player's earlier ones that were passed over, and have just been counted as lost."""
    effects: Effects
    """Of conditions and parties, as they were known."""
    time: int
    assignment: Assignment | None
    """None if it is no part of an experiment."""
    presumed_lessons: Sequence[Lesson]
    progress: tuple[Progress, Progress]
    """The player's, before it and after it."""
    skill_mean: float
    delay_s: int = 0
    """For one that a device played: it arrived so long after `time`."""

    @property
    def is_steered(self) -> bool:
        return self.assignment is None or self.assignment.adapts


class EncounterEnded(NamedTuple):
    """Also made for an ending that changed nothing, whose result has no encounter."""

    game: str
    player: str
    tag: int
    time: int
    request: EndRequest
    result: EndResult
    skill: Estimate | None
    assignment: Assignment | None = None
    delay_s: int = 0
    """For one that a device played: `time` is when it began, and it arrived so much later."""

    @property
    def is_steered(self) -> bool:
        """False in an arm that plays as authored, of which no target can be expected."""
        return self.assignment is None or self.assignment.adapts


def is_late(event: EncounterBegun | EncounterEnded) -> bool:
    """Whether it was heard of so long afterwards that it was played offline."""
    return event.delay_s > _LATE_S


class PlayerEntered(NamedTuple):
    """An experiment, for the first time."""

    game: str
    player: str
    tag: int
    time: int
    assignment: Assignment


class PlayerReset(NamedTuple):
    game: str
    player: str


class PlayerDeleted(NamedTuple):
    game: str
    player: str


class ProgressDeleted(NamedTuple):
    """With a player's record, by a reset or a deletion. Retention makes none: they had left."""

    game: str
    progress: Progress


Event = (
    AgentsSpawned
    | WaveChosen
    | AgentsReported
    | AgentsScored
    | EncounterBegun
    | EncounterEnded
    | PlayerEntered
    | PlayerReset
    | PlayerDeleted
    | ProgressDeleted
)
Listener = Callable[[Event], object]


class Subscription:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._waiting: deque[Event] = deque(maxlen=MAX_WAITING)
        self._is_closed = threading.Event()
        self._turn = threading.Lock()
        self._has_failed = self._has_missed = False
        self._thread = threading.Thread(target=self._run, name="listener", daemon=True)
        self._thread.start()

    def put(self, event: Event) -> None:
        if len(self._waiting) == MAX_WAITING and not self._has_missed:
            self._has_missed = True
            log.error("The listener %r is too slow, and misses events", self._listener)
        self._waiting.append(event)

    @contextmanager
    def caught_up(self) -> Iterator[None]:
        """Delivers what is waiting, and then nothing while the listener's own state is read."""
        with self._turn:
            for _ in range(len(self._waiting)):
                self._deliver(self._waiting.popleft())
            yield

    def close(self, timeout_s: float) -> None:
        """Gives the listener so long for what is waiting."""
        self._is_closed.set()
        self._thread.join(timeout_s)

    def _run(self) -> None:
        while not self._is_closed.wait(_GATHERING_S):
            self._catch_up()
        self._catch_up()

    def _catch_up(self) -> None:
        with self.caught_up():
            pass

    def _deliver(self, event: Event) -> None:
        try:
            self._listener(event)
        except Exception:
            if not self._has_failed:
                self._has_failed = True
                log.exception(
                    "The listener %r failed. Later failures are not logged", self._listener
                )


class Events:
    def __init__(self, write: Listener | None = None) -> None:
        self._write = write
        self._subscriptions: list[Subscription] = []

    def subscribe(self, listener: Listener) -> Subscription:
        self._subscriptions.append(subscription := Subscription(listener))
        return subscription

    @property
    def is_heard(self) -> bool:
        """If not, an event need not be made."""
        return bool(self._write or self._subscriptions)

    def publish(self, event: Event) -> None:
        if self._write:
            self._write(event)
        for subscription in self._subscriptions:
            subscription.put(event)

    def close(self, timeout_s: float = 2.0) -> None:
        for subscription in self._subscriptions:
            subscription.close(timeout_s)
