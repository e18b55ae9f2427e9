"""What is particular to a primary that Redis Sentinel watches."""

import asyncio
import itertools
import logging
import traceback
from contextlib import ExitStack, asynccontextmanager, suppress

import pytest
from redis import RedisError

from evenmatch_service.store.contract import BadCursorError, Scope, StoreUnavailableError
from evenmatch_service.store.urls import open_store
from tests.support.cluster import run, tls_options
from tests.support.processes import free_port, until
from tests.support.records import KEY, fill, listed, write
from tests.support.sentinel import NAME, Sentinel, WatchedRedis

pytestmark = pytest.mark.slow

KEYS = [KEY._replace(owner=str(n)) for n in range(30)]


@asynccontextmanager
async def opened(url):
    store = open_store(url)
    try:
        yield store
    finally:
        await store.close()


@asynccontextmanager
async def appending(store):
    """Appends 0, 1, 2... to one record, trying each once, and gives those that were answered."""
    answered = []

    async def append():
        for number in itertools.count():
            with suppress(StoreUnavailableError):
                (old,) = await store.load([KEY])
                version, data = old or (None, b"")
                if await store.commit([write(b"%s %d" % (data, number), version)]) == [True]:
                    answered.append(number)
            await asyncio.sleep(0.01)

    task = asyncio.create_task(append())
    try:
        yield answered
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


async def more(answered):
    """The next ten numbers to be answered, after any that is already on its way."""
    start = len(answered) + 1
    await until(lambda: len(answered) >= start + 10, "more commits")
    return answered[start:]


async def copied(redis):
    offset = redis.primary.client.info()["master_repl_offset"]
    await until(lambda: redis.replica.client.info()["slave_repl_offset"] >= offset, "the copy")


async def uses(store, server):
    await until(lambda: store.shard_of(KEY).endswith(f":{server.port}"), "the new primary")


def is_demoted(server):
    with suppress(RedisError):  # Sentinel cuts off its clients as it demotes it.
        return server.client.info()["role"] == "slave"


async def assert_holds_once(store, wanted):
    (snapshot,) = await store.load([KEY])
    stored = list(map(int, snapshot.data.split()))
    assert stored == sorted(set(stored))
    assert set(wanted) <= set(stored)


@pytest.mark.parametrize("failure", ["killed", "stalled"])
async def test_calls_go_on_after_the_primary_fails(tmp_path, caplog, failure):
    caplog.set_level(logging.INFO, "evenmatch_service")
    with WatchedRedis(tmp_path, sentinel_count=3) as redis, ExitStack() as stack:
        redis.add_replica()
        async with opened(redis.url()) as store, appending(store) as answered:
            await fill(store, KEYS)
            cursor = (await store.scan(Scope("game"), "", 1)).cursor
            before = await more(answered)
            await copied(redis)
            redis.sentinels.pop(0).kill()  # The one that the store has been asking.
            if failure == "killed":
                redis.primary.kill()
            else:
                stack.enter_context(redis.primary.stalled())
            redis.notice_failures_soon()

            await uses(store, redis.replica)
            await assert_holds_once(store, before + await more(answered))
            assert await store.ping()
            assert await listed(store, Scope("game")) == sorted([KEY, *KEYS])
            with pytest.raises(BadCursorError):
                await store.scan(Scope("game"), cursor, 1)
    assert f"{redis.replica.port} is now the primary" in caplog.text
    assert "hunter2" not in caplog.text


async def test_a_replaced_primary_is_left_while_it_still_takes_writes(tmp_path):
    """Sentinel demotes it only seconds later, and what it took meanwhile is lost."""
    with WatchedRedis(tmp_path) as redis:
        redis.add_replica()
        async with opened(redis.url()) as store, appending(store) as answered:
            before = await more(answered)
            await copied(redis)
            run(redis.primary, "ACL", "SETUSER", "default", "-slaveof", "-replicaof")
            redis.tell("FAILOVER", NAME)

            await uses(store, redis.replica)
            between = await more(answered)
            assert redis.primary.client.info()["role"] == "master"
            run(redis.primary, "ACL", "SETUSER", "default", "+@all")
            await until(lambda: is_demoted(redis.primary), "the demotion")
            await assert_holds_once(store, before + between + await more(answered))


async def test_calls_go_on_without_any_sentinel(tmp_path):
    with WatchedRedis(tmp_path, sentinel_count=2) as redis:
        async with opened(redis.url()) as store:
            with redis.sentinels[0].stalled():
                assert await store.ping()
            for sentinel in redis.sentinels:
                sentinel.kill()
            run(redis.primary, "CLIENT", "KILL", "TYPE", "normal")
            async with appending(store) as answered:
                await until(lambda: len(answered) > 50, "commits")


async def test_a_user_a_database_and_tls_reach_the_primary(tmp_path):
    certificate, options = tls_options(tmp_path)
    with WatchedRedis(tmp_path, *options, tls=True) as redis:
        run(redis.primary, "ACL", "SETUSER", "player", "on", ">secret", "~*", "+@all")
        url = redis.url(f"{NAME}/3", login="player:secret@")
        async with opened(f"{url}&ssl_ca_certs={certificate}") as store:
            await fill(store, KEYS)
            assert "player" in {client["user"] for client in redis.primary.client.client_list()}
        assert list(redis.primary.client.info("keyspace")) == ["db3"]
        assert "certificate verify failed" in await refusal(url)


async def test_the_sentinels_user_needs_only_one_command(tmp_path):
    with WatchedRedis(tmp_path) as redis:
        run(redis.sentinels[0], "ACL", "SETUSER", "finder", "on", ">secret", "+sentinel|masters")
        url = redis.url().partition("?")[0]
        async with opened(f"{url}?sentinel_username=finder&sentinel_password=secret") as store:
            assert await store.ping()


async def refusal(url):
    async with opened(url) as store:
        with pytest.raises(StoreUnavailableError) as caught:
            await store.ping()
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


async def test_mistakes_are_explained_without_a_password(tmp_path, redis_server):
    with WatchedRedis(tmp_path) as redis:
        sentinel, nobody = f"127.0.0.1:{redis.sentinels[0].port}", f"127.0.0.1:{free_port()}"
        for url, says in [
            (redis.url("typo"), "primary named 'typo': check the name"),
            (redis.url().replace(sentinel, nobody), f"'{NAME}': {nobody} - "),
            (redis.url() + "x", "invalid username-password pair"),
            (redis.url().partition("?")[0], "Authentication required"),
            (redis.url(login=":hunter2@"), f"Redis at 127.0.0.1:{redis.primary.port}: invalid"),
            (f"redis+sentinel://127.0.0.1:{redis_server.port}/{NAME}", "command 'SENTINEL'"),
        ]:
            assert says in await refusal(url)


async def test_a_password_that_a_sentinel_repeats_is_hidden(tmp_path):
    sentinel = Sentinel(tmp_path, "--rename-command", "AUTH", "")
    try:
        url = f"redis+sentinel://127.0.0.1:{sentinel.port}/{NAME}?sentinel_password=hunter2"
        assert "the password" in await refusal(url)
    finally:
        sentinel.kill()
