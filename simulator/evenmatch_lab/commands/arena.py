"""`evenmatch arena`."""

from __future__ import annotations

import signal
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Annotated

import typer

from evenmatch_service.cli.admin.remote import DEFAULT_SERVER, Server
from evenmatch_service.cli.credentials import connect
from evenmatch_service.cli.terminal import err, fail, out

if TYPE_CHECKING:
    from evenmatch_client import Client

_PASSING_CODES = ("UNAVAILABLE", "DEADLINE_EXCEEDED", "CANCELLED", "ABORTED", "RESOURCE_EXHAUSTED")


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
    from evenmatch_sim.arena import GAME
    from evenmatch_sim.arena.link import ReportRefusedError

    with connect(GAME, server) as client:
        try:
            play_crowd(client, turns, seed)
        except (EvenmatchError, ReportRefusedError) as error:
            fail(error)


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


def play_crowd(client: Client, turns: Iterator[int], seed: int) -> None:
    """Outlasts a service that is down or busy. A refusal that waiting cannot mend is raised."""
    from evenmatch_client import EvenmatchError
    from evenmatch_sim.arena import crowd

    news = ""
    for turn in turns:
        try:
            crowd.play_turn(client, turn, seed)
        except EvenmatchError as error:
            if error.code.name not in _PASSING_CODES:
                raise
            if news != "waiting":
                err.print(f"Waiting for the service. {error}")
            news = "waiting"
        else:
            if news != (style := crowd.fashion(turn)):
                out.print(f"{len(crowd.MEMBERS)} simulated players are playing, most as {style}s.")
            news = style
