"""`evenmatch bench service --events`: what event files and an experiment add to a call's CPU."""

from __future__ import annotations

import asyncio
import shutil
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from evenmatch_lab.bench.load import minutes, seeding, work
from evenmatch_lab.bench.load.measure import IN_FLIGHT, Measurement, cpu_s
from evenmatch_lab.bench.load.testbed import Testbed, has_redis, start_testbed
from evenmatch_service.cli.terminal import out, print_table
from evenmatch_service.game.definition import Game
from evenmatch_sim.arena import GAME_FILE, TEMPLATES_FILE

_PLAIN = "Neither"
_DEATH_COUNT = 1000
_TURNS_IN_SLICE = 4 * IN_FLIGHT
_SETTLING_S = 0.5
"""Listeners run a little after the calls."""
_EXPERIMENT = """
[experiment]
name = "bench"
[experiment.arms]
control = { share = 0.5 }
gentle = { share = 0.5, target_win_rate = 0.8 }
"""
"""Both arms adapt, since one that plays as authored would save work."""


async def run(game: Game, seconds: float, size: int) -> None:
    """Three servers, each with a store of its own, take short turns at each kind of work."""
    kinds: dict[str, Callable[[Testbed], work.Work]] = {
        "BeginEncounter and EndEncounter": lambda it: work.encounters(it.channel, "many", size),
        "The same, for a party of four": lambda it: work.encounters(it.channel, "many", size, 4),
        "Spawn and Report": lambda it: work.agents(it.channel, "many", size),
        "The same, in batches of 16": lambda it: work.agents(it.channel, "many", size, count=16),
        "A minute by Sync": lambda it: _by_sync(it, size),
    }
    records = await seeding.played_population(game, _DEATH_COUNT)
    records |= await seeding.played_player(game)
    rows = []
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="evenmatch-")))
        testbeds = {}
        for name, settings in _settings(folder).items():
            starting = start_testbed(on_redis=has_redis(), settings=settings)
            testbeds[name] = await stack.enter_async_context(starting)
            await seeding.copy_into(testbeds[name].store, "many", size, records)
        for kind, work_on in kinds.items():
            works = {name: work_on(each) for name, each in testbeds.items()}
            await _in_step(testbeds, works, seconds / 5)
            results = await _in_step(testbeds, works, seconds)
            error_count = sum(result.error_count for result in results.values())
            rate = results.pop(_PLAIN).rate
            extras = (f"{rate / result.rate - 1:+.1%}" for result in results.values())
            rows.append([kind, f"{rate:,.0f}", *extras, str(error_count)])
        byte_count = sum(file.stat().st_size for file in folder.glob("events/*"))
    title = f"More CPU for a call, on {'Redis' if has_redis() else 'SQLite'}"
    print_table([title, "Calls a CPU-second with neither", *list(testbeds)[1:], "Errors"], rows)
    out.print(f"The servers wrote {byte_count / 1e6:.1f} MB of events.")


async def _in_step(
    testbeds: Mapping[str, Testbed], works: Mapping[str, work.Work], seconds: float
) -> dict[str, Measurement]:
    """Each server gets the very same calls, and what it does between its slices counts too."""
    results = {name: Measurement(cpu_s=-cpu_s(each.server)) for name, each in testbeds.items()}

    async def caller(name: str) -> None:
        for _ in range(_TURNS_IN_SLICE // IN_FLIGHT):
            await results[name].take_turn(works[name])

    deadline = time.perf_counter() + seconds * len(testbeds)
    while time.perf_counter() < deadline:
        for name in testbeds:
            await asyncio.gather(*(caller(name) for _ in range(IN_FLIGHT)))
    await asyncio.sleep(min(_SETTLING_S, seconds))
    for name, each in testbeds.items():
        results[name].cpu_s += cpu_s(each.server)
    return results


def _settings(folder: Path) -> dict[str, dict[str, str]]:
    shutil.copy(TEMPLATES_FILE, folder)
    game_file = folder / GAME_FILE.name
    game_file.write_bytes(GAME_FILE.read_bytes() + _EXPERIMENT.encode())
    events = {"EVENMATCH_EVENTS": str(folder / "events")}
    return {
        _PLAIN: {},
        "Events": events,
        "Events and an experiment": events | {"EVENMATCH_GAME": str(game_file)},
    }


def _by_sync(testbed: Testbed, size: int) -> work.Work:
    """A whole minute counts as one call."""
    players = (work.owner("many", number) for number in range(max(size, IN_FLIGHT)))
    idle = deque(minutes.Device(testbed.json_channel, player, "") for player in players)

    async def turn(timed: work.Timed) -> None:
        device = idle.popleft()
        try:
            await timed(lambda device, timeout: minutes.by_sync(device), device)
        finally:
            idle.append(device)

    return turn
