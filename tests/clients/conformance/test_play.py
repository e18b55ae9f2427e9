"""Ordinary play, with a service that answers. Time is the tests' own, so speed does not matter."""

import pytest
from pytest import approx  # noqa: PT013

from tests.clients.conformance.game import level_of, sources
from tests.clients.conformance.scene import UNDIRECTED


async def test_the_normal_path(scene):
    game = await scene.start()
    encounter = await game.begin(content="den", target_win_rate=0.6, max_opponent_level=0.75)
    (asked,) = scene.proxy.calls
    levels = [asked.plan["levels"][key] for key in ("opponentLevel", "allyLevel", "winChance")]
    assert [encounter[key] for key in ("opponent_level", "ally_level", "win_chance")] == approx(
        levels, rel=1e-9
    )
    assert encounter["source"] == "service"
    assert await game.do("knob", name="heal", default=-1) == approx(2.5 * encounter["ally_level"])

    died, survivor, unused = wolves = await game.agents(3)
    (medic,) = await game.agents(1, "medic")
    assert [level_of(died), level_of(medic)] == levels[:2]
    for wolf, theirs in zip(wolves, asked.plan["pools"]["wolf"]["genomes"], strict=False):
        assert (wolf["source"], wolf["id"]) == ("service", theirs["id"])
        assert (wolf["family"], wolf["choices"]) == (theirs["family"], theirs["choices"])
        assert wolf["traits"]["tiny"] == approx(
            1e-7 * (1 + theirs["genes"]["tiny"]), rel=1e-9, abs=0
        )
    assert await game.do("trait", agent=0, name="health", default=-1) == died["traits"]["health"]
    assert await game.do("choice", agent=0, name="element", default="") in ("fire", "ice")

    await game.do("set_stat", agent=died["handle"], name="damage", value=0.25)
    await game.report(died, damage=1, kills=2)
    await game.report(died, fate="SURVIVED", damage=1000)
    await game.hurt(survivor, damage=1.2e-7)
    await game.report(unused, fate="UNUSED", damage=5)
    await game.report(medic, fate="SURVIVED")
    await game.end("LOST", margin=0.25, assisted=True)
    await game.end("WON")
    await game.play(1)
    assert await scene.recorded() == [
        ("DIED", 101.25),
        ("SURVIVED", approx(1.2e-7, rel=1e-6, abs=0)),
    ]
    assert await scene.recorded("medic") == [("SURVIVED", 0)]
    (past,) = await scene.history()
    assert (past["result"], past["content"], past["assisted"]) == ("RESULT_LOST", "den", True)
    assert [past["opponent_level"], past["target_win_rate"]] == approx([levels[0], 0.6], abs=2e-3)
    assert scene.proxy.events("encounter")[0]["margin"] == 0.25
    assert (game.log, len(game.ready), await game.do("encounter")) == ([], 1, None)


async def test_a_minute_with_twelve_enemies_is_two_calls_and_an_idle_game_is_silent(scene):
    game = await scene.start(pool_size=16)
    for count in (1, 2):
        await game.begin()
        for _ in range(12):
            (wolf,) = await game.agents(1)
            assert wolf["source"] == "service"
            await game.play(5, 1)
            await game.report(wolf, damage=1)
        await game.end("WON")
        await game.play(5, 1)
        assert len(scene.proxy.calls) == 2 * count
    await game.play(130, 1)
    assert (len(scene.proxy.calls), await scene.counted(), await scene.scored()) == (4, 2, 24)


async def test_agents_are_of_the_encounters_level_and_a_cancelled_one_teaches_nothing(scene):
    game = await scene.start(species=["wolf"])
    await game.play(1)
    (placed,) = await game.agents(1)
    await game.hurt(placed, damage=9)
    for level in (0.875, 0.75, 0):
        assert (await game.begin(opponent_level=level))["opponent_level"] == level
        (wolf,) = await game.agents(1)
        assert level_of(wolf) == level
        await game.hurt(wolf, damage=level)
        await game.end("WON" if level else "CANCELLED")
    await game.play(2)
    assert await scene.recorded() == [("SURVIVED", fitness) for fitness in (0.75, 0.875, 9)]
    assert (await scene.results(), await game.in_play()) == (["WON", "WON"], [])


async def test_a_monster_that_never_met_the_player_is_not_scored(scene):
    game = await scene.start()
    await game.begin()
    met, _ = await game.agents(2)
    await game.hurt(met, damage=0)
    await game.end("WON")
    await game.play(1)
    assert await scene.recorded() == [("SURVIVED", 0)]


async def test_past_its_pool_the_device_breeds_and_the_pool_is_filled_again(scene):
    game = await scene.start()
    await game.begin()
    wolves = await game.agents(6)
    assert sources(wolves) == ["service"] * 4 + ["saved"] * 2
    await game.play(2)
    wolves += await game.agents(6)
    assert sources(wolves[6:]) == ["service"] * 6
    await game.report(*wolves, damage=1)
    await game.end("WON")
    await game.play(1)
    assert (len({wolf["id"] for wolf in wolves}), await scene.scored()) == (12, 12)
    told = [(event["age"], event.get("spawnCount")) for event in scene.proxy.events("agent")]
    assert told == [(age, 12) for age in reversed(range(12))], "so the service knows it for a wave"


