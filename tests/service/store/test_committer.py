import asyncio
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from msgspec import Struct

from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.records.kind import Kind
from evenmatch_service.store.committer import MAX_WAIT_S, MAX_WAITING_FOR_RECORD, Committer
from evenmatch_service.store.contract import Scope
from evenmatch_service.store.redis.keys import redis_key
from evenmatch_service.store.urls import open_store
from tests.support.records import KEY, LIST, append, listed, write


class Watched:
    """A real store that counts its commits, and can run something just before the next one."""

    def __init__(self, store):
        self.store, self.load, self.shard_of = store, store.load, store.shard_of
        self.commit_count, self.before_commit = 0, None

    async def commit(self, writes):
        self.commit_count += 1
        if action := self.before_commit:
            self.before_commit = None
            await action()
        return await self.store.commit(writes)


async def stored(store):
    return list((await store.load([KEY]))[0].data)


async def test_waiting_calls_commit_as_one_group_in_order(store):
    watched = Watched(store)
    committer = Committer(watched)
    calls = [append(committer, n) for n in range(50)]
    calls += [append(committer, n, KEY._replace(name=str(n))) for n in range(50)]
    assert await asyncio.gather(*calls) == [*range(1, 51), *[1] * 50]
    assert watched.commit_count == 1
    assert await stored(store) == list(range(50))


async def test_nothing_is_answered_before_it_is_committed(store):
    watched, seen = Watched(store), []
    committer = Committer(watched)
    calls = [append(committer, 1), committer.decide(KEY, LIST, lambda record: record.state)]

    async def look():
        seen.extend(call.done() for call in calls)

    watched.before_commit = look
    await asyncio.gather(*calls)
    assert seen == [False, False]


async def test_a_conflict_replays_on_the_newer_record_ahead_of_later_calls(store, store_url):
    watched, rival, later = Watched(store), open_store(store_url), []
    committer = Committer(watched)

    async def interfere():
        later.append(append(committer, 3))
        await append(Committer(rival), 1)

    watched.before_commit = interfere
    assert await append(committer, 2) == 2
    assert await later[0] == 3
    assert await stored(store) == [1, 2, 3]
    await rival.close()


async def test_a_peek_sees_earlier_decisions_and_waits_for_no_commit(store):
    watched = Watched(store)
    committer = Committer(watched)
    written, peeked = append(committer, 7), committer.peek(KEY, LIST, list)
    watched.before_commit = lambda: asyncio.wait_for(peeked, 60)
    assert (await written, await peeked) == (1, [7])


async def test_a_read_writes_nothing(store):
    assert await Committer(store).decide(KEY, LIST, lambda record: record.state) is None
    assert await store.load([KEY]) == [None]


async def test_a_decision_that_breaks_leaves_no_trace_and_spares_its_group(store):
    committer = Committer(store)
    calls = [append(committer, 1), append(committer, 2, then=KeyError()), append(committer, 3)]
    first, broken, last = await asyncio.gather(*calls, return_exceptions=True)
    assert (first, type(broken), last) == (1, KeyError, 2)
    assert await stored(store) == [1, 3]


async def test_a_caller_that_gives_up_does_not_disturb_the_commit(store):
    watched = Watched(store)
    committer = Committer(watched)
    early, late, patient = append(committer, 1), append(committer, 2), append(committer, 3)
    early.cancel()

    async def give_up():
        late.cancel()

    watched.before_commit = give_up
    assert await patient == 2
    assert await stored(store) == [2, 3]


@pytest.mark.parametrize("loses_race", [False, True])
async def test_a_caller_that_is_cancelled_during_the_commit_hears_of_all_that_is_stored(
    store, loses_race
):
    committer, heard = Committer(watched := Watched(store)), []

    async def call():
        heard.append(await append(committer, 1))
        heard.append(await append(committer, 2))

    async def give_up():
        caller.cancel()
        if loses_race:
            await append(Committer(store), 9)

    watched.before_commit, caller = give_up, asyncio.create_task(call())
    with pytest.raises(asyncio.CancelledError):
        await caller
    await committer.drain()
    assert (heard, await stored(store)) == (([], [9]) if loses_race else ([1], [1]))


