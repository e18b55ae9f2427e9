"""The game loop for a bot: the four calls that a real game makes around an encounter."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from evenmatch_client import Director, Evolution, Fate, Outcome, Result, Status
from evenmatch_sim.arena import SPECIES
from evenmatch_sim.arena.bots import Bot
from evenmatch_sim.arena.encounter import meet
from evenmatch_sim.arena.link import ReportRefusedError, check_receipts

PACK_KNOB = "predator_count"
AUTHORED_LEVEL = 0.5
AUTHORED_PACK = 6
"""At the authored level, arena.toml gives this many predators, and scales no trait."""


class Service(Evolution, Director, Protocol):
    """Both loops."""


class PlayedEncounter(NamedTuple):
    """What became of one encounter."""

    level: float
    won: bool
    margin: float
    families: tuple[str, ...]
    """One for each predator."""
    saturated: bool = False


class BotLoop:
    """One player, whose id also names its population. A refusal raises `ReportRefusedError`."""

    def __init__(self, service: Service, player: str, bot: Bot, seed: Sequence[int]) -> None:
        self._service = service
        self._player = player
        self._bot = bot
        self._rng = np.random.default_rng(seed)

    def play_directed(self) -> PlayedEncounter:
        """One encounter, at the director's level."""
        encounter = self._service.begin_encounter(self._player)
        if PACK_KNOB not in encounter.knobs:
            raise ReportRefusedError(
                f"the service gave no {PACK_KNOB} knob. Is it serving the bundled arena.toml?"
            )
        played = self._face(round(encounter.knobs[PACK_KNOB]), encounter.species_levels[SPECIES])
        result = Result.WON if played.won else Result.LOST
        receipt = self._service.end_encounter(
            self._player, encounter.id, result, margin=played.margin
        )
        if receipt.status == Status.INVALID:
            raise ReportRefusedError(f"the service refused an encounter's end: {receipt.message}")
        return played._replace(saturated=encounter.saturated)

    def play_as_authored(self) -> PlayedEncounter:
        """One encounter with evolution alone: the director is never called."""
        return self._face(AUTHORED_PACK, None)

    def _face(self, count: int, level: float | None) -> PlayedEncounter:
        agents = self._service.spawn(SPECIES, self._player, count=count, level=level)
        ending = meet(self._bot, [agent.traits for agent in agents], int(self._rng.integers(2**63)))
        outcomes = [
            Outcome(agent.id, Fate.SURVIVED if survived else Fate.DIED, stats)
            for agent, survived, stats in zip(agents, ending.survived, ending.stats, strict=True)
        ]
        check_receipts(self._service.report(SPECIES, self._player, outcomes))
        families = tuple(agent.family for agent in agents)
        return PlayedEncounter(
            AUTHORED_LEVEL if level is None else level, ending.won, ending.margin, families
        )
