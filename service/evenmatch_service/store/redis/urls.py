"""Reads the URL of one Redis server, of a cluster or of sentinels."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from redis.asyncio.connection import parse_url
from redis.exceptions import RedisError

from evenmatch_service.store.redis.cluster import Cluster
from evenmatch_service.store.redis.node import Address, Node
from evenmatch_service.store.redis.sentinel import SentinelPrimary
from evenmatch_service.store.redis.servers import OneServer, Servers

_REDIS_PORT = 6379
_SENTINEL_PORT = 26379
_MALFORMED = (
    "expected a Redis URL such as redis://USER:PASSWORD@HOST:PORT, with only options that redis-py "
    "knows, and with any of / ? # [ ] @ in a password percent-encoded"
)


class _Url(NamedTuple):
    scheme: str
    """redis or rediss"""
    kind: str
    """cluster, sentinel, or empty for one server"""
    login: str
    """Empty, or up to and with the @"""
    hosts: str
    path: str
    options: dict[str, str]

    def addresses(self, default_port: int) -> list[Address]:
        addresses = []
        for server in (urlsplit(f"//{host}") for host in self.hosts.split(",")):
            if not server.hostname:
                raise ValueError
            addresses.append((server.hostname, server.port or default_port))
        return addresses

    def of_server(self, host: str, port: int) -> str:
        name = f"[{host}]" if ":" in host else host
        return f"{self.scheme}://{self.login}{name}:{port}/{self.path}?{urlencode(self.options)}"


def open_servers(text: str) -> Servers:
    """Raises ValueError, without the URL, which may hold a password."""
    with _hiding_the_url():
        url = _split(text)
    if url.kind == "sentinel":
        return _sentinel_primary(url)
    database = _database(url)
    if url.kind == "cluster" and database != 0:
        raise ValueError("the database of a Redis Cluster must be 0")
    with _hiding_the_url():
        return Cluster(url.addresses(_REDIS_PORT), url.of_server) if url.kind else OneServer(text)


def _sentinel_primary(url: _Url) -> SentinelPrimary:
    name, _, database = url.path.partition("/")
    if not name:
        raise ValueError("expected the primary's name, as in redis+sentinel://HOST:PORT/NAME")
    options = dict(url.options)
    login = {part: options.pop(f"sentinel_{part}", None) for part in ("username", "password")}
    primary = url._replace(path=database, options=options)
    _database(primary)
    with _hiding_the_url():
        sentinels = url.addresses(_SENTINEL_PORT)
        example = primary.of_server(*sentinels[0])
        Node(example)  # Refuses an unknown option now, and not once the primary is found.
        tls = {key: value for key, value in parse_url(example).items() if key.startswith("ssl_")}
        settings = {**login, **tls, "ssl": url.scheme == "rediss"}
        return SentinelPrimary(unquote(name), sentinels, settings, primary.of_server)


def _split(text: str) -> _Url:
    scheme, _, rest = text.partition("://")
    # `urlsplit` refuses a list of hosts if one is in brackets, so it is shown only what follows.
    end = min((rest.index(mark) for mark in "/?#" if mark in rest), default=len(rest))
    if "@" in rest[end:]:  # A part of the password would be taken for the host, and logged.
        raise ValueError
    tail = urlsplit(f"//host{rest[end:]}")
    scheme, _, kind = scheme.partition("+")
    login, at, hosts = rest[:end].rpartition("@")
    return _Url(scheme, kind, login + at, hosts, tail.path.strip("/"), dict(parse_qsl(tail.query)))


def _database(url: _Url) -> int:
    database = url.options.get("db", url.path or "0")
    if not database.isdecimal():  # redis-py would quietly use database 0 instead.
        raise ValueError("the database in a Redis URL must be a number, such as /0")
    return int(database)


@contextmanager
def _hiding_the_url() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, RedisError):
        raise ValueError(_MALFORMED) from None  # The cause quotes a part of the URL.
