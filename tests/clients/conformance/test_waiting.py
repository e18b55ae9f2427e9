"""How long an encounter waits for the service, and on which connections."""

import pytest

from tests.clients.conformance.core import cores_with
from tests.clients.conformance.scene import FALLBACK

ROUND_TRIP_S = 0.35


async def test_an_encounter_waits_for_one_round_trip(scene):
    async def begin_in_time():
        encounter = await game.begin(content="den")
        assert ROUND_TRIP_S <= encounter["waited_s"] < 0.5
        assert [wolf["source"] for wolf in await game.agents(1)] == ["service"]
        await game.end("WON")
        return encounter["source"]

    game = await scene.start()
    scene.proxy.spoil(scene.proxy.delay(ROUND_TRIP_S))
    assert await begin_in_time() == "service", "on a first run"
    assert await begin_in_time() == "service", "with a result to send"
    await game.tick(1 / 16)
    assert scene.proxy.held_count == 1
    assert await begin_in_time() == "service", "while that call is in flight"
    await game.play(1)
    await game.do("flush")
    await game.restart()
    await game.tick(1 / 16)
    assert await begin_in_time() == "service", "while a later run signs in"
    await game.restart()
    assert await begin_in_time() == "saved", "in a run that has to sign in, with a result to send"
    await game.play(2)
    assert (await scene.counted(), game.log) == (5, [])


async def test_an_encounter_that_begins_during_the_first_sign_in_makes_no_second_player(scene):
    game = await scene.start()
    scene.proxy.spoil(scene.proxy.delay(ROUND_TRIP_S))
    await game.tick(1 / 16)
    encounter = await game.fight(opponent_level=0.875)
    assert (encounter["opponent_level"], encounter["knobs"]["wolf_count"]) == (0.875, 9)
    assert encounter["waited_s"] < 0.5
    await game.play(2)
    assert (len(scene.proxy.of("SignIn")), await scene.counted()) == (1, 1)


async def test_levels_that_were_asked_for_one_encounter_are_not_given_to_the_next(scene):
    game = await scene.start()
    scene.proxy.spoil(scene.proxy.delay(ROUND_TRIP_S))
    for _ in ("a sign-in", "a sync"):
        await game.do("begin_encounter", brief={"opponent_level": 1})
        await game.tick(1 / 16)
        assert (await game.begin(opponent_level=0.125))["opponent_level"] == 0.125
        await game.play(1)


@pytest.mark.parametrize("core", cores_with("USES_SHIPPED_TRANSPORT"), indirect=True)
async def test_connections_are_kept(scene):
    game = await scene.start()
    for _ in range(5):
        await game.fight()
        await game.play(1)
    assert len(scene.proxy.calls) == 10
    assert scene.proxy.connection_count <= 2, "a second may open before the first is put back"

    scene.proxy.spoil(scene.proxy.delay(ROUND_TRIP_S))
    for _ in range(8):
        await game.fight()
        await game.tick(1 / 16)
    assert scene.proxy.connection_count <= 4, "a call that is abandoned keeps its connection"


async def test_a_slow_answer_costs_the_wait_and_the_encounter_still_counts(scene):
    game = await scene.start(wait_s=2)
    await game.play(1)
    scene.proxy.spoil(scene.proxy.delay())
    encounter = await game.begin()
    assert (encounter["source"], encounter["waited_s"]) == ("saved", 2)
    scene.proxy.mend()
    await game.play(1)
    assert await game.do("encounter") | {"waited_s": 2} == encounter
    await game.end("WON")
    await game.play(1)
    assert (await scene.results(), len(game.ready), game.log) == (["WON"], 1, [])


async def test_a_service_that_hangs_is_an_outage_and_nobody_waits_for_it(scene):
    game = await scene.start(fallback=FALLBACK)
    await game.play(1)
    scene.proxy.spoil(scene.proxy.delay())
    await game.fight()
    await game.play(25, 1)
    timed_out, again = scene.proxy.calls[2:4]
    assert 10 <= again.time_s - timed_out.time_s <= 12
    assert (game.is_offline, (await game.fight())["waited_s"]) == (True, 1 / 16)
    scene.proxy.mend()
    await game.play(4, 1)
    assert (game.is_offline, await scene.counted(), await scene.scored()) == (False, 2, 2)
    assert ["no answer from" in line for line in game.log] == [True]


async def test_a_long_frame_times_nothing_out(scene):
    game = await scene.start()
    await game.play(1)
    scene.proxy.spoil(scene.proxy.delay())
    await game.do("begin_encounter", brief={})
    for step_s in (0, 3600, -7200):
        await game.tick(step_s)
    scene.proxy.mend()
    await game.play(1)
    assert (await game.do("encounter"))["source"] == "service"
