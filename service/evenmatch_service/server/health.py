"""The service is healthy while its store takes writes."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from typing import NoReturn

from grpc_health.v1 import health
from grpc_health.v1.health_pb2 import HealthCheckResponse

from evenmatch_service.server.metrics.page import Metrics
from evenmatch_service.store.contract import Store, StoreUnavailableError

_INTERVAL_S = 1.0
_SHORTEST_INTERVAL_S = 0.05


class Health:
    """One verdict for the gRPC health service, /healthz and the metrics.

    With only some shards down it stays SERVING, and `store_up` alone falls. Every replica sees the
    same shards, so a balancer would drop them all, and cut off the players on the healthy ones.
    """

    def __init__(self, store: Store, services: Sequence[str], metrics: Metrics) -> None:
        self.servicer = health.aio.HealthServicer()
        self._store = store
        self._services = ["", *services]
        self._metrics = metrics
        self._is_draining = False
        self._is_serving = True
        self._changed = asyncio.Event()
        self._pinging: asyncio.Task[bool] | None = None
        self._next_ping_time = 0.0

    async def check(self) -> bool:
        """Anyone may ask, so checks share the next ping, however many there are."""
        if self._is_draining:
            return False
        if self._pinging is None or self._pinging.done():
            self._pinging = asyncio.create_task(self._ping())
        return await asyncio.shield(self._pinging) and not self._is_draining

    async def drain(self) -> None:
        """Says NOT_SERVING from now on, so that balancers stop sending calls."""
        self._is_draining = True
        self._announce(is_serving=False)
        await self.servicer.enter_graceful_shutdown()

    async def watch(self) -> NoReturn:
        while True:
            await asyncio.sleep(_INTERVAL_S)
            await self.check()

    async def statuses(self, service: str) -> AsyncIterator[HealthCheckResponse]:
        """In the library's own Watch, one caller who does not read would stop every check."""
        while True:
            changed = self._changed
            if service not in self._services:
                yield HealthCheckResponse(status=HealthCheckResponse.SERVICE_UNKNOWN)
                changed = asyncio.Event()
            else:
                yield HealthCheckResponse(status="SERVING" if self._is_serving else "NOT_SERVING")
            await changed.wait()

    def _announce(self, *, is_serving: bool) -> None:
        if is_serving != self._is_serving:
            self._is_serving = is_serving
            self._changed.set()
            self._changed = asyncio.Event()

    async def _ping(self) -> bool:
        await asyncio.sleep(self._next_ping_time - time.monotonic())
        if self._is_draining:  # The store may have been closed.
            return False
        self._next_ping_time = time.monotonic() + _SHORTEST_INTERVAL_S
        try:
            is_up, is_whole = True, await self._store.ping()
        except StoreUnavailableError:
            is_up = is_whole = False
        self._metrics.store_up.set(is_whole)
        status = HealthCheckResponse.SERVING if is_up else HealthCheckResponse.NOT_SERVING
        self._announce(is_serving=is_up and not self._is_draining)
        for service in self._services:
            await self.servicer.set(service, status)
        return is_up
