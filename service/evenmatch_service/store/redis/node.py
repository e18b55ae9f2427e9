"""One Redis server, spoken to in pipelines that are never sent twice."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Sequence
from typing import Any, cast

import hiredis
from redis.asyncio import ConnectionPool
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import AskError, OutOfMemoryError, RedisError, ResponseError, TryAgainError

from evenmatch_service.store.breaker import Breaker
from evenmatch_service.store.contract import StoreFullError, StoreUnavailableError

Address = tuple[str, int]
Command = tuple[str | bytes | int, ...]

TIMEOUT_S = 2.0
_SPARE_S = 0.02
"""A connection that has been idle for longer may have been closed, as by a restart."""


class Node:
    def __init__(self, url: str) -> None:
        """Raises ValueError or TypeError, whose text may hold a part of the URL."""
        self._pool = ConnectionPool.from_url(
            url,
            protocol=2,
            socket_timeout=None,  # One timer for a pipeline costs less than one for each reply.
            # A commit sent again after a lost reply would be refused, and so decided twice.
            retry=Retry(NoBackoff(), 0),
        )
        unopened = self._pool.make_connection()  # type: ignore[no-untyped-call]
        self.host: str = unopened.host
        self.address = f"{unopened.host}:{unopened.port}"
        self.round_trip_s = 0.0
        """How long the latest pipeline took."""
        self._password: str | None = unopened.password
        self._spare: Any = None
        self._spare_since = 0.0
        self.breaker = Breaker(f"Redis at {self.address}", lambda: self.exchange([("PING",)]))

    async def send(self, commands: Sequence[Command]) -> list[Any]:
        """As `exchange`, but a failure counts as an outage."""
        return await self.breaker.call(lambda: self.exchange(commands))

    async def exchange(self, commands: Sequence[Command]) -> list[Any]:
        """The raw replies. An error that concerns one key is a reply. Any other is raised."""
        start = time.monotonic()
        try:
            async with asyncio.timeout(TIMEOUT_S):
                replies = await self._pipeline(commands)
        except TimeoutError:
            raise self._unavailable(f"no answer in {TIMEOUT_S:g} s") from None
        except OutOfMemoryError as error:
            raise StoreFullError(f"Redis at {self.address}: {error}") from None
        except (RedisError, OSError) as error:
            raise self._unavailable(str(error)) from None
        self.round_trip_s = time.monotonic() - start
        return replies

    async def run_id(self) -> str:
        """Changes when the server restarts, as does the order in which it scans its keys."""
        (info,) = await self.send([("INFO", "server")])
        return str(info.partition(b"run_id:")[2][:40].decode())

    async def close(self) -> None:
        await self.breaker.close()
        await self._pool.disconnect()

    async def _pipeline(self, commands: Sequence[Command]) -> list[Any]:
        connection = await self._take_connection()
        try:
            packed = b"".join(hiredis.pack_command(cast(Any, command)) for command in commands)
            await connection.send_packed_command(packed, check_health=False)
            replies = []
            for _ in commands:
                try:
                    replies.append(await connection.read_response())
                except ResponseError as error:
                    if not _concerns_one_key(error):
                        raise
                    replies.append(error)
        except BaseException:
            # Its next user would get these replies, or a primary that a failover has demoted.
            await connection.disconnect(nowait=True)
            await self._pool.release(connection)
            raise
        spare, self._spare, self._spare_since = self._spare, connection, time.monotonic()
        if spare:
            await self._pool.release(spare)
        return replies

    async def _take_connection(self) -> Any:
        """The pool's checks cost more than a command, so the connection just used skips them."""
        spare, self._spare = self._spare, None
        if spare and time.monotonic() - self._spare_since < _SPARE_S:
            return spare
        if spare:
            await self._pool.release(spare)
        return await self._pool.get_connection()  # type: ignore[no-untyped-call]

    def _unavailable(self, cause: str) -> StoreUnavailableError:
        cause = without_password(cause, self._password)
        return StoreUnavailableError(f"Redis at {self.address}: {cause}")


def without_password(message: str, password: str | None) -> str:
    """A server that does not know AUTH repeats its arguments."""
    return message.replace(f"'{password}'", "the password") if password else message


def is_wrong_type(reply: object) -> bool:
    return isinstance(reply, ResponseError) and str(reply).startswith("WRONGTYPE")


def _concerns_one_key(error: ResponseError) -> bool:
    return isinstance(error, AskError | TryAgainError) or is_wrong_type(error)  # MOVED is an ASK.
