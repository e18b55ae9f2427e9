"""Opens the store that a URL names."""

from pathlib import Path
from urllib.parse import SplitResult, parse_qs, urlsplit

from redis.exceptions import RedisError

from evenmatch_service.store.contract import Store
from evenmatch_service.store.redis.cluster import Cluster
from evenmatch_service.store.redis.servers import OneServer
from evenmatch_service.store.redis.store import RedisStore
from evenmatch_service.store.sqlite import SqliteStore

_SQLITE = "sqlite:///"
_CLUSTER = "+cluster"
_REDIS_PORT = 6379
_MALFORMED = (
    "expected a Redis URL such as redis://USER:PASSWORD@HOST:PORT, with only options that redis-py "
    "knows, and with any of / ? # [ ] @ in the password percent-encoded"
)


def open_store(url: str) -> Store:
    """Connects on first use. Raises ValueError, without the URL, which may hold a password."""
    if url.startswith(_SQLITE) and url != _SQLITE:
        return SqliteStore(Path(url.removeprefix(_SQLITE)).expanduser())
    scheme, separator, _ = url.partition("://")
    if not separator or scheme.removesuffix(_CLUSTER) not in ("redis", "rediss"):
        raise ValueError(
            "expected sqlite:///PATH, redis://HOST:PORT or redis+cluster://HOST:PORT[,HOST:PORT...]"
            ", with rediss for TLS"
        )
    is_cluster = scheme.endswith(_CLUSTER)
    try:
        parts = _split(url)
        servers = _cluster(parts) if is_cluster else OneServer(url)
    except (ValueError, TypeError, RedisError):
        raise ValueError(_MALFORMED) from None  # The cause quotes a part of the URL.
    database = parse_qs(parts.query).get("db", [parts.path.strip("/") or "0"])[0]
    # redis-py would quietly use database 0 instead.
    if not database.isdecimal():
        raise ValueError("the path of a Redis URL must be a database number, such as /0")
    if is_cluster and int(database):
        raise ValueError("the database of a Redis Cluster must be 0")
    return RedisStore(servers)


def _split(url: str) -> SplitResult:
    scheme, _, rest = url.partition("://")
    # `urlsplit` refuses a list of hosts if one is in brackets, so it is shown only what follows.
    end = min((rest.index(mark) for mark in "/?#" if mark in rest), default=len(rest))
    if "@" in rest[end:]:  # A part of the password would be taken for the host, and logged.
        raise ValueError
    return urlsplit(f"//host{rest[end:]}")._replace(scheme=scheme, netloc=rest[:end])


def _cluster(parts: SplitResult) -> Cluster:
    login, at, hosts = parts.netloc.rpartition("@")

    def url_of(host: str, port: int) -> str:
        name = f"[{host}]" if ":" in host else host
        return f"{parts.scheme.removesuffix(_CLUSTER)}://{login}{at}{name}:{port}?{parts.query}"

    seeds = []
    for seed in (urlsplit(f"//{host}") for host in hosts.split(",")):
        if not seed.hostname:
            raise ValueError
        seeds.append((seed.hostname, seed.port or _REDIS_PORT))
    return Cluster(seeds, url_of)
