"""Keeps the arena's crowd playing on a running service, and says what it is doing."""

from collections.abc import Iterator

from evenmatch_client import Client, EvenmatchError
from evenmatch_service.cli.terminal import err, out
from evenmatch_sim.arena import crowd

_RETRIED_CODES = ("UNAVAILABLE", "DEADLINE_EXCEEDED", "CANCELLED", "ABORTED", "RESOURCE_EXHAUSTED")


def play_crowd(client: Client, turns: Iterator[int], seed: int) -> None:
    """Outlasts a service that is down or busy. A refusal that waiting cannot mend is raised."""

    news = ""
    for turn in turns:
        try:
            crowd.play_turn(client, turn, seed)
        except EvenmatchError as error:
            if error.code.name not in _RETRIED_CODES:
                raise
            if news != "waiting":
                err.print(f"Waiting for the service. {error}")
            news = "waiting"
        else:
            if news != (style := crowd.fashion(turn)):
                out.print(f"{len(crowd.MEMBERS)} simulated players are playing, most as {style}s.")
            news = style
