"""The store in Redis, which any number of replicas can share.

A record is one string: its version, then its data.
"""

from __future__ import annotations

import secrets
from collections.abc import Sequence

from redis.exceptions import TryAgainError

from evenmatch_service.store.contract import (
    DAMAGED,
    VERSION_BYTES,
    Key,
    Page,
    Scope,
    Snapshot,
    StoreUnavailableError,
    Write,
)
from evenmatch_service.store.redis.keys import redis_key
from evenmatch_service.store.redis.node import Command
from evenmatch_service.store.redis.scan import scan
from evenmatch_service.store.redis.servers import Servers

# The loser of a race has the record to itself for a turn. Without that, a slow replica starves.
# It needs two round trips to use its turn, so a slower replica asks for a longer one.
_SHORTEST_TURN_MS = 50
_LONGEST_TURN_MS = 1000
_ROUND_TRIPS_IN_TURN = 4
_TIMEKEEPER = Key("", "", "", "")
"""In a cluster, every replica asks the node that has this key for the time."""

# KEYS: the record and, optionally, its turn marker.
# ARGV: the expected version or "", the new value or "" to delete, the writer, its turn in ms.
# Sent whole each time: it is small beside a record, and a restarted Redis cannot have lost it.
_COMMIT = f"""
local turn = KEYS[2] and redis.pcall('GET', KEYS[2])
if type(turn) == 'string' and turn ~= ARGV[3] then return 0 end
local version = redis.pcall('GETRANGE', KEYS[1], 0, {VERSION_BYTES - 1})
if #version < {VERSION_BYTES} and redis.call('EXISTS', KEYS[1]) == 1 then
  version = '{DAMAGED.version.decode()}'
end
if version ~= ARGV[1] then
  if KEYS[2] then redis.pcall('SET', KEYS[2], ARGV[3], 'PX', ARGV[4]) end
  return 0
end
if ARGV[2] == '' then redis.call('DEL', KEYS[1]) else redis.call('SET', KEYS[1], ARGV[2]) end
if turn then redis.call('DEL', KEYS[2]) end
return 1
""".encode()


class RedisStore:
    def __init__(self, servers: Servers) -> None:
        self._servers = servers
        self._writer = secrets.token_bytes(8)

    def shard_of(self, key: Key) -> str:
        node = self._servers.node_of(key)
        return node.address if node else ""

    async def load(self, keys: Sequence[Key]) -> list[Snapshot | None]:
        # Not MGET, which spans no slots, and takes a key of the wrong type for a missing one.
        names = list(map(redis_key, keys))
        values = await self._servers.send(names, [(b"GET", name) for name in names])
        return [None if value is None else _snapshot(value) for value in values]

    async def commit(self, writes: Sequence[Write]) -> list[bool]:
        names = [redis_key(write.key) for write in writes]
        turn_ms = self._turn_ms(writes[0].key) if writes else 0
        commands = [
            self._command(write, (name, f"{name}:turn"), turn_ms)
            for write, name in zip(writes, names, strict=True)
        ]
        replies = await self._servers.send(names, commands)
        # While a slot moves, Redis runs no script on two of its keys unless both exist.
        if moving := [n for n, reply in enumerate(replies) if isinstance(reply, TryAgainError)]:
            commands = [self._command(writes[n], (names[n],), turn_ms) for n in moving]
            again = await self._servers.send([names[n] for n in moving], commands)
            for n, reply in zip(moving, again, strict=True):
                replies[n] = reply
        return [reply == 1 for reply in replies]

    async def delete(self, keys: Sequence[Key]) -> int:
        names = list(map(redis_key, keys))
        return sum(await self._servers.send(names, [(b"DEL", name) for name in names]))

    async def purge(self) -> None:
        """Redis rewrites its files on its own schedule."""

    async def scan(self, scope: Scope, cursor: str, limit: int) -> Page:
        return await scan(self._servers, scope, cursor, limit)

    async def ping(self) -> bool:
        return await self._servers.ping()

    async def time(self) -> float:
        if (node := self._servers.node_of(_TIMEKEEPER)) is None:
            raise StoreUnavailableError("Redis: the primary is not known yet")
        # Not `send`: an ACL that lacks TIME is no outage.
        ((seconds, microseconds),) = await node.exchange([("TIME",)])
        return int(seconds) + int(microseconds) / 1e6

    async def close(self) -> None:
        await self._servers.close()

    def _command(self, write: Write, names: tuple[str, ...], turn_ms: int) -> Command:
        expected, value = write.expected or b"", b"".join(write.snapshot or ())
        return (b"EVAL", _COMMIT, len(names), *names, expected, value, self._writer, turn_ms)

    def _turn_ms(self, key: Key) -> int:
        node = self._servers.node_of(key)
        needed_ms = int(1000 * _ROUND_TRIPS_IN_TURN * node.round_trip_s) if node else 0
        return min(_SHORTEST_TURN_MS + needed_ms, _LONGEST_TURN_MS)


def _snapshot(value: object) -> Snapshot:
    if not isinstance(value, bytes) or len(value) < VERSION_BYTES:
        return DAMAGED
    return Snapshot(value[:VERSION_BYTES], value[VERSION_BYTES:])
