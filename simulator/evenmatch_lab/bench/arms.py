"""How often the readout names a winner among simulated experiments, and how long it takes."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from statistics import median

import numpy as np

from evenmatch_lab.bench.load.testbed import has_redis, start_store
from evenmatch_lab.workers import run_all
from evenmatch_service.cli.terminal import out, print_table
from evenmatch_service.engine.engine import Engine
from evenmatch_service.event_loop import run_async
from evenmatch_service.experiment.allocation import (
    SLOT_COUNT,
    Phase,
    Schedule,
    arms_by_slot,
    arms_of,
)
from evenmatch_service.experiment.participation import DAY_S, LAST_DAY, ROW
from evenmatch_service.experiment.readout import Metric, Rows, read_out
from evenmatch_service.experiment.verdicts import conclude
from evenmatch_service.game.definition import Game
from evenmatch_service.records.experiments import Bucket, bucket_name
from evenmatch_service.records.registry import PARTICIPANTS
from evenmatch_service.store.contract import Snapshot, Write

DAY_COUNT = 30
_CASES = {
    "2 equal arms of 20,000": (2, 40_000, {}),
    "5 equal arms of 5,000": (5, 25_000, {}),
    "2 arms of 20,000, at 20% and 22%": (2, 40_000, {"arm 1": 0.22}),
}
_TIMED_PLAYERS = 100_000


def run(seeds: range) -> None:
    jobs = {name: partial(winners, *case, seeds) for name, case in _CASES.items()}
    rows = [
        [
            name,
            f"{np.mean([each != '' for each in found]):.1%}",
            f"{found.count('arm 1') / len(found):.1%}",
        ]
        for name, found in run_all("Experiments", jobs).items()
    ]
    print_table(["Simulated arms", "Ever named a winner", "Named the second arm"], rows)
    out.print(f"\nEach row is {len(seeds):,} experiments, looked at daily for {DAY_COUNT} days.")
    for on_redis in {False, has_redis()}:
        run_async(_time_readout(on_redis))


def winners(
    arm_count: int, player_count: int, returns: Mapping[str, float], seeds: range
) -> list[str]:
    schedule = equal_schedule(arm_count)
    generators = map(np.random.default_rng, seeds)
    all_rows = (simulated_rows(schedule, player_count, returns, rng) for rng in generators)
    return [first_winner(schedule, rows) for rows in all_rows]


def equal_schedule(arm_count: int) -> Schedule:
    names = ["control", *(f"arm {number}" for number in range(1, arm_count))]
    return [Phase(0, dict.fromkeys(names, 1 / arm_count))]


def simulated_rows(
    schedule: Schedule, player_count: int, returns: Mapping[str, float], rng: np.random.Generator
) -> Rows:
    """Players enter evenly, in time for day 7 to be over by the last look. Others return at 20%."""
    rows = np.zeros(player_count, ROW)
    rows["entered_at"] = np.sort(rng.integers((DAY_COUNT - LAST_DAY - 1) * DAY_S, size=len(rows)))
    rows["slot"] = rng.integers(SLOT_COUNT, size=len(rows))
    chances = np.array([returns.get(arm, 0.2) for arm in arms_of(schedule)])[
        arms_by_slot(schedule)[0]
    ]
    rows["days"] = (rng.random(len(rows)) < chances[rows["slot"]]) << LAST_DAY
    return rows


def first_winner(schedule: Schedule, rows: Rows) -> str:
    """What somebody would adopt who looks every day, and stops at the first winner."""
    for now in range(DAY_S, (DAY_COUNT + 1) * DAY_S, DAY_S):
        entered = rows[: np.searchsorted(rows["entered_at"], now)]
        if winner := conclude(read_out(schedule, entered, now, [Metric.DAY_7_RETURN])).winner:
            return winner
    return ""


def participants(
    game: str,
    experiment: str,
    schedule: Schedule,
    player_count: int,
    returns: Mapping[str, float],
    rng: np.random.Generator,
) -> list[Write]:
    """The records that `simulated_rows` would leave in a store."""
    buckets: defaultdict[str, Bucket] = defaultdict(Bucket)
    for row in simulated_rows(schedule, player_count, returns, rng):
        row_id = int(rng.integers(1 << 63))
        buckets[bucket_name(experiment, row_id)].rows[row_id] = row.tobytes()
    return [
        Write(PARTICIPANTS.key(game, name=name), None, Snapshot.new(PARTICIPANTS.encode(bucket)))
        for name, bucket in buckets.items()
    ]


async def _time_readout(on_redis: bool) -> None:
    schedule, rng = equal_schedule(5), np.random.default_rng(1)
    arms = {arm: {"share": share} for arm, share in schedule[0].shares.items()}
    game = Game.model_validate(
        {"name": "g", "director": {}, "experiment": {"name": "e", "arms": arms}}
    )
    writes = participants("g", "e", schedule, _TIMED_PLAYERS, {}, rng)
    async with start_store(on_redis=on_redis) as stored, Engine(game, store=stored.url) as engine:
        await engine.store.commit(writes)
        times = []
        for _ in range(5):
            started = time.perf_counter()
            await engine.experiments.read("g")
            times.append(time.perf_counter() - started)
    store = "Redis" if on_redis else "SQLite"
    out.print(f"A readout of {_TIMED_PLAYERS:,} players on {store}: {median(times):.2f} s")
