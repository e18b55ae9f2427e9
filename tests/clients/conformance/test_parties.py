"""Teammates, their tickets, and conditions."""

from pytest import approx  # noqa: PT013

from tests.clients.conformance.scene import GAME

GEARED = GAME.replace("ally = true", "ally = true\nally_level = 0.5")
GEARED += "conditions.gear = { range = [0, 100] }"


async def ticket(game, holder):
    assert await game.do("ticket_for", holder=holder) == ""
    await game.play(2)
    return await game.do("ticket_for", holder=holder)


async def test_a_teammates_ticket_lets_the_result_count_for_both(scene):
    host, guest = await scene.start(), await scene.start()
    await host.play(1)
    consent = await ticket(guest, host.player)
    assert (await host.fight(teammates=[consent]))["source"] == "service"
    await host.play(1)
    await scene.proxy.close()
    assert (await host.fight("LOST", teammates=[consent]))["source"] == "saved"
    await scene.proxy.listen()
    await host.play(5, 1)
    for game in (host, guest):
        assert await scene.results(game.player) == ["WON", "LOST"]

    scene.clock.now += 3000
    assert await ticket(guest, host.player) not in ("", consent), "it is renewed before it ends"


async def test_a_ticket_that_is_asked_for_during_a_call_comes_with_the_next(scene):
    game = await scene.start()
    await game.tick(1 / 16)
    assert await ticket(game, "ann")


async def test_a_teammate_who_gave_no_ticket_is_not_touched_and_spoils_nothing_else(scene):
    game = await scene.start()
    assert (await game.fight(teammates=["bo"]))["source"] == "saved"
    await game.fight("LOST")
    await game.play(1)
    assert (await scene.results("bo"), (await scene.results())[-1]) == ([], "LOST")
    assert await scene.scored() == 2
    assert game.log
    assert all("teammates" in line for line in game.log)


async def test_what_the_service_has_learned_of_a_condition_applies_offline(scene):
    """The level is held while it learns. Or half lost would sink it to 0, and hide the gap."""
    await scene.serve(GEARED)
    game = await scene.start()
    for _ in range(20):
        await game.fight("WON", opponent_level=0.6, conditions={"gear": 90})
        await game.fight("LOST", opponent_level=0.6, conditions={"gear": 10})

    async def gap(source):
        high, low = [await game.fight("CANCELLED", conditions={"gear": gear}) for gear in (90, 10)]
        assert (high["source"], low["source"]) == (source, source)
        assert 0 < low["opponent_level"] < high["opponent_level"] < 1
        return high["opponent_level"] - low["opponent_level"]

    await game.play(1)
    online = await gap("service")
    await scene.proxy.close()
    assert (online > 0.15, await gap("saved")) == (True, approx(online, rel=0.05))
