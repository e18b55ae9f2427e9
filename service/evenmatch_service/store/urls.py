"""Opens the store that a URL names."""

from pathlib import Path
from urllib.parse import urlsplit

from evenmatch_service.store.contract import Store
from evenmatch_service.store.redis import RedisStore
from evenmatch_service.store.sqlite import SqliteStore

_SQLITE = "sqlite:///"


def open_store(url: str) -> Store:
    """Connects on first use. Raises ValueError, without the URL, which may hold a password."""
    if url.startswith(_SQLITE) and url != _SQLITE:
        return SqliteStore(Path(url.removeprefix(_SQLITE)).expanduser())
    if url.startswith(("redis://", "rediss://")):
        database = urlsplit(url).path.strip("/")
        # redis-py would quietly use database 0 instead.
        if database and not database.isdecimal():
            raise ValueError("the path of a Redis URL must be a database number, such as /0")
        return RedisStore(url)
    raise ValueError("expected sqlite:///PATH, redis://HOST:PORT or rediss://HOST:PORT")
