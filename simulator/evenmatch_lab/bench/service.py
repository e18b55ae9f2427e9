"""`evenmatch bench service`: what a call costs a real server, beside an empty call."""

from __future__ import annotations

from collections.abc import Mapping

from evenmatch_service.cli.bench.load import seeding, work
from evenmatch_service.cli.bench.load.measure import IN_FLIGHT, Tally, compare, steadily
from evenmatch_service.cli.bench.load.rig import Rig, has_redis, rig
from evenmatch_service.cli.game_files import read_game
from evenmatch_service.cli.terminal import err, out, print_table
from evenmatch_service.game.definition import Game
from evenmatch_sim.arena import GAME_FILE

_EMPTY = "Empty call"
_ONE = "Spawn and Report, many populations"
_BATCH = "The same, in batches of 16"
_STEADY_RATE = 500
_YOUNG, _OLD = 1000, 100_000
"""Deaths in a population."""


async def run(seconds: float, size: int, *, growth: bool) -> None:
    game = read_game(GAME_FILE)
    if not has_redis():
        err.print("There is no redis-server here, so only SQLite is measured.", style="yellow")
    if growth:
        return await _growth(game, seconds, size)
    population, player = seeding.played_population(game, _YOUNG), seeding.played_player(game)
    for on_redis in (True, False) if has_redis() else (False,):
        async with rig(on_redis=on_redis) as tested:
            await seeding.copy_into(tested.store, "population", "many", size, population)
            await seeding.copy_into(tested.store, "player", "many", size, player)
            store = "Redis" if on_redis else "SQLite"
            await _throughput(tested, f"{store}, {IN_FLIGHT} calls in flight", seconds, size)
            await _latency(tested, f"{store}, {_STEADY_RATE} calls a second", seconds, size)
    out.print(f"\nA population is {len(population):,} bytes, and a player {len(player):,}.")


async def _throughput(tested: Rig, title: str, seconds: float, size: int) -> None:
    works = {
        _EMPTY: work.empty(tested.channel),
        _ONE: work.agents(tested.channel, "many", size),
        _BATCH: work.agents(tested.channel, "many", size, count=16),
        "Spawn and Report, one population": work.agents(tested.channel, "many", 1),
        "BeginEncounter and EndEncounter": work.encounters(tested.channel, "many", size),
        "As JSON: one agent": work.agents(tested.json_channel, "many", size),
        "As JSON: 16 agents": work.agents(tested.json_channel, "many", size, count=16),
        "As JSON: encounters": work.encounters(tested.json_channel, "many", size),
    }
    measured = {name: (tested.server, each) for name, each in works.items()}
    if tested.redis:
        measured["One agent, for Redis's own CPU"] = (tested.redis, works[_ONE])
    tallies = await compare(measured, seconds)
    _print(title, tallies)
    gain = 16 * tallies[_BATCH].rate / tallies[_ONE].rate
    out.print(f"Batches give {gain:.1f} times the agents for each CPU-second.")


async def _latency(tested: Rig, title: str, seconds: float, size: int) -> None:
    works = {_EMPTY: work.empty(tested.channel), _ONE: work.agents(tested.channel, "many", size)}
    on_server = {name: (tested.server, each) for name, each in works.items()}
    tallies = await compare(on_server, 2 * seconds, steadily(_STEADY_RATE))
    _print(title, tallies)
    multiple = tallies[_ONE].percentile_ms(99) / tallies[_EMPTY].percentile_ms(99)
    out.print(f"The p99 is {multiple:.1f} times the empty call's.")


async def _growth(game: Game, seconds: float, size: int) -> None:
    """Each case has a server of its own, so that its memory is its own."""
    young, old = (seeding.played_population(game, count) for count in (_YOUNG, _OLD))
    rows = []
    for count, deaths, data in (
        (size, _YOUNG, young),
        (10 * size, _YOUNG, young),
        (size, _OLD, old),
    ):
        async with rig(on_redis=has_redis()) as tested:
            await seeding.copy_into(tested.store, "population", "many", count, data)
            works = {
                _EMPTY: work.empty(tested.channel),
                _ONE: work.agents(tested.channel, "many", count),
            }
            tallies = await compare({n: (tested.server, w) for n, w in works.items()}, 2 * seconds)
            share, memory = (
                tallies[_ONE].rate / tallies[_EMPTY].rate,
                tested.server.memory_info().rss,
            )
            errors = sum(tally.error_count for tally in tallies.values())
            numbers = f"{count:,}", f"{deaths:,}", f"{len(data):,}", f"{share:.2f}"
            rows.append([*numbers, f"{memory / 1e6:.0f}", str(errors)])
    print_table(
        [
            "Populations",
            "Deaths in each",
            "Bytes in each",
            "Of the empty call",
            "Server MB",
            "Errors",
        ],
        rows,
    )


def _print(title: str, tallies: Mapping[str, Tally]) -> None:
    print_table(
        [title, "Calls a CPU-second", "Of the empty call", "p50 ms", "p99 ms", "Errors"],
        (
            [
                *(name, f"{tally.rate:,.0f}", f"{tally.rate / tallies[_EMPTY].rate:.2f}"),
                *(f"{tally.percentile_ms(50):.1f}", f"{tally.percentile_ms(99):.1f}"),
                str(tally.error_count),
            ]
            for name, tally in tallies.items()
        ),
    )
