"""Durability and consistency, against real server processes."""

import asyncio
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from evenmatch_client import AsyncClient, Client, EvenmatchError, Fate, Outcome, Result, Status
from evenmatch_service.records import registry
from evenmatch_service.store.contract import NOBODY, Key
from tests.support.processes import wait_for

pytestmark = pytest.mark.slow

SPECIES = "crow"


def connect(server, timeout_s=60):
    return Client("forest", server.grpc, timeout_s=timeout_s)


def deaths(agents):
    return [Outcome(agent.id, Fate.DIED, {"score": agent.traits["speed"]}) for agent in agents]


def test_kill_9_under_load_loses_no_answered_call(start_server, store_url):
    server, spawned, closed = start_server(store_url), [], []

    def play(client):
        with suppress(EvenmatchError):
            while True:
                agents = client.spawn(SPECIES, "p", count=2)
                spawned.extend(agents)
                client.report(SPECIES, "p", deaths(agents[:1]))
                closed.append(agents[0])
                client.report(SPECIES, "p", deaths(agents[1:]))
                closed.append(agents[1])

    with connect(server, timeout_s=3) as client, ThreadPoolExecutor(8) as pool:
        players = [pool.submit(play, client) for _ in range(8)]
        try:
            wait_for(lambda: len(closed) > 200, "some play")
        finally:
            server.kill()
    assert [player.result() for player in players] == [None] * 8

    with connect(start_server(store_url)) as client:
        status = {a.id: client.report(SPECIES, "p", deaths([a]))[0].status for a in spawned}
        assert {status[agent.id] for agent in closed} == {Status.ALREADY_CLOSED}
        assert Status.UNKNOWN_ID not in status.values()
        assert client.get_population(SPECIES, "p").scored_count == len(spawned) == len(status)


def test_a_restart_after_kill_9_shows_the_same_population(start_server, store_url):
    server = start_server(store_url)
    with connect(server) as client:
        client.report(SPECIES, "p", deaths(client.spawn(SPECIES, "p", count=30)[:20]))
        last = client.spawn(SPECIES, "p", count=3, request_id="last")
        before = client.get_population(SPECIES, "p")
    server.kill()
    with connect(start_server(store_url)) as client:
        assert client.get_population(SPECIES, "p") == before
        assert client.spawn(SPECIES, "p", count=3, request_id="last") == last


def test_two_replicas_racing_lose_nothing_and_count_nothing_twice(start_server, store_url):
    """Pairs of threads send the same Spawn, then the same death, to both replicas at once."""
    servers = [start_server(store_url, "--seed=1") for _ in range(2)]
    pair_count, turn_count = 4, 40
    barriers = [threading.Barrier(2, timeout=60) for _ in range(pair_count)]

    def play(server, pair):
        ledger = []
        with connect(server) as client:
            for turn in range(turn_count):
                barriers[pair].wait()
                agents = client.spawn(SPECIES, "p", count=2, request_id=f"{pair}/{turn}")
                barriers[pair].wait()
                (receipt,) = client.report(SPECIES, "p", deaths(agents[:1]))
                ledger.append((receipt.agent_id, receipt.status))
        return ledger

    with ThreadPoolExecutor(2 * pair_count) as pool:
        runs = [pool.submit(play, s, pair) for s in servers for pair in range(pair_count)]
    ledger = Counter(entry for run in runs for entry in run.result())

    total = pair_count * turn_count
    assert set(ledger.values()) == {1}
    assert len({agent_id for agent_id, _ in ledger}) == total
    assert Counter(s for _, s in ledger) == {Status.RECORDED: total, Status.ALREADY_CLOSED: total}
    for server in servers:
        with connect(server) as client:
            population = client.get_population(SPECIES, "p")
        assert (population.open_count, population.scored_count) == (total, total)
    assert sum(server.metric("evenmatch_spawns_total") for server in servers) == 2 * total


def test_kill_9_loses_no_encounter(start_server, store_url):
    server = start_server(store_url)
    with connect(server) as client:
        ended = [client.begin_encounter("p") for _ in range(5)]
        for encounter in ended:
            client.end_encounter("p", encounter.id, Result.LOST)
        last = client.begin_encounter("p", request_id="last")
    server.kill()
    with connect(start_server(store_url)) as client:
        assert client.begin_encounter("p", request_id="last") == last
        assert client.begin_encounter("p").opponent_level == last.opponent_level
        statuses = [client.end_encounter("p", e.id, Result.WON).status for e in [*ended, last]]
    assert statuses == [*[Status.ALREADY_CLOSED] * 5, Status.RECORDED]
    assert last.opponent_level < ended[0].opponent_level


async def test_two_replicas_racing_count_each_encounter_once(start_server, store_url, store):
    servers = [start_server(store_url) for _ in range(2)]
    clients = [AsyncClient("forest", server.grpc, timeout_s=60) for server in servers]

    async def play(lane):
        for turn in range(25):
            first, second = await asyncio.gather(
                *(client.begin_encounter("p", request_id=f"{lane}/{turn}") for client in clients)
            )
            assert first == second
            receipts = await asyncio.gather(
                *(client.end_encounter("p", first.id, Result.WON) for client in clients)
            )
            assert {r.status for r in receipts} == {Status.RECORDED, Status.ALREADY_CLOSED}

    await asyncio.gather(*map(play, range(4)))
    await asyncio.gather(*(client.close() for client in clients))
    keys = [Key("forest", "p", "player", ""), Key("forest", NOBODY, "knowledge", "")]
    for _ in range(1000):  # The last lesson is folded after its call is answered.
        player, knowledge = await store.load(keys)
        if registry.KNOWLEDGE.decode(knowledge.data).state.lesson_count >= 100:
            break
        await asyncio.sleep(0.02)
    assert registry.PLAYER.decode(player.data).skill.encounter_count == 100
    assert registry.KNOWLEDGE.decode(knowledge.data).state.lesson_count == 100


def test_while_redis_is_down_calls_and_health_say_so(start_server, redis_server):
    server = start_server(redis_server.url)
    with connect(server) as client, grpc.insecure_channel(server.grpc) as channel:
        agents = client.spawn(SPECIES, "p")
        redis_server.stop()
        with pytest.raises(EvenmatchError) as caught:
            client.spawn(SPECIES, "p", timeout_s=2)
        assert caught.value.code == grpc.StatusCode.UNAVAILABLE
        assert server.request("GET", "/healthz")[0] == 503
        health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert health.status == health_pb2.HealthCheckResponse.NOT_SERVING

        redis_server.start()
        assert client.report(SPECIES, "p", deaths(agents))[0].status is Status.RECORDED
        assert server.request("GET", "/healthz")[0] == 200
