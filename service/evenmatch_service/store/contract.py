"""What every store promises."""

from __future__ import annotations

import json
import secrets
from collections.abc import AsyncIterator, Sequence
from typing import NamedTuple, Protocol

import msgspec

VERSION_BYTES = 12
NOBODY = ""
"""The owner of what is learned across players. No caller may use the empty id."""


class Key(NamedTuple):
    """Names one record. Every part is arbitrary text."""

    game: str
    owner: str
    """The population or player."""
    kind: str
    name: str
    """Tells apart an owner's records of one kind: for a population, the species."""


class Snapshot(NamedTuple):
    version: bytes
    """VERSION_BYTES random bytes. A counter could repeat if the store ever rolled back."""
    data: bytes

    @classmethod
    def new(cls, data: bytes) -> Snapshot:
        return cls(secrets.token_bytes(VERSION_BYTES), data)


DAMAGED = Snapshot(b"damaged", b"")
"""What is loaded when a key holds something that is not a version and data."""


class Write(NamedTuple):
    key: Key
    expected: bytes | None
    """The version that was loaded, or None if there was no record."""
    snapshot: Snapshot | None
    """None deletes the record."""


class Scope(NamedTuple):
    """The records of one game. None matches anything."""

    game: str
    owner: str | None = None
    kind: str | None = None
    name: str | None = None

    def holds(self, key: Key) -> bool:
        return all(wanted in (None, part) for wanted, part in zip(self, key, strict=True))


class Page(NamedTuple):
    keys: list[Key]
    cursor: str
    """Where the next page starts, as ASCII that any process can use. Empty after the last page."""


class BadCursorError(ValueError):
    """The cursor is not from this store, or can no longer be followed."""


class UnreadableRecordError(Exception):
    """The record is damaged, or was written by a newer release."""


class StoreUnavailableError(Exception):
    """The store did not answer. A commit that ends this way may or may not have been applied."""


class StoreFullError(StoreUnavailableError):
    """The store can still be read, and deleted from."""


class Store(Protocol):
    """Versioned records, shared safely by any number of processes.

    Every method raises StoreUnavailableError if the store fails, and works again once it is back.
    None retries by itself. After a time-out they fail at once, until the store answers again.
    Nothing expires.
    """

    def shard_of(self, key: Key) -> str:
        """Names the part of the store that holds a record. Shards stall and fail one by one."""

    async def load(self, keys: Sequence[Key]) -> list[Snapshot | None]:
        """The latest committed snapshot of each record, or None where there is none."""

    async def commit(self, writes: Sequence[Write]) -> list[bool]:
        """Compares and sets each record on its own, atomically, and says which were written.

        A write is refused if the record's version is not the expected one. It may also be refused
        for a moment, to give a turn to a process that lost the last race. Once this returns, what
        was written outlives the calling process.
        """

    async def delete(self, keys: Sequence[Key]) -> int:
        """Deletes records whatever they hold, and says how many there were."""

    async def purge(self) -> None:
        """Removes the traces of deleted records from the store's files, if they are ours."""

    async def scan(self, scope: Scope, cursor: str, limit: int) -> Page:
        """Up to `limit` keys, in no set order, for bounded work. Start with the empty cursor.

        A page may be short or empty before the last. A record that is there throughout is given,
        and given once unless many are deleted meanwhile. Raises BadCursorError.
        """

    async def ping(self) -> bool:
        """Whether every shard can take writes. Fails if none can. It changes no record."""

    async def time(self) -> float:
        """Unix time by the store's own clock, which all replicas can agree on."""

    async def close(self) -> None: ...


def cursor_after(key: Key) -> str:
    """For a store that scans in the order of keys."""
    return json.dumps(key[1:])


def key_before(scope: Scope, cursor: str) -> Key:
    """The reverse of `cursor_after`. Raises BadCursorError."""
    try:
        return Key(scope.game, *msgspec.json.decode(cursor, type=tuple[str, str, str]))
    except (msgspec.DecodeError, UnicodeError) as error:
        raise BadCursorError from error


async def walk(store: Store, scope: Scope, limit: int = 256) -> AsyncIterator[list[Key]]:
    """Every page of a scan that has keys."""
    cursor = ""
    while True:
        keys, cursor = await store.scan(scope, cursor, limit)
        if keys:
            yield keys
        if not cursor:
            return
