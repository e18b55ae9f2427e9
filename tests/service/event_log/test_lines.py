"""Each thing that happens has one line, which is in its file when the call is answered."""

import re
from collections import Counter

import pytest

from evenmatch_service.engine.event_log import lines as schema
from evenmatch_service.records.registry import PLAYER
from evenmatch_service.store.contract import Snapshot, Write
from tests.support.devices import Device
from tests.support.event_files import lines_in
from tests.support.games import FOREST_TEXT
from tests.support.pages import PAGES
from tests.support.replicas import RefusedError

GAME = FOREST_TEXT + "[director.conditions]\ngear = { range = [0, 10] }\n"
NOW = "2027-01-15T08:00:00Z"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "events"


@pytest.fixture
async def replica(start_replica, folder):
    return await start_replica(games=[GAME], events=folder)


def part(line, *fields):
    return tuple(line[field] for field in fields)


async def test_no_name_looks_like_the_end_of_a_line(replica, folder):
    await replica.play("WON", player := "a\x85b\u2028c\u2029")
    (file,) = folder.iterdir()
    assert len(file.read_text(encoding="utf-8").splitlines()) == 2
    assert {line["player"] for line in lines_in(folder)} == {player}


async def test_an_encounter_has_a_line_for_each_end_and_repeats_add_none(replica, folder):
    player = 'ann "\n\\ é'
    brief = {"player": player, "content": "cave", "conditions": [{"name": "gear", "value": 4}]}
    for _ in range(2):
        begun = await replica.call("BeginEncounter", **brief, request_id="r")
        (first,) = lines_in(folder)
    ending = {"player": player, "encounter_id": begun["encounter_id"], "result": "RESULT_SCORED"}
    await replica.call("EndEncounter", **ending, score=7)
    for _ in range(2):
        await replica.call("EndEncounter", **ending, score=0.25, margin=0.5)
        _, second = lines_in(folder)
    shared = {
        "version": 1,
        "time": NOW,
        "write_time": NOW,
        "game": "forest",
        "player": player,
        "player_tag": first["player_tag"],
        "experiment": "",
        "arm": "",
        "host_arm": "",
        "is_mixed": False,
        "encounter": first["encounter"],
        "number": 0,
        "party": "",
        "party_size": 1,
        "is_host": True,
        "content": "cave",
        "conditions": {"gear": 4},
        "target_win_rate": 0.7,
        "opponent_level": begun["opponent_level"],
        "ally_level": None,
        "win_chance": begun["win_chance"],
    }
    assert first.pop("id") != second.pop("id")
    assert first == shared | {"type": "encounter_begun"}
    assert second == shared | {
        "type": "encounter_ended",
        "encounter_id": begun["encounter_id"],
        "result": "scored",
        "score": 0.25,
        "margin": 0.5,
        "assisted": False,
        "counted_as": 0.25,
    }


async def test_an_agent_has_the_traits_that_it_was_spawned_with(replica, folder):
    agents = await replica.spawn(species="wolf", count=3, level=0.9)
    agents += await replica.spawn(species="wolf", count=2)
    fates = ["SURVIVED", "ALIVE", "DIED", "UNUSED", "DIED"]
    outcomes = [
        {"agent_id": agent["id"], "fate": f"FATE_{fate}", "stats": [{"name": "score", "value": i}]}
        for i, (agent, fate) in enumerate(zip(agents, fates, strict=True))
    ]
    for _ in range(2):
        await replica.call("Report", species="wolf", population="p", outcomes=outcomes[::-1])
    lines = lines_in(folder, "agent_scored")[::-1]
    assert [part(line, "species", "population", "level", "fate", "fitness") for line in lines] == [
        ("wolf", "p", 0.9, "survived", 0),
        ("wolf", "p", 0.9, "died", 2),
        ("wolf", "p", None, "died", 4),
    ]
    for line, agent in zip(lines, agents[::2], strict=True):
        assert line["agent_id"] == agent["id"]
        assert line["traits"] == {each["name"]: each["value"] for each in agent["traits"]}
        assert list(line["choices"].items()) == [tuple(each.values()) for each in agent["choices"]]


