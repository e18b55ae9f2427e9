"""`evenmatch serve`."""

from __future__ import annotations

import logging
import math
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evenmatch_service.cli.credentials import secret
from evenmatch_service.cli.logging_setup import LogFormat, start_logging
from evenmatch_service.cli.terminal import fail
from evenmatch_service.event_loop import run_async

if TYPE_CHECKING:
    from evenmatch_service.engine.event_log.folder import EventFolder
    from evenmatch_service.server.access.keyring import Keyring
    from evenmatch_service.server.http.pages import Pages
    from evenmatch_service.server.ports import Addresses, Listening
    from evenmatch_service.server.replica import Replica

DEFAULT_STORE = "sqlite:///evenmatch.db"

log = logging.getLogger(__name__)


def _setting(variable: str, meaning: str, **options: Any) -> Any:
    return typer.Option(envvar=f"EVENMATCH_{variable}", help=meaning, **options)


def _positive(value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise typer.BadParameter("must be a number above 0")
    return value


def serve(
    game: Annotated[
        list[Path] | None,
        _setting(
            "GAME",
            "A game file. Repeat it for more games. Without one, serves the bundled arena. "
            "Games that are in the store are always served.",
            metavar="FILE",
        ),
    ] = None,
    store: Annotated[
        str | None,
        _setting(
            "STORE",
            "sqlite:///PATH, redis://, redis+cluster:// or redis+sentinel://. For TLS, rediss.",
            metavar="URL",
            show_default=DEFAULT_STORE,
        ),
    ] = None,
    grpc_port: Annotated[
        int, _setting("GRPC_PORT", "0 takes a free one.", min=0, max=65535)
    ] = 7610,
    http_port: Annotated[
        int, _setting("HTTP_PORT", "0 takes a free one.", min=0, max=65535)
    ] = 7611,
    host: Annotated[
        str, _setting("HOST", "Any but a loopback address needs EVENMATCH_ADMIN_KEY.")
    ] = "127.0.0.1",
    seed: Annotated[
        int | None, _setting("SEED", "Makes the same calls give the same answers.")
    ] = None,
    tls_cert: Annotated[
        Path | None,
        _setting("TLS_CERT", "A PEM certificate chain, for both ports.", metavar="FILE"),
    ] = None,
    tls_key: Annotated[Path | None, _setting("TLS_KEY", "Its PEM key.", metavar="FILE")] = None,
    allow_origin: Annotated[
        list[str] | None,
        _setting("ALLOW_ORIGIN", "A web site that may call. Repeat it for more.", metavar="ORIGIN"),
    ] = None,
    player_rate: Annotated[
        float,
        _setting("PLAYER_RATE", "Calls a second for each player's tokens.", callback=_positive),
    ] = 20.0,
    sign_in_rate: Annotated[
        float,
        _setting("SIGN_IN_RATE", "New anonymous players a second, in a game.", callback=_positive),
    ] = 10.0,
    max_anonymous_players: Annotated[
        int, _setting("MAX_ANONYMOUS_PLAYERS", "In each game.", min=0, max=2**31 - 1)
    ] = 100_000,
    retention_days: Annotated[
        float | None,
        _setting("RETENTION_DAYS", "Deletes players who are idle this long.", callback=_positive),
    ] = None,
    events: Annotated[
        Path | None,
        _setting(
            "EVENTS",
            "Writes encounters and scored agents there, as JSON Lines. They name players.",
            metavar="FOLDER",
        ),
    ] = None,
    events_for_group: Annotated[
        bool,
        typer.Option(
            "--events-for-group",
            envvar="EVENMATCH_EVENTS_FOR_GROUP",
            help="Lets the files' group read them, and not only their owner.",
        ),
    ] = False,
    drain_delay_s: Annotated[
        int, _setting("DRAIN_DELAY_S", "How long to serve on after SIGTERM.", min=0, max=3600)
    ] = 0,
    log_format: Annotated[
        LogFormat | None,
        _setting("LOG_FORMAT", "Unless set, text on a terminal and json otherwise."),
    ] = None,
) -> None:
    """Run the service, over gRPC and HTTP JSON, until it is interrupted."""
    # gRPC's core would write a line of its own, outside the log, for each failed TLS handshake.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    from evenmatch_service.cli.game_files import read_definition, read_definitions
    from evenmatch_sim.arena import GAME_FILE

    files = (
        read_definitions(game) if game else [read_definition(GAME_FILE)._replace(is_bundled=True)]
    )

    from evenmatch_service.engine.engine import Engine
    from evenmatch_service.engine.sign_in import SignInLimits
    from evenmatch_service.server.http.origins import Origins
    from evenmatch_service.server.ports import Listening, Tls
    from evenmatch_service.server.replica import Replica

    keyring = _keyring()
    if bool(tls_cert) != bool(tls_key):
        fail("--tls-cert and --tls-key go together.")
    try:
        listed = (origin for text in allow_origin or () for origin in text.split(",") if origin)
        origins = Origins(listed, keyring.is_open)
    except ValueError as error:
        fail(f"--allow-origin: {error}")
    tls = Tls(tls_cert, tls_key) if tls_cert and tls_key else None
    where = Listening(host, grpc_port, http_port, origins, tls, drain_delay_s)
    limits = SignInLimits(sign_in_rate, max_anonymous_players)
    start_logging(log_format or (LogFormat.TEXT if sys.stderr.isatty() else LogFormat.JSON))
    store_url = store or secret("EVENMATCH_STORE") or DEFAULT_STORE
    folder = _event_folder(events, events_for_group) if events else None
    try:
        engine = Engine(
            *files,
            store=store_url,
            seed=seed,
            retention_days=retention_days,
            events=folder,
            sign_in_limits=limits,
        )
    except ValueError as error:
        fail(f"--store: {error}")
    run_service(Replica(engine, keyring, player_rate), where, {})


def run_service(
    replica: Replica,
    where: Listening,
    pages: Pages,
    on_ready: Callable[[Addresses], None] = lambda _: None,
) -> None:
    """Serves until SIGINT or SIGTERM. Ends the command if the store or a port cannot be used."""
    from evenmatch_service.errors import RefusalError
    from evenmatch_service.server.ports import ListenError
    from evenmatch_service.server.process import serve_until_stopped
    from evenmatch_service.store.contract import StoreUnavailableError

    try:
        run_async(serve_until_stopped(replica, where, pages, on_ready))
    except (StoreUnavailableError, RefusalError, ListenError) as error:
        log.error("%s%s", "" if isinstance(error, ListenError) else "--store: ", error)
        raise typer.Exit(1) from None


def _event_folder(path: Path, for_group: bool) -> EventFolder:
    from evenmatch_service.engine.event_log.folder import EventFolder

    try:
        return EventFolder(path, for_group=for_group)
    except OSError as error:
        fail(f"--events: cannot write files in {path}: {error.strerror}")


def _keyring() -> Keyring:
    from evenmatch_service.server.access.keyring import Keyring

    key, old_key = secret("EVENMATCH_ADMIN_KEY"), secret("EVENMATCH_OLD_ADMIN_KEY")
    if old_key and not key:
        fail("EVENMATCH_OLD_ADMIN_KEY needs EVENMATCH_ADMIN_KEY beside it.")
    try:
        return Keyring([each for each in (key, old_key) if each])
    except ValueError as error:
        fail(f"EVENMATCH_ADMIN_KEY{' or EVENMATCH_OLD_ADMIN_KEY' if old_key else ''}: {error}")
