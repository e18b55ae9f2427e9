"""Runs an experiment on simulated players and a fast clock, in an engine that stores nothing."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from itertools import count, islice

from evenmatch.v1.experiment_pb2 import GetReadoutResponse
from evenmatch_service.cli.admin.arms import print_readout
from evenmatch_service.cli.terminal import err, out
from evenmatch_service.director.encounter import Result
from evenmatch_service.engine.engine import Engine
from evenmatch_service.engine.games import sources
from evenmatch_service.errors import RefusalError
from evenmatch_service.experiment.participation import DAY_S
from evenmatch_service.server.access.keyring import Keyring
from evenmatch_service.server.handlers.experiment import read_out
from evenmatch_service.server.http.origins import Origins
from evenmatch_service.server.ports import Listening, serving
from evenmatch_service.server.process import console_pages
from evenmatch_service.server.replica import Replica
from evenmatch_sim.players.direction.leaving import ENCOUNTERS_A_DAY, FicklePlayer

GAME = "simulated-players"
GAME_FILE = f"""name = "{GAME}"

[director]
target_win_rate = 0.7

[experiment]
name = "Invented leaving, which is no evidence about people"

[experiment.arms]
control = {{ share = 0.34, adapt = false }}
usual = {{ share = 0.33 }}
easy = {{ share = 0.33, target_win_rate = 0.95 }}
"""
DAY_COUNT = 20
NEWCOMERS_A_DAY = 150
_WATCHED_DAY_S = 2.0
"""Of real time, at least: the console updates that often."""
_CALLS_PER_S = 20.0
_CAUTION = (
    "These players are simulated. They leave when bored or frustrated, by rules that we invented, "
    "so what the experiment finds is no evidence about people."
)


class Simulation:
    """It has an engine of its own, since its clock must never date a real player's records."""

    def __init__(self, seed: int) -> None:
        self._now = time.time() - DAY_COUNT * DAY_S  # So that the console shows no future date.
        definition = sources.define(GAME_FILE.encode(), GAME, sources.reader({}))
        self.engine = Engine(definition, seed=seed, clock=lambda: self._now)
        self._newcomers = (FicklePlayer.numbered(number, seed) for number in count(1))
        self._players: list[FicklePlayer] = []

    async def play_day(self) -> GetReadoutResponse:
        today = [player for player in self._players if player.plays_today()]
        newcomers = list(islice(self._newcomers, NEWCOMERS_A_DAY))
        # All play at one time of day, so that their days are the experiment's.
        for player in today + newcomers:
            await self._play_sitting(player)
            await asyncio.sleep(0)  # A call on the memory store never lets the console have a turn.
        self._players = [player for player in self._players + newcomers if not player.has_left]
        await self.engine.flush()
        self._now += DAY_S
        return await read_out(self.engine, GAME)

    async def _play_sitting(self, player: FicklePlayer) -> None:
        for _ in range(ENCOUNTERS_A_DAY):
            begun = await self.engine.begin_encounter(GAME, player.name)
            result = Result.WON if player.play(begun.encounter.opponent_level) else Result.LOST
            await self.engine.end_encounter(GAME, player.name, begun.encounter_id, result)
            if player.has_left:
                return


async def run(seed: int) -> None:
    simulation = Simulation(seed)
    async with simulation.engine:
        await _narrate(simulation, least_day_s=0)


async def watch(seed: int, open_console: Callable[[str], None]) -> None:
    """Serves the console until it is cancelled."""
    simulation = Simulation(seed)
    replica = Replica(simulation.engine, Keyring([]), _CALLS_PER_S)
    where = Listening("127.0.0.1", 0, 0, Origins((), is_open=True))
    async with simulation.engine, serving(replica, where, console_pages()) as addresses:
        open_console(f"{addresses.http}/")
        try:
            await _narrate(simulation, _WATCHED_DAY_S)
        except RefusalError as refusal:  # The game can be edited in the console.
            err.print(f"The players have stopped, since {refusal}")
        out.print("\nThe clock has stopped. The console stays open until Ctrl-C.")
        await asyncio.Event().wait()


async def _narrate(simulation: Simulation, least_day_s: float) -> None:
    out.print(f"{_CAUTION}\n", style="yellow")
    out.print(
        f"{NEWCOMERS_A_DAY} arrive on each of {DAY_COUNT} days, on a fast clock. The control plays "
        'as authored. "usual" is held at a win rate of 70%, and "easy" at 95%.\n'
    )
    for day in range(1, DAY_COUNT + 1):
        due = time.monotonic() + least_day_s
        readout = await simulation.play_day()
        player_count = sum(arm.player_count for arm in readout.arms)
        out.print(f"Day {day}, {player_count:,} players. {readout.verdict}")
        await asyncio.sleep(due - time.monotonic())
    out.print()
    print_readout(readout)
    out.print(f"\n{_CAUTION}", style="yellow")
