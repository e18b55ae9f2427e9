"""How the committer keeps time."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable

_LONGEST_STRETCH_S = 0.01
_LONGEST_TICK_S = 1.0


class TimeSlice:
    """Lets the event loop answer health checks and take in calls during a long batch."""

    def __init__(self) -> None:
        self._since = time.perf_counter()

    async def yield_if_over(self) -> None:
        if time.perf_counter() - self._since > _LONGEST_STRETCH_S:
            await asyncio.sleep(0)
            self._since = time.perf_counter()


class Stopwatch:
    """Measures how long calls queue.

    One long pause, as when a kernel compiles, counts for little: it is no sign of overload.
    """

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._last_s = clock()
        self._total_s = 0.0

    def read(self) -> float:
        now_s = self._clock()
        self._total_s += min(now_s - self._last_s, _LONGEST_TICK_S)
        self._last_s = now_s
        return self._total_s
