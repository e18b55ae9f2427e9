"""The answer to a decision, which its caller cannot miss once the decision has run."""

from __future__ import annotations

import asyncio
from collections.abc import Generator
from typing import Any


class PendingAnswer(asyncio.Future[Any]):
    """A task that is cancelled while this is held gets the answer, and stops at its next wait.

    Otherwise a call whose deadline passed during its commit would count, and publish no event.
    """

    is_held = False
    _was_cancelled = False

    def release(self) -> None:
        """Call it once the batch is over, however it ended."""
        self.is_held = False
        if self._was_cancelled:
            self.cancel()

    def cancel(self, msg: Any = None) -> bool:
        self._was_cancelled = True
        return not self.is_held and super().cancel(msg)

    def __await__(self) -> Generator[Any, None, Any]:
        try:
            return (yield from super().__await__())
        except asyncio.CancelledError:
            if self.cancelled() or not (task := asyncio.current_task()):
                raise
            task.uncancel()
            task.cancel()
            return self.result()
