"""Runs both ports on one event loop, and stops them without dropping a call."""

from __future__ import annotations

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from typing import NamedTuple

import uvicorn

from evenmatch_service.api.grpc_server import build_grpc_server
from evenmatch_service.api.handlers import DifficultyHandlers
from evenmatch_service.api.health import Health
from evenmatch_service.api.http_app import HttpApp
from evenmatch_service.api.loopback import is_loopback
from evenmatch_service.api.methods import methods_of
from evenmatch_service.api.metrics import Metrics
from evenmatch_service.app.committer import Committer
from evenmatch_service.app.encounters import Encounters
from evenmatch_service.app.games import Games
from evenmatch_service.app.populations import Populations
from evenmatch_service.store.contract import Store

_IDLE_CONNECTION_S = 75
_DRAIN_S = 5


class Addresses(NamedTuple):
    """Each is HOST:PORT."""

    grpc: str
    http: str


class ListenError(Exception):
    """The service cannot listen where it was asked to."""


class _HttpServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are the caller's to handle, since they stop both ports."""
        yield


@asynccontextmanager
async def serving(
    games: Games, store: Store, seed: int, host: str, grpc_port: int, http_port: int
) -> AsyncIterator[Addresses]:
    """Serves while the block runs. Port 0 takes a free one. The store stays the caller's."""
    if not is_loopback(host):
        raise ListenError(
            f"cannot listen on {host}: the service has no keys, so it listens on loopback only. "
            "Put a proxy that authenticates callers in front of it"
        )
    metrics = Metrics(games)
    committer = Committer(store)
    encounters = Encounters(games, committer, seed)
    handlers = DifficultyHandlers(Populations(games, committer, seed), encounters, metrics)
    methods = methods_of(handlers, metrics)
    health = Health(store, [handlers.service.full_name], metrics)
    await health.check()
    name = f"[{host}]" if ":" in host else host

    async with AsyncExitStack() as stack:
        stack.push_async_callback(committer.drain)
        stack.callback(encounters.flush)
        http_socket = stack.enter_context(_listen(host, http_port, "HTTP"))
        # gRPC does not say why it cannot bind, so the port is tried here first.
        _listen(host, grpc_port, "gRPC").close()
        games.warm_up()
        grpc_server = build_grpc_server(methods, health)
        grpc_port = grpc_server.add_insecure_port(f"{name}:{grpc_port}")
        await grpc_server.start()
        stack.push_async_callback(grpc_server.stop, _DRAIN_S)
        await stack.enter_async_context(_http(HttpApp(methods, health, metrics), http_socket))
        stack.push_async_callback(health.servicer.enter_graceful_shutdown)
        stack.callback(asyncio.create_task(health.watch()).cancel)
        yield Addresses(f"{name}:{grpc_port}", f"{name}:{http_socket.getsockname()[1]}")


def _listen(host: str, port: int, purpose: str) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise ListenError(f"cannot use port {port} for {purpose}: {error.strerror}") from error
    # Connections inherit this. Without it, a response's body waits for its headers' ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@asynccontextmanager
async def _http(app: HttpApp, listener: socket.socket) -> AsyncIterator[None]:
    config = uvicorn.Config(
        app,
        interface="asgi3",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        access_log=False,
        log_config=None,
        log_level="warning",
        timeout_keep_alive=_IDLE_CONNECTION_S,
        timeout_graceful_shutdown=_DRAIN_S,
    )
    server = _HttpServer(config)
    task = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await task
