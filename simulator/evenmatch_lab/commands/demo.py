"""`evenmatch demo`."""

from __future__ import annotations

import secrets
import threading
import webbrowser
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Annotated

import typer

from evenmatch_lab.child_server import StartError, child_server
from evenmatch_lab.commands.experiment import Encounters
from evenmatch_lab.pacing import paced_turns
from evenmatch_service.cli.credentials import connect
from evenmatch_service.cli.destinations import check_chart
from evenmatch_service.cli.terminal import fail, fail_on, out
from evenmatch_service.event_loop import run_async
from evenmatch_sim.arena import GAME, SPECIES

_WATCHED_PACE = 10
"""Encounters a second: a point on the win rate's chart at each of the console's updates."""


def demo(
    store: Annotated[
        str | None, typer.Option(metavar="URL", help="Use this store instead of a temporary one.")
    ] = None,
    server: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Use the service at this gRPC HOST:PORT."),
    ] = None,
    chart: Annotated[
        Path,
        typer.Option(
            "--out",
            dir_okay=False,
            metavar="FILE",
            help="Where the first chart goes. The second adds -both-loops to its name.",
        ),
    ] = Path("evenmatch-demo.png"),
    deaths: Annotated[
        int, typer.Option(min=100, max=1_000_000, help="How long the first act lasts.")
    ] = 5000,
    encounters: Encounters = 300,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the players and the server.")] = 1,
    details: Annotated[
        bool, typer.Option("--details", help="Show the families' codes too, as the API has them.")
    ] = False,
    watch: Annotated[
        bool,
        typer.Option("--watch", help="Instead, open the console and play slowly until Ctrl-C."),
    ] = False,
    experiment: Annotated[
        bool,
        typer.Option(
            "--experiment", help="Instead, run an experiment on simulated players and a fast clock."
        ),
    ] = False,
) -> None:
    """Watch predators evolve on a real server, then the director keep them beatable."""
    from evenmatch_client import EvenmatchError
    from evenmatch_sim.arena.link import ReportRefusedError

    if experiment:
        if store or server:
            fail(
                "--experiment takes no --store or --server: its fast clock would put false dates "
                "in your records, so it has a service of its own."
            )
        return _experiment(seed, watch)
    if store and server:
        fail("Give --store or --server, not both: a running service has its own store.")
    if watch and server:
        fail("--watch starts its own service. To watch a running one, use `evenmatch arena`.")
    with fail_on(StartError, EvenmatchError, ReportRefusedError):
        if watch:
            _watch(store, seed)
        else:
            _play(store, server, deaths, encounters, seed, chart, details)


def _play(
    store: str | None,
    server: str | None,
    deaths: int,
    encounters: int,
    seed: int,
    chart: Path,
    details: bool,
) -> None:
    from evenmatch_client import Client

    check_chart(chart)
    # A store that lasts may remember an earlier demo.
    name = f"demo-{secrets.token_hex(4)}" if store or server else "demo"
    with (
        nullcontext() if server else child_server(store, seed, _warm_up) as child,
        Client(GAME, child.grpc) if child else connect(GAME, str(server)) as client,
    ):
        from evenmatch_lab.demo import play_acts

        client.get_population(SPECIES, name)
        address = child.grpc if child else server
        out.print(f"Playing the arena against {address}, as the population {name}.")
        play_acts(client, name, deaths, encounters, seed, chart, details)


def _watch(store: str | None, seed: int) -> None:
    from evenmatch_client import Client

    out.print("Starting a service.")
    with child_server(store, seed, _compile) as child, Client(GAME, child.grpc) as client:
        from evenmatch_lab.live_arena import play_crowd

        turns = paced_turns(_WATCHED_PACE)
        _open_console(child.console_url)
        play_crowd(client, turns, seed)


def _experiment(seed: int, watch: bool) -> None:
    from evenmatch_lab import demo_experiment

    if not watch:
        return run_async(demo_experiment.run(seed))
    with suppress(KeyboardInterrupt):
        run_async(demo_experiment.watch(seed, _open_console))


def _open_console(url: str) -> None:
    out.print(f"The console is at {url}\nCtrl-C stops it.")
    # Some browsers do not return until they are closed.
    threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


def _warm_up() -> None:
    """Loads and compiles what the acts need, on the core that the starting server leaves idle."""
    import matplotlib.figure  # noqa: F401

    _compile()


def _compile() -> None:
    from evenmatch_sim.arena import encounter

    encounter.warm_up()
