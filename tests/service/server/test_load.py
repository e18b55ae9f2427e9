"""Rate limits, and shedding what there is no room for."""

import asyncio
import json
from collections import Counter

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from evenmatch_service.engine import limits
from evenmatch_service.errors import RefusalError
from evenmatch_service.server import ports as server
from evenmatch_service.server.access import admission
from evenmatch_service.server.access.admission import Admission
from evenmatch_service.server.access.grants import Grant, Role
from evenmatch_service.server.access.keyring import Keyring
from evenmatch_service.server.access.time_limits import TimeLimits
from evenmatch_service.server.grpc import server as grpc_server
from evenmatch_service.server.http import app as http_app
from tests.support.processes import until
from tests.support.replicas import ADMIN_KEY, RefusedError, path_of, running

KEYRING = Keyring([ADMIN_KEY])


def admitted(door, grant, count):
    header, passed = f"Bearer {KEYRING.mint(grant)}", 0
    for _ in range(count):
        try:
            passed += bool(door.admit(header, path_of("Spawn")))
        except RefusalError as refusal:
            assert refusal.retry_after_s > 0  # noqa: PT017
    return passed


def test_a_player_gets_a_burst_and_then_the_rate_over_all_their_tokens(clock):
    door, player = Admission(KEYRING, 20, clock), Grant(Role.PLAYER, "forest", "p")
    clock.now = 1000.0
    assert admitted(door, player, 500) == 100
    assert admitted(door, Grant(Role.PLAYER, "forest", "p", 4e9), 5) == 0
    assert admitted(door, Grant(Role.PLAYER, "forest", "q"), 5) == 5
    assert admitted(door, Grant(Role.GAME, "forest"), 500) == 500
    clock.now += 2
    assert admitted(door, player, 500) == 40


def test_the_table_of_players_is_bounded(clock, monkeypatch):
    monkeypatch.setattr(admission, "_REMEMBERED_CALLERS", 10)
    door = Admission(KEYRING, 20, clock)
    for n in range(50):
        admitted(door, Grant(Role.PLAYER, "forest", str(n)), 1)
    assert len(door._players._paid_until) == 10


async def test_only_player_tokens_are_limited_on_both_ports(start_replica):
    replica = await start_replica(keys=[ADMIN_KEY], player_rate=0.001)
    token = await replica.token("player", player="p")
    await replica.spawn(key=token)
    with pytest.raises(RefusedError, match="RATE_LIMITED"):
        await replica.spawn(key=token)
    status, headers, _ = await replica.post("Spawn", token)
    assert status == 429
    assert 800 < int(headers["retry-after"]) <= 1000
    assert b'refusals_total{reason="RATE_LIMITED"} 2.0' in replica.replica.metrics.page()
    keyless = await start_replica(player_rate=0.001)
    for _ in range(3):
        await replica.spawn()
        await keyless.spawn(key=token)


@pytest.mark.parametrize("large", [{"count": 256}, {"request_id": "x" * 8 * 2048}])
async def test_a_large_call_costs_more_even_if_it_is_refused(start_replica, large):
    replica = await start_replica(keys=[ADMIN_KEY], player_rate=0.001)
    token = await replica.token("player", player="p")
    await replica.post("Spawn", token, {"game": "forest", "population": "p", **large})
    _, headers, _ = await replica.post("Spawn", token)
    assert 8800 < int(headers["retry-after"]) <= 9000


async def test_calls_beyond_the_room_are_shed_while_the_rest_wait(start_replica, monkeypatch):
    monkeypatch.setattr(admission, "MAX_COST_IN_FLIGHT", 10)
    replica, resume = await start_replica(), asyncio.Event()
    commit = replica.store.commit

    async def held(writes):
        await resume.wait()
        return await commit(writes)

    monkeypatch.setattr(replica.store, "commit", held)
    calls = [asyncio.ensure_future(replica.spawn()) for _ in range(40)]
    await until(lambda: sum(call.done() for call in calls) == 30, "30 refusals")
    assert (await replica.post("Spawn"))[0] == 429
    assert (await replica.request("GET", "/healthz"))[0] == 200
    assert await replica.call("ListGames"), "an operator still gets in"
    resume.set()
    answers = await asyncio.gather(*calls, return_exceptions=True)
    assert Counter(str(answer)[:10] for answer in answers)["OVERLOADED"] == 30
    await replica.spawn()
    assert (await replica.census())["open_count"] == 11


async def test_a_stranger_may_send_only_a_small_body(start_replica):
    replica = await start_replica(keys=[ADMIN_KEY])
    status, _, body = await replica.post("SignIn", "em_public_x", {"game": "x" * 5000})
    assert (status, "4,096 bytes" in json.loads(body)["message"]) == (413, True)


async def connect(replica, data):
    reader, writer = await asyncio.open_connection(*replica.http.split(":"))
    writer.write(data)
    return reader, writer


async def hangs_up(reader, writer):
    try:
        async with asyncio.timeout(60):
            return await reader.read()
    except ConnectionResetError:
        return b""
    finally:
        writer.close()


def head(length):
    return (
        f"POST {path_of('Spawn')} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
        f"Content-Type: application/json\r\nContent-Length: {length}\r\n\r\n"
    ).encode()


