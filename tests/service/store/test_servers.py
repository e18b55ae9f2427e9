"""What is particular to one Redis server, or to SQLite."""

import asyncio
import logging
import random
import re
import sqlite3
import traceback
from contextlib import closing

import pytest

from evenmatch_service.store.contract import BadCursorError, Scope, StoreUnavailableError
from evenmatch_service.store.redis.node import Node
from evenmatch_service.store.urls import open_store
from tests.support.pages import PAGES
from tests.support.processes import RedisServer, until
from tests.support.records import KEY, fill, listed, pings, write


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
    assert marker.split()[-2] == "PX"
    assert 50 <= int(marker.split()[-1]) <= 1000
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


async def test_a_stalled_redis_costs_one_time_out_and_two_lines_of_log(redis_server, caplog):
    caplog.set_level(logging.INFO, "evenmatch_service")
    store = open_store(redis_server.url)
    await store.ping()
    with redis_server.stalled():
        with pytest.raises(StoreUnavailableError, match="no answer"):
            await store.load([KEY])
        for attempt in (store.load([KEY]), store.commit([write(b"1")]), store.ping()):
            with pytest.raises(StoreUnavailableError, match="no answer"):
                attempt.send(None)  # It fails without waiting for anything.
    await until(lambda: pings(store), "the store")
    assert await store.load([KEY]) == [None]
    assert [record.levelname for record in caplog.records] == ["WARNING", "INFO"]
    await store.close()


async def test_a_cancelled_call_leaves_its_reply_to_nobody(redis_server):
    store = open_store(redis_server.url)
    await fill(store, [KEY])
    with redis_server.stalled(), pytest.raises(TimeoutError):
        await asyncio.wait_for(store.load([KEY]), 0.05)
    assert await store.load([KEY._replace(name="crow")]) == [None]
    await store.close()


async def test_a_sparse_scope_takes_few_round_trips_and_a_page_is_bounded(redis_server):
    store = open_store(redis_server.url)
    redis_server.client.eval("for n = 1, 200000 do redis.call('SET', 'other:' .. n, '') end", 0)
    keys = await fill(store, [KEY._replace(name=str(n)) for n in range(5)])

    def scan_count():
        return redis_server.client.info("commandstats")["cmdstat_scan"]["calls"]

    assert await listed(store, Scope("game", "owner"), limit=10) == keys
    assert scan_count() < 150
    page = await store.scan(Scope("nothing"), "", 10)
    assert (page.keys, bool(page.cursor)) == ([], True)
    await store.close()


async def test_a_sqlite_page_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr("evenmatch_service.store.sqlite._MAX_ROWS_IN_SCAN", 10)
    store = open_store(f"sqlite:///{tmp_path / 'store.db'}")
    await fill(store, [KEY._replace(owner=str(n)) for n in range(95)])
    rare = await fill(store, [KEY._replace(kind="rare")])
    page = await store.scan(Scope("game", kind="rare"), "", 10)
    assert (page.keys, bool(page.cursor)) == ([], True)
    assert await listed(store, Scope("game", kind="rare")) == rare
    await store.close()


async def test_a_locked_sqlite_costs_one_time_out(tmp_path):
    store = open_store(f"sqlite:///{tmp_path / 'store.db'}")
    await store.ping()
    with closing(sqlite3.connect(tmp_path / "store.db")) as intruder:
        intruder.execute("BEGIN IMMEDIATE")
        with pytest.raises(StoreUnavailableError, match="locked"):
            await store.commit([write(b"1")])
        with pytest.raises(StoreUnavailableError, match="locked"):
            store.commit([write(b"1")]).send(None)  # It fails without waiting for anything.
    await until(lambda: pings(store), "the store")
    assert await store.commit([write(b"1")]) == [True]
    await store.close()


async def test_a_cursor_does_not_outlive_a_restart_of_redis(redis_server):
    """Redis then orders its keys anew, so going on would skip some."""
    store = open_store(redis_server.url)
    await fill(store, [KEY._replace(name=str(n)) for n in range(50)])
    cursor = (await store.scan(Scope("game"), "", 10)).cursor
    redis_server.stop()
    redis_server.start()
    await until(lambda: pings(store), "the store")
    with pytest.raises(BadCursorError):
        await store.scan(Scope("game"), cursor, 10)
    await store.close()


@pytest.mark.parametrize(
    "url",
    [
        "store.db",
        "sqlite:///",
        "mysql://u:hunter2@127.0.0.1",
        "redis://127.0.0.1/one",
        "redis://:hunter2/x@127.0.0.1",
        "redis://:x@hunter2#x@127.0.0.1",
        "redis://:[hunter2]@127.0.0.1",
        "redis://:hunter2",
        "redis://127.0.0.1?hunter2=1",
        "redis+cluster://",
        "redis+cluster://:hunter2@127.0.0.1:1,",
        "redis+cluster://127.0.0.1:1,u:hunter2",
        "redis+cluster://:hunter2@127.0.0.1:1/3",
        "redis+sentinel://:hunter2@127.0.0.1:1",
        "redis+sentinel://:hunter2@/games",
        "redis+sentinel://:hunter2@127.0.0.1:1/games/one",
        "redis+sentinel://127.0.0.1:1/games?hunter2=1",
        "redis+sentinel://127.0.0.1:1/games?sentinel_password=x@hunter2",
        "redis://127.0.0.1:1?sentinel_password=hunter2",
    ],
)
def test_a_bad_url_is_refused_without_being_repeated(url):
    with pytest.raises(ValueError, match=r"expected|must be") as caught:
        open_store(url)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("options", [(), ("--rename-command", "AUTH", "")])
