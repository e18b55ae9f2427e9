"""Listing, freezing, pinning, resetting and deleting."""

import shutil
from collections import Counter

import pytest

from evenmatch_service.engine.admin.retention import SWEEP_INTERVAL_S
from evenmatch_service.records import registry
from evenmatch_service.store.contract import Key, Scope, walk
from tests.support.games import AWKWARD_IDS, FOREST_TEXT
from tests.support.records import FORMAT_1, damage
from tests.support.replicas import RefusedError

DAY_S = 86400


async def every(replica, method, field, **fields):
    found, token = [], ""
    while True:
        page = await replica.call(method, page_size=5, page_token=token, **fields)
        assert len(page[field]) <= 5
        found += page[field]
        if not (token := page["next_page_token"]):
            return found


async def owners(replica):
    """How many records each has, not counting histories. No history outlives its record."""
    await replica.engine.flush()
    keys = [key async for page in walk(replica.store, Scope("forest")) for key in page]
    histories = {key for key in keys if key.kind in registry.HISTORY_KINDS}
    assert histories <= set(registry.history_keys(keys))
    return Counter(key.owner for key in keys if key.owner and key not in histories)


async def test_pages_give_each_population_and_player_once(start_replica, store_url):
    replica = await start_replica(store_url)
    for owner in AWKWARD_IDS:
        await replica.play("WON", owner)
        await replica.evolve(owner, wave_count=1)
    await replica.spawn("party", "wolf", count=3)
    await damage(replica.store, Key("forest", "*", "player", ""))
    players = await every(replica, "ListPlayers", "players")
    assert sorted(each["player"] for each in players) == sorted(AWKWARD_IDS)
    for each in players:
        expected = (True, 0) if each["player"] == "*" else (False, 1)
        assert (each["unreadable"], each["counted_encounter_count"]) == expected
    populations = await every(replica, "ListPopulations", "populations")
    assert sorted(each["population"] for each in populations) == sorted([*AWKWARD_IDS, "party"])
    (wolves,) = await every(replica, "ListPopulations", "populations", species="wolf")
    assert (wolves["open_count"], wolves["active_time"]) == (3, "2027-01-15T08:00:00Z")
    for token in ("nonsense", "bm9uc2Vuc2U=", "é", "_w=="):
        with pytest.raises(RefusedError, match="FIELD_INVALID: page_token"):
            await replica.call("ListPlayers", page_token=token)
    with pytest.raises(RefusedError, match="LIMIT_EXCEEDED: page_size"):
        await replica.call("ListPlayers", page_size=1001)


def odds(census):
    return {f["name"]: f["probability"] for f in census["families"] if f["probability"]}


@pytest.mark.parametrize("species", ["crow", "wolf"])
async def test_a_frozen_population_spawns_at_the_odds_that_it_had(start_replica, species):
    replica = await start_replica()
    await replica.evolve(species=species)
    in_play = await replica.spawn(species=species, count=8)
    before = await replica.census(species=species)
    name = {"species": species, "population": "p"}
    assert (await replica.call("FreezePopulation", **name))["summary"]["frozen"]
    assert await replica.report(in_play, species=species) == {"STATUS_RECORDED"}
    agents = await replica.spawn(species=species, count=256)
    await replica.report(agents, species=species)
    await replica.call("FreezePopulation", **name)
    after = await replica.census(species=species)
    assert (odds(after), after["scored_count"], after["open_count"]) == (odds(before), 100, 0)
    assert len({str(agent["traits"]) for agent in agents}) > 3

    await replica.call(
        "PutGame", text=FOREST_TEXT.replace("traits]", "traits]\nnew.range = [0, 1]")
    )
    assert await replica.spawn(species=species)
    await replica.call("FreezePopulation", **name, frozen=False)
    await replica.evolve(species=species, wave_count=1)
    assert (await replica.census(species=species))["scored_count"] == 110


async def test_a_reset_population_starts_again_even_if_it_was_damaged(start_replica):
    replica, name = await start_replica(), {"species": "crow", "population": "p"}
    agents = await replica.spawn()
    await replica.spawn(species="wolf")
    await damage(replica.store, Key("forest", "p", "population", "crow"))
    assert (await replica.call("ResetPopulation", **name))["existed"]
    assert not (await replica.call("ResetPopulation", **name))["existed"]
    with pytest.raises(RefusedError, match="RECORD_NOT_FOUND"):
        await replica.call("FreezePopulation", **name)
    assert (await replica.spawn())[0]["id"] != agents[0]["id"]
    assert await replica.report(agents) == {"STATUS_UNKNOWN_ID"}
    assert (await replica.census(species="wolf"))["open_count"] == 1


async def levels(replica, *results, **brief):
    return [(await replica.play(result, **brief))["opponent_level"] for result in results]


