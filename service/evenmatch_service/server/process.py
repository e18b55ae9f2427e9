"""A replica's life in a process: from starting its engine to the signal that stops it."""

import asyncio
import gc
import logging
import signal
from collections.abc import Callable
from pathlib import Path

from evenmatch_service.server.http.pages import Pages, pages_in
from evenmatch_service.server.ports import Addresses, Listening, check_listening, serving
from evenmatch_service.server.replica import Replica

_ALLOCATIONS_PER_COLLECTION = 50_000

log = logging.getLogger(__name__)


def console_pages() -> Pages:
    return pages_in(Path(__file__).parents[1] / "console", "/")


async def serve_until_stopped(
    replica: Replica, where: Listening, pages: Pages, on_ready: Callable[[Addresses], None]
) -> None:
    """Raises ListenError, or what `Engine.start` does."""
    stop = asyncio.Event()
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        # Unlike the loop's own handlers, this kind also works on Windows.
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    engine, is_open = replica.engine, replica.admission.keyring.is_open
    try:
        check_listening(where, is_open)
        warnings = await engine.start()
        # A full collection would walk all of numba's objects, and stall every call meanwhile.
        gc.freeze()
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        async with serving(replica, where, {**console_pages(), **pages}) as addresses:
            names = ", ".join(game.name for game in engine.games)
            access = "with no key" if is_open else "behind a key"
            message = "Serving %s: gRPC at %s, HTTP at %s (%s). Open that for the console."
            log.info(message, names, *addresses, access)
            for warning in warnings:
                log.warning("%s", warning)
            on_ready(addresses)
            await stop.wait()
            log.info("Stopping")
    finally:
        await engine.stop()
