"""What is said of enemies is true, after edits, in experiments and for devices too."""

from collections import Counter

import pytest

from evenmatch_service.evolution.editions import KEPT_EDITIONS
from evenmatch_service.evolution.waves.presence import HALF_LIFE_S
from tests.support.devices import Device
from tests.support.games import FOREST_TEXT
from tests.support.replicas import RefusedError
from tests.support.waves import horde_text

EVERY_TRAIT = {"health", "attack", "caution_m", "element"}
ALL_IN_CONTROL = """
[experiment]
name = "launch"
arms = { control = { share = 1, adapt = false }, usual = { share = 0 } }
"""


@pytest.fixture
async def replica(start_replica):
    return await start_replica("memory://")


def values(agent, without=()):
    named = {each["name"]: each["value"] for each in agent["traits"]}
    named |= {each["name"]: each["choice"] for each in agent["choices"]}
    return {name: value for name, value in named.items() if name not in without}


async def account(replica, agent_id):
    return (await replica.call("GetAgent", population="p", agent_id=agent_id))["account"]


async def population(replica, species="wolf", name="p"):
    return await replica.call("GetPopulationInsight", species=species, population=name)


async def overview(replica):
    await replica.engine.flush()
    return await replica.call("GetGameInsight")


def shares(insight, of="agent"):
    return {each["species"]: each[f"{of}_share"] for each in insight["mix"]}


@pytest.mark.parametrize(
    ("old", "new", "edited"),
    [
        ("[40, 200]", "[400, 2000]", {"health"}),
        ("[5, 40], scale = [0.5, 1.5]", "[5, 40], scale = [0.5, 9]", {"attack"}),
        ("integer = true, scale", "scale", {"health"}),
        ('"fire", "ice"', '"lava", "ice"', {"element"}),
        ('"health", "attack"]', '"health", "caution_m"]', EVERY_TRAIT - {"element"}),
        ("caution_m", "wariness_m", {"caution_m"}),
        ('"fire", "ice"', '"ice", "fire"', set()),
    ],
)
async def test_an_agent_has_its_values_as_spawned_or_none(replica, old, new, edited):
    before = await replica.spawn(species="wolf", count=6, level=0.8)
    await replica.report(before[:2], species="wolf")
    await replica.call("PutGame", text=FOREST_TEXT.replace(old, new))
    for _ in range(2):  # Before the population is next written, and after.
        for agent in before:
            found = (await account(replica, agent["id"]))["agent"]
            assert values(found) == values(agent, without=edited)
            assert found["family"] in ("", agent["family"] if not edited else "")
        await replica.report(before[2:4], species="wolf")
        (after,) = await replica.spawn(species="wolf")
    assert (await account(replica, after["id"]))["agent"] == after


async def test_an_edit_of_anything_else_leaves_an_agent_whole(replica):
    (agent,) = await replica.spawn(species="wolf")
    await replica.call("PutGame", text=FOREST_TEXT.replace("player_kills = 50", "player_kills = 9"))
    assert (await account(replica, agent["id"]))["agent"] == agent


async def test_an_agent_from_before_many_edits_is_not_known(replica):
    (agent,) = await replica.spawn(species="wolf")
    engine, game = replica.engine, replica.engine.games.game("forest")
    for end in range(KEPT_EDITIONS):
        wolf = game.species["wolf"].model_dump(exclude_unset=True)
        wolf["traits"]["attack"]["range"] = [5, 50 + end]
        engine.games.serve(type(game)(name="forest", species={"wolf": wolf}))
        await engine.spawn("forest", "wolf", "p")
    assert values((await account(replica, agent["id"]))["agent"]) == {}


async def test_an_agent_never_takes_the_values_of_a_species_that_got_its_name(replica):
    (agent,) = await replica.spawn(species="wolf")
    await replica.call("PutGame", text=FOREST_TEXT.replace("wolf", "bear"))
    with pytest.raises(RefusedError, match="no longer known once its species is renamed"):
        await account(replica, agent["id"])
    text = FOREST_TEXT.replace("wolf", "bear").replace("crow", "wolf").replace("speed", "health")
    await replica.call("PutGame", text=text)
    found = await account(replica, agent["id"])
    assert (values(found["agent"]), found["words"]) == ({}, "")


