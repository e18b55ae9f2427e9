"""Either side may be the newer, and what released clients wrote keeps opening."""

import json
from pathlib import Path

import pytest
from pytest import approx  # noqa: PT013

from tests.clients.conformance.game import level_of, sources
from tests.clients.conformance.proxy import Reply, answer_with, rewrite
from tests.clients.conformance.scene import FALLBACK
from tests.support.replicas import import_

RELEASED = Path(__file__).parents[1] / "released"
NEWS = [None, True, -1.5e300, {"deep": [[], {}]}, "\u2028\U0001f43a"]
MAPS = {"notices", "pools", "tickets", "skills", "usuals", "effects", "fitness"}
MAPS |= {"centre", "genes", "choices"}


def add_news(value, is_map=False):
    """A new field in every message."""
    for key, item in enumerate(value) if isinstance(value, list) else list(value.items()):
        if isinstance(item, list | dict):
            add_news(item, key in MAPS)
    if isinstance(value, dict) and not is_map:
        value["news"] = NEWS


async def test_what_a_newer_service_adds_loses_no_report(scene):
    game = await scene.start()
    scene.proxy.spoil(rewrite(add_news))
    for _ in range(2):
        assert (await game.fight())["source"] == "service"
        await game.play(6, 1)
        await game.restart()
    assert (await scene.counted(), await scene.scored(), game.log) == (2, 2, [])


async def refuse_the_field(call, forward):
    error = {"message": "no field is named sync", "details": [{"debug": {"reason": "INVALID"}}]}
    return Reply(400, json.dumps(error).encode())


@pytest.mark.parametrize("sign_in", [refuse_the_field, rewrite(lambda answer: answer.pop("sync"))])
async def test_a_service_that_has_no_sync_yet_loses_no_report(scene, sign_in):
    game = await scene.start(fallback=FALLBACK)
    scene.proxy.spoil(sign_in, "SignIn")
    scene.proxy.spoil(answer_with(404, b'{"code": "unimplemented"}'), "Sync")
    for _ in range(3):
        assert (await game.fight())["source"] == "fallback"
        await game.play(2)
    scene.proxy.mend()
    await game.wait_out_a_pause()
    assert (await scene.counted(), await scene.scored(), len(game.log)) == (3, 3, 1)


async def test_a_saved_state_of_version_1_keeps_its_player_levels_and_reports(scene):
    """Each released client won once, and then lost with two wolves dead and could not say so."""
    await scene.serve(keys=[])
    await import_(scene.server, (RELEASED / "states.export").read_bytes(), replace=True)
    old = (RELEASED / f"state-{scene.core.name}.json").read_text()
    (storage := scene.new_storage()).write_text(old)
    await scene.proxy.close()
    game = await scene.start(storage=storage, key="")
    met = await game.begin()
    level = json.loads(old)["levels"]["opponentLevel"]
    assert (met["source"], met["opponent_level"]) == ("saved", approx(level))
    assert met["knobs"]["wolf_count"] == round(10 * level)
    (wolf,) = await game.agents(1)
    assert (wolf["source"], level_of(wolf)) == ("saved", level)
    await game.report(wolf, damage=1)
    await game.end("WON")

    await scene.proxy.listen()
    await game.restart()
    await game.play(3)
    assert game.player == json.loads(old)["player"]
    assert (await scene.counted(), (await scene.results())[-2:]) == (3, ["LOST", "WON"])
    assert await scene.recorded() == [("DIED", 1.5), ("DIED", 2.5)]
    assert (await game.begin())["source"] == "service"
    assert sources(await game.agents(1)) == ["service"]


async def test_the_level_of_a_saved_state_of_version_1_stays_until_the_service_answers(scene):
    """It has no model, and its agents and knobs are of that one level."""
    old = (RELEASED / f"state-{scene.core.name}.json").read_text()
    (storage := scene.new_storage()).write_text(old)
    game = await scene.start(storage=storage, key="", url="")
    met = await game.rush(["WON"] * 4)
    await game.restart()
    met += await game.rush(["LOST"] * 4)
    level = json.loads(old)["levels"]["opponentLevel"]
    assert [each["opponent_level"] for each in met] == approx([level] * 8)


async def test_fallback_files_of_version_1_still_play(scene):
    game = await scene.start_alone((RELEASED / "fallback-forest.json").read_text())
    first, *_, last = await game.rush(["WON"] * 4)
    assert (first["source"], first["opponent_level"]) == ("fallback", approx(0.5, abs=0.03))
    assert last["opponent_level"] > first["opponent_level"] + 0.1
    assert (await game.begin(opponent_level=1))["knobs"]["wolf_count"] == 12
    wolves = await game.agents(3)
    assert [wolf["choices"]["element"] for wolf in wolves] == ["fire", "ice", "shock"]
    assert (wolves[0]["source"], wolves[0]["traits"]["health"]) == ("fallback", 180)
    await game.report(*wolves, damage_dealt=1)

    await scene.start_alone((RELEASED / "fallback-undirected.json").read_text(), game)
    assert (await game.begin())["source"] == "none"
    assert (await game.agents(1))[0]["traits"]["health"] == 120

    text = (RELEASED / "fallback-directed.json").read_text()
    await scene.start_alone(text, game)
    await game.begin(opponent_level=1)
    top = [row["rung"] for row in json.loads(text)["rungs"] if row["axis"] == "opponent"][-1]
    rung = await game.do("rung", axis="opponent", sensors=0, draw=0.5)
    assert (rung[:3], game.log) == ([top["index"], top["rungCount"], top["name"]], [])
