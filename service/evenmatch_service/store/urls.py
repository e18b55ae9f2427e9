"""Opens the store that a URL names."""

from pathlib import Path

from evenmatch_service.store.contract import Store
from evenmatch_service.store.memory import MemoryStore
from evenmatch_service.store.sqlite import SqliteStore

MEMORY = "memory://"
_SQLITE = "sqlite:///"
_REDIS = tuple(
    f"{base}{kind}://" for base in ("redis", "rediss") for kind in ("", "+cluster", "+sentinel")
)


def open_store(url: str) -> Store:
    """Connects on first use. Raises ValueError, without the URL, which may hold a password."""
    if url == MEMORY:
        return MemoryStore()
    if url.startswith(_SQLITE) and url != _SQLITE:
        return SqliteStore(Path(url.removeprefix(_SQLITE)).expanduser())
    if url.startswith(_REDIS):
        # The Redis library is slow to load.
        from evenmatch_service.store.redis.store import RedisStore
        from evenmatch_service.store.redis.urls import open_servers

        return RedisStore(open_servers(url))
    raise ValueError(
        "expected sqlite:///PATH, memory://, redis://HOST:PORT, "
        "redis+cluster://HOST:PORT[,HOST:PORT...] or "
        "redis+sentinel://HOST:PORT[,HOST:PORT...]/NAME, with rediss for TLS"
    )