async def test_a_player_is_pinned_frozen_and_reset(start_replica):
    replica = await start_replica()
    await replica.call("PinPlayer", player="p", opponent_level=0)
    assert await levels(replica, "WON", "WON") == [0, 0]
    assert await levels(replica, "WON", opponent_level=0.9, min_opponent_level=0.5) == [0]
    assert "pinned_opponent_level" not in (await replica.call("PinPlayer", player="p"))["summary"]
    rising = await levels(replica, *["WON"] * 5)
    assert 0 < rising[0] < rising[-1]

    await replica.call("FreezePlayer", player="p")
    assert len(set(await levels(replica, *["LOST"] * 5))) == 1
    summary = (await replica.call("GetPlayer", player="p"))["summary"]
    assert (summary["frozen"], summary["counted_encounter_count"]) == (True, 8)
    await replica.call("FreezePlayer", player="p", frozen=False)
    falling = await levels(replica, "LOST", "LOST")
    assert falling[1] < falling[0]

    await replica.spawn()
    assert (await replica.call("ResetPlayer", player="p"))["existed"]
    assert await levels(replica, "CANCELLED") == await levels(replica, "CANCELLED", player="new")
    assert (await replica.census())["open_count"] == 1


@pytest.mark.parametrize(
    ("method", "fields", "complaint"),
    [
        ("PinPlayer", {"player": "p", "opponent_level": 1.5}, "opponent_level must be in"),
        ("PinPlayer", {"player": "p", "opponent_level": "NaN"}, "opponent_level must be in"),
        ("PinPlayer", {"player": "p", "ally_level": 0.5}, "has no ally"),
        ("PinPlayer", {"player": "p"}, "RECORD_NOT_FOUND"),
        ("FreezePlayer", {"player": "p"}, "RECORD_NOT_FOUND"),
        ("DeletePlayer", {}, "player is required"),
        ("ResetPlayer", {}, "player is required"),
        ("ResetPopulation", {"species": "crow"}, "population is required"),
        ("DeletePlayer", {"game": "", "player": "p"}, "game is required"),
        ("SwitchGame", {}, "use_defaults is required"),
    ],
)
async def test_a_mistaken_control_changes_nothing(start_replica, method, fields, complaint):
    replica = await start_replica()
    before = await replica.store.scan(Scope("forest"), "", 100)
    with pytest.raises(RefusedError, match=complaint):
        await replica.call(method, **fields)
    assert await replica.store.scan(Scope("forest"), "", 100) == before


async def test_deleting_a_player_leaves_no_trace_of_them_and_all_of_others(
    start_replica, store_url, caplog, tmp_path
):
    caplog.set_level("INFO")
    replica = await start_replica(store_url)
    for owner in ("gone*", "gone*2", "gone-but-not"):
        await replica.play("WON", owner, content="den")
        await replica.spawn(owner, "wolf")
        await replica.evolve(owner, wave_count=3)
    start, end = FOREST_TEXT.index("[species.wolf]"), FOREST_TEXT.index("[species.crow]")
    await replica.call("PutGame", text=FOREST_TEXT[:start] + FOREST_TEXT[end:])
    await damage(replica.store, Key("forest", "gone*", "player", ""))
    assert (await replica.call("DeletePlayer", player="gone*"))["record_count"] == 3
    assert await owners(replica) == {"gone*2": 3, "gone-but-not": 3}
    async for keys in walk(replica.store, Scope("forest")):
        assert not any(b"gone" in snapshot.data for snapshot in await replica.store.load(keys))
    assert not any(b"gone*player" in path.read_bytes() for path in tmp_path.glob("store.db*"))
    assert [r.fields for r in caplog.records if "DeletePlayer" in r.message] == [{"game": "forest"}]


async def test_retention_deletes_only_owners_who_are_wholly_idle(start_replica, store_url, clock):
    replica = await start_replica(store_url)
    left = (await replica.call("SignIn"))["player"]
    for owner in (left, "stays", "damaged", "pinned", "frozen"):
        await replica.play("WON", owner)
        await replica.spawn(owner)
    await replica.call("PinPlayer", player="pinned", opponent_level=0)
    await replica.call("FreezePopulation", species="crow", population="frozen")
    await damage(replica.store, Key("forest", "damaged", "player", ""))
    clock.now += 30 * DAY_S - 1
    await replica.spawn("stays", "wolf")
    assert await replica.engine.sweeper.sweep_if_due(30) == 0
    clock.now += SWEEP_INTERVAL_S - 1
    assert await replica.engine.sweeper.sweep_if_due(30) == 0, "another replica has just swept"
    clock.now += 1
    assert await replica.engine.sweeper.sweep_if_due(30) == 4
    assert await owners(replica) == {"stays": 3, "damaged": 1, "pinned": 2, "frozen": 2}
    assert (await replica.call("ListPublicKeys"))["anonymous_player_count"] == 0
    assert await replica.store.load([Key("forest", "", "knowledge", "")]) != [None]


async def test_retention_counts_from_the_first_sweep_for_a_record_of_format_1(
    start_replica, tmp_path, clock
):
    shutil.copy(FORMAT_1 / "store.db", tmp_path)
    replica = await start_replica(games=[(FORMAT_1 / "forest.toml").read_text()])
    before = await replica.census()
    assert await replica.engine.sweeper.sweep_if_due(30) == 0
    assert await replica.census() == before
    clock.now += 30 * DAY_S
    await replica.engine.sweeper.sweep_if_due(30)
    assert not await owners(replica)


async def test_retention_leaves_no_id_in_a_sqlite_file(start_replica, tmp_path, clock):
    replica = await start_replica()
    for n in range(80):
        await replica.play("WON", f"idle-player-{n}")
    clock.now += 31 * DAY_S
    assert await replica.engine.sweeper.sweep_if_due(30) == 80
    assert not any(b"idle-player" in path.read_bytes() for path in tmp_path.glob("store.db*"))
