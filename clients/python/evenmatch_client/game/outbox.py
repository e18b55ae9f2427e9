"""What has happened, numbered and kept until the service has acknowledged it."""

from __future__ import annotations

import math
import secrets
from collections import OrderedDict
from collections.abc import Callable
from itertools import islice

from evenmatch_client.game.documents import Document, children, number, text, write

MOST_EVENTS = 8192
BATCH_SIZE = 128
BATCH_CHARACTERS = 40_000
"""At three bytes for each, a batch is still within what a player may send."""


class Outbox:
    def __init__(self, saved: Document, clock: Callable[[], float], has_service: bool) -> None:
        self.device = text(saved, "device") or secrets.token_hex(4)
        self._is_inherited = bool(text(saved, "device"))
        self.last_number = number(saved, "lastNumber")
        self._sent_number = 0.0
        self._clock = clock
        self.has_service = has_service
        self._events: OrderedDict[float, str] = OrderedDict()
        """As JSON, by number."""
        self._agents: OrderedDict[float, None] = OrderedDict()
        """The numbers of those that are agents'."""
        for event in children(saved, "outbox"):
            self._keep(event)

    def __len__(self) -> int:
        return len(self._events)

    @property
    def has_result(self) -> bool:
        """If so, what the service says of the player is out of date."""
        return len(self._events) > len(self._agents)

    def saved(self) -> str:
        return f"[{','.join(self._events.values())}]"

    def next_number(self) -> float:
        """It follows the clock, so that a state that is restored or copied does not reuse one."""
        self.last_number = max(self.last_number + 1, math.floor(1000 * self._clock()))
        return self.last_number

    def new_id(self) -> str:
        return f"{self.device}.{self.next_number():.0f}"

    def add(self, kind: str, event: Document) -> None:
        """A saved state may be on two devices, so a run takes its own id as soon as it can."""
        if self._is_inherited and not self._events:
            self.device, self._is_inherited = secrets.token_hex(4), False
        if self.has_service:
            self._keep({"number": self.next_number(), kind: event})

    def batch(self) -> list[str]:
        """The oldest events, as JSON."""
        bodies, size = list[str](), 0
        for key, body in islice(self._events.items(), BATCH_SIZE):
            if (size := size + len(body)) <= BATCH_CHARACTERS:
                bodies.append(body)
                self._sent_number = key
        return bodies

    def acknowledge(self, event_number: float) -> None:
        last = min(event_number, self._sent_number)
        while self._events and (first := next(iter(self._events))) <= last:
            self._drop(first)

    def _keep(self, event: Document) -> None:
        """When it is full, the oldest agent makes way: recent ones say more, and results most."""
        key, body = number(event, "number"), write(event)
        if key <= 0 or len(body) > BATCH_CHARACTERS:
            return
        self._events[key] = body
        self.last_number = max(self.last_number, key)
        if "agent" in event:
            self._agents[key] = None
        if len(self._events) > MOST_EVENTS:
            self._drop(next(iter(self._agents or self._events)))

    def _drop(self, key: float) -> None:
        del self._events[key]
        self._agents.pop(key, None)
