"""How a use case reaches a record: it hands over a decision, and waits for the answer."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.store.contract import Key, Snapshot, UnreadableRecordError, Write

Clock = Callable[[], float]
"""Gives Unix time."""

State = TypeVar("State")
Answer = TypeVar("Answer")


class Codec(Protocol[State]):
    """What a store needs to know of a kind of record."""

    def decode(self, data: bytes) -> State:
        """Raises UnreadableRecordError."""

    def writes(self, key: Key, state: State, previous: Snapshot | None) -> list[Write]:
        """What stores the state in place of the previous record, the record's own write last."""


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

    async def drain(self) -> None:
        """Waits until all that was handed over so far is done, or has failed once more."""


async def decide_now_or_later(
    records: Records, key: Key, codec: Codec[State], decision: Callable[[Record[State]], object]
) -> None:
    """For bookkeeping that must not stop a deletion, as it would in a store that is full."""
    try:
        await records.decide(key, codec, decision)
    except RefusalError:
        records.decide_later(key, codec, decision)


def record_of(key: Key, codec: Codec[State], snapshot: Snapshot | None) -> Record[State]:
    """Raises RefusalError if it cannot be read."""
    try:
        return Record(codec.decode(snapshot.data) if snapshot else None)
    except UnreadableRecordError as error:
        message = f"the stored {key.kind} cannot be read, and was left as it is: {error}"
        raise RefusalError(Reason.RECORD_UNREADABLE, message) from error


async def unless_damaged(reading: Awaitable[Answer]) -> Answer | None:
    """For a record that the caller can do without."""
    try:
        return await reading
    except RefusalError as refusal:
        if refusal.reason is not Reason.RECORD_UNREADABLE:
            raise
        return None
