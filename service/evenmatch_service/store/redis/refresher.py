"""Finds out where the primaries are in the background, so that no call waits for the answer."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from evenmatch_service.store.contract import StoreUnavailableError

_PAUSE_S = 0.25


class Refresher:
    def __init__(self, refresh: Callable[[], Awaitable[object]]) -> None:
        self._refresh = refresh
        self._task: asyncio.Task[None] | None = None

    def request(self) -> None:
        """Starts a refresh, unless one is running or has only just ended."""
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._run())

    async def close(self) -> None:
        if self._task is not None:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _run(self) -> None:
        with suppress(StoreUnavailableError):
            await self._refresh()
        await asyncio.sleep(_PAUSE_S)