async def test_a_checkpoint_leaves_living_agents_in_play(scene):
    game = await scene.start()
    first = await game.begin(content="endless", ally_level=0.5)
    (wolf,) = await game.agents(1)
    await game.hurt(wolf, damage=1)
    levels = []
    for _ in range(3):
        await game.do("checkpoint", score=1)
        levels.append((await game.do("encounter"))["opponent_level"])
        await game.play(1)
    await game.do("checkpoint", score=0.25, brief={"content": "boss", "opponent_level": 0.875})
    assert first["opponent_level"] < levels[0] < levels[2]
    assert level_of(*await game.agents(1)) == 0.875
    await game.report(wolf, damage=2)
    await game.end("SCORED", score=0.5)
    await game.play(1)
    history = [(past["result"], past["content"]) for past in await scene.history()]
    assert history == [("RESULT_SCORED", name) for name in ["endless"] * 4 + ["boss"]]
    assert [event["score"] for event in scene.proxy.events("encounter")] == [1, 1, 1, 0.25, 0.5]
    assert (await scene.recorded(), len(game.ready), game.log) == ([("DIED", 3)], 1, [])


async def test_a_game_with_no_director_evolves_unscaled_agents(scene):
    await scene.serve(UNDIRECTED)
    game = await scene.start()
    for brief, level in (({}, 1), ({"opponent_level": 0.25}, 0.25), ({}, 1)):
        assert (await game.begin(**brief))["source"] == "none"
        (wolf,) = await game.agents(1)
        assert (wolf["source"], level_of(wolf)) == ("service", level)
        await game.hurt(wolf, damage=1)
        await game.end("WON")
    await game.play(1)
    assert (await scene.scored(), game.log) == (3, [])


async def test_an_edit_of_the_game_reaches_the_next_encounter(scene):
    game = await scene.start()
    await game.fight()
    await game.play(1)
    await scene.serve(UNDIRECTED.replace("[100, 100]", "[7, 7]"))
    await game.play(1)
    assert (await game.begin())["source"] == "none"
    (wolf,) = await game.agents(1)
    assert (wolf["source"], wolf["traits"]["might"]) == ("service", 7)


async def test_a_pin_and_the_switch_to_defaults_hold_online_and_offline(scene):
    game = await scene.start()
    await game.fight()
    await game.play(1)
    await scene.call("PinPlayer", player=game.player, opponent_level=0.875)
    for level in (0.875, 0.4):
        assert (await game.fight())["opponent_level"] == level
        await game.play(1)
        await scene.proxy.close()
        assert [(await game.fight())["opponent_level"] for _ in range(2)] == [level] * 2
        await scene.proxy.listen()
        await game.wait_out_a_pause()
        await scene.call("PinPlayer", player=game.player)
        await scene.call("SwitchGame", use_defaults=True)
    assert [wolf["traits"]["health"] for wolf in await game.agents(6)] == [108] * 6


async def test_an_encounter_that_was_never_ready_leaves_agents_in_play(scene):
    game = await scene.start()
    await game.play(1)
    (placed,) = await game.agents(1)
    await game.do("begin_encounter", brief={})
    await game.end("WON")
    await game.do("begin_encounter", brief={})
    await game.begin()
    await game.report(placed, damage=2)
    await game.end("LOST")
    await game.play(1)
    assert (await scene.recorded(), await scene.results()) == ([("DIED", 2)], ["LOST"])


@pytest.mark.parametrize("tick_count", [0, 1])
async def test_no_callback_comes_after_its_owner_is_gone(scene, tick_count):
    game = await scene.start()
    await game.play(1)
    await game.do("begin_encounter", brief={})
    await game.play(tick_count / 4)
    await game.do("destroy_owner")
    await game.play(5, 1)
    assert (game.ready, await game.do("encounter"), await scene.results()) == ([], None, [])


async def test_closing_sends_what_is_waiting_and_a_closed_client_is_silent(scene):
    game = await scene.start()
    await game.fight()
    await game.do("close")
    await game.settle()
    assert (await scene.results(), await scene.scored()) == (["WON"], 1)
    count, saved = len(scene.proxy.calls), game.storage.read_text()
    await game.do("begin_encounter", brief={})
    await game.report(*await game.agents(1))
    await game.do("suspend")
    await game.play(6, 1)
    assert (len(scene.proxy.calls), len(game.ready), game.storage.read_text()) == (count, 1, saved)
    assert ["closed" in line for line in game.log] == [True]
    await game.restart()
    await game.play(2)
    assert (await scene.results(), await scene.scored()) == (["WON"], 1)
