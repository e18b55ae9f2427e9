"""The engine with no server, on every store, and what its listeners hear."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import evenmatch_client as client
from evenmatch_service.director.encounter import Result
from evenmatch_service.engine import events
from evenmatch_service.engine.engine import Engine
from evenmatch_service.local import LocalClient
from evenmatch_service.records import registry
from evenmatch_service.store.contract import Scope
from tests.support.games import FOREST_FILE
from tests.support.populations import died
from tests.support.processes import until
from tests.support.records import listed

on_every_store = pytest.mark.parametrize("store_url", ["memory", "sqlite", "redis"], indirect=True)


async def fight(engine, player="p"):
    begun = await engine.begin_encounter("forest", player, request_id="r")
    assert await engine.begin_encounter("forest", player, request_id="r") == begun
    agents = await engine.spawn("forest", "crow", player, count=2, request_id="r")
    await engine.spawn("forest", "crow", player, count=2, request_id="r")
    await engine.report("forest", "crow", player, [died(agent, 3) for agent in agents])
    await engine.end_encounter("forest", player, begun.encounter_id, Result.WON)
    return begun.encounter.opponent_level, [agent.traits for agent in agents]


@on_every_store
async def test_every_store_gives_the_same_play_and_the_same_events(store_url):
    heard = []
    async with Engine(FOREST_FILE, store=store_url, seed=1) as engine:
        engine.events.subscribe(heard.append)
        played = [await fight(engine) for _ in range(3)]
    async with Engine(FOREST_FILE, seed=1) as engine:
        assert played == [await fight(engine) for _ in range(3)]
    once = ["EncounterBegun", "AgentsSpawned", "AgentsReported", "AgentsScored", "EncounterEnded"]
    assert [type(event).__name__ for event in heard] == once * 3


async def test_a_stuck_or_failing_listener_holds_up_no_call_and_no_other(monkeypatch, caplog):
    monkeypatch.setattr(events, "MAX_WAITING", 8)
    is_stuck, release, late = threading.Event(), threading.Event(), []

    def stuck(event):
        is_stuck.set()
        release.wait()
        late.append(event)

    async with Engine(FOREST_FILE) as engine:
        engine.events.subscribe(stuck)
        engine.events.subscribe(lambda event: 1 / 0)
        monkeypatch.undo()
        engine.events.subscribe((heard := []).append)
        await fight(engine)
        await until(is_stuck.is_set, "the listener")
        for _ in range(9):
            await fight(engine)
        await until(lambda: len(heard) == 50, "the other listener")
        assert late == []
        release.set()
    assert late[-8:] == heard[-8:], "it misses only the oldest"
    assert len(late) < 50
    assert sum("failed" in record.message for record in caplog.records) == 1


async def test_no_event_is_made_for_a_change_that_was_not_stored(redis_server):
    heard = []
    async with Engine(FOREST_FILE, store=redis_server.url) as engine:
        engine.events.subscribe(heard.append)
        redis_server.client.config_set("maxmemory", 1)
        failures = await asyncio.gather(
            engine.spawn("forest", "crow", "p"),
            engine.begin_encounter("forest", "p"),
            return_exceptions=True,
        )
    assert ([failure.reason.name for failure in failures], heard) == (["STORE_UNAVAILABLE"] * 2, [])


async def test_a_history_that_waits_on_one_replica_does_not_outlive_a_deletion(start_replica):
    here, there = await start_replica(), await start_replica()
    for watcher in here.engine._watchers:
        watcher.cancel()
    await fight(here.engine)
    assert not await listed(here.store, Scope("forest", "p", registry.PLAYER_HISTORY.name))
    await there.call("DeletePlayer", player="p")
    await here.engine.flush()
    assert await listed(here.store, Scope("forest", "p")) == []


async def test_another_replica_comes_to_see_a_history(start_replica):
    here, there = await start_replica(), await start_replica()
    await fight(here.engine)

    async def is_seen():
        return (await there.call("GetPlayerInsight", player="p"))["encounters"]

    await until(is_seen, "the history")


async def test_a_local_client_keeps_a_file_and_works_inside_a_running_loop(tmp_path):
    store = f"sqlite:///{tmp_path / 'save.db'}"
    with LocalClient(FOREST_FILE, store=store) as first_run:
        encounter = first_run.begin_encounter("p")
    with LocalClient(str(FOREST_FILE), store=store) as second_run:
        receipt = second_run.end_encounter("p", encounter.id, client.Result.WON)
        with pytest.raises(client.EvenmatchError, match=r'SPECIES_NOT_FOUND.*"wolf"'):
            second_run.spawn("wolve", "p")
    assert receipt.status is client.Status.RECORDED


def test_a_local_client_says_why_its_store_cannot_be_used(tmp_path):
    with pytest.raises(Exception, match="unable to open"):
        LocalClient(FOREST_FILE, store=f"sqlite:///{tmp_path / 'no folder' / 'save.db'}")


async def test_the_engine_takes_the_clients_outcomes_and_keeps_its_own_copy():
    async with Engine(FOREST_FILE) as engine:
        engine.events.subscribe((heard := []).append)
        (agent,) = await engine.spawn("forest", "crow", "p")
        for fate in (client.Fate.ALIVE, client.Fate.DIED):
            batch = [client.Outcome(agent.id, fate, {"score": 2})]
            (receipt,) = await engine.report("forest", "crow", "p", batch)
            assert (receipt.status.name, receipt.fitness) == ("RECORDED", 2)
            batch.clear()
    assert [len(e.outcomes) for e in heard if isinstance(e, events.AgentsReported)] == [1, 1]


def test_threads_may_share_a_local_client():
    def play(_):
        for _ in range(1500):
            (agent,) = local.spawn("crow", "p")
            local.report("crow", "p", [client.Outcome(agent.id, client.Fate.DIED)])

    with LocalClient(FOREST_FILE) as local, ThreadPoolExecutor() as threads:
        list(threads.map(play, range(2)))
        population = local.get_population("crow", "p")
    assert (population.open_count, population.scored_count) == (0, 3000)
