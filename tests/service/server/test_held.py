"""Whatever a caller holds, it is for a limited time, and real players play on."""

import asyncio
import json
import select
import socket
import ssl
import subprocess
import sys
from contextlib import ExitStack, asynccontextmanager, suppress

import grpc
import psutil
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from evenmatch.v1 import admin_pb2, difficulty_pb2
from evenmatch_client import AsyncClient
from evenmatch_client.channel import key_metadata
from evenmatch_service.server import ports as server
from evenmatch_service.server.access import admission
from evenmatch_service.server.access.grants import Grant, Role, holder_of
from evenmatch_service.server.access.keyring import Keyring
from evenmatch_service.server.access.open_files import connections_per_port
from evenmatch_service.server.access.time_limits import TimeLimits
from evenmatch_service.server.grpc import server as grpc_server
from evenmatch_service.server.grpc.connections import GrpcConnections
from evenmatch_service.server.http import server as http_server
from evenmatch_service.server.http.pages import page_of
from tests.support import processes
from tests.support.processes import require, until
from tests.support.replicas import ADMIN_KEY, path_of

pytestmark = pytest.mark.slow

CHECK, WATCH = (f"/grpc.health.v1.Health/{name}" for name in ("Check", "Watch"))
SERVING = health_pb2.HealthCheckResponse.SERVING
TOKEN = Keyring([ADMIN_KEY]).mint(Grant(Role.PLAYER, "forest", "p"))
SPAWN = {"game": "forest", "species": "crow", "population": "p"}
NO_LIMITS = TimeLimits(**dict.fromkeys(TimeLimits._fields, 999))
OWN_CONNECTION = [("grpc.use_local_subchannel_pool", 1)]


def frame(kind, flags=0, stream=0, payload=b""):
    return len(payload).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4) + payload


def http2_start(settings=b""):
    return b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + frame(4, payload=settings) + frame(4, flags=1)


def http2_call(path, stream=1):
    """A whole call with an empty message."""
    headers = {":method": "POST", ":scheme": "http", ":path": path, ":authority": "localhost"}
    headers |= {"content-type": "application/grpc", "te": "trailers"}
    block = "".join(f"\0{chr(len(k))}{k}{chr(len(v))}{v}" for k, v in headers.items())
    return frame(1, 4, stream, block.encode()) + frame(0, 1, stream, bytes(5))


NO_WINDOW = http2_start(b"\0\4" + bytes(4))
"""The client will take no byte of any answer."""


async def connect(address, data=b""):
    host, port = address.removeprefix("grpcs://").split(":")
    reader, writer = await asyncio.open_connection(host, port)
    writer.write(data)
    return reader, writer


async def closing(reader, writer):
    """Returns once the service has closed the connection."""
    try:
        with suppress(ConnectionError):
            while await reader.read(1 << 16):
                pass
    finally:
        writer.transport.abort()


