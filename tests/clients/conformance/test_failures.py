"""Calls that fail, and when they are tried again."""

import json
import math
from itertools import pairwise

import pytest

from tests.clients.conformance.proxy import answer_with, lose_reply
from tests.clients.conformance.scene import FALLBACK, GAME


async def test_a_lost_reply_is_retried_and_counts_once(scene):
    game = await scene.start()
    scene.proxy.spoil(lose_reply, times=1)
    assert (await game.fight())["source"] == "service", "with nothing to go on, it waits for that"
    scene.proxy.spoil(lose_reply, times=1)
    await game.play(3)
    first, again = scene.proxy.of("Sync")
    assert first.body["events"] == again.body["events"]
    assert (await scene.recorded(), await scene.results()) == ([("DIED", 1.5)], ["WON"])
    assert game.log == []


async def test_429_is_obeyed(scene):
    await scene.serve(player_rate=0.001)
    game = await scene.start()
    for _ in range(3):
        await game.fight()
        await game.play(1)
    assert scene.proxy.calls[-1].answer["code"] == "resource_exhausted"
    count = len(scene.proxy.calls)
    encounter = await game.begin()
    assert (encounter["source"], encounter["waited_s"]) == ("saved", 1 / 16)
    await game.do("flush")
    await game.play(20, 1)
    assert len(scene.proxy.calls) == count, "not even a waiting player overrides Retry-After"


async def test_after_429_the_reports_still_count(scene):
    game = await scene.start()
    await game.fight()
    scene.proxy.spoil(answer_with(429, b"", retry_after=5), times=1)
    await game.play(9)
    refused, again = scene.proxy.of("Sync")
    assert 5 <= again.time_s - refused.time_s <= 7
    assert (await scene.recorded(), await scene.results()) == ([("DIED", 1.5)], ["WON"])


@pytest.mark.parametrize(
    ("status", "body"),
    [(502, b"<h1>Bad Gateway \xff</h1>"), (200, b"<html>Log in</html>"), (200, b'{"ok": [{}]}')],
    ids=["502", "page", "other JSON"],
)
async def test_answers_from_something_else_are_an_outage(scene, status, body):
    game = await scene.start()
    await game.fight()
    scene.proxy.spoil(answer_with(status, body, content_type="text/html"))
    await game.play(2)
    await game.play(100, 1)
    pauses = [later.time_s - earlier.time_s for earlier, later in pairwise(scene.proxy.of("Sync"))]
    assert (len(pauses) < 15, pauses[0] <= 0.5, 15 <= max(pauses) <= 31) == (True, True, True)
    scene.proxy.mend()
    await game.wait_out_a_pause()
    assert (await scene.recorded(), await scene.results()) == ([("DIED", 1.5)], ["WON"])
    (line,) = game.log
    assert f"HTTP {status}" in line


async def test_clients_do_not_retry_in_step_even_with_one_seed(scene):
    game, schedules, devices = scene.launch(), [], []
    scene.proxy.spoil(answer_with(503, b""))
    for _ in range(2):
        await scene.start(game, seed=1)
        scene.proxy.calls.clear()
        scene.proxy.time_s = 0
        await game.play(10, 1 / 16)
        schedules.append([call.time_s for call in scene.proxy.calls])
        devices.append(scene.proxy.calls[0].sync["device"])
    assert schedules[0] != schedules[1]
    assert devices[0] != devices[1]


async def test_answers_of_the_wrong_shape_break_nothing(scene):
    game = await scene.start(fallback=FALLBACK)
    await game.play(1)
    nonsense = {
        "acknowledged": "all",
        "notices": [],
        "model": {"slope": 0, "threats": [1, "x", None], "contentVariance": -4},
        "standing": {"skills": {"1": {"mean": 1e300, "variance": -1}}, "encounterCount": -3.5},
        "levels": 7,
        "content": {"difficulty": [], "knobs": [{"name": 3, "range": [None]}, 5]},
        "rungs": [{"axis": "opponent", "brain": {"motorCount": 1e30, "gates": [{}]}}, 3],
        "pools": {"wolf": {"genomes": [{"id": 3, "genes": {"health": "high"}}, 5], "centre": 1}},
    }
    scene.proxy.spoil(answer_with(200, json.dumps(nonsense).encode()), times=1)
    assert 0 <= (await game.begin(content="den"))["opponent_level"] <= 1
    wolves = await game.agents(6)
    assert all(math.isfinite(value) for wolf in wolves for value in wolf["traits"].values())
    await game.report(*wolves[1:], damage=1)
    await game.end("WON")
    await game.play(2)
    assert (await scene.scored(), await scene.results()) == (5, ["WON"])


async def test_large_reports_are_split_among_calls(scene):
    stats = {f"a_stat_with_a_long_name_{n}": 1 for n in range(120)}
    await scene.serve(GAME.replace("kills = 50", "\n".join(f"{name} = 1" for name in stats)))
    game = await scene.start()
    await game.begin()
    await game.report(*await game.agents(40), **stats)
    await game.end("WON")
    await game.play(3)
    assert (await scene.scored(), await scene.results(), game.log) == (40, ["WON"], [])
