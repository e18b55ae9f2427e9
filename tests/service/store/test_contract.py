"""The promises of `Store`, for every store."""

import asyncio
import random
from contextlib import suppress

import pytest

from evenmatch_service.store.contract import (
    BadCursorError,
    Key,
    Scope,
    Write,
    walk,
)
from evenmatch_service.store.urls import MEMORY, open_store
from tests.support.games import AWKWARD_IDS
from tests.support.records import KEY, fill, listed, write

pytestmark = pytest.mark.parametrize(
    "store_url", ["memory", "sqlite", "redis", "cluster"], indirect=True
)

HOSTILE_IDS = sorted({*AWKWARD_IDS, *"*?[]/\\'\"{}:%\0", "", "a\0b", "[a-z]*", "turn", "wolf:turn"})


def connect(store, url):
    """Another connection. Memory has only the one."""
    return store if url == MEMORY else open_store(url)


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


async def test_nothing_asked_is_nothing_done(store):
    assert (await store.load([]), await store.commit([]), await store.delete([])) == ([], [], 0)


async def test_a_deletion_by_commit_needs_the_latest_version(store):
    first = write(b"1")
    await store.commit([first])
    for stale in (None, b"no such vers"):
        assert await store.commit([Write(KEY, stale, None)]) == [False]
    assert await store.commit([Write(KEY, first.snapshot.version, None)]) == [True]
    assert await store.commit([write(b"2", first.snapshot.version)]) == [False]
    assert await store.commit([Write(KEY, None, None)]) == [True]
    assert await store.load([KEY]) == [None]


async def test_delete_counts_what_was_there_and_spares_the_rest(store):
    keys = await fill(store, [KEY._replace(owner=owner) for owner in HOSTILE_IDS])
    assert await store.delete([KEY, *keys[1:]]) == len(keys) - 1
    assert await listed(store, Scope("game")) == keys[:1]


async def test_a_scan_gives_exactly_its_scope_whatever_the_ids(store):
    keys = await fill(store, [KEY._replace(**{p: t}) for p in Key._fields for t in HOSTILE_IDS])
    await store.ping()
    scopes = [Scope(text) for text in HOSTILE_IDS]
    scopes += [Scope("game", **{p: t}) for p in Key._fields[1:] for t in HOSTILE_IDS]
    for scope in [*scopes, Scope("game"), Scope(*keys[-1]), Scope("game", None, "population")]:
        wanted = [
            k for k in keys if all(s is None or s == p for s, p in zip(scope, k, strict=True))
        ]
        assert await listed(store, scope, limit=7) == wanted


async def test_a_lost_race_leaves_nothing_to_list(store):
    assert await store.commit([write(b"x", b"no such vers")]) == [False]
    assert await listed(store, Scope("game")) == []


@pytest.mark.parametrize("limit", [1, 2, 50, 5000])
async def test_pages_are_full_and_any_process_can_go_on(store, store_url, limit):
    keys = await fill(store, [KEY._replace(owner=f"zoë {n}") for n in range(150)])
    await fill(store, [KEY._replace(game="other", owner=str(n)) for n in range(300)])
    stores, pages, cursor = [store, connect(store, store_url)], [], ""
    while cursor or not pages:
        page, cursor = await stores[len(pages) % 2].scan(Scope("game"), cursor, limit)
        assert cursor.isascii()
        assert len(cursor) < 1000
        pages.append(page)
    await stores[1].close()
    assert sorted(key for page in pages for key in page) == keys
    assert all(len(page) == limit for page in pages[:-1])
    assert len(pages[-1]) <= limit


async def test_a_scan_skips_nothing_while_records_come_and_go(store):
    keys = await fill(store, [KEY._replace(owner=str(n)) for n in range(300)])
    seen = set()
    async for page in walk(store, Scope("game"), 10):
        seen.update(page)
        await store.delete(page)
        await fill(store, [KEY._replace(game="other", owner=f"{len(seen)}/{n}") for n in range(40)])
    assert sorted(seen) == keys


async def test_a_forged_cursor_is_refused_or_stays_in_scope(store):
    await fill(store, [Key(game, str(n), "k", "") for game in ("a", "b") for n in range(40)])
    cursors, cursor = [], ""
    while cursor := (await store.scan(Scope("a"), cursor, 1)).cursor:
        cursors.append(cursor)
    for junk in ("x", "0", "é", "\ud800", "[" * 10_000, "[1,2,3]", "kZGRkZGR" * 1000):
        with pytest.raises(BadCursorError):
            await store.scan(Scope("b"), junk, 5)
    draw = random.Random(1)
    for cursor in cursors:
        at = draw.randrange(len(cursor))
        for forged in (cursor, cursor[:at], cursor[:at] + draw.choice("AZ_9z") + cursor[at + 1 :]):
            with suppress(BadCursorError):
                assert {key.game for key in (await store.scan(Scope("b"), forged, 5)).keys} <= {"b"}


async def test_exactly_one_of_several_racing_connections_wins(store, store_url):
    await store.ping()
    rivals = [connect(store, store_url) for _ in range(4)]
    writes = [write(bytes([n])) for n in range(4)]
    won = await asyncio.gather(*(r.commit([w]) for r, w in zip(rivals, writes, strict=True)))
    await asyncio.gather(*(rival.close() for rival in rivals))
    assert won.count([True]) == 1
    assert await store.load([KEY]) == [writes[won.index([True])].snapshot]
