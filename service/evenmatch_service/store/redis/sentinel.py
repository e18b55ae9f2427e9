"""Sends commands to the primary that Redis Sentinel names, and follows it through failovers.

redis-py finds the primary, but its Sentinel pool is not used. That asks only when it connects, so
it would go on writing to a replaced primary that is still up, and those writes would be lost.
"""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from redis.asyncio.sentinel import Sentinel
from redis.exceptions import RedisError

from evenmatch_service.store.contract import Key, StoreUnavailableError
from evenmatch_service.store.redis.node import Address, Command, Node, without_password
from evenmatch_service.store.redis.refresher import Refresher
from evenmatch_service.store.redis.servers import OneServer, Survey

_TIMEOUT_S = 1.0
"""For each sentinel. They are asked in turn, starting with the one that last answered."""

log = logging.getLogger(__name__)


class SentinelPrimary:
    def __init__(
        self,
        name: str,
        sentinels: Sequence[Address],
        options: Mapping[str, Any],
        url_of: Callable[[str, int], str],
    ) -> None:
        """`options` are redis-py's, for the sentinels. `url_of` is for the primary."""
        self._name = name
        self._url_of = url_of
        timeouts = {"socket_timeout": _TIMEOUT_S, "socket_connect_timeout": _TIMEOUT_S}
        self._client = Sentinel(sentinels, sentinel_kwargs={**options, **timeouts, "protocol": 2})
        self._servers: dict[Address, OneServer] = {}
        self._primary: OneServer | None = None
        self._asking = asyncio.Lock()
        """redis-py reorders its list of sentinels, and can drop one if two tasks do so at once."""
        self._refresher = Refresher(self._refresh)

    def node_of(self, key: Key) -> Node | None:
        return self._primary.node if self._primary else None

    async def send(self, names: Sequence[str], commands: Sequence[Command]) -> list[Any]:
        return await (await self._current()).send(names, commands)

    async def survey(self, name: str | None) -> Survey:
        return await (await self._current()).survey(name)

    async def ping(self) -> bool:
        return await (await self._current()).ping()

    async def close(self) -> None:
        await self._refresher.close()
        await asyncio.gather(self._client.aclose(), *(s.close() for s in self._servers.values()))

    async def _current(self) -> OneServer:
        """The last primary that was named, which serves on while no sentinel answers."""
        primary = self._primary or await self._refresh()
        self._refresher.request()
        return primary

    async def _refresh(self) -> OneServer:
        try:
            async with self._asking:
                address = await self._client.discover_master(self._name)
        except RedisError as error:
            raise StoreUnavailableError(self._explain(error)) from None
        if address not in self._servers:
            self._servers[address] = OneServer(self._url_of(*address))
        previous, primary = self._primary, self._servers[address]
        self._primary = primary
        if previous and previous is not primary:
            log.info("Redis at %s is now the primary", primary.node.address)
            primary.node.breaker.is_in_use = True
            await previous.node.breaker.close()  # Or it would probe a machine that has gone.
        return primary

    def _explain(self, error: RedisError) -> str:
        causes = str(error).removeprefix(f"No master found for {self._name!r}").lstrip(" :")
        for sentinel in self._client.sentinels:  # redis-py names each by all of its settings.
            settings = sentinel.connection_pool.connection_kwargs
            causes = causes.replace(str(sentinel), "{host}:{port}".format_map(settings))
        causes = without_password(causes, self._client.sentinel_kwargs.get("password"))
        causes = causes or "check the name, or wait for the failover to end"
        return f"no sentinel knows of a working primary named {self._name!r}: {causes}"