@pytest.mark.parametrize("scheme", ["redis", "redis+cluster"])
async def test_a_refused_password_is_not_repeated(tmp_path, scheme, options):
    server = RedisServer(tmp_path, *options)
    store = open_store(f"{scheme}://:hunter2@127.0.0.1:{server.port}")
    try:
        with pytest.raises(StoreUnavailableError, match="AUTH") as caught:
            await store.ping()
    finally:
        await store.close()
        server.stop()
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


async def test_a_connection_to_a_demoted_primary_is_not_used_again(redis_server):
    """After a failover, only a new connection follows the host's name to the new primary."""
    node = Node(redis_server.url)
    before = await node.exchange([("CLIENT", "ID")])
    with pytest.raises(StoreUnavailableError, match="read only"):
        await node.exchange([("EVAL", "return redis.error_reply('READONLY read only')", 0)])
    assert await node.exchange([("CLIENT", "ID")]) != before
    await node.close()


async def test_a_cursor_may_use_all_of_its_64_bits(redis_server, monkeypatch):
    """Some managed servers set the top bit. This one is made to, and to ignore it coming back."""
    top_bit, exchange = 1 << 63, Node.exchange

    async def with_top_bit(node, commands):
        if commands[0][0] != "SCAN":
            return await exchange(node, commands)
        _, position, *rest = commands[0]
        assert position == 0 or position >= top_bit
        ((position, names),) = await exchange(node, [("SCAN", position, *rest)])
        return [(b"%d" % (int(position) and int(position) | top_bit), names)]

    monkeypatch.setattr(Node, "exchange", with_top_bit)
    store = open_store(redis_server.url)
    keys = await fill(store, [KEY._replace(name=str(n)) for n in range(50)])
    assert await listed(store, Scope("game"), limit=10) == keys
    await store.close()


@pytest.mark.parametrize("is_cluster", [False, True])
async def test_the_manuals_acl_is_enough(request, is_cluster):
    manual = PAGES["docs/reference/service.md"]
    rule = re.search(r"^ACL SETUSER .*", manual, re.MULTILINE)[0].replace("PASSWORD", "secret")
    servers = request.getfixturevalue("redis_cluster" if is_cluster else "redis_server")
    nodes = servers.nodes if is_cluster else [servers]
    for node in nodes:
        node.client.execute_command(*rule.split())
    address = f"evenmatch:secret@127.0.0.1:{nodes[0].port}"
    store = open_store(f"redis+cluster://{address}" if is_cluster else f"redis://{address}/1")
    assert await store.ping()
    keys = await fill(store, [KEY._replace(owner=str(n)) for n in range(9)])
    assert await store.commit([write(b"lost the race", key=keys[0])]) == [False]
    assert await listed(store, Scope("game")) == keys
    assert all(await store.load(keys))
    assert await store.delete(keys) == 9
    assert await store.time() > 0
    await store.close()
    denied = {entry["object"] for node in nodes for entry in node.client.acl_log()}
    assert denied <= {"client|setinfo"}  # redis-py's greeting, which it does without.


@pytest.mark.parametrize("is_large", [False, True])
async def test_no_deleted_id_stays_in_a_sqlite_file(tmp_path, monkeypatch, is_large):
    """Records that change size move between pages, and leave copies of their keys behind."""
    if is_large:
        monkeypatch.setattr("evenmatch_service.store.sqlite._LARGEST_LIVE_VACUUM_BYTES", 0)
    store, draw = open_store(f"sqlite:///{tmp_path / 'store.db'}"), random.Random(1)
    owners = [f"{fate}-{n:04}" for n in range(1000) for fate in ("gone", "kept")]
    keys = [KEY._replace(owner=owner, kind=kind) for owner in owners for kind in "abc"]
    for _ in range(12):
        some = draw.sample(keys, 1000)
        versions = [snapshot and snapshot.version for snapshot in await store.load(some)]
        data = [draw.randbytes(draw.choice([11, draw.randrange(6000)])) for _ in some]
        await store.commit(list(map(write, data, versions, some)))
    await store.delete([key for key in keys if "gone" in key.owner])
    await store.purge()

    def fates():
        data = b"".join(path.read_bytes() for path in tmp_path.iterdir())
        return set(re.findall(rb"(gone|kept)-[0-9]{4}", data))

    assert is_large or fates() == {b"kept"}
    await store.close()
    assert fates() == {b"kept"}
