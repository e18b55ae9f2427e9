"""Small records, for tests of the stores and the committer."""

from contextlib import suppress
from pathlib import Path

from evenmatch_service.store.contract import (
    Key,
    Snapshot,
    StoreUnavailableError,
    Write,
    walk,
)

KEY = Key("game", "owner", "population", "wolf")
FORMAT_1 = Path(__file__).parents[1] / "service" / "records" / "format_1"
"""A store of the first format, and its game."""


class RawBytes:
    """The least that a store needs of a kind of record."""

    def decode(self, data):
        return bytearray(data)

    def writes(self, key, state, previous):
        return [write(bytes(state), previous and previous.version, key)]


LIST = RawBytes()


def write(data, expected=None, key=KEY):
    return Write(key, expected, Snapshot.new(data))


async def fill(store, keys):
    assert all(await store.commit([write(b"1", key=key) for key in keys]))
    return sorted(keys)


async def listed(store, scope, limit=256):
    return sorted([key async for page in walk(store, scope, limit) for key in page])


def append(committer, item, key=KEY, then=None):
    def decision(record):
        state = record.state or bytearray()
        state.append(item)
        record.save(state)
        if then:
            raise then
        return len(state)

    return committer.decide(key, LIST, decision)


async def pings(store):
    with suppress(StoreUnavailableError):
        return await store.ping()


async def damage(store, key):
    (old,) = await store.load([key])
    snapshot = Snapshot.new(b"damaged")
    assert await store.commit([Write(key, old.version, snapshot)]) == [True]
    return snapshot