async def test_a_full_queue_refuses_at_once_and_only_for_its_record(store):
    committer = Committer(store)
    calls = [append(committer, 0) for _ in range(MAX_WAITING_FOR_RECORD)]
    with pytest.raises(RefusalError) as caught:
        append(committer, 0)
    assert caught.value.reason is Reason.OVERLOADED
    assert await append(committer, 0, KEY._replace(owner="other")) == 1
    assert await asyncio.gather(*calls) == list(range(1, MAX_WAITING_FOR_RECORD + 1))
    assert await append(committer, 0) == MAX_WAITING_FOR_RECORD + 1


async def test_calls_that_queue_too_long_are_shed_and_change_nothing(store):
    now_s = 0.0

    class Slow(Watched):
        async def commit(self, writes):
            nonlocal now_s
            now_s += MAX_WAIT_S / 3.5
            return await super().commit(writes)

    committer = Committer(Slow(store), lambda: now_s)
    calls = [append(committer, 0) for _ in range(1000)]
    answers = await asyncio.gather(*calls, return_exceptions=True)
    served = 4 * 128
    assert answers[:served] == list(range(1, served + 1))
    assert {refusal.reason for refusal in answers[served:]} == {Reason.OVERLOADED}
    assert await append(committer, 0) == served + 1


async def test_one_long_pause_sheds_nothing(store):
    now_s = 0.0
    committer = Committer(store, lambda: now_s)
    call = append(committer, 0)
    now_s += 60
    assert await call == 1


class Numbers(Struct):
    numbers: list[int]


NUMBERS = Kind("numbers", Numbers, 3, 3, to_state=lambda it: it.numbers, from_state=Numbers)
OTHER = KEY._replace(owner="other")


async def assert_only_its_owner_suffers(store, caplog, look, codec=NUMBERS):
    committer, before = Committer(store), look()
    for batch_count in (1, 2):
        damaged = committer.decide(KEY, codec, lambda record: record.save([1]))
        read = committer.peek(KEY, codec, lambda state: state)
        assert await append(committer, 0, OTHER) == batch_count
        for call in (damaged, read):
            with pytest.raises(RefusalError) as caught:
                await call
            assert caught.value.reason is Reason.RECORD_UNREADABLE
    assert len(caplog.records) == 1
    assert await store.commit([write(b"as if it were new")]) == [False]
    assert look() == before
    assert await listed(store, Scope("game")) == [OTHER, KEY]
    assert await store.delete([KEY]) == 1
    assert await append(committer, 0) == 1


@pytest.mark.parametrize("store_url", ["redis"], indirect=True)
@pytest.mark.parametrize(
    "damage", ["LPUSH x", "HSET a b", "SET ", "SET short", "SET twelve-bytes", f"SET {'x' * 99}"]
)
async def test_a_damaged_redis_key_affects_only_its_owner(store, redis_server, caplog, damage):
    command, *values = damage.split(" ")
    redis_server.client.execute_command(command, redis_key(KEY), *values)
    await assert_only_its_owner_suffers(
        store, caplog, lambda: redis_server.client.dump(redis_key(KEY))
    )


@pytest.mark.parametrize("store_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    "damage",
    ["data = 7", "data = x''", "data = CAST(x'ff' AS TEXT)", "version = 1.5", "version = x''"],
)
async def test_a_damaged_row_affects_only_its_owner(store, tmp_path, caplog, damage):
    await store.commit([write(NUMBERS.encode([0]))])
    with closing(sqlite3.connect(tmp_path / "store.db", isolation_level=None)) as database:
        database.execute(f"UPDATE evenmatch_records SET {damage}")
        query = "SELECT hex(version), hex(data) FROM evenmatch_records WHERE owner = 'owner'"
        await assert_only_its_owner_suffers(
            store, caplog, lambda: database.execute(query).fetchall()
        )


async def test_a_record_that_breaks_its_decoder_affects_only_its_owner(store, caplog):
    await store.commit([write(NUMBERS.encode([]))])
    codec = replace(NUMBERS, to_state=lambda stored: stored.numbers[0])
    await assert_only_its_owner_suffers(store, caplog, lambda: None, codec)


async def test_a_state_that_cannot_be_encoded_spares_its_batch(store):
    committer = Committer(store)
    broken = committer.decide(KEY, NUMBERS, lambda record: record.save(object()))
    assert await append(committer, 0, OTHER) == 1
    assert broken.exception().reason is Reason.INTERNAL
