"""A player's arm of an experiment."""

from tests.clients.conformance.scene import GAME


def with_control(share):
    arms = f"control = {{ share = {share}, adapt = false }}\nusual = {{ share = {1 - share} }}"
    return f'{GAME}\n[experiment]\nname = "launch"\n[experiment.arms]\n{arms}'


async def test_the_control_plays_as_authored_offline_too_until_the_shares_change(scene):
    async def plays_as_authored(source):
        for _ in range(3):
            met = await game.begin()
            assert (met["arm"], met["source"], met["opponent_level"]) == ("control", source, 0.4)
            assert [wolf["traits"]["health"] for wolf in await game.agents(2)] == [108] * 2
            await game.end("WON")

    game = await scene.start()
    assert (await game.fight("CANCELLED"))["arm"] == ""
    await game.play(1)
    await scene.serve(with_control(1))
    await game.play(1)
    await plays_as_authored("service")
    await scene.stop_serving()
    await game.restart()
    await plays_as_authored("saved")

    await game.begin()
    slot = await game.do("suspend")
    await scene.serve(with_control(0))
    await game.restart()
    await game.play(2)
    assert (await game.do("encounter"))["arm"] == "control", "it keeps the arm that it began in"
    met = await game.begin()
    assert (met["arm"], met["source"], met["opponent_level"] > 0.4) == ("usual", "service", True)
    await game.do("resume", text=slot)
    assert (await game.do("encounter"))["arm"] == "control"
