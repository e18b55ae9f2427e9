"""`evenmatch demo`."""

from __future__ import annotations

import secrets
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evenmatch_service.cli.child_server import child_server
from evenmatch_service.cli.terminal import fail, out, print_table, progress_bar

if TYPE_CHECKING:
    from evenmatch_sim.arena.history import History

_BATCH = 4
"""Agents fetched, and deaths reported, in one call, as a game with a small pool would."""


def demo(
    store: Annotated[
        str | None, typer.Option(metavar="URL", help="Use this store instead of a temporary one.")
    ] = None,
    server: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Use the service at this gRPC HOST:PORT."),
    ] = None,
    chart: Annotated[
        Path, typer.Option("--out", dir_okay=False, metavar="FILE", help="Where the chart goes.")
    ] = Path("evenmatch-demo.png"),
    deaths: Annotated[int, typer.Option(min=100, max=1_000_000, help="How long to play.")] = 5000,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the arena and the server.")] = 1,
) -> None:
    """Watch predators evolve on a real server, as their prey turn from fleeing to fighting."""
    from evenmatch_client import Client, EvenmatchError
    from evenmatch_sim.arena import GAME, SPECIES
    from evenmatch_sim.arena.link import ReportRefusedError

    if store and server:
        fail("Give --store or --server, not both: a running service has its own store.")
    if chart.suffix not in (".png", ".svg", ".pdf") or not chart.parent.is_dir():
        fail(f"--out: expected a .png, .svg or .pdf file in a folder that exists, got {chart}")
    # A store that lasts may remember an earlier demo.
    population = f"demo-{secrets.token_hex(4)}" if store or server else "demo"
    with (
        nullcontext(server) if server else child_server(store, seed) as address,
        Client(GAME, address) as client,
    ):
        try:
            client.get_population(SPECIES, population)
            out.print(f"Playing the arena against {address}, as the population {population}.")
            from evenmatch_sim.arena.loop import play
            from evenmatch_sim.arena.rules import Scenario

            with progress_bar("Predator deaths", deaths) as advance_to:
                history = play(
                    client,
                    Scenario.SWAP,
                    death_count=deaths,
                    seed=seed,
                    population=population,
                    batch=_BATCH,
                    on_progress=advance_to,
                )
        except (EvenmatchError, ReportRefusedError) as error:
            fail(error)
    _show(history, chart)


def _show(history: History, chart: Path) -> None:
    from evenmatch_sim.arena.family_types import FamilyType
    from evenmatch_sim.experiments.type_chart import save_type_chart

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
    try:
        save_type_chart(history, chart)
    except OSError as error:
        fail(f"{chart}: {error.strerror}")
    out.print(f"\nThe chart is in {chart}")
