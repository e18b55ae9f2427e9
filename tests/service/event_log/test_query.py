"""The manual's query gets the readout's own figures from the event files."""

import random
import shutil

import duckdb
import pytest

from tests.support.devices import Device
from tests.support.event_files import lines_in
from tests.support.games import FOREST_TEXT
from tests.support.pages import blocks

HOUR_S = 3600
GAME = f"""{FOREST_TEXT}
[experiment]
name = "launch"
[experiment.arms]
control = {{ share = 0.3, adapt = false }}
usual = {{ share = 0.4 }}
gentle = {{ share = 0.3, target_win_rate = 0.9, quits = "ignore" }}
"""
RESULTS = ["WON"] * 4 + ["LOST"] * 6 + ["QUIT", "CANCELLED", "SCORED"]
FIGURES = [
    *("day_1_return", "day_7_return", "encounters_per_player"),
    *("win_rate", "quit_rate", "losing_streak_rate"),
]


def ending(rng):
    result = rng.choice(RESULTS)
    fields = {"assisted": rng.random() < 0.2}
    return result, fields | ({"score": rng.choice([0.2, 0.5, 0.9])} if result == "SCORED" else {})


async def simulate(replicas, clock, rng):
    """Twelve days of simulated players, online and off, alone and together, on two replicas."""
    devices = []
    for turn in range(400):
        clock.now += rng.uniform(0, 1.44 * HOUR_S)
        replica = rng.choice(replicas)
        if turn % 8 == 0 or len(devices) < 3:
            devices.append(Device(replica, clock, f"p{len(devices)}"))
            await devices[-1].sync()
        if len(devices) < 3:
            continue
        number, *others = rng.sample(range(len(devices)), rng.choice([1, 1, 1, 2, 3]))
        player, teammates = f"p{number}", [f"p{other}" for other in others]
        for _ in range(rng.randint(1, 3)):
            result, fields = ending(rng)
            if number % 2:
                devices[number].play(result, brief={"teammates": teammates}, **fields)
                continue
            begun = await replica.call("BeginEncounter", player=player, teammates=teammates)
            if rng.random() < 0.95:
                fields |= {"encounter_id": begun["encounter_id"], "result": f"RESULT_{result}"}
                await replica.call("EndEncounter", player=player, **fields)
        if number % 2 and rng.random() < 0.4:
            await devices[number].send(rng.choice(replicas))
            await devices[number].sync()
        if turn in (150, 300, 390):
            clock.now += 1
            await replica.call("ResetPlayer" if turn % 100 else "DeletePlayer", player=player)
        if turn == 100:
            await replica.call("FreezePlayer", player=player, frozen=True)
    await replicas[0].play("WON", "the last")


@pytest.mark.slow
async def test_the_manuals_query_agrees_with_the_readout(
    start_replica, redis_server, clock, tmp_path, monkeypatch
):
    folder = tmp_path / "events"
    replicas = [await start_replica(redis_server.url, games=[GAME], events=folder) for _ in (1, 2)]
    await simulate(replicas, clock, random.Random(1))
    ended = lines_in(folder, "encounter_ended")
    assert sum(line["is_mixed"] for line in ended) > 50
    assert sum(line["time"][:10] < line["write_time"][:10] for line in ended) > 50
    first, *_, last = sorted(folder.iterdir())
    shutil.copy(first, folder / "copy.jsonl")
    with last.open("a") as file:
        file.write('{"type":"player_entered","id":"torn","game":"forest","player":"p","arm":"us')

    monkeypatch.chdir(tmp_path)
    (query,) = blocks("sql", "docs/reference/events.md")
    with duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}) as database:
        answer = database.sql(query)
        assert answer.columns == ["game", "experiment", "arm", "players", *FIGURES]
        found = {arm: figures for _, _, arm, *figures in answer.fetchall()}
    expected = {
        arm["name"]: [arm["player_count"], *(arm[figure]["value"] for figure in FIGURES)]
        for arm in (await replicas[0].call("GetReadout"))["arms"]
    }
    assert found == {arm: pytest.approx(figures) for arm, figures in expected.items()}
    assert all(len(set(column)) > 1 for column in zip(*expected.values(), strict=True))
