"""`evenmatch play`."""

from __future__ import annotations

import json
import logging
import socket
import threading
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evenmatch_service.cli.logging_setup import LogFormat, start_logging
from evenmatch_service.cli.serve import run_service
from evenmatch_service.cli.terminal import fail, file_errors, out

if TYPE_CHECKING:
    from evenmatch_service.game.definition import Game
    from evenmatch_service.server.http.pages import Pages
    from evenmatch_service.server.ports import Addresses

_HOST = "127.0.0.1"
_PATH = "/play/"
_CALLS_PER_S = 20.0


def play(
    player: Annotated[str, typer.Option(help="Whom the director adapts to.")] = "player-1",
    store: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="Where the director remembers its players.",
            show_default="play.db, in your folder of application settings",
        ),
    ] = None,
    port: Annotated[
        int,
        typer.Option(min=0, max=65535, help="For the page. If it is taken, a free one is used."),
    ] = 7612,
    browser: Annotated[bool, typer.Option(help="Open the game in your browser.")] = True,
) -> None:
    """Hide in an evolved swarm from an evolved predator, which the director matches to you."""
    from evenmatch_service.cli.game_files import read_definition
    from evenmatch_service.engine import limits
    from evenmatch_service.engine.engine import Engine
    from evenmatch_service.engine.sign_in import SignInLimits
    from evenmatch_service.errors import RefusalError
    from evenmatch_service.server.access.keyring import Keyring
    from evenmatch_service.server.http.origins import Origins
    from evenmatch_service.server.ports import Listening
    from evenmatch_service.server.replica import Replica
    from evenmatch_sim.swarm.browser_game import GAME_FILE

    try:
        limits.check_id("player", player)
    except RefusalError as error:
        fail(f"--player: {error}")
    definition = read_definition(GAME_FILE)
    store_url = store or _default_store()

    def announce(addresses: Addresses) -> None:
        # What a few people taught before the game shipped with knowledge would hide that for good.
        engine.encounters.learners.of(definition.game.name).start_over_if_behind()
        url = addresses.http + _PATH
        out.print(f"Play at {url}\nThe service's gRPC port is {addresses.grpc}. Ctrl-C stops it.")
        if browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    start_logging(LogFormat.TEXT)
    logging.getLogger().setLevel(logging.WARNING)
    try:
        engine = Engine(definition, store=store_url, sign_in_limits=SignInLimits(max_players=0))
    except ValueError as error:
        fail(f"--store: {error}")
    where = Listening(_HOST, 0, _if_free(port), Origins((), is_open=True))
    pages = _pages(definition.game, player)
    run_service(Replica(engine, Keyring([]), _CALLS_PER_S), where, pages, announce)


def _default_store() -> str:
    folder = Path(typer.get_app_dir("evenmatch"))
    with file_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
    return f"sqlite:///{folder / 'play.db'}"


def _if_free(port: int) -> int:
    """A browser keeps best times and unsent results by port, so the same one is worth a try."""
    try:
        socket.create_server((_HOST, port)).close()
    except OSError:
        return 0
    return port


def _pages(game: Game, player: str) -> Pages:
    from evenmatch_service.server.fallback import fallback_document
    from evenmatch_service.server.http.pages import page_of, pages_in
    from evenmatch_sim.swarm.browser_game import PAGE_FOLDER, SDK_FOLDER, ancestors, swarm_levels

    setup = {
        "game": game.name,
        "player": player,
        "fallback": fallback_document(game),
        "ancestors": ancestors(),
        "swarmLevels": swarm_levels(),
    }
    pages = pages_in(PAGE_FOLDER, _PATH)
    return {
        **pages,
        _PATH.removesuffix("/"): pages[_PATH],
        **pages_in(SDK_FOLDER, f"{_PATH}evenmatch/"),
        f"{_PATH}setup.json": page_of(json.dumps(setup).encode(), ".json"),
    }
