"""A replica's life in a command: from opening its store to the signal that stops it."""

import asyncio
import gc
import logging
import signal
from collections.abc import Callable, Sequence
from pathlib import Path

import typer

from evenmatch_service.api.keyring import Keyring
from evenmatch_service.api.pages import Pages, pages_in
from evenmatch_service.api.replica import Options, Replica
from evenmatch_service.api.server import Addresses, ListenError, Listening, check_listening, serving
from evenmatch_service.app.clock import StoreClock
from evenmatch_service.app.errors import RefusalError
from evenmatch_service.app.sources import Definition
from evenmatch_service.cli.terminal import fail
from evenmatch_service.store.contract import StoreFullError, StoreUnavailableError
from evenmatch_service.store.urls import open_store

_CONSOLE = Path(__file__).parents[1] / "console"
_ALLOCATIONS_PER_COLLECTION = 10_000

log = logging.getLogger(__name__)


async def serve_until_stopped(
    files: Sequence[Definition],
    store_url: str,
    keyring: Keyring,
    options: Options,
    where: Listening,
    pages: Pages,
    on_ready: Callable[[Addresses], None],
) -> None:
    try:
        store = open_store(store_url)
    except ValueError as error:
        fail(f"--store: {error}")
    stop = asyncio.Event()
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        # Unlike the loop's own handlers, this kind also works on Windows.
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    keyring.clock = clock = StoreClock(store)
    replica = Replica(store, keyring, options, clock)
    try:
        check_listening(where, keyring.is_open)
        try:
            await store.ping()
        except StoreFullError as error:  # Deletions and retention can make room, and need us.
            log.error("--store: %s", error)
        await clock.start()
        warnings = await replica.start(files)
        # A full collection would walk all of numba's objects, and stall every call meanwhile.
        gc.freeze()
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        async with serving(replica, where, {**pages_in(_CONSOLE, "/"), **pages}) as addresses:
            names = ", ".join(game.name for game in replica.games)
            access = "with no key" if keyring.is_open else "behind a key"
            message = "Serving %s: gRPC at %s, HTTP at %s (%s). Open that for the console."
            log.info(message, names, *addresses, access)
            for warning in warnings:
                log.warning("%s", warning)
            on_ready(addresses)
            await stop.wait()
            log.info("Stopping")
    except (StoreUnavailableError, RefusalError) as error:
        log.error("--store: %s", error)
        raise typer.Exit(1) from None
    except ListenError as error:
        log.error("%s", error)
        raise typer.Exit(1) from None
    finally:
        clock.stop()
        await replica.stop()
        await store.close()
