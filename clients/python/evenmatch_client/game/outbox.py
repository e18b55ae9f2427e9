"""What has happened, numbered and kept until the service has acknowledged it."""

from __future__ import annotations

import math
import secrets
from collections import OrderedDict
from collections.abc import Callable
from itertools import islice

from evenmatch_client.game.documents import Document, write
from evenmatch_client.game.log import Log

MOST_EVENTS = 8192
BATCH_SIZE = 128
BATCH_CHARACTERS = 40_000
"""At three bytes for each, a batch is still within what a player may send."""
BATCH_RUNS = 8
_TOO_LARGE = "an event is too large to send, and is dropped. Shorten its names or stats."


class Outbox:
    def __init__(
        self, saved: Document, clock: Callable[[], float], log: Log, has_service: bool
    ) -> None:
        self.device = saved.text("device") or secrets.token_hex(4)
        self._run = secrets.token_hex(4)
        """A saved state may be copied to a second machine, so each run's events count apart."""
        self.last_number = saved.number("lastNumber")
        self._sent_number = 0.0
        self._clock = clock
        self._log = log
        self.has_service = has_service
        self._events: OrderedDict[float, tuple[str, str]] = OrderedDict()
        """Each one's run and JSON, by number."""
        self._agents: OrderedDict[float, None] = OrderedDict()
        """The numbers of those that are agents'."""
        for event in saved.children("outbox"):
            self._keep(event)

    def __len__(self) -> int:
        return len(self._events)

    @property
    def has_result(self) -> bool:
        """If so, what the service says of the player is out of date."""
        return len(self._events) > len(self._agents)

    def saved(self) -> str:
        return f"[{','.join(body for _, body in self._events.values())}]"

    def next_number(self) -> float:
        """It follows the clock, so that a state that is restored does not reuse one."""
        self.last_number = max(self.last_number + 1, math.floor(1000 * self._clock()))
        return self.last_number

    def new_id(self) -> str:
        return f"{self._run}.{self.next_number():.0f}"

    def add(self, kind: str, event: Document) -> None:
        if self.has_service:
            self._keep(Document(number=self.next_number(), run=self._run) | {kind: event})

    def batch(self) -> list[str]:
        """The oldest events, as JSON."""
        bodies, runs, size = list[str](), set[str](), 0
        for key, (run, body) in islice(self._events.items(), BATCH_SIZE):
            runs.add(run)
            if (size := size + len(body)) > BATCH_CHARACTERS or len(runs) > BATCH_RUNS:
                break
            bodies.append(body)
            self._sent_number = key
        return bodies

    def acknowledge(self, event_number: float) -> None:
        last = min(event_number, self._sent_number)
        while self._events and (first := next(iter(self._events))) <= last:
            self._drop(first)

    def _keep(self, event: Document) -> None:
        """When it is full, the oldest agent makes way: recent ones say more, and results most."""
        key, body = event.number("number"), write(event)
        if len(body) > BATCH_CHARACTERS:
            self._log.once("large event", _TOO_LARGE)
            return
        self._events[key] = event.text("run"), body
        self.last_number = max(self.last_number, key)
        if "agent" in event:
            self._agents[key] = None
        if len(self._events) > MOST_EVENTS:
            self._drop(next(iter(self._agents or self._events)))

    def _drop(self, key: float) -> None:
        del self._events[key]
        self._agents.pop(key, None)
