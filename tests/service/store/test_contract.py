"""The promises of `Store`, for every store."""

import asyncio
import secrets
import sqlite3
from contextlib import closing

import pytest

from evenmatch_service.store.contract import (
    VERSION_BYTES,
    Key,
    Snapshot,
    StoreUnavailableError,
    Write,
)
from evenmatch_service.store.urls import open_store
from tests.support.games import AWKWARD_IDS

KEY = Key("game", "owner", "population", "wolf")


def write(data, expected=None, key=KEY):
    return Write(key, expected, Snapshot(secrets.token_bytes(VERSION_BYTES), data))


async def test_what_is_committed_is_loaded_in_the_order_asked(store):
    first = write(bytes(range(256)) * 1000)
    assert await store.commit([first]) == [True]
    assert await store.load([KEY._replace(name="crow"), KEY]) == [None, first.snapshot]


async def test_a_write_needs_the_latest_version(store):
    first = write(b"1")
    second = write(b"2", first.snapshot.version)
    assert await store.commit([second]) == [False]
    assert await store.commit([first]) == [True]
    assert await store.commit([write(b"again")]) == [False]
    assert await store.commit([second]) == [True]
    assert await store.commit([write(b"stale", first.snapshot.version)]) == [False]
    assert await store.load([KEY]) == [second.snapshot]


async def test_a_refused_write_spares_the_others_of_its_group(store):
    other = write(b"other", key=KEY._replace(owner="other"))
    assert await store.commit([write(b"x", b"no such vers"), other]) == [False, True]
    assert await store.load([KEY, other.key]) == [None, other.snapshot]


async def test_ids_are_plain_text(store):
    keys = [KEY._replace(**{part: text}) for part in Key._fields for text in AWKWARD_IDS]
    keys += [Key("a:b", "c", "d", "e"), Key("a", "b:c", "d", "e"), KEY._replace(name="wolf:turn")]
    writes = [write(repr(key).encode(), key=key) for key in [*keys, KEY]]
    assert all(await store.commit(writes))
    assert await store.load([w.key for w in writes]) == [w.snapshot for w in writes]


async def test_exactly_one_of_several_racing_connections_wins(store, store_url):
    await store.ping()
    rivals = [open_store(store_url) for _ in range(4)]
    writes = [write(bytes([n])) for n in range(4)]
    won = await asyncio.gather(*(r.commit([w]) for r, w in zip(rivals, writes, strict=True)))
    await asyncio.gather(*(rival.close() for rival in rivals))
    assert won.count([True]) == 1
    assert await store.load([KEY]) == [writes[won.index([True])].snapshot]


async def test_redis_fails_while_down_and_works_once_back(redis_server):
    store, first = open_store(redis_server.url), write(b"1")
    await store.commit([first])
    redis_server.stop()
    for attempt in (store.ping(), store.load([KEY]), store.commit([write(b"2")])):
        with pytest.raises(StoreUnavailableError):
            await attempt
    redis_server.start()
    assert await store.commit([write(b"3", first.snapshot.version)]) == [True]
    await store.close()


async def test_a_full_redis_is_not_healthy(redis_server):
    store = open_store(redis_server.url)
    redis_server.client.config_set("maxmemory", 1)
    for attempt in (store.ping(), store.commit([write(b"1")])):
        with pytest.raises(StoreUnavailableError, match="maxmemory"):
            await attempt
    await store.close()


async def test_sqlite_is_not_healthy_until_it_takes_writes_again(tmp_path, monkeypatch):
    monkeypatch.setattr("evenmatch_service.store.sqlite._BUSY_TIMEOUT_S", 0)
    store = open_store(f"sqlite:///{tmp_path / 'store.db'}")
    await store.ping()
    with closing(sqlite3.connect(tmp_path / "store.db")) as intruder:
        intruder.execute("BEGIN IMMEDIATE")
        for attempt in (store.commit([write(b"1")]), store.ping()):
            with pytest.raises(StoreUnavailableError, match="locked"):
                await attempt
    await store.ping()
    assert await store.commit([write(b"1")]) == [True]
    await store.close()


async def test_redis_gives_the_loser_of_a_race_the_next_turn(redis_server):
    fast, slow, first = open_store(redis_server.url), open_store(redis_server.url), write(b"1")
    await fast.commit([first])
    with redis_server.client.monitor() as monitor:
        assert await slow.commit([write(b"lost")]) == [False]
        marker = next(c["command"] for c in monitor.listen() if c["command"].startswith("SET"))
    assert marker.endswith("PX 50")
    # Held without its expiry, so that a slow machine cannot outlast it.
    redis_server.client.set(marker.split()[1], slow._writer)
    assert await fast.commit([write(b"2", first.snapshot.version)]) == [False]
    second = write(b"2", first.snapshot.version)
    assert await slow.commit([second]) == [True]
    assert await fast.commit([write(b"3", second.snapshot.version)]) == [True]
    await asyncio.gather(fast.close(), slow.close())


async def test_sqlite_leaves_a_file_that_is_not_a_database_alone(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("my notes " * 200)
    store = open_store(f"sqlite:///{path}")
    with pytest.raises(StoreUnavailableError, match="not a database"):
        await store.ping()
    await store.close()
    assert path.read_text() == "my notes " * 200


@pytest.mark.parametrize("url", ["store.db", "sqlite:///", "mysql://u:hunter2@h", "redis://h/one"])
def test_a_bad_url_is_refused_without_being_repeated(url):
    with pytest.raises(ValueError, match=r"expected|must be") as caught:
        open_store(url)
    assert "hunter2" not in str(caught.value)
