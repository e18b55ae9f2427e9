import asyncio
import json

import pytest
from typer.testing import CliRunner

from evenmatch_client import Fate, Outcome
from evenmatch_service.cli.main import app
from evenmatch_service.director.config import DEFAULT_CONFIG
from evenmatch_service.director.content import Content, Rating
from evenmatch_service.director.exchange import export_knowledge
from evenmatch_service.director.knowledge import Knowledge
from evenmatch_service.director.parameters import NEWCOMER_MEAN
from tests.support.devices import Device
from tests.support.games import FOREST_FILE, FOREST_TEXT


@pytest.fixture
def write(tmp_path):
    def run(*arguments, text=FOREST_TEXT):
        (tmp_path / "game.toml").write_text(text)
        command = ["fallback", str(tmp_path / "game.toml"), f"--out={tmp_path / 'out.json'}"]
        result = CliRunner().invoke(app, [*command, *arguments])
        return (
            result.output if result.exit_code else json.loads((tmp_path / "out.json").read_text())
        )

    return run


def species(document, name):
    return next(each for each in document["rules"]["species"] if each["name"] == name)


def test_it_holds_the_rules_and_a_newcomers_standing(write):
    document = write(text=FOREST_TEXT.replace("[director]", "[director]\ndefault_level = 0"))
    assert (document["format_version"], document["game"]) == (2, "forest")
    director, wolf = document["rules"]["director"], species(document, "wolf")
    assert director["defaultLevel"] == 0, "a client's own default is not 0"
    assert director["knobs"] == [{"name": "wolf_count", "range": [3, 12], "integer": True}]
    assert [each["choices"]["element"] for each in wolf["authored"]] == ["fire", "ice", "shock"] * 2
    assert wolf["traits"][0]["scaledBounds"] == [20, 300]
    assert document["standing"]["skills"]["1"]["mean"] == 0.5
    assert write() != document, "it replaces an earlier one"


def test_a_game_without_a_director_has_only_rules(write):
    document = write(text=FOREST_TEXT[: FOREST_TEXT.index("[director]")])
    assert set(document) == {"format_version", "game", "rules"}


def test_it_holds_the_starting_knowledge_and_a_level_sheet(write, tmp_path):
    knowledge = Knowledge.new(DEFAULT_CONFIG)
    knowledge.parameters[NEWCOMER_MEAN] = 0.25
    learned = export_knowledge(knowledge, {"level 7": Content(Rating(2.0, 40.0))})
    (tmp_path / "known.json").write_text(json.dumps(learned))
    rows = "".join(f"level {n},0.6,{n},{n + 5}\n" for n in range(1000))
    (tmp_path / "sheet.csv").write_text(
        f"content,target_win_rate,wolf_count_easy,wolf_count_hard\n{rows}"
    )
    text = FOREST_TEXT.replace("[director]", '[director]\nknowledge = "known.json"')
    document = write(text=f'contents = "sheet.csv"\n{text}')
    assert document["standing"]["skills"]["1"]["mean"] == 0.25
    content = document["contents"]["level 7"]
    assert content["difficulty"]["mean"] == pytest.approx(2, abs=0.1)
    assert (content["targetWinRate"], content["knobs"][0]["range"]) == (0.6, [7, 12])
    assert (tmp_path / "out.json").stat().st_size < 110 * 1000


def test_it_can_ship_what_a_population_evolved(write, server, client, player):
    assert "has no scores" in write(f"--population={player}", f"--server={server.grpc}")
    for _ in range(20):
        crows = client.spawn("crow", player, count=10)
        outcomes = [Outcome(c.id, Fate.DIED, {"score": c.traits["speed"]}) for c in crows]
        client.report("crow", player, outcomes)
    document = write(f"--population={player}", f"--server={server.grpc}")
    assert species(document, "crow")["centre"]["speed"] > 0.5625
    assert species(document, "wolf")["centre"]["health"] == 0.5


@pytest.mark.parametrize("is_anonymous", [False, True])
async def test_it_can_ship_what_a_playtest_taught(write, start_replica, clock, is_anonymous):
    replica = await start_replica("memory://")
    for number in range(6):
        player = (await replica.call("SignIn"))["player"] if is_anonymous else f"p{number}"
        device = Device(replica, clock, player)
        for _ in range(4):
            device.play("WON", 0.6, {"content": "meadow"})
            device.play("LOST", 0.6, {"content": "boss"})
        await device.sync()
    document = await asyncio.to_thread(write, f"--server={replica.grpc}")
    boss, meadow = (document["contents"][name]["difficulty"]["mean"] for name in ("boss", "meadow"))
    assert boss > meadow + 1
    assert document["model"] != write()["model"]
    assert len(document["model"]["threats"]) == 17


def test_it_overwrites_nothing_but_a_fallback_file(write, tmp_path):
    (tmp_path / "out.json").write_bytes(FOREST_FILE.read_bytes())
    assert "is not a fallback file" in write()
    assert (tmp_path / "out.json").read_bytes() == FOREST_FILE.read_bytes()
