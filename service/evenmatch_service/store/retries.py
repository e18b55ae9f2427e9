"""Keeps work that no call waits for until the store takes it."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from evenmatch_service.errors import Reason, RefusalError

MAX_KEPT = 16384
"""Beyond this, the oldest is dropped."""
_PAUSE_S = 0.5
_MOST_AT_ONCE = 1024
"""So that a backlog leaves room for players' calls."""
_PASSING = (Reason.STORE_UNAVAILABLE, Reason.OVERLOADED, Reason.CONTENDED)

Attempt = Callable[[], asyncio.Future[Any]]

log = logging.getLogger(__name__)


class Retries:
    def __init__(self) -> None:
        self._failed: deque[Attempt] = deque(maxlen=MAX_KEPT)
        self._timer: asyncio.TimerHandle | None = None

    def start(self, attempt: Attempt) -> None:
        try:
            attempt().add_done_callback(partial(self._finish, attempt))
        except RefusalError:
            self._keep(attempt)

    def try_again(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None
        for _ in range(min(len(self._failed), _MOST_AT_ONCE)):
            self.start(self._failed.popleft())
        self._set_timer()

    def _finish(self, attempt: Attempt, future: asyncio.Future[Any]) -> None:
        error = None if future.cancelled() else future.exception()
        if isinstance(error, RefusalError):
            if error.reason in _PASSING:
                self._keep(attempt)
        elif error:
            log.error("Work in the background failed", exc_info=error)

    def _keep(self, attempt: Attempt) -> None:
        self._failed.append(attempt)
        self._set_timer()

    def _set_timer(self) -> None:
        if self._failed and not self._timer:
            self._timer = asyncio.get_running_loop().call_later(_PAUSE_S, self.try_again)
