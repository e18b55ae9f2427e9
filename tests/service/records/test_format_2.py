"""A store of format 2 opens whole, from SQLite, from Redis and from an export; so does a ladder.

The files are fixed: a failure here calls for a migration. Their keys open nothing but themselves.
"""

import base64
import json
import shutil
from pathlib import Path

import pytest

from evenmatch_service.game.parsing import parse_game
from evenmatch_service.store.contract import Scope, walk
from evenmatch_sim.markov.ladder import read_ladder
from tests.support.replicas import ADMIN_KEY, import_

FOLDER = Path(__file__).with_name("format_2")
EXPECTED = json.loads((FOLDER / "expected.json").read_bytes())
_LEARNED = ("shared", "knowledge", "content", "device-contents")
KINDS = {"settings", "source", "sign-ins", "identity", "pulse", "population", "player"}
KINDS |= {*_LEARNED, *(f"anonymous-{kind}" for kind in _LEARNED)}


@pytest.fixture(params=["sqlite", "redis", "export"])
async def opened(request, start_replica, tmp_path):
    options = {"games": ()}
    if request.param == "sqlite":
        shutil.copy(FOLDER / "store.db", tmp_path)
    elif request.param == "redis":
        redis = request.getfixturevalue("redis_server")
        values = json.loads((FOLDER / "redis.json").read_bytes())
        redis.client.mset({key: base64.b64decode(value) for key, value in values.items()})
        options["url"] = redis.url
    else:
        await import_(await start_replica(**options), (FOLDER / "forest.export").read_bytes())
    return await start_replica(keys=[ADMIN_KEY], **options)


async def test_every_kind_of_record_opens_and_play_goes_on(opened, clock, caplog):
    keys = [key async for page in walk(opened.store, Scope("forest")) for key in page]
    assert {key.kind for key in keys} == KINDS
    played = await opened.store.load([key for key in keys if key.kind != "settings"])
    assert {snapshot.data[0] for snapshot in played} == {2}

    game = await opened.call("GetGame")
    assert (game["summary"]["revision"], game["files"][0]["name"]) == (2, "predator.ladder.json")
    assert await opened.call("GetBrain", brain_id=EXPECTED["brain_id"])
    insight = await opened.call("GetGameInsight")
    assert insight["director"]["contents"][0]["encounter_count"] == 12
    for species, odds in EXPECTED["odds"].items():
        census = await opened.census(species=species)
        assert (census["open_count"], census["scored_count"]) == (1, 30)
        assert census["families"][0]["probability"] == pytest.approx(odds)
        past = await opened.call("GetPopulationInsight", species=species, population="p")
        assert (past["frozen"], len(past["agents"])) == (species == "wolf", 31)

    agent = EXPECTED["open_agent"]
    assert (await opened.call("GetAgent", population="p", agent_id=agent["id"]))["account"][
        "agent"
    ] == agent | {"species": "crow"}
    assert await opened.report([agent]) == {"STATUS_RECORDED"}
    wolves = await opened.spawn(species="wolf")
    assert await opened.report(wolves, species="wolf", stat="retired") == {"STATUS_RECORDED"}
    ending = {"encounter_id": EXPECTED["open_encounter"], "result": "RESULT_WON"}
    assert (await opened.call("EndEncounter", player="p", **ending))["status"] == "STATUS_RECORDED"
    past = (await opened.call("GetPlayerInsight", player="p"))["encounters"]
    assert not any("explanation" in each for each in past)
    assert [(each["party_size"], "score" in each) for each in past] == [(1, False)] * 7
    assert (await opened.play("WON", content="den"))["opponent_level"] == 1, "the pin"

    known = await opened.call("SignIn", EXPECTED["player_key"])
    assert known["player"] == EXPECTED["anonymous_player"]
    newcomer = await opened.call("SignIn", EXPECTED["public_key"])
    for content in ("den", "new"):
        await opened.play("WON", newcomer["player"], newcomer["token"], content=content)
    assert await opened.spawn(newcomer["player"])
    assert (await opened.call("ListPublicKeys"))["anonymous_player_count"] == 2
    assert await opened.engine.sweeper.sweep_if_due(1) == 0
    # A shared record that cannot be read fails no call, but it is logged.
    assert not [record for record in caplog.records if record.levelname == "ERROR"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_ladder_opens_in_the_service_and_in_the_simulator(encoding):
    file = FOLDER / "predator.ladder.json"
    text = b'name = "g"\ndirector.opponent_ladder = "l"'
    data = file.read_text("utf-8").encode(encoding)
    ladder = parse_game(text, "g.toml", lambda _: data).director.opponent_ladder
    assert (len(ladder.rungs), ladder.brain_ids[-1]) == (3, EXPECTED["brain_id"])
    assert [rung.level for rung in read_ladder(file)] == list(ladder.levels)
