"""The store in Redis, which any number of replicas can share.

A record is one string: its version, then its data.
"""

from __future__ import annotations

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from urllib.parse import quote

from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from evenmatch_service.store.contract import (
    VERSION_BYTES,
    Key,
    Snapshot,
    StoreUnavailableError,
    Write,
)

TURN_MS = 50
"""How long the loser of a race has the record to itself. Without it, a slow replica starves."""
_TIMEOUT_S = 2.0

# KEYS: the record, its turn marker. ARGV: the expected version or "", the new value, the writer.
# Sent whole each time: it is small beside a record, and a restarted Redis cannot have lost it.
_COMMIT = f"""
local turn = redis.call('GET', KEYS[2])
if turn and turn ~= ARGV[3] then return 0 end
if redis.pcall('GETRANGE', KEYS[1], 0, {VERSION_BYTES - 1}) ~= ARGV[1] then
  redis.call('SET', KEYS[2], ARGV[3], 'PX', {TURN_MS})
  return 0
end
redis.call('SET', KEYS[1], ARGV[2])
if turn then redis.call('DEL', KEYS[2]) end
return 1
"""


def redis_key(key: Key) -> str:
    """Percent-encoded, so that no id can pass for a separator, a pattern or a hash tag."""
    game, owner, kind, name = (quote(part, safe="") for part in key)
    return f"evenmatch:{{{game}:{owner}}}:{kind}:{name}"


class RedisStore:
    def __init__(self, url: str) -> None:
        self._writer = secrets.token_bytes(8)
        self._redis = Redis.from_url(
            url,
            socket_timeout=_TIMEOUT_S,
            socket_connect_timeout=_TIMEOUT_S,
            # A commit sent again after a lost reply would be refused, and so decided twice.
            retry=Retry(NoBackoff(), 0),
        )

    async def load(self, keys: Sequence[Key]) -> list[Snapshot | None]:
        with _failures_as_unavailable():
            values = await self._redis.mget(map(redis_key, keys))
        return [
            Snapshot(v[:VERSION_BYTES], v[VERSION_BYTES:]) if isinstance(v, bytes) else None
            for v in values
        ]

    async def commit(self, writes: Sequence[Write]) -> list[bool]:
        pipeline = self._redis.pipeline(transaction=False)
        for write in writes:
            key = redis_key(write.key)
            value = b"".join(write.snapshot)
            pipeline.eval(_COMMIT, 2, key, f"{key}:turn", write.expected or "", value, self._writer)
        with _failures_as_unavailable():
            replies = await pipeline.execute(raise_on_error=False)
            for reply in replies:
                # Raised here, since redis-py would add the whole command to the message.
                if isinstance(reply, RedisError):
                    raise reply
        return [reply == 1 for reply in replies]

    async def ping(self) -> None:
        with _failures_as_unavailable():
            # A Redis that is full, or has become a replica, still answers PING.
            await self._redis.set("evenmatch:health", "", px=1)

    async def close(self) -> None:
        await self._redis.aclose()


@contextmanager
def _failures_as_unavailable() -> Iterator[None]:
    try:
        yield
    except (RedisError, OSError) as error:
        raise StoreUnavailableError(f"Redis: {error}") from error
