"""How a use case reaches a record: it hands over a decision, and waits for the answer."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from evenmatch_service.store.contract import Key
from evenmatch_service.store.format import seal, unseal

Clock = Callable[[], float]
"""Gives Unix time."""

State = TypeVar("State")
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Codec(Generic[State]):
    encode: Callable[[State], bytes]
    decode: Callable[[bytes], State]


def plain_codec(form: type[State]) -> Codec[State]:
    """For a state that is stored as it is."""
    return Codec(seal, lambda data: unseal(data, form))


@dataclass
class Record(Generic[State]):
    state: State | None
    """None if there is no such record yet."""
    changed: bool = False

    def save(self, state: State) -> None:
        """Marks the state to be committed before the decision is answered."""
        self.state, self.changed = state, True

    def delete(self) -> None:
        self.state, self.changed = None, self.changed or self.state is not None


class Records(Protocol):
    def decide(
        self, key: Key, codec: Codec[State], decision: Callable[[Record[State]], Answer]
    ) -> Awaitable[Answer]:
        """Runs the decision on the latest record, and answers once what it saved is stored.

        Decisions about one record run in the order that they were handed over. One may run again
        on a newer record, so it must touch nothing else. It may raise RefusalError only before it
        changes the state.
        """

    def decide_later(
        self, key: Key, codec: Codec[State], decision: Callable[[Record[State]], object]
    ) -> None:
        """Hands over a decision that no call waits for. Later ones about the record come after it.

        If the store fails, it is tried again, out of turn, and perhaps though it was committed.
        """

    def run_later(self, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """The same, for work on several records."""

    def peek(
        self, key: Key, codec: Codec[State], read: Callable[[State | None], Answer]
    ) -> Awaitable[Answer]:
        """Reads the record as earlier decisions leave it, without waiting for them to commit."""