@asynccontextmanager
async def crowd(address, openings, count=1100):
    """Holds connections, and renews each that is closed. Starts once some have been."""
    closed = []

    async def hold(data):
        for _ in range(200):
            with suppress(ConnectionError):
                await closing(*await connect(address, data))
            closed.append(None)
            await asyncio.sleep(0.5)

    holders = [asyncio.create_task(hold(openings[n % len(openings)])) for n in range(count)]
    try:
        await until(lambda: len(closed) >= count // 2, "the port to fill")
        yield
    finally:
        for holder in holders:
            holder.cancel()
        await asyncio.wait(holders)


@pytest.fixture
def start_limited(start_server, monkeypatch):
    def start(limit, store=None, *arguments):
        shell = [require("sh"), "-c", f'ulimit {limit} && exec "$@"', "sh"]
        monkeypatch.setattr(processes, "EVENMATCH", [*shell, *processes.EVENMATCH])
        return start_server(store, *arguments, env={"EVENMATCH_ADMIN_KEY": ADMIN_KEY})

    connections_per_port()  # The crowd needs files too.
    return start


def test_the_soft_limit_on_open_files_is_raised(start_limited):
    process = psutil.Process(start_limited("-Sn 1024").process.pid)
    soft, hard = process.rlimit(psutil.RLIMIT_NOFILE)
    assert soft == min(hard, 65_536)


async def test_newcomers_get_in_while_strangers_renew_more_connections_than_there_are_files(
    start_limited, redis_server
):
    served = start_limited("-n 1024", redis_server.url)
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {TOKEN}"}
    switch = admin_pb2.SwitchGameRequest(game="forest", use_defaults=True).SerializeToString()

    async def switch_at_the_first_try():
        async with grpc.aio.insecure_channel(served.grpc, OWN_CONNECTION) as channel:
            await channel.unary_unary(path_of("SwitchGame"))(
                switch, metadata=key_metadata(ADMIN_KEY), wait_for_ready=True, timeout=60
            )

    async with grpc.aio.insecure_channel(served.grpc, OWN_CONNECTION) as early:
        spawn = difficulty_pb2.SpawnRequest(**SPAWN).SerializeToString()
        await early.unary_unary(path_of("Spawn"))(spawn, metadata=key_metadata(TOKEN))
        async with (
            # No time limit ends these within the test, so only eviction can make room.
            crowd(served.grpc, [http2_start(), http2_start() + http2_call(WATCH)]),
            crowd(served.http, [b"", b"GET / HTTP/1.1\r\n", b"GET / HTTP/1.1\r\n\r\n"]),
        ):
            redis_server.client.client_kill_filter(_type="normal", skipme=True)
            for _ in range(5):
                async with AsyncClient("forest", served.grpc, key=TOKEN, timeout_s=30) as client:
                    assert await client.spawn("crow", "p")
                call = "POST", path_of("Spawn"), json.dumps(SPAWN), headers
                assert (await asyncio.to_thread(served.request, *call))[0] == 200
                assert (await asyncio.to_thread(served.request, "GET", "/healthz"))[0] == 200
                await asyncio.gather(*(switch_at_the_first_try() for _ in range(3)))
            assert early.get_state() is grpc.ChannelConnectivity.READY
            assert psutil.Process(served.process.pid).num_fds() < 1000


@pytest.mark.skipif(sys.platform == "win32", reason="Windows closes no gRPC connection")
async def test_a_key_keeps_a_connection_though_a_stranger_called_just_before():
    connections = GrpcConnections(limit=3)
    with ExitStack() as stack:
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        address = listener.getsockname()

        def arrive():
            end = stack.enter_context(socket.create_connection(address))
            stack.enter_context(listener.accept()[0])
            return end, f"ipv4:127.0.0.1:{end.getsockname()[1]}"

        (operator, operator_peer), (idle, _) = arrive(), arrive()
        await connections._sweep(address[1])
        stranger, stranger_peer = arrive()
        connections.note_call(stranger_peer, holder_of(None, "ipv4:127.0.0.1", WATCH))
        connections.note_call(operator_peer, holder_of(Grant(Role.ADMIN), ""))
        await connections._sweep(address[1])
        assert select.select([operator, idle, stranger], [], [], 60)[0] == [idle]


async def test_handshakes_that_never_end_keep_nobody_out_of_tls(start_limited, tmp_path):
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=x -keyout key -out cert"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([require("openssl"), *request.split(), *names], cwd=tmp_path, check=True)
    served = start_limited("-n 1024", None, "--tls-cert=cert", "--tls-key=key")
    trusting = ssl.create_default_context(cafile=tmp_path / "cert")
    async with crowd(served.grpc, [b"\x16\x03\x01"]), crowd(served.http, [b"\x16\x03\x01"]):
        options = {"key": TOKEN, "ca_file": tmp_path / "cert", "timeout_s": 60}
        async with AsyncClient("forest", served.grpc, **options) as client:
            assert await client.spawn("crow", "p")
        reader, writer = await asyncio.open_connection(*served.http.split(":"), ssl=trusting)
        writer.write(b"GET /healthz HTTP/1.0\r\n\r\n")
        assert b'"SERVING"' in await reader.read()
        writer.close()
    assert '"error"' not in served.log.lower()


async def test_one_player_cannot_hold_the_connections_of_others(start_replica, monkeypatch):
    monkeypatch.setattr(server, "connections_per_port", lambda: 8)
    replica = await start_replica(keys=[ADMIN_KEY])

    async def called(token):
        call = f"POST {path_of('Spawn')} HTTP/1.1\r\nAuthorization: Bearer {token}\r\n\r\n"
        reader, writer = await connect(replica.http, call.encode())
        await reader.readuntil(b"}]}")
        return reader, writer

    other = await called(await replica.token("player", player="q"))
    greedy = [await called(TOKEN) for _ in range(20)]
    await asyncio.wait_for(closing(*greedy[0]), 60)
    other[1].write(b"GET /healthz HTTP/1.0\r\n\r\n")
    assert b"SERVING" in await other[0].read()
    for _, writer in (other, *greedy):
        writer.close()


@pytest.mark.parametrize(
    ("sent", "times"),
    [
        (b"", NO_LIMITS._replace(handshake_s=0.1)),
        (http2_start() + frame(6, payload=bytes(8)), NO_LIMITS._replace(idle_s=0.1)),
        (NO_WINDOW + http2_call(CHECK), NO_LIMITS._replace(answer_s=0.1)),
        (NO_WINDOW + http2_call(WATCH), NO_LIMITS._replace(answer_s=0.1, stream_s=0.1)),
    ],
    ids=["no handshake", "only pings", "unread answer", "unread watch"],
)
async def test_a_grpc_connection_that_does_nothing_is_ended(
    start_replica, monkeypatch, sent, times
):
    monkeypatch.setattr(server, "_TIME_LIMITS", times)
    monkeypatch.setattr(grpc_server, "_UNREAD_AFTER_S", 0.1)
    reader, writer = await connect((await start_replica(keys=[ADMIN_KEY])).grpc, sent)
    async with asyncio.timeout(60):
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            await reader.readuntil(b"max_idle")  # The reason that GOAWAY gives
    writer.close()


async def test_an_idle_channel_connects_again_by_itself(start_replica, monkeypatch):
    monkeypatch.setattr(server, "_TIME_LIMITS", TimeLimits(idle_s=0.2))
    replica = await start_replica()
    assert await replica.spawn()
    await until(lambda: replica.channel.get_state() is grpc.ChannelConnectivity.IDLE, "idleness")
    assert await replica.spawn()


async def test_unread_grpc_answers_are_bounded(start_replica, monkeypatch):
    monkeypatch.setattr(server, "_TIME_LIMITS", NO_LIMITS)
    monkeypatch.setattr(grpc_server, "MAX_UNREAD_ANSWERS", 4)
    replica = await start_replica(keys=[ADMIN_KEY])
    calls = b"".join(http2_call(CHECK, stream) for stream in range(1, 11, 2))
    await asyncio.wait_for(closing(*await connect(replica.grpc, NO_WINDOW + calls)), 60)
    assert await replica.spawn(key=TOKEN)


async def test_a_burst_of_strangers_calls_cancels_no_players_call(start_replica):
    replica = await start_replica(keys=[ADMIN_KEY])
    burst = http2_start() + b"".join(http2_call("/nothing", 2 * n + 1) for n in range(1000))
    strangers = [await connect(replica.grpc, burst) for _ in range(4)]
    assert all(await asyncio.gather(*(replica.spawn(key=TOKEN) for _ in range(50))))
    for _, writer in strangers:
        writer.transport.abort()


async def test_a_watch_that_is_not_read_holds_up_no_check_or_other_watch(start_replica):
    replica = await start_replica(keys=[ADMIN_KEY])
    reader, writer = await connect(replica.grpc, NO_WINDOW + http2_call(WATCH))
    await reader.readuntil(b"application/grpc")
    watch = health_pb2_grpc.HealthStub(replica.channel).Watch(health_pb2.HealthCheckRequest())
    assert (await replica.request("GET", "/healthz"))[0] == 200
    assert (await watch.read()).status == SERVING
    await replica.replica.health.drain()
    assert (await watch.read()).status == health_pb2.HealthCheckResponse.NOT_SERVING
    writer.close()


@pytest.mark.parametrize(
    ("size", "times", "room"),
    [
        (1000, NO_LIMITS._replace(idle_s=0.1), 9),
        (30 << 20, NO_LIMITS._replace(answer_s=0.1), 9),
        (30 << 20, NO_LIMITS, 1),
    ],
    ids=["fits the buffers", "too slow", "too many"],
)
async def test_a_page_that_is_not_read_is_dropped(start_replica, monkeypatch, size, times, room):
    monkeypatch.setattr(server, "_TIME_LIMITS", times)
    monkeypatch.setattr(http_server, "MAX_UNREAD_ANSWERS", room)
    replica = await start_replica(pages={"/page": page_of(bytes(size), ".txt")})
    host, port = replica.http.split(":")

    def open_count():
        ends = psutil.Process().net_connections()
        return sum(end.laddr.port == int(port) and bool(end.raddr) for end in ends)

    with (
        socket.create_connection((host, port)) as one,
        socket.create_connection((host, port)) as two,
    ):
        for each in (one, two):
            each.sendall(b"GET /page HTTP/1.1\r\n\r\n")
            assert await asyncio.to_thread(each.recv, 12) == b"HTTP/1.1 200"
        await until(lambda: open_count() == (1 if room == 1 else 0), "the connections to close")


@pytest.mark.parametrize(
    ("path", "key"),
    [(path_of("SignIn"), "em_public_madeup"), (CHECK, ""), (path_of("Spawn"), TOKEN)],
    ids=["sign-ins", "health checks", "one player"],
)
async def test_delayed_bodies_crowd_out_nobody_else(start_replica, path, key):
    replica = await start_replica(keys=[ADMIN_KEY])
    public_key = (await replica.call("CreatePublicKey"))["public_key"]
    send = replica.channel.stream_unary(path)
    silent = [send(metadata=key_metadata(key)) for _ in range(grpc_server.MAX_ARRIVING + 10)]
    await until(lambda: sum(call.done() for call in silent) == 10, "the room to fill")
    player = await replica.call("SignIn", public_key)
    assert await replica.call("SignIn", player["player_key"])
    assert await replica.spawn(player["player"], key=player["token"])
    checked = await health_pb2_grpc.HealthStub(replica.channel).Check(
        health_pb2.HealthCheckRequest()
    )
    assert checked.status == SERVING
    for call in silent:
        call.cancel()


@pytest.mark.parametrize("kind", ["em_public_", "em_player_", "one player"])
async def test_calls_that_wait_for_a_slow_store_leave_room_for_others(
    start_replica, monkeypatch, kind
):
    monkeypatch.setattr(admission, "MAX_COST_IN_FLIGHT", 20)
    monkeypatch.setattr(admission, "MAX_COST_OF_DEVICE", 4)
    replica, resume = await start_replica(keys=[ADMIN_KEY]), asyncio.Event()
    public_key = (await replica.call("CreatePublicKey"))["public_key"]
    player, load = await replica.call("SignIn", public_key), replica.store.load

    async def held(keys):
        await resume.wait()
        return await load(keys)

    monkeypatch.setattr(replica.store, "load", held)
    flood = [
        asyncio.ensure_future(
            replica.spawn(key=TOKEN)
            if kind == "one player"
            else replica.call("SignIn", f"{kind}{n}")
        )
        for n in range(30)
    ]
    await until(lambda: sum(call.done() for call in flood) >= 26, "the refusals")
    in_flight = replica.replica.admission._cost_in_flight
    real = asyncio.gather(
        replica.call("SignIn", public_key),
        replica.call("SignIn", player["player_key"]),
        replica.spawn(player["player"], key=player["token"]),
    )
    await until(
        lambda: real.done() or replica.replica.admission._cost_in_flight == in_flight + 3, "all"
    )
    resume.set()
    assert all(await real)
    await asyncio.gather(*flood, return_exceptions=True)


async def test_the_http_port_survives_a_connection_that_is_aborted_as_it_is_accepted(
    start_replica, monkeypatch
):
    loop, failures = asyncio.get_running_loop(), [OSError(64, "the network name is gone")]
    accept = loop.sock_accept

    async def failing_once(listener):
        if failures:
            raise failures.pop()
        return await accept(listener)

    monkeypatch.setattr(loop, "sock_accept", failing_once)
    replica = await start_replica()
    for _ in range(2):
        assert (await replica.request("GET", "/healthz"))[0] == 200
    assert not failures
