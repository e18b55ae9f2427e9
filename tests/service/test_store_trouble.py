"""A store that is full or failing, and clocks that are wrong."""

import time

import pytest

from evenmatch_service.store import retries
from evenmatch_service.store.contract import Scope, StoreUnavailableError
from evenmatch_service.store.urls import open_store
from tests.support.processes import wait_for
from tests.support.records import listed
from tests.support.replicas import ADMIN_KEY, Clock, running

DAY_S = 86400


async def test_retention_frees_a_redis_that_is_full(redis_server, start_server):
    clock, client = Clock(), redis_server.client
    clock.now = time.time() - 30 * DAY_S
    async with running(redis_server.url, clock) as replica:
        for n in range(60):
            await replica.spawn(f"idle {n}", count=256)
    client.config_set("maxmemory", client.info("memory")["used_memory"] - 500_000)
    server = start_server(redis_server.url, "--retention-days=7")
    wait_for(lambda: "Retention deleted 60 records" in server.log, "the sweep")
    assert "maxmemory" in server.log
    assert server.post("Spawn", {"game": "forest", "species": "crow", "population": "p"})[0] == 200


@pytest.mark.parametrize("is_applied", [False, True])
async def test_lessons_that_the_store_failed_on_count_exactly_once(
    start_replica, monkeypatch, is_applied
):
    monkeypatch.setattr(retries, "_PAUSE_S", 3600)
    replica = await start_replica()
    commit = replica.store.commit

    async def failing(writes):
        if all(write.key.owner for write in writes):
            return await commit(writes)
        if is_applied:
            await commit(writes)
        raise StoreUnavailableError

    with monkeypatch.context() as outage:
        outage.setattr(replica.store, "commit", failing)
        for n in range(4):
            await replica.play("WON", f"player {n}", content="den")
            await replica.engine.records.drain()
    await replica.engine.records.drain()
    director = (await (await start_replica()).call("GetGameInsight"))["director"]
    assert director["learned_encounter_count"] == 4
    assert len(await listed(replica.store, Scope("forest", kind="content"))) == 1


@pytest.mark.parametrize("error_days", [400, -400])
async def test_a_replica_with_a_wrong_clock_harms_nobody(
    store_url, start_server, tmp_path, error_days
):
    clock = Clock()
    clock.now = time.time()
    (tmp_path / "sitecustomize.py").write_text(
        f"import time\nright = time.time\ntime.time = lambda: right() + {error_days * DAY_S}\n"
    )
    env = {"PYTHONPATH": str(tmp_path), "EVENMATCH_ADMIN_KEY": ADMIN_KEY}
    async with running(store_url, clock, keys=[ADMIN_KEY], sign_ins=(10, 100)) as right:
        public_key = (await right.call("CreatePublicKey"))["public_key"]
        first = await right.call("SignIn", public_key)
        await right.play("WON", first["player"], first["token"])
        server = start_server(store_url, "--retention-days=7", env=env)
        wait_for(lambda: "Retention deleted" in server.log, "the sweep")
        assert "Retention deleted 0 records" in server.log
        async with right.through(server.grpc) as wrong:
            await wrong.play("WON", first["player"], first["token"])
            second = await wrong.call("SignIn", public_key)
        clock.now = time.time()
        await right.play("WON", second["player"], second["token"])
        assert await right.call("SignIn", public_key)


@pytest.mark.parametrize("error_days", [400, -400])
async def test_one_call_with_a_wrong_date_changes_no_later_one(start_replica, clock, error_days):
    replica = await start_replica()
    for jump_days in (0, error_days, -error_days, 1):
        clock.now += jump_days * DAY_S
        for _ in range(20):
            await replica.play("WON")
        await replica.engine.flush()
    periods = (await replica.call("GetGameInsight"))["director"]["periods"]
    days = [period["end_time"][:10] for period in periods]
    assert days[-3:] == ["2027-01-15", "2027-01-15", "2027-01-16"]


async def test_every_store_tells_the_time(store_url):
    store = open_store(store_url)
    before, told, after = time.time(), await store.time(), time.time()
    assert before - 0.01 <= told <= after + 0.01
    await store.close()
