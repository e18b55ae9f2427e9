"""Paces a loop that runs until it is interrupted."""

import signal
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from queue import Empty, SimpleQueue


def paced_turns(pace: float) -> Iterator[int]:
    """Counts from 0, at most `pace` times a second. From this call on, a signal ends the count."""
    # Unlike an Event, this queue is safe to use in a signal handler.
    signals: SimpleQueue[int] = SimpleQueue()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.put(received))

    def turns() -> Iterator[int]:
        due = time.monotonic()
        for turn in count():
            with suppress(Empty):
                signals.get(timeout=max(0, due - time.monotonic()))
                return
            due = time.monotonic() + 1 / pace
            yield turn

    return turns()
