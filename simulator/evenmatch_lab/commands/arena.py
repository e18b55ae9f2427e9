"""`evenmatch arena`."""

from __future__ import annotations

from typing import Annotated

import typer

from evenmatch_lab.pacing import paced_turns
from evenmatch_service.cli.admin.remote import DEFAULT_SERVER, Server
from evenmatch_service.cli.credentials import connect
from evenmatch_service.cli.terminal import fail_on


def arena(
    server: Server = DEFAULT_SERVER,
    pace: Annotated[
        float, typer.Option(min=0.01, help="Encounters a second, for all the players together.")
    ] = 4,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the arena.")] = 1,
) -> None:
    """Keep simulated players in the bundled arena on a running service, until interrupted."""
    turns = paced_turns(pace)

    from evenmatch_client import EvenmatchError
    from evenmatch_lab.live_arena import play_crowd
    from evenmatch_sim.arena import GAME
    from evenmatch_sim.arena.link import ReportRefusedError

    with connect(GAME, server) as client, fail_on(EvenmatchError, ReportRefusedError):
        play_crowd(client, turns, seed)
