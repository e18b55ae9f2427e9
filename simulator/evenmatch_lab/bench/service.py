"""`evenmatch bench service`: what a call costs a real server, beside an empty call."""

from __future__ import annotations

from collections.abc import Mapping

from psutil import Process

from evenmatch_lab.bench import overhead
from evenmatch_lab.bench.load import minutes, seeding, traffic, work
from evenmatch_lab.bench.load.measure import IN_FLIGHT, Measurement, compare, steadily
from evenmatch_lab.bench.load.testbed import Testbed, has_redis, start_testbed
from evenmatch_service.cli.game_files import read_game
from evenmatch_service.cli.terminal import err, fail, out, print_table
from evenmatch_service.game.definition import Game
from evenmatch_sim.arena import GAME_FILE

_EMPTY = "Empty call"
_ONE = "Spawn and Report, many populations"
_BATCH = "The same, in batches of 16"
_STEADY_RATE = 500
_YOUNG, _OLD = 1000, 100_000
"""Deaths in a population."""
_MINUTES_A_SECOND = 400
_EARLIER_MINUTES = 100


async def run(seconds: float, size: int, *, growth: bool, clients: bool, events: bool) -> None:
    game = read_game(GAME_FILE)
    if not has_redis():
        if clients:
            fail("--clients needs redis-server, which is not installed.")
        err.print("There is no redis-server here, so only SQLite is measured.", style="yellow")
    if clients:
        return await _clients(seconds, size)
    if events:
        return await overhead.run(game, seconds, size)
    if growth:
        return await _growth(game, seconds, size)
    records = await seeding.played_population(game, _YOUNG) | await seeding.played_player(game)
    for on_redis in (True, False) if has_redis() else (False,):
        async with start_testbed(on_redis=on_redis) as testbed:
            await seeding.copy_into(testbed.store, "many", size, records)
            store = "Redis" if on_redis else "SQLite"
            await _throughput(testbed, f"{store}, {IN_FLIGHT} calls in flight", seconds, size)
            await _latency(testbed, f"{store}, {_STEADY_RATE} calls a second", seconds, size)
    sizes = ", ".join(f"{key.kind} {len(data):,}" for key, data in sorted(records.items()))
    out.print(f"\nThe bytes of each record: {sizes}.")
    if has_redis():
        await _clients(seconds, size)


async def _clients(seconds: float, size: int) -> None:
    player_count = min(round(_MINUTES_A_SECOND * seconds), size)
    earlier_count = min(player_count, _EARLIER_MINUTES)
    kinds = {"By Sync": minutes.by_sync, "By separate calls": minutes.by_separate_calls}
    rows = []
    for name, minute in kinds.items():
        cost = await traffic.cost_of(minute, player_count, earlier_count)
        times = (f"{1000 * each:.2f}" for each in (cost.server_cpu_s, cost.redis_cpu_s))
        byte_counts = cost.sent_byte_count, cost.written_byte_count, cost.stored_byte_count
        sizes = (f"{each / 1000:.1f} KB" for each in byte_counts)
        rows.append([name, f"{cost.call_count:.0f}", *times, *sizes])
    title = f"A minute with {minutes.ENEMY_COUNT} enemies, {player_count:,} players"
    print_table(
        [title, "Calls", "Server CPU ms", "Redis CPU ms", "Sent", "Written", "Stored"], rows
    )


async def _throughput(testbed: Testbed, title: str, seconds: float, size: int) -> None:
    works = {
        _EMPTY: work.empty(testbed.channel),
        _ONE: work.agents(testbed.channel, "many", size),
        _BATCH: work.agents(testbed.channel, "many", size, count=16),
        "Spawn and Report, one population": work.agents(testbed.channel, "many", 1),
        "BeginEncounter and EndEncounter": work.encounters(testbed.channel, "many", size),
        "The same, for a party of four": work.encounters(testbed.channel, "many", size, 4),
        "As JSON: one agent": work.agents(testbed.json_channel, "many", size),
        "As JSON: 16 agents": work.agents(testbed.json_channel, "many", size, count=16),
        "As JSON: encounters": work.encounters(testbed.json_channel, "many", size),
    }
    measured = {name: (testbed.server, each) for name, each in works.items()}
    if testbed.redis:
        measured["One agent, for Redis's own CPU"] = (testbed.redis, works[_ONE])
    results = await compare(measured, seconds)
    _print(title, results)
    gain = 16 * results[_BATCH].rate / results[_ONE].rate
    out.print(f"Batches give {gain:.1f} times the agents for each CPU-second.")


async def _latency(testbed: Testbed, title: str, seconds: float, size: int) -> None:
    results = await compare(_beside_empty(testbed, size), 2 * seconds, steadily(_STEADY_RATE))
    _print(title, results)
    multiple = results[_ONE].percentile_ms(99) / results[_EMPTY].percentile_ms(99)
    out.print(f"The p99 is {multiple:.1f} times the empty call's.")


async def _growth(game: Game, seconds: float, size: int) -> None:
    """Each case has a server of its own, so that its memory is its own."""
    young, old = [await seeding.played_population(game, count) for count in (_YOUNG, _OLD)]
    rows = []
    for count, deaths, records in (
        (size, _YOUNG, young),
        (10 * size, _YOUNG, young),
        (size, _OLD, old),
    ):
        async with start_testbed(on_redis=has_redis()) as testbed:
            await seeding.copy_into(testbed.store, "many", count, records)
            results = await compare(_beside_empty(testbed, count), 2 * seconds)
            share = results[_ONE].rate / results[_EMPTY].rate
            memory = testbed.server.memory_info().rss
            errors = sum(result.error_count for result in results.values())
            byte_count = sum(map(len, records.values()))
            numbers = f"{count:,}", f"{deaths:,}", f"{byte_count:,}", f"{share:.2f}"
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


def _beside_empty(testbed: Testbed, size: int) -> dict[str, tuple[Process, work.Work]]:
    return {
        _EMPTY: (testbed.server, work.empty(testbed.channel)),
        _ONE: (testbed.server, work.agents(testbed.channel, "many", size)),
    }


def _print(title: str, results: Mapping[str, Measurement]) -> None:
    print_table(
        [title, "Calls a CPU-second", "Of the empty call", "p50 ms", "p99 ms", "Errors"],
        (
            [
                *(name, f"{result.rate:,.0f}", f"{result.rate / results[_EMPTY].rate:.2f}"),
                *(f"{result.percentile_ms(50):.1f}", f"{result.percentile_ms(99):.1f}"),
                str(result.error_count),
            ]
            for name, result in results.items()
        ),
    )
