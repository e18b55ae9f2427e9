"""Play while the service cannot be reached, and what it learns afterwards."""

import json
import math
import random

from pytest import approx  # noqa: PT013

from tests.clients.conformance.game import level_of, sources, step
from tests.clients.conformance.proxy import answer_with, lose_reply
from tests.clients.conformance.scene import FALLBACK, GAME

WEEK_S = 7 * 86400


async def go_offline(scene, game):
    """Tries fail at the proxy, so that none is in doubt when it is mended."""
    scene.proxy.spoil(answer_with(503, b""))
    await game.do("begin_encounter", brief={})
    await game.end("CANCELLED")
    await game.play(2)
    assert game.is_offline


async def test_the_level_falls_offline_and_every_result_counts_once(scene):
    game = await scene.start()
    for _ in range(6):
        high = (await game.fight(ally_level=0.5))["opponent_level"]
    await game.play(1)
    await scene.stop_serving()
    assert (await game.fight("LOST"))["waited_s"] <= 0.5
    await game.play(2)
    losses = await game.rush(["LOST"] * 29, ally_level=0.5)
    assert {each["source"] for each in losses} == {"saved"}
    assert losses[-1]["opponent_level"] < min(high - 0.3, losses[0]["opponent_level"])

    await scene.serve()
    await game.wait_out_a_pause()
    assert (game.is_offline, await scene.results()) == (False, ["WON"] * 6 + ["LOST"] * 30)
    summary = (await scene.call("GetPlayer", player=scene.player))["summary"]
    assert summary["offline_encounter_count"] == 30
    after = await game.begin(ally_level=0.5)
    assert (after["source"], after["opponent_level"] < high - 0.3) == ("service", True)
    (line,) = game.log
    assert f"no answer from http://127.0.0.1:{scene.proxy.port}" in line


async def test_a_bosss_floor_does_not_outlast_it(scene):
    game = await scene.start()
    usual = await game.fight(ally_level=0.5)
    boss = await game.fight("LOST", min_opponent_level=0.9, ally_level=0.5)
    assert boss["opponent_level"] == 0.9
    await scene.stop_serving()
    for _ in ("this run", "the next"):
        after = await game.begin(ally_level=0.5)
        assert (after["source"], level_of(*await game.agents(1))) == (
            "saved",
            after["opponent_level"],
        )
        assert after["opponent_level"] == approx(usual["opponent_level"], abs=0.2)
        await game.end("CANCELLED")
        await game.restart()


async def test_play_before_the_first_sign_in_counts_afterwards(scene):
    game = await scene.start(fallback=f"\ufeff{FALLBACK}\r\n")
    await scene.proxy.close()
    encounter = await game.fight(max_opponent_level=0.125, ally_level=1)
    assert (encounter["source"], encounter["waited_s"] <= 0.5) == ("fallback", True)
    assert (encounter["opponent_level"], encounter["knobs"]) == (
        0.125,
        {"wolf_count": 1, "heal": 2.5},
    )
    await game.restart()
    await scene.proxy.listen()
    await game.play(2)
    assert (await scene.results(), await scene.recorded()) == (["WON"], [("DIED", 1.5)])


async def test_with_nothing_to_go_on_the_games_own_defaults_apply(scene):
    game = await scene.start()
    await scene.proxy.close()
    encounter = await game.begin(min_opponent_level=0.75)
    assert (encounter["source"], encounter["opponent_level"]) == ("none", 0.75)
    assert encounter["waited_s"] <= 0.5
    assert await game.do("knob", name="wolf_count", default=3) == 3
    (wolf,) = await game.agents(1)
    assert await game.do("trait", agent=wolf["handle"], name="health", default=7.5) == 7.5
    await game.report(wolf, damage=1)
    await game.end("WON")
    await scene.proxy.listen()
    await game.play(3)
    assert (sources([wolf]), len(game.log)) == (["none"], 1)
    assert (await scene.counted(), await scene.scored()) == (0, 0), "no level was played"