async def test_what_a_device_played_under_an_old_file_is_not_shown_in_the_new(replica, clock):
    device = Device(replica, clock)
    old = (await device.sync(genomeCounts={"wolf": 4}))["pools"]["wolf"]["genomes"][-1]
    await replica.call("PutGame", text=FOREST_TEXT.replace("[40, 200]", "[400, 2000]"))
    for _ in range(8):
        device.score("wolf")
    device.score("wolf", genome=old)
    device.score("wolf", genome={"id": "its own", "genes": {"health": 1, "attack": 0}})
    (new,) = (await device.sync(genomeCounts={"wolf": 1}))["pools"]["wolf"]["genomes"]
    device.score("wolf", genome=new)
    await device.sync()
    found = [await account(replica, each) for each in (old["id"], "its own", new["id"])]
    assert ["health" in values(each["agent"]) for each in found] == [False, False, True]
    assert [each["may_be_from_device"] for each in found] == [False, True, False]


async def test_shares_start_again_when_a_range_is_turned_round(replica):
    await replica.spawn(species="wolf", count=12)
    await replica.call("PutGame", text=FOREST_TEXT.replace("[30, 2]", "[40, 2]"))
    assert (await population(replica))["periods"]
    await replica.call("PutGame", text=FOREST_TEXT.replace("[30, 2]", "[2, 30]"))
    assert (await population(replica))["periods"] == []


async def test_a_game_and_a_population_say_what_evolution_favoured(replica):
    await replica.evolve(wave_count=19)  # Speed scores.
    assert (await overview(replica))["species"][1]["description"] == {"words": "", "agent_count": 0}
    await replica.evolve(wave_count=6)
    for insight, count in (
        ((await overview(replica))["species"][1], 250),
        (await population(replica, "crow"), 32),
    ):
        assert insight["description"]["words"].startswith("fast, ")
        assert insight["description"]["agent_count"] == count


async def test_the_mix_is_that_of_the_latest_waves(start_replica, clock):
    text = horde_text(bat=1, ogre=8, boss=None)
    here, there = await start_replica(games=[text]), await start_replica(games=[text])
    assert (await overview(here))["mix"] == []
    await here.spawn(species="ogre", count=50)  # In no wave.
    counts = {"p": Counter(), "q": Counter()}
    for replica, name, budget in ((here, "p", 40), (there, "p", 24), (there, "q", 7)):
        agents = (await replica.call("SpawnWave", population=name, budget=budget))["agents"]
        counts[name].update(agent["species"] for agent in agents)
    await there.engine.flush()
    own, everyone = await population(here, "bat"), counts["p"] + counts["q"]
    assert shares(own, "budget") == pytest.approx(
        {"bat": counts["p"]["bat"] / 64, "ogre": 8 * counts["p"]["ogre"] / 64}
    )
    assert shares(await population(here, "bat", "q")) == {"bat": 1, "ogre": 0}
    assert shares(await overview(here))["ogre"] == pytest.approx(
        everyone["ogre"] / everyone.total()
    )

    clock.now += HALF_LIFE_S
    await here.call("SpawnWave", population="p", budget=7)
    assert shares(await population(here, "bat"))["ogre"] == pytest.approx(
        counts["p"]["ogre"] / (counts["p"].total() + 14)
    )


async def test_a_devices_agents_are_in_the_mix(start_replica, clock):
    replica = await start_replica("memory://", games=[horde_text(bat=1, ogre=8)])
    device = Device(replica, clock)
    for species in ("bat", "bat", "bat", "ogre"):
        device.score(species, genome={"genes": {"speed": 0.5}})
    await device.sync()
    expected = {"ogre": 0.25, "bat": 0.75}
    assert shares(await population(replica, "bat")) == shares(await overview(replica)) == expected


async def test_a_controls_enemies_are_said_to_be_as_authored(start_replica):
    text = horde_text(bat=1, ogre=8, more="[director]" + ALL_IN_CONTROL)
    replica = await start_replica("memory://", games=[text])
    await replica.play("WON")
    await replica.call("SpawnWave", population="p", budget=40)
    await replica.spawn("shared", "bat")
    own, shared = [await population(replica, "bat", name) for name in ("p", "shared")]
    assert (own["as_authored"], own["authored_arm"]) == (True, "control")
    assert (own["description"]["words"], len(own["mix"])) == ("", 2)
    assert (shared["as_authored"], shared["authored_arm"]) == (False, "")
    insight = await overview(replica)
    assert (insight["authored_arms"], insight["mix"]) == (["control"], [])
