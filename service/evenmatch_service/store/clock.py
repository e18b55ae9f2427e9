"""The time by the store's clock, so that a replica whose own clock is wrong harms nobody.

Tokens' lives, rates, retention and the console's dates all rest on it.
"""

import asyncio
import time
from typing import NoReturn

from evenmatch_service.store.contract import Store, StoreUnavailableError

_SYNC_INTERVAL_S = 5.0


class StoreClock:
    """Between two looks at the store, it runs on the monotonic clock, which nobody sets."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._offset_s: float | None = None

    def __call__(self) -> float:
        return time.time() if self._offset_s is None else time.monotonic() + self._offset_s

    async def sync(self) -> list[str]:
        """Returns what to tell the operator."""
        try:
            self._offset_s = await self._store.time() - time.monotonic()
        except StoreUnavailableError as error:
            return [f"Using this machine's clock until the store gives the time: {error}"]
        return []

    async def watch(self) -> NoReturn:
        while True:
            await asyncio.sleep(_SYNC_INTERVAL_S)
            await self.sync()
