"""`evenmatch serve`."""

from __future__ import annotations

import asyncio
import logging
import secrets
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evenmatch_service.cli.terminal import fail

if TYPE_CHECKING:
    from evenmatch_service.game.definition import Game

log = logging.getLogger(__name__)


def serve(
    game: Annotated[
        list[Path] | None,
        typer.Option(
            envvar="EVENMATCH_GAME",
            metavar="FILE",
            help="A game file. Repeat it for more games. Without one, serves the bundled arena.",
        ),
    ] = None,
    store: Annotated[
        str,
        typer.Option(
            envvar="EVENMATCH_STORE", metavar="URL", help="sqlite:///PATH, redis:// or rediss://."
        ),
    ] = "sqlite:///evenmatch.db",
    grpc_port: Annotated[
        int,
        typer.Option(envvar="EVENMATCH_GRPC_PORT", min=0, max=65535, help="0 takes a free one."),
    ] = 7610,
    http_port: Annotated[
        int,
        typer.Option(envvar="EVENMATCH_HTTP_PORT", min=0, max=65535, help="0 takes a free one."),
    ] = 7611,
    host: Annotated[
        str, typer.Option(envvar="EVENMATCH_HOST", help="A loopback address.")
    ] = "127.0.0.1",
    seed: Annotated[
        int | None,
        typer.Option(envvar="EVENMATCH_SEED", help="Makes the same calls give the same answers."),
    ] = None,
) -> None:
    """Run the service, over gRPC and HTTP JSON, until it is interrupted."""
    from evenmatch_service.cli.game_files import read_games
    from evenmatch_sim.arena import GAME_FILE

    games = read_games(game or [GAME_FILE])
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    seed = secrets.randbits(64) if seed is None else seed
    if sys.platform == "win32":
        from asyncio import run
    else:
        from uvloop import run
    run(_serve(games, store, seed, host, grpc_port, http_port))


async def _serve(
    games: Sequence[Game], store_url: str, seed: int, host: str, grpc_port: int, http_port: int
) -> None:
    from evenmatch_service.api.server import ListenError, serving
    from evenmatch_service.app.games import Games
    from evenmatch_service.store.contract import StoreUnavailableError
    from evenmatch_service.store.urls import open_store

    try:
        store = open_store(store_url)
    except ValueError as error:
        fail(f"--store: {error}")
    stop = asyncio.Event()
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        # Unlike the loop's own handlers, this kind also works on Windows.
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    try:
        await store.ping()
        async with serving(Games(games), store, seed, host, grpc_port, http_port) as addresses:
            names = ", ".join(game.name for game in games)
            log.info("Serving %s: gRPC at %s, HTTP at http://%s", names, *addresses)
            await stop.wait()
    except StoreUnavailableError as error:
        fail(f"--store: {error}")
    except ListenError as error:
        fail(error)
    finally:
        await store.close()