async def endless(scene, game, rng, count, skill):
    """Slices of a simulated player who is held near 70% by a level 0.1 below their skill."""
    level = (await game.begin(ally_level=0.5))["opponent_level"]
    for _ in range(count // 5):
        commands = []
        for _ in range(5):
            scene.clock.now += WEEK_S / 2000
            score = float(rng.random() < 1 / (1 + math.exp(8.5 * (level - skill))))
            commands.append(step("checkpoint", score=score, clock_s=scene.clock.now))
        level = (await game.batch([*commands, step("encounter")]))[-1]["opponent_level"]
    await game.end("CANCELLED")


async def test_a_week_offline_counts_once_through_kills_lost_replies_and_two_devices(scene):
    """The player has become much worse than the service last knew."""
    login, rng = await scene.login("p"), random.Random(1)
    phone, desk = devices = [await scene.start(**login), await scene.start(**login)]
    for game in devices * 4:
        high = (await game.fight(ally_level=0.5))["opponent_level"]
        await game.play(0.5)
    for game in devices * 5:
        await go_offline(scene, game)
        await endless(scene, game, rng, 200, skill=0.35)
        await game.restart()

    scene.proxy.mend()
    login = await scene.login("p")
    for game in devices * 2:
        await game.restart(**login)
        await game.play(0.5)
        scene.proxy.spoil(lose_reply, times=1)
        await game.play(0.25)
    for game in devices:
        await game.play(4)
    assert await scene.counted() == 8 + 2000
    first = await phone.begin(ally_level=0.5)
    assert (first["source"], high > 0.6) == ("service", True)
    assert first["opponent_level"] == approx(0.25, abs=0.15)
    await desk.restart()
    await desk.play(2)
    assert await scene.counted() == 8 + 2000


async def test_the_first_level_after_a_long_time_offline_has_heard_of_all_of_it(scene):
    game = await scene.start(**await scene.login("p"))
    await game.fight()
    await go_offline(scene, game)
    await game.rush(["WON"] * 140 + ["LOST"] * 40, gap_s=1)
    scene.proxy.mend()
    await game.restart()
    assert (await game.begin(ally_level=0.5))["opponent_level"] < 0.3, (
        "one call holds only the wins"
    )
    await game.play(2)
    assert await scene.counted() == 181


async def test_an_old_copy_of_the_saved_state_repeats_nothing_and_loses_nothing(scene):
    game = await scene.start()
    await game.fight()
    backup = game.storage.read_bytes()
    for _ in range(2):
        await game.play(1)
        await game.fight("LOST")
    await game.play(1)
    game.storage.write_bytes(backup)
    await game.restart()
    await game.fight()
    await game.play(2)
    assert (await scene.results(), await scene.scored()) == (["WON", "LOST", "LOST", "WON"], 4)


async def test_a_saved_state_that_is_copied_to_a_second_device_counts_on_both(scene):
    desk = await scene.start()
    await desk.fight()
    await desk.play(6, 1)
    (copy := scene.new_storage()).write_bytes(desk.storage.read_bytes())
    phone = await scene.start(storage=copy)
    await go_offline(scene, phone)
    await phone.fight("LOST")
    await phone.settle()
    scene.proxy.mend()
    await desk.fight()
    await desk.play(1)
    await phone.play(10, 1)
    assert (phone.player, await scene.counted(), await scene.scored()) == (desk.player, 3, 3)


async def test_a_copied_outbox_counts_once_and_each_machines_own_play_counts_too(scene):
    """The phone's events have the higher numbers, and reach the service first."""
    desk = await scene.start()
    await desk.fight()
    await desk.play(1)
    await go_offline(scene, desk)
    await desk.fight("QUIT")
    (copy := scene.new_storage()).write_bytes(desk.storage.read_bytes())
    phone = await scene.start(storage=copy)
    await desk.fight("LOST")
    await phone.fight("WON")
    await phone.settle()
    await desk.settle()
    scene.proxy.mend()
    for game in (phone, desk):
        await game.wait_out_a_pause()
    assert sorted(await scene.results()) == ["LOST", "QUIT", "WON", "WON"]
    assert await scene.scored() == 4


async def test_a_device_keeps_its_name_and_a_call_holds_eight_runs_at_most(scene):
    game = await scene.start(**await scene.login("p"))
    await game.play(1)
    await go_offline(scene, game)
    ids = []
    for _ in range(10):
        await game.restart()
        ids.append((await game.fight())["id"])
    await game.settle()
    scene.proxy.mend()
    await game.wait_out_a_pause()
    answered = [call.sync["events"] for call in scene.proxy.calls[1:] if call.answer]
    runs = [[event["run"] for event in events if "encounter" in event] for events in answered]
    assert [len(set(each)) for each in runs] == [8, 2]
    assert [each.partition(".")[0] for each in ids] == runs[0] + runs[1]
    assert len({call.sync["device"] for call in scene.proxy.calls}) == 1
    assert (await scene.counted(), await scene.scored()) == (10, 10)


async def test_a_wrong_clock_loses_nothing(scene):
    game = await scene.start(**await scene.login("p"))
    for game.clock_error_s in (0, 10 * 365 * 86400, -scene.clock.now, 0):
        await game.fight()
        await game.play(1)
        await game.restart()
    assert (await scene.counted(), await scene.scored(), game.log) == (4, 4, [])


async def test_a_full_outbox_drops_the_oldest_agents_and_no_result(scene):
    game = await scene.start(**await scene.login("p"))
    await game.fight()
    await go_offline(scene, game)
    state = json.loads(game.storage.read_text())
    agent, result = state["outbox"]
    state["outbox"] = [result, *(agent | {"number": result["number"] + n} for n in range(1, 8192))]
    game.storage.write_text(json.dumps(state))
    await game.restart()
    await game.report(*await game.agents(3), damage=7)
    await game.do("flush")
    outbox = json.loads(game.storage.read_text())["outbox"]
    assert outbox[:-3] == [result, *state["outbox"][4:]]
    assert [event["agent"]["stats"] for event in outbox[-3:]] == [{"damage": 7}] * 3


async def test_a_new_device_makes_up_for_what_the_service_has_counted(scene):
    await scene.serve(GAME + "make_up = true\n")
    game = await scene.start(**await scene.login("ann"))
    for _ in range(3):
        await game.fight(ally_level=0.5)
    await game.play(2)
    other = await scene.start(**await scene.login("ann"))
    quoted = await other.begin(ally_level=0.5)
    await other.end("CANCELLED")
    await scene.stop_serving()
    chosen = await other.begin(ally_level=0.5)
    assert (quoted["source"], chosen["source"]) == ("service", "saved")
    assert quoted["win_chance"] < 0.4
    assert chosen["opponent_level"] == approx(quoted["opponent_level"], abs=0.01)
