"""`adapt = false`, on the orcs of the manual."""

import re
from pathlib import Path

from typer.testing import CliRunner

from evenmatch_service.cli.main import app
from tests.support.pages import blocks

ORCS = blocks("toml", "docs/guides/scale-and-fitness.md")[0].replace('"caves"', '"forest"')


async def fight(replica, result, wave_count):
    """The levels, and the pairs of hp and power, that one player met. Power scores."""
    levels, orcs = set(), set()
    for _ in range(wave_count):
        level = (await replica.play(result))["opponent_level"]
        agents = await replica.spawn(species="orc", count=5, level=level)
        statuses = await replica.report(agents, species="orc", stat="damage_dealt")
        assert statuses == {"STATUS_RECORDED"}
        levels.add(level)
        orcs |= {tuple(trait["value"] for trait in agent["traits"]) for agent in agents}
    return levels, orcs


async def test_nothing_adapts_while_the_director_learns_what_it_will_need(start_replica):
    replica = await start_replica(games=[ORCS])
    first = await replica.play("LOST")
    assert await fight(replica, "LOST", 20) == ({0.5}, {(10, 4)})
    assert (await replica.play("LOST"))["win_chance"] < first["win_chance"] / 2
    assert (await replica.census(species="orc"))["scored_count"] == 0
    assert (await replica.call("GetGameInsight"))["director"]["as_authored"]
    page = (await replica.request("GET", "/metrics"))[2].decode()
    counted = re.findall(r"^evenmatch_counted_encounters_total{.*} (.*)", page, re.MULTILINE)
    assert sum(map(float, counted)) == 22

    await replica.call("PutGame", text=ORCS.replace("adapt = false", ""))
    assert (await replica.play("LOST"))["opponent_level"] < 0.3
    assert len((await fight(replica, "WON", 10))[1]) > 1
    assert not (await replica.call("GetGameInsight"))["director"]["as_authored"]


async def test_a_pin_and_what_the_game_asks_for_still_win(start_replica):
    replica = await start_replica(games=[ORCS + "ally = true\ndefault_level = 0.4"])

    async def levels(**brief):
        begun = await replica.play("WON", **brief)
        return begun["opponent_level"], begun["ally_level"]

    assert await levels() == (0.4, 0.4)
    assert await levels(min_opponent_level=0.6) == (0.6, 0.4)
    assert await levels(opponent_level=0.1) == (0.1, 0.4)
    await replica.call("PinPlayer", player="p", opponent_level=0.9)
    assert await levels() == (0.9, 0.4)


def test_the_commands_say_so(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("orcs.toml").write_text(ORCS)

    def run(command, *options):
        return " ".join(CliRunner().invoke(app, [command, "orcs.toml", *options]).output.split())

    checked, simulated = run("check"), run("simulate", "--rounds=10")
    assert re.search(r"As authored, at level 0.5 1 \S+ hp 10 power 4 ", checked)
    assert "the game plays as authored" in checked
    assert "Sample agent" not in checked
    assert "adapt = false, so the director only predicts" in simulated
    assert "evolve" not in simulated
    assert "has adapt = false" in run("fallback", "--population=p")