async def test_endless_headers_are_cut_off(start_replica):
    replica = await start_replica()
    answer = await hangs_up(*await connect(replica, b"GET / HTTP/1.1\r\nX: " + b"x" * 70_000))
    assert b"headers are larger" in answer


@pytest.mark.parametrize("sent", [b"", b"GET / HTTP/1.1\r\nX: ", head(100) + b"{"])
async def test_a_request_that_never_ends_is_dropped(start_replica, monkeypatch, sent):
    monkeypatch.setattr(server, "_TIME_LIMITS", TimeLimits(idle_s=0.05))
    monkeypatch.setattr(limits, "BODY_TIMEOUT_S", 0.05)
    answer = await hangs_up(*await connect(await start_replica(), sent))
    assert answer == b"" or b"did not arrive" in answer


async def test_a_large_body_that_is_still_arriving_makes_way(start_replica, monkeypatch):
    monkeypatch.setattr(http_app, "MAX_ARRIVING", 1)
    replica = await start_replica()
    stalled = await connect(replica, head(9000) + b" " * 2000)
    assert b"game is required" in await hangs_up(*await connect(replica, head(2) + b"{}"))
    whole = head(9000) + b"{}".ljust(9000)
    assert b"game is required" in await hangs_up(*await connect(replica, whole))
    assert b" 429 " in await hangs_up(*stalled)


async def test_requests_cannot_be_queued_up_without_end(start_replica, monkeypatch):
    replica, checks, resume = await start_replica(), [], asyncio.Event()

    async def held():
        checks.append(asyncio.current_task())
        await resume.wait()

    monkeypatch.setattr(replica.replica.health, "check", held)
    _, writer = await connect(replica, b"GET /healthz HTTP/1.1\r\n\r\n" * 2_000_000)
    for _ in range(100):
        await replica.call("ListGames")
    assert writer.transport.get_write_buffer_size() > 30e6, "the rest is not even read"
    assert len([task for task in checks if task.get_coro().__name__ != "watch"]) == 1
    writer.transport.abort()
    resume.set()


def test_large_calls_that_were_let_in_together_are_not_all_parsed(clock):
    door, player = Admission(KEYRING, 20, clock), Grant(Role.PLAYER, "forest", "p")
    clock.now = 1000.0
    assert admitted(door, player, 50) == 50
    door.surcharge(player, 64, paid=1)
    with pytest.raises(RefusalError, match="limited"):
        door.surcharge(player, 64, paid=1)


async def test_strangers_on_the_grpc_port_crowd_out_only_each_other(start_replica, monkeypatch):
    monkeypatch.setattr(grpc_server, "MAX_WATCHES", 3)
    monkeypatch.setattr(grpc_server, "MAX_ARRIVING", 3)
    replica = await start_replica(keys=[ADMIN_KEY])
    stub, request = health_pb2_grpc.HealthStub(replica.channel), health_pb2.HealthCheckRequest()
    watches = []
    for _ in range(3):
        watches.append(stub.Watch(request))
        assert (await watches[-1].read()).status == health_pb2.HealthCheckResponse.SERVING
    watches.append(stub.Watch(request))
    assert (await watches[-1].read()).status == health_pb2.HealthCheckResponse.SERVING
    assert await watches[0].code() is grpc.StatusCode.RESOURCE_EXHAUSTED
    too_long = health_pb2.HealthCheckRequest(service="x" * 1000)
    assert await stub.Check(too_long).code() is grpc.StatusCode.RESOURCE_EXHAUSTED

    sign_in = replica.channel.stream_unary(path_of("SignIn"))
    silent = [sign_in(metadata=[("authorization", "Bearer em_public_x")]) for _ in range(4)]
    await until(lambda: sum(call.done() for call in silent) == 1, "a refusal")
    assert await replica.spawn()
    assert await stub.Check(request)
    monkeypatch.setattr(limits, "BODY_TIMEOUT_S", 0.05)
    for call in (*watches, *silent):
        call.cancel()
    never_sent = replica.channel.stream_unary("/grpc.health.v1.Health/Check")()
    assert "did not arrive" in await never_sent.details()


async def test_stopping_warns_first_and_finishes_the_calls_in_flight(tmp_path, clock, monkeypatch):
    context = running(f"sqlite:///{tmp_path / 'store.db'}", clock, drain_delay_s=123)
    replica, resume, delayed, sleep = await context.__aenter__(), asyncio.Event(), [], asyncio.sleep
    commit, closing = replica.store.commit, asyncio.Event()

    async def held(writes):
        delayed.append(writes)
        await resume.wait()
        return await commit(writes)

    monkeypatch.setattr(replica.store, "commit", held)
    monkeypatch.setattr(asyncio, "sleep", lambda s: closing.wait() if s == 123 else sleep(s))
    body = {"game": "forest", "species": "crow", "population": "p"}
    async with grpc.aio.insecure_channel(replica.grpc) as channel:
        stopping = asyncio.ensure_future(context.__aexit__(None, None, None))
        await until(lambda: replica.replica.health._is_draining, "the drain")
        assert (await replica.request("GET", "/healthz"))[0] == 503
        replica.channel = channel
        calls = asyncio.gather(replica.spawn(), replica.post("Spawn", body=body))
        await until(lambda: replica.replica.admission._cost_in_flight == 2, "both calls")
        closing.set()
        await sleep(0)
        resume.set()
        agents, (status, _, _) = await calls
        assert (len(agents), status) == (1, 200)
    await stopping
