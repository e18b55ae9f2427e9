"""Ladders: an encounter that is ready has the rung and the brain of its level."""

import json

from tests.clients.conformance.proxy import rewrite
from tests.clients.conformance.scene import fallback_of

GAME = """
name = "duel"
[director]
ally = true
opponent_ladder = "opponent.json"
ally_ladder = "ally.json"
knobs.level = { range = [0, 1] }
"""
OPPONENT_COUNT, ALLY_COUNT = 21, 3


def ladder(count, first_action):
    """A rung's action is its index above the first. A few rungs fill a saved state."""

    def gates(action):
        bits = [26 + n for n in range(6) if action >> n & 1]
        idle = {"inputs": [0] * 4, "outputs": [9] * 4, "weights": [1] * 256}
        lit = [{"inputs": [0], "outputs": [bit], "weights": [1, 0, 0, 1]} for bit in bits]
        return lit + [idle] * 30

    rungs = [
        {"name": f"rung {n}", "level": n / (count - 1), "gates": gates(first_action + n)}
        for n in range(count)
    ]
    return json.dumps({"format_version": 1, "sensor_count": 1, "motor_count": 6, "rungs": rungs})


FILES = {
    "opponent.json": ladder(OPPONENT_COUNT, 0).encode(),
    "ally.json": ladder(ALLY_COUNT, 50).encode(),
}


async def rungs(game):
    """The two indices, once their names and brains are found to be theirs."""
    found = []
    for axis, count, first_action in (("opponent", OPPONENT_COUNT, 0), ("ally", ALLY_COUNT, 50)):
        rung = await game.do("rung", axis=axis, sensors=1, draw=0.5)
        found.append(index := rung and rung[0])
        assert rung is None or rung == [index, count, f"rung {index}", first_action + index]
    return found


def sent_count(scene):
    return sum(len(call.plan.get("rungs", [])) for call in scene.proxy.calls)


async def test_each_brain_is_sent_once_and_plays_offline_in_a_later_run(scene):
    await scene.serve(GAME, files=FILES)
    game = await scene.start()
    for _ in range(2):
        met = await game.begin(opponent_level=0.26, ally_level=0)
        assert (met["source"], met["opponent_level"]) == ("service", 0.25)
        assert await rungs(game) == [5, 0]
        await game.end("WON")
    await game.play(1)
    assert (sent_count(scene), await scene.results(), game.log) == (2, ["WON", "WON"], [])

    await scene.proxy.close()
    await game.restart()
    met = await game.begin()
    assert (met["source"], met["opponent_level"], await rungs(game)) == ("saved", 0.25, [5, 0])
    await game.restart()
    assert await rungs(game) == [5, 0], "of the encounter that is still open"
    await scene.start(game)
    assert ((await game.begin())["source"], await rungs(game)) == ("none", [None, None])


async def test_the_oldest_brains_are_dropped_but_never_one_that_is_needed(scene):
    await scene.serve(GAME, files=FILES)
    game = await scene.start()
    await game.tick(1 / 16)
    await game.begin()
    assert None not in await rungs(game), "though it began during the first sign-in"
    for index in [*range(OPPONENT_COUNT), 0]:
        await game.end("CANCELLED")
        await game.begin(opponent_level=index / 20, ally_level=1)
        assert await rungs(game) == [index, 2]
    assert game.storage.stat().st_size < 300_000 < len(FILES["opponent.json"])


async def test_one_ladder_may_serve_both_axes(scene):
    await scene.serve(GAME.replace("opponent.json", "ally.json"), files=FILES)
    game = await scene.start()
    for levels in ((0, 1), (1, 0)):
        met = await game.begin(opponent_level=levels[0], ally_level=levels[1])
        assert (met["opponent_level"], met["ally_level"]) == levels


async def test_a_ladder_that_an_edit_removes_is_no_longer_played(scene):
    await scene.serve(GAME, files=FILES)
    game = await scene.start(fallback=fallback_of(GAME, FILES))
    await game.begin()
    await scene.serve('name = "duel"\n[director]')
    await game.end("CANCELLED")
    await game.play(1)
    met = await game.begin(opponent_level=0.26)
    assert (met["opponent_level"], await rungs(game)) == (0.26, [None, None])


async def test_when_a_brain_is_damaged_the_rung_that_was_played_is_reported(scene):
    await scene.serve(GAME, files=FILES)
    game = await scene.start()
    await game.begin(opponent_level=0.5, ally_level=1)
    await game.end("WON")
    scene.proxy.spoil(rewrite(lambda plan: plan["rungs"][0]["brain"]["gates"][0]["weights"].pop()))
    met = await game.begin(opponent_level=1, ally_level=1)
    assert (met["opponent_level"], await rungs(game)) == (0.5, [10, 2])
    scene.proxy.mend()
    await game.end("LOST")
    await game.begin(opponent_level=1, ally_level=1)
    assert await rungs(game) == [20, 2]
    assert [past["opponent_level"] for past in await scene.history()] == [0.5, 0.5]


async def test_with_no_server_the_shipped_rungs_are_climbed(scene):
    game = await scene.start_alone(fallback_of(GAME, FILES))
    met = await game.begin(opponent_level=0.99, ally_level=0.1)
    assert (met["opponent_level"], met["ally_level"], met["knobs"]) == (1, 0, {"level": 1})
    assert await rungs(game) == [20, 0]
    await game.end("CANCELLED")
    await game.begin(min_opponent_level=0.91)
    assert (await rungs(game))[0] == 19
    await game.end("CANCELLED")
    levels = [20 * each["opponent_level"] for each in await game.rush(["WON"] * 6)]
    assert levels[0] < levels[-1]
    assert all(abs(level - round(level)) < 1e-9 for level in levels)
