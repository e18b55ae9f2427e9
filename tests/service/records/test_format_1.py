"""A store of format 1 opens whole. Its files are fixed: a failure here calls for a migration."""

import json
import shutil

import pytest

from evenmatch_service.director.encounter import Brief, EndRequest, Result
from evenmatch_service.engine.engine import Engine
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.engine.play.populations import PopulationName
from evenmatch_service.ids import Status
from tests.support.populations import died
from tests.support.records import FORMAT_1

EXPECTED = json.loads((FORMAT_1 / "expected.json").read_bytes())


@pytest.fixture
async def engine(tmp_path):
    store = f"sqlite:///{shutil.copy(FORMAT_1 / 'store.db', tmp_path)}"
    async with Engine(FORMAT_1 / "forest.toml", store=store, seed=1) as started:
        yield started


@pytest.mark.parametrize("species", ["wolf", "crow"])
async def test_a_population_of_each_selection_goes_on(engine, species):
    populations, name = engine.populations, PopulationName("forest", species, "p")
    census, expected = await populations.summary(name), EXPECTED[species]
    assert (census.open_count, census.scored_count) == (1, 120)
    assert census.families[0].representative.family == expected["likeliest_family"]
    assert census.families[0].probability == pytest.approx(expected["probability"])
    (agent,) = await populations.spawn(name, 1, 0.25, "open")
    assert agent._asdict() == expected["open_agent"] | {"species": species}
    assert (await populations.report(name, [died(agent)]))[0].status is Status.RECORDED


async def test_what_was_shared_still_gives_a_head_start(engine):
    spawned = await engine.populations.spawn(PopulationName("forest", "crow", "new"), 50)
    assert sum(agent.traits["speed"] for agent in spawned) / 50 > 7


async def test_a_player_and_what_they_taught_go_on(engine):
    encounters, name = engine.encounters, PlayerName("forest", "p")
    assert (await encounters.learners.of("forest").model()).knowledge.lesson_count == 20
    content = await encounters.learners.of("forest").content("den")
    assert content.rating.estimate == EXPECTED["content_estimate"]
    level = (await encounters.begin(name, Brief("den"))).encounter.opponent_level
    assert level == pytest.approx(EXPECTED["encounter"]["opponent_level"], abs=0.05)
    ended = await encounters.end(name, EndRequest(EXPECTED["encounter"]["id"], Result.WON))
    assert ended.status is Status.RECORDED
