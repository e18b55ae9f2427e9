"""What the API says of one player: why each level, what comes next, and how they played."""

from datetime import datetime

import pytest

from tests.support.devices import Device
from tests.support.games import FOREST_TEXT

ARMS = """
[experiment]
name = "launch"
[experiment.arms]
control = { share = 0.5, adapt = false }
gentle = { share = 0.5, target_win_rate = 0.9 }
"""


@pytest.fixture
async def replica(start_replica):
    return await start_replica("memory://")


def parts(encounter):
    listed = encounter["explanation"]["parts"]
    assert sum(part["level"] for part in listed) == pytest.approx(
        encounter["opponent_level"], abs=1e-12
    )
    return {part["cause"].removeprefix("CAUSE_"): part["level"] for part in listed}


def seconds(time):
    return datetime.fromisoformat(time).timestamp()


async def insight(replica, player="p"):
    return await replica.call("GetPlayerInsight", player=player)


async def summary(replica, player="p"):
    return (await replica.call("GetPlayer", player=player))["summary"]


async def test_an_explanation_stays_as_it_was_when_the_level_was_chosen(start_replica):
    replica = await start_replica()
    await replica.call("PinPlayer", player="p", opponent_level=0.9)
    begun = await replica.call("BeginEncounter", player="p", content="cave")
    (opened,) = (await insight(replica))["open_encounters"]
    assert (opened["opponent_level"], list(parts(opened))[-1]) == (0.9, "PIN")
    await replica.call("PinPlayer", player="p")
    await replica.call("PutGame", text=FOREST_TEXT.replace("= 0.7", "= 0.2"))
    for _ in range(5):
        await replica.play("WON", "other", content="cave")
    ending = {"encounter_id": begun["encounter_id"], "result": "RESULT_LOST"}
    await replica.call("EndEncounter", player="p", **ending)
    await replica.engine.flush()
    seen = await insight(await start_replica(games=[]))
    (ended,) = seen["encounters"]
    assert (seen["open_encounters"], ended["number"]) == ([], opened["number"])
    assert parts(ended) == pytest.approx(parts(opened), abs=1e-3)


async def test_offline_play_gives_its_difference_from_the_service(replica, clock):
    device = Device(replica, clock)
    quoted = (await device.sync(brief={}))["levels"]["opponentLevel"]
    device.play("WON", quoted + 0.25, age_s=7200, source="saved")
    await device.sync()
    assert seconds((await summary(replica))["active_time"]) == clock.now - 7200
    device.play("WON", (await device.sync(brief={}))["levels"]["opponentLevel"], source="service")
    await device.sync()
    device.play("WON", 0, source="service")
    await device.sync()
    offline, online, stale = (await insight(replica))["encounters"]
    assert parts(offline)["OFFLINE"] == pytest.approx(0.25, abs=1e-3)
    assert seconds(offline["arrival_time"]) - seconds(offline["end_time"]) == 7200
    assert list(parts(online)) == ["SKILL", "TARGET"]
    assert list(parts(stale)) == ["SKILL", "TARGET", "EARLIER_PLAN"]
    assert (await summary(replica))["offline_encounter_count"] == 1


async def test_a_teammate_plays_the_hosts_arm(start_replica):
    replica = await start_replica("memory://", games=[FOREST_TEXT + ARMS])
    by_arm = {replica.engine.games.arm_of("forest", str(n)): str(n) for n in range(20)}
    host, teammate = by_arm["gentle"], by_arm["control"]
    await replica.play("WON", host, teammates=[teammate])
    seen = await insight(replica, teammate)
    (played,) = seen["encounters"]
    assert (played["explanation"]["arm"], played["explanation"]["is_teammate"]) == ("gentle", True)
    assert list(parts(played)) == ["SKILL", "PARTY", "TARGET", "ARM_TARGET"]
    assert seen["evolving_species"] == []
    own = await summary(replica, teammate)
    assert (own["arm"], own["party_encounter_count"]) == ("control", 1)
    assert (own["next"]["opponent_level"], list(parts(own["next"]))[-1]) == (0.5, "ARM_AS_AUTHORED")


async def test_the_off_switch_overrules_a_pin_and_a_pin_is_not_play(replica):
    pinned = (await replica.call("PinPlayer", player="p", opponent_level=0.9))["summary"]
    assert ("active_time" in pinned, pinned["next"]["opponent_level"]) == (False, 0.9)
    await replica.call("SwitchGame", use_defaults=True)
    (listed,) = (await replica.call("ListPlayers"))["players"]
    assert list(parts(listed["next"])) == ["SKILL", "TARGET", "OFF_SWITCH"]
    assert listed["next"]["opponent_level"] == (await replica.play("WON"))["opponent_level"] == 0.5
    assert "active_time" in await summary(replica)


async def test_it_names_the_opponents_that_evolve(replica):
    await replica.play("WON")
    await replica.evolve(species="wolf", wave_count=2)
    evolving = {each.pop("name"): each for each in (await insight(replica))["evolving_species"]}
    assert evolving["wolf"] == {"scored_count": 20}
    assert evolving["crow"] == {"scored_count": 0}
