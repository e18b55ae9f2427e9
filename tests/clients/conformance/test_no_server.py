"""A game that ships with a fallback file and no url."""

import math
import random
from statistics import mean

from pytest import approx  # noqa: PT013

from tests.clients.conformance.game import sources
from tests.clients.conformance.scene import GAME, fallback_of

BOWL = """
name = "bowl"
[species.orc]
trade_offs = [["attack", "armour", "speed"]]
fitness.damage = 1
[species.orc.traits]
attack = { range = [0, 1] }
armour = { range = [0, 1] }
speed = { range = [0, 1] }
reach = { range = [0, 1] }
element = { choices = ["fire", "ice", "shock"] }
"""


async def test_the_level_finds_the_player_and_is_remembered(scene):
    game, rng = scene.launch(), random.Random(1)
    for skill in (0.25, 0.85):
        await scene.start_alone(game=game)
        levels = []
        for _ in range(60):
            met = await game.begin(ally_level=0.5)
            levels.append(met["opponent_level"])
            is_won = rng.random() < 1 / (1 + math.exp(8.5 * (levels[-1] - skill)))
            await game.end("WON" if is_won else "LOST")
        assert mean(levels[30:]) == approx(skill - 0.1, abs=0.12)
        await game.restart()
        met = await game.begin(ally_level=0.5)
        assert met["opponent_level"] == approx(levels[-1], abs=0.1)
        assert (met["source"], met["waited_s"]) == ("fallback", 1 / 16)
    assert (game.log, game.pending, game.is_offline) == ([], 0, True)


async def test_enemies_evolve_within_their_trade_offs_and_are_remembered(scene):
    def damage(orc):
        traits, is_icy = orc["traits"], orc["choices"]["element"] == "ice"
        return {"damage": traits["armour"] - abs(traits["reach"] - 0.2) + 0.3 * is_icy}

    game = await scene.start_alone(fallback_of(BOWL))
    for _ in range(30):
        await game.score(await game.agents(10, "orc"), damage)
    await game.do("close")
    await game.restart(seed=2)
    orcs = await game.agents(50, "orc")
    for traits in (orc["traits"] for orc in orcs):
        assert traits["attack"] + traits["armour"] + traits["speed"] == approx(1, abs=1e-5)
    assert mean(orc["traits"]["armour"] for orc in orcs) > 0.55
    assert mean(orc["traits"]["reach"] for orc in orcs) == approx(0.2, abs=0.15)
    assert mean(orc["choices"]["element"] == "ice" for orc in orcs) > 0.6
    assert (set(sources(orcs)), game.log) == ({"fallback"}, [])


async def test_only_a_seed_repeats_the_same_agents(scene):
    game, bred = scene.launch(), []
    for seed in (5, 5, 6, 0, 0):
        await scene.start_alone(game=game, seed=seed)
        bred.append(str([wolf["traits"] for wolf in await game.agents(3)]))
    assert (bred[0], len(set(bred))) == (bred[1], 4)


async def test_a_game_as_authored_does_not_adapt(scene):
    game = await scene.start_alone(fallback_of(GAME + "adapt = false"))
    assert {each["opponent_level"] for each in await game.rush(["WON"] * 5)} == {0.4}
    wolves = await game.agents(4)
    assert {wolf["traits"]["health"] for wolf in wolves} == {108}
    assert [wolf["choices"]["element"] for wolf in wolves] == ["fire", "ice"] * 2


async def test_levels_that_one_encounter_fixes_do_not_outlast_it(scene):
    game = await scene.start_alone(fallback_of(GAME + "max_step = 0.05"))
    (usual,) = await game.rush(["LOST"])
    await game.rush(["LOST"], min_opponent_level=0.9)
    await game.rush(["WON"], ally_level=1)
    after = await game.begin()
    assert after["opponent_level"] == approx(usual["opponent_level"], abs=0.11)
    assert after["ally_level"] == usual["ally_level"]


async def test_an_old_save_that_is_loaded_again_does_not_move_the_level(scene):
    game, levels = await scene.start_alone(), []
    first = await game.begin()
    slot = await game.do("suspend")
    for _ in range(3):
        await game.restart()
        await game.do("resume", text=slot)
        await game.end("WON")
        levels += [each["opponent_level"] for each in await game.rush(["CANCELLED"])]
    assert first["opponent_level"] < levels[0] == levels[1] == levels[2]


async def test_the_saved_state_does_not_grow(scene):
    game, sizes = await scene.start_alone(), []
    for _ in range(2):
        await game.report(*await game.agents(50), damage=1)
        await game.rush(["WON", "LOST"] * 20)
        sizes.append(game.storage.stat().st_size)
    assert sizes[1] < sizes[0] + 100 < 2000