async def test_offline_play_has_the_time_of_play_and_a_resent_outbox_adds_nothing(
    replica, folder, clock
):
    device = Device(replica, clock)
    device.play("WON", age_s=3 * 86_400, assisted=True)
    device.play("QUIT", level=0.25, age_s=3600)
    for _ in range(3):  # The same genome each time.
        device.score(genome={"id": "g", "genes": {"speed": 0.5, "sight": 0.25, "stealth": 0.25}})
    await device.send(replica)
    await device.sync()
    lines = lines_in(folder)
    assert [part(line, "type", "time", "write_time") for line in lines] == [
        ("encounter_begun", "2027-01-12T08:00:00Z", NOW),
        ("encounter_ended", "2027-01-12T08:00:00Z", NOW),
        ("encounter_begun", "2027-01-15T07:00:00Z", NOW),
        ("encounter_ended", "2027-01-15T07:00:00Z", NOW),
        *[("agent_scored", NOW, NOW)] * 3,
    ]
    assert len({line["id"] for line in lines}) == 7
    assert part(lines[3], "result", "opponent_level", "counted_as") == ("quit", 0.25, 0)
    assert lines[4]["traits"] == {"speed": 5, "sight": 3, "stealth": 3}


async def test_each_member_of_a_party_has_their_own_lines(replica, folder, clock):
    await replica.play("WON", teammates=["q", "r"])
    (device := Device(replica, clock)).play("LOST", brief={"teammates": ["q"]})
    await device.sync()
    lines = lines_in(folder)
    assert len({line["id"] for line in lines}) == 10
    assert sorted(Counter(line["party"] for line in lines).values()) == [4, 6]
    ended = lines_in(folder, "encounter_ended")
    assert {part(line, "player", "result", "party_size", "is_host") for line in ended} == {
        *[("p", "won", 3, True), ("q", "won", 3, False), ("r", "won", 3, False)],
        *[("p", "lost", 2, True), ("q", "lost", 2, False)],
    }


async def test_a_teammate_whose_write_fails_costs_the_others_no_line(replica, folder):
    begun = await replica.call("BeginEncounter", player="p", teammates=["q", "r"])
    (old,) = await replica.store.load([key := PLAYER.key("forest", "q")])
    await replica.store.commit([Write(key, old.version, Snapshot.new(b"damaged"))])
    with pytest.raises(RefusedError, match="RECORD_UNREADABLE"):
        await replica.call("EndEncounter", player="p", encounter_id=begun["encounter_id"], result=1)
    assert [line["player"] for line in lines_in(folder, "encounter_ended")] == ["p", "r"]


async def test_an_encounter_that_is_passed_over_is_presumed_lost(replica, folder):
    await replica.call("BeginEncounter", player="p", content="left open")
    await replica.play("WON")
    await replica.play("WON")
    (presumed,) = lines_in(folder, "encounter_presumed_lost")
    assert part(presumed, "encounter", "content") == (lines_in(folder)[0]["encounter"], "left open")


async def test_a_deletion_leaves_the_lines_and_adds_one(replica, folder):
    await replica.play("WON")
    await replica.call("DeletePlayer", player="p")
    await replica.play("WON")
    lines = lines_in(folder)
    assert part(lines[2], "type", "game", "player") == ("player_deleted", "forest", "p")
    assert len({line["id"] for line in lines}) == 5


async def test_a_player_enters_once_and_lines_have_their_arm(start_replica, folder):
    arms = "[experiment.arms]\ncontrol = { share = 0.5 }\nother = { share = 0.5 }\n"
    replica = await start_replica(games=[f'{GAME}[experiment]\nname = "e"\n{arms}'], events=folder)
    told = {player: (await replica.play("WON", player))["arm"] for player in "abcdefgh"}
    mate = next(player for player, arm in told.items() if arm != told["a"])
    await replica.play("LOST", "a", teammates=[mate])
    assert all(
        part(line, "experiment", "arm") == ("e", told[line["player"]]) for line in lines_in(folder)
    )
    assert [line["player"] for line in lines_in(folder, "player_entered")] == list(told)
    assert part(lines_in(folder)[-1], "player", "host_arm", "is_mixed") == (mate, told["a"], True)
    for _ in range(2):
        await replica.call("ResetPlayer", player="a")
    assert [line["player"] for line in lines_in(folder, "player_reset")] == ["a"]


def test_the_manual_has_every_type_and_field():
    manual = PAGES["docs/reference/events.md"]
    listed = set(re.findall(r"`(\w+)`", "".join(re.findall(r"(?m)^\|[^|]*", manual))))
    kinds = [kind for name, kind in vars(schema).items() if re.fullmatch(r"\w+Line", name)]
    names = {name for kind in kinds for name in kind.__struct_fields__}
    names |= {kind.__struct_config__.tag for kind in kinds} - {"EncounterLine"}
    assert len(names) > 30
    assert names - listed == set()
