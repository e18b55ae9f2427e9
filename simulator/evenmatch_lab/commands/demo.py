"""`evenmatch demo`."""

from __future__ import annotations

import secrets
import threading
import webbrowser
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evenmatch_service.cli.arena import paced_turns, play_crowd
from evenmatch_service.cli.both_loops import Encounters, print_careers
from evenmatch_service.cli.child_server import child_server
from evenmatch_service.cli.credentials import connect
from evenmatch_service.cli.destinations import check_chart
from evenmatch_service.cli.terminal import fail, file_errors, out, print_table, progress_bar

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from evenmatch_client import Client

_BATCH = 4
"""Agents fetched, and deaths reported, in one call, as a game with a small pool would."""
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
    seed: Annotated[int, typer.Option(min=0, help="Seeds the arena and the server.")] = 1,
    watch: Annotated[
        bool,
        typer.Option("--watch", help="Instead, open the console and play slowly until Ctrl-C."),
    ] = False,
) -> None:
    """Watch predators evolve on a real server, then the director keep them beatable."""
    from evenmatch_client import Client, EvenmatchError
    from evenmatch_sim.arena import GAME, SPECIES
    from evenmatch_sim.arena.link import ReportRefusedError

    if store and server:
        fail("Give --store or --server, not both: a running service has its own store.")
    if watch and server:
        fail("--watch starts its own service. To watch a running one, use `evenmatch arena`.")
    if watch:
        return _watch(store, seed)
    check_chart(chart)
    # A store that lasts may remember an earlier demo.
    name = f"demo-{secrets.token_hex(4)}" if store or server else "demo"
    with (
        nullcontext() if server else child_server(store, seed, _warm_up) as child,
        Client(GAME, child.grpc) if child else connect(GAME, str(server)) as client,
    ):
        address = child.grpc if child else server
        try:
            client.get_population(SPECIES, name)
            out.print(f"Playing the arena against {address}, as the population {name}.")
            _save(_evolution_act(client, name, deaths, seed), chart)
            second_chart = chart.with_stem(f"{chart.stem}-both-loops")
            _save(_both_loops_act(client, name, encounters, seed), second_chart)
        except (EvenmatchError, ReportRefusedError) as error:
            fail(error)


def _watch(store: str | None, seed: int) -> None:
    from evenmatch_client import Client, EvenmatchError
    from evenmatch_sim.arena import GAME
    from evenmatch_sim.arena.link import ReportRefusedError

    out.print("Starting a service.")
    with child_server(store, seed, _compile) as child, Client(GAME, child.grpc) as client:
        turns = paced_turns(_WATCHED_PACE)
        out.print(f"The console is at {child.console_url}\nCtrl-C stops it.")
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[child.console_url], daemon=True).start()
        try:
            play_crowd(client, turns, seed)
        except (EvenmatchError, ReportRefusedError) as error:
            fail(error)


def _warm_up() -> None:
    """Loads and compiles what the acts need, on the core that the starting server leaves idle."""
    import matplotlib.figure  # noqa: F401

    _compile()


def _compile() -> None:
    from evenmatch_service.director import warming
    from evenmatch_sim.arena import encounter

    # The server has more to compile and comes to the director last, so it finds this in the cache.
    warming.warm_up()
    encounter.warm_up()


def _evolution_act(client: Client, population: str, death_count: int, seed: int) -> Figure:
    from evenmatch_sim.arena.family_types import FamilyType
    from evenmatch_sim.arena.loop import play
    from evenmatch_sim.arena.rules import Scenario
    from evenmatch_sim.experiments.type_chart import type_chart

    out.print("\nAct 1: predators evolve, as their prey turn from fleeing to fighting.")
    with progress_bar("Predator deaths", death_count) as advance_to:
        history = play(
            client,
            Scenario.SWAP,
            death_count=death_count,
            seed=seed,
            population=population,
            batch=_BATCH,
            on_progress=advance_to,
        )
    for title, start, stop in (
        ("Before the swap: prey flee", 0, history.swap_death),
        ("After the swap: prey fight", history.swap_death or 0, None),
    ):
        leaders = history.leading_families(start, stop)
        print_table(
            [title, "Type", "Share of the living"],
            [[name, FamilyType.of(name), f"{share:.0%}"] for name, share in leaders],
        )
        attack = history.attack_share()[start:stop].mean()
        out.print(f"All Attack families (CorAt): {attack:.0%}. Health (CorHe): {1 - attack:.0%}.")
    return type_chart(history)


def _both_loops_act(client: Client, prefix: str, encounter_count: int, seed: int) -> Figure:
    from evenmatch_sim.arena.bots import Style
    from evenmatch_sim.experiments.both_loops import EVERYONE, play_careers
    from evenmatch_sim.experiments.both_loops_chart import both_loops_chart

    out.print("\nAct 2: predators evolve against simulated players, with the director and without.")
    # One runner is enough to show that it breeds other predators.
    entrants = [e for e in EVERYONE if e.style is Style.FIGHTER or e.skill == "average"]
    with (
        progress_bar("Encounters", encounter_count * len(entrants)) as advance_to,
        ThreadPoolExecutor(len(entrants)) as executor,
    ):
        careers = play_careers(
            client,
            entrants,
            encounter_count=encounter_count,
            seed=seed,
            prefix=prefix,
            executor=executor,
            on_progress=advance_to,
        )
    print_careers(careers)
    return both_loops_chart(careers)


def _save(figure: Figure, path: Path) -> None:
    from evenmatch_sim.experiments.chart_frame import DPI

    with file_errors(path):
        figure.savefig(path, dpi=DPI)
    out.print(f"\nThe chart is in {path}")
