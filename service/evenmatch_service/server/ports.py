"""Runs both ports on one event loop, and stops them without dropping a call."""

from __future__ import annotations

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

import grpc

from evenmatch_service.server.access.open_files import connections_per_port
from evenmatch_service.server.access.time_limits import TimeLimits
from evenmatch_service.server.grpc.connections import GrpcConnections
from evenmatch_service.server.grpc.server import build_grpc_server
from evenmatch_service.server.http.app import HttpApp
from evenmatch_service.server.http.origins import Origins, is_loopback
from evenmatch_service.server.http.pages import Pages
from evenmatch_service.server.http.server import HttpServer
from evenmatch_service.server.replica import Replica

_TIME_LIMITS = TimeLimits()
_BACKLOG = 2048
_DRAIN_S = 5


class Tls(NamedTuple):
    certificate: Path
    key: Path


class Listening(NamedTuple):
    """Port 0 takes a free one."""

    host: str
    grpc_port: int
    http_port: int
    origins: Origins
    tls: Tls | None = None
    drain_delay_s: float = 0.0
    """How long to go on serving after health turns bad, for a balancer to notice."""


class Addresses(NamedTuple):
    """As clients take them."""

    grpc: str
    http: str


class ListenError(Exception):
    """The service cannot listen where it was asked to."""


def check_listening(where: Listening, is_open: bool) -> None:
    """Raises ListenError. Call it before the store is changed, so that a failed start is void."""
    if is_open and not is_loopback(where.host):
        raise ListenError(
            f"cannot listen on {where.host}: with no key, the service listens on loopback only. "
            "Set EVENMATCH_ADMIN_KEY"
        )
    # gRPC does not say why it cannot bind, or why it cannot use a certificate.
    with _listen(where.host, where.http_port, "HTTP"), _listen(where.host, where.grpc_port, "gRPC"):
        pass
    if where.tls:
        try:
            _tls_context(where.tls)
        except OSError as error:
            raise ListenError(
                f"--tls-cert and --tls-key must be PEM files of a certificate and its unencrypted "
                f"key: {error}"
            ) from error


@asynccontextmanager
async def serving(replica: Replica, where: Listening, pages: Pages) -> AsyncIterator[Addresses]:
    name = f"[{where.host}]" if ":" in where.host else where.host
    with _listen(where.host, where.http_port, "HTTP") as listener:
        limit = connections_per_port()
        grpc_connections = GrpcConnections(limit)
        grpc_server = build_grpc_server(replica, grpc_connections, _TIME_LIMITS)
        if where.tls:
            pair = where.tls.key.read_bytes(), where.tls.certificate.read_bytes()
            credentials = grpc.ssl_server_credentials([pair])
            grpc_port = grpc_server.add_secure_port(f"{name}:{where.grpc_port}", credentials)
        else:
            grpc_port = grpc_server.add_insecure_port(f"{name}:{where.grpc_port}")
        await replica.health.check()
        await grpc_server.start()
        tls = _tls_context(where.tls) if where.tls else None
        http_server = HttpServer(HttpApp(replica, where.origins, pages), tls, limit, _TIME_LIMITS)
        tasks = [
            asyncio.create_task(replica.health.watch()),
            asyncio.create_task(http_server.accept(listener)),
            asyncio.create_task(grpc_connections.watch(grpc_port, http_server.connections)),
        ]
        grpc_scheme, http_scheme = ("grpcs://", "https://") if where.tls else ("", "http://")
        try:
            yield Addresses(
                f"{grpc_scheme}{name}:{grpc_port}",
                f"{http_scheme}{name}:{listener.getsockname()[1]}",
            )
        finally:
            await replica.health.drain()
            await asyncio.sleep(where.drain_delay_s)
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            listener.close()
            await asyncio.gather(http_server.stop(_DRAIN_S), grpc_server.stop(_DRAIN_S))


def _listen(host: str, port: int, purpose: str) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise ListenError(f"cannot use port {port} for {purpose}: {error.strerror}") from error
    # Connections inherit this. Without it, the end of an answer waits for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _tls_context(tls: Tls) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*tls, password="")
    context.set_alpn_protocols(["http/1.1"])
    return context
