"""The service is healthy while its store takes writes."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from typing import NoReturn

from grpc_health.v1 import health
from grpc_health.v1.health_pb2 import HealthCheckResponse

from evenmatch_service.api.metrics import Metrics
from evenmatch_service.store.contract import Store, StoreUnavailableError

_INTERVAL_S = 1.0


class Health:
    """One verdict for the gRPC health service, /healthz and the metrics."""

    def __init__(self, store: Store, services: Sequence[str], metrics: Metrics) -> None:
        self.servicer = health.aio.HealthServicer()
        self._store = store
        self._services = ["", *services]
        self._metrics = metrics

    async def check(self) -> bool:
        try:
            await self._store.ping()
            is_up = True
        except StoreUnavailableError:
            is_up = False
        self._metrics.store_up.set(is_up)
        status = HealthCheckResponse.SERVING if is_up else HealthCheckResponse.NOT_SERVING
        for service in self._services:
            await self.servicer.set(service, status)
        return is_up

    async def watch(self) -> NoReturn:
        while True:
            await asyncio.sleep(_INTERVAL_S)
            await self.check()
