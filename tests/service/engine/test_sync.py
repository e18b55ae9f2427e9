"""Sync counts what a device played once, and as any other play."""

import asyncio
import json
import random

import pytest

from evenmatch_service.director.explanation import Cause, parts_of
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.engine.sync import ledger
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.game.parsing import parse_game
from evenmatch_service.records.registry import PLAYER, POPULATION
from evenmatch_service.store.contract import Scope, Snapshot, Write, walk
from tests.support.devices import Device
from tests.support.games import FOREST_TEXT
from tests.support.replicas import ADMIN_KEY

DAY_S = 86_400
RICH_TEXT = FOREST_TEXT.replace(
    "target_win_rate = 0.7", "pacing = [0.9, 0.6, 0.5]\nally = true\nmax_step = 0.1"
) + (
    "[director.conditions]\ngear = { range = [0, 10], compensate = 0.5 }\n"
    "[contents.boss]\ntarget_win_rate = 0.3\nknobs.wolf_count = { range = [1.5, 4] }\n"
)


@pytest.fixture
async def replica(start_replica):
    return await start_replica("memory://")


@pytest.fixture
def device(replica, clock):
    return Device(replica, clock)


async def counted(replica, player="p"):
    return (
        await replica.engine.controls.player(PlayerName("forest", player))
    ).skill.encounter_count


async def scored(replica, species="crow"):
    return (await replica.census(species=species))["scored_count"]


async def records(replica):
    await replica.engine.flush()
    keys = [key async for page in walk(replica.store, Scope("forest")) for key in page]
    return dict(zip(keys, await replica.store.load(keys), strict=True))


def fields(past):
    """With what each cause added, in place of the packed steps."""
    added = dict.fromkeys(Cause, 0) | parts_of(past.steps, past.opponent_level)
    return past._asdict() | {"steps": None} | added


async def damage(replica, key):
    (old,) = await replica.store.load([key])
    await replica.store.commit([Write(key, old.version, Snapshot.new(b"damaged"))])


@pytest.mark.parametrize(("teammates", "tolerance"), [([], 1e-9), (["q", "r"], 0.03)])
async def test_synced_play_has_the_levels_of_begin_and_end(
    start_replica, clock, teammates, tolerance
):
    """By Sync, teammates learn just before the game does, and otherwise just after."""
    first, second = [await start_replica("memory://", games=[RICH_TEXT]) for _ in range(2)]
    device, rng = Device(second, clock), random.Random(1)
    for turn in range(45):
        brief = rng.choice([{}, {"content": "boss"}, {"content": "cave"}, {"content": "cave"}])
        brief |= rng.choice([{}, {}, {"min_opponent_level": 0.6}, {"teammates": teammates}])
        gear = {"gear": rng.randrange(10)} if turn % 3 else {}
        listed = [{"name": name, "value": value} for name, value in gear.items()]
        result = rng.choice(["WON", "WON", "LOST", "LOST", "QUIT", "CANCELLED"])
        begun = await first.play(result, conditions=listed, **brief)
        levels = (await device.sync(brief=(brief := brief | {"conditions": gear})))["levels"]
        assert (levels["opponentLevel"], levels["allyLevel"], levels["winChance"]) == pytest.approx(
            (begun["opponent_level"], begun["ally_level"], begun["win_chance"]), abs=tolerance
        ), turn
        device.play(result, levels["opponentLevel"], brief, allyLevel=levels["allyLevel"])
        await device.sync()
        clock.now += rng.choice([60, 60, 30 * DAY_S])
    for player in ("p", *teammates):
        name = PlayerName("forest", player)
        *_, expected = await first.engine.insight.player(name)
        *_, past = await second.engine.insight.player(name)
        for each, other in zip(past, expected, strict=True):
            assert fields(each) == pytest.approx(fields(other), abs=tolerance, nan_ok=True)
    for each in (first, second):
        await each.engine.flush()
    contents = [await each.engine.contents.get("forest", "boss") for each in (first, second)]
    assert contents[0].figures == contents[1].figures
    assert (contents[0].figures.tries.played, contents[0].figures.late) == (12, 0)


async def test_a_quote_writes_nothing_and_a_plan_only_what_breeds(replica, device):
    before = await records(replica)
    answer = await device.sync(brief={"content": "cave", "teammates": ["q"]})
    assert set(answer["standing"]["skills"]) == {"1", "2"}
    assert await records(replica) == before
    await device.sync(genomeCounts={"crow": 3})
    assert (await records(replica)).keys() - before.keys() == {
        POPULATION.key("forest", "p", "crow")
    }

    device.play("WON")
    await device.sync()
    before = await records(replica)
    quotes = [(await device.sync(brief={"content": "cave"}))["levels"] for _ in range(2)]
    assert quotes[0] == quotes[1]
    assert await records(replica) == before


async def test_it_learns_at_the_levels_that_were_played(replica, clock):
    async def level_after_wins_at(level):
        device = Device(replica, clock, player=f"at {level}")
        for _ in range(8):
            device.play("WON", level)
        return (await device.sync(brief={}))["levels"]["opponentLevel"]

    assert await level_after_wins_at(0.0) + 0.3 < await level_after_wins_at(1.0)


@pytest.mark.parametrize("seed", range(2))
async def test_repeats_on_two_replicas_from_two_devices_count_once(start_replica, clock, seed):
    replicas, rng = [await start_replica() for _ in range(2)], random.Random(seed)

    async def play(device):
        for turn in range(12):
            device.score()
            device.score("wolf")
            device.play("WON", brief={"teammates": ["q"]} if turn % 3 == 0 else {})
            is_lost = rng.random() < 0.6
            await asyncio.gather(*(device.send(each) for each in replicas))
            if not is_lost:
                device.outbox.clear()

    await asyncio.gather(*(play(Device(replicas[0], clock, name=name)) for name in "ab"))
    assert [await counted(replicas[0], player) for player in "pq"] == [24, 8]
    assert [await scored(replicas[0], species) for species in ("crow", "wolf")] == [24, 24]


@pytest.mark.parametrize("is_stored", [False, True])
async def test_a_call_that_fails_at_any_record_is_finished_by_its_repeat(
    replica, clock, monkeypatch, is_stored
):
    decide, left = replica.store.decide, 0

    async def failing(key, codec, decision):
        nonlocal left
        left -= 1
        if left or is_stored:
            answer = await decide(key, codec, decision)
        if not left:
            raise RefusalError(Reason.STORE_UNAVAILABLE, "it is down")
        return answer

    monkeypatch.setattr(replica.store, "decide", failing)
    device, failure_count = Device(replica, clock), 0
    for turn in range(1, 10):
        device.play("WON")
        device.score()
        device.play("WON", brief={"teammates": ["q", "r"]})
        device.score("wolf")
        device.play("WON")
        left = turn
        failure_count += (await device.send(replica))[0] == 503
        left = 0
        await device.sync()
        assert [await counted(replica, player) for player in "pqr"] == [3 * turn, turn, turn]
        assert [await scored(replica, species) for species in ("crow", "wolf")] == [turn, turn]
    assert 7 <= failure_count < 9, "every record had its turn"


async def test_an_old_save_on_another_device_counts_once(replica, device, clock):
    other = Device(replica, clock, name="other")
    for each in (device, other, other):
        each.play("WON", id="saved")
        each.play("WON", brief={"teammates": ["q"]}, id="saved with q")
        await each.sync()
    assert [await counted(replica, player) for player in "pq"] == [2, 1]


async def test_hosts_do_not_push_out_a_players_own_devices(replica, device, clock):
    device.play("WON", id="")
    await device.send(replica)
    for number in range(ledger.KEPT_RUNS + 2):
        host = Device(replica, clock, player=f"host {number}")
        host.play("WON", brief={"teammates": ["p"]})
        await host.sync()
    await device.sync()
    player = await replica.engine.controls.player(PlayerName("forest", "p"))
    assert player.skill.encounter_count == 1 + ledger.KEPT_RUNS + 2
    assert len(player.hosts_last_numbers) == ledger.KEPT_RUNS


async def test_a_ticket_holds_an_hour_longer_for_what_was_played(start_replica, clock):
    replica = await start_replica("memory://", keys=[ADMIN_KEY])
    host, guest = [Device(replica, clock, p, await replica.token("player", player=p)) for p in "pq"]
    tickets = (await guest.sync(ticketHolders=["p", "", "r"]))["tickets"]
    assert set(tickets) == {"p", "r"}

    async def attempt(teammate):
        host.play("WON", brief={"teammates": [teammate]})
        answer = await host.sync(brief={"teammates": [teammate]})
        return "levels" in answer, await counted(replica, "q")

    assert await attempt("q") == await attempt(tickets["r"]) == (False, 0)
    assert await attempt(tickets["p"]) == (True, 1)
    clock.now += 3601
    assert await attempt(tickets["p"]) == (False, 2)
    clock.now += 3600
    assert await attempt(tickets["p"]) == (False, 2)
    assert await counted(replica, "p") == 4, "only the plain id spoiled the host's own result"


async def test_a_deleted_teammate_does_not_spoil_the_result_for_the_rest(start_replica, clock):
    replica = await start_replica("memory://", keys=[ADMIN_KEY])
    host, *guests = [
        Device(replica, clock, p, await replica.token("player", player=p)) for p in "pqr"
    ]
    tickets = [(await guest.sync(ticketHolders=["p"]))["tickets"]["p"] for guest in guests]
    await replica.call("DeletePlayer", player="q")
    host.play("WON", brief={"teammates": tickets})
    assert "teammates[0]" in (await host.sync())["notices"]["teammate"]
    assert [await counted(replica, player) for player in "pr"] == [1, 1]
    assert "q" not in {key.owner for key in await records(replica)}


async def test_copies_of_one_saved_state_count_their_own_play_and_the_rest_once(
    replica, device, clock
):
    copy = Device(replica, clock)
    device.play("WON", id="")
    copy.outbox, copy.number = [*device.outbox], 1000
    for each, run in ((device, "first"), (copy, "second")):
        each.run = run
        each.play("WON", id="")
        each.score()
    await copy.sync()
    await device.sync()
    assert (await counted(replica), await scored(replica)) == (3, 2)


async def test_many_runs_elsewhere_do_not_make_a_lost_reply_count_twice(replica, device, clock):
    other = Device(replica, clock, name="other")
    for each, run_count in ((device, 3), (other, 2 * ledger.KEPT_RUNS)):
        for run in range(run_count):
            each.run = str(run)
            each.play("WON", id="")
            each.score()
        await each.send(replica)
    while other.outbox:
        await other.send(replica)
        await other.sync()
    await device.sync()
    assert await counted(replica) == await scored(replica) == 3 + 2 * ledger.KEPT_RUNS


async def test_an_agent_in_a_save_counts_once_on_any_device(replica, device, clock):
    for each in (device, Device(replica, clock, name="other")):
        for own_id in ("a", "b"):
            each.score(genome={"id": own_id, "genes": {"speed": 1}}, isSaved=True)
        await each.sync()
    assert await scored(replica) == 2


async def test_an_unknown_condition_is_left_out_of_a_brief(device):
    answer = await device.sync(brief={"conditions": {"luck": 1}})
    assert answer["levels"] == (await device.sync(brief={}))["levels"]
    assert list(answer["notices"]) == ['condition "luck"']


async def test_dates_are_corrected_and_bounded(replica, device, clock):
    device.skew_s = -9 * 365 * DAY_S
    for age_s in (7 * DAY_S, 9 * DAY_S, DAY_S, 5000 * DAY_S, -DAY_S):
        device.play("WON", age_s=age_s)
    await device.sync()
    *_, past = await replica.engine.insight.player(PlayerName("forest", "p"))
    assert [(clock.now - each.ended_at) / DAY_S for each in past] == [9, 7, 1, 0, 0]


async def test_pins_freezing_and_the_off_switch_hold(replica, device):
    device.play("WON")
    device.score()
    await device.sync()
    await replica.call("PinPlayer", player="p", opponent_level=0.9)
    await replica.call("FreezePlayer", player="p")
    await replica.call("FreezePopulation", species="crow", population="p")
    device.play("WON")
    device.score()
    answer = await device.sync(brief={}, genomeCounts={"crow": 4})
    assert answer["levels"]["opponentLevel"] == answer["standing"]["pinnedOpponentLevel"] == 0.9
    assert len({json.dumps(each["genes"]) for each in answer["pools"]["crow"]["genomes"]}) == 4
    assert (await counted(replica), await scored(replica)) == (1, 1)

    await replica.call("FreezePlayer", player="p", frozen=False)
    await replica.call("FreezePopulation", species="crow", population="p", frozen=False)
    replica.engine.games.serve(replica.engine.games.game("forest"), use_defaults=True)
    device.play("WON")
    device.score()
    answer = await device.sync(brief={}, genomeCounts={"crow": 4})
    assert (answer["levels"]["opponentLevel"], answer["rules"].get("adapts")) == (0.5, None)
    assert "pools" not in answer
    assert (await counted(replica), await scored(replica)) == (1, 1)


async def test_evolution_gives_way_to_a_player_at_the_floor(replica, device):
    await device.sync(genomeCounts={"crow": 1, "wolf": 1})
    for _ in range(60):
        device.play("LOST", 0.0)
    answer = await device.sync(genomeCounts={"crow": 8})
    assert answer["standing"]["evolutionShare"] == 0
    assert {each["genes"]["speed"] for each in answer["pools"]["crow"]["genomes"]} == {0.3333}
    wolves = await replica.spawn(species="wolf", count=4)
    assert {wolf["traits"][0]["value"] for wolf in wolves} == {120}


async def test_scored_agents_reach_the_console_and_the_metrics(replica, device):
    (genome,) = (await device.sync(genomeCounts={"crow": 1}))["pools"]["crow"]["genomes"]
    device.score(genome=genome, level=0.25, stats={"score": 7})
    old = {"genes": {"health": 9, "attack": 1, "gone": 0.1}, "choices": {"element": "gone"}}
    device.score("wolf", genome={"id": "its own", **old})
    device.play("WON")
    await device.send(replica)
    await device.sync()

    crow = (await replica.call("GetAgent", population="p", agent_id=genome["id"]))["account"]
    assert (crow["agent"]["family"], crow["level"], crow["fitness"]) == (genome["family"], 0.25, 7)
    assert 0 < crow["odds"] <= 1
    wolf = (await replica.call("GetAgent", population="p", agent_id="its own"))["account"]
    assert [trait["value"] for trait in wolf["agent"]["traits"]] == [120, 22.5, 16]
    page = replica.replica.metrics.page().decode()
    assert 'evenmatch_outcomes_total{fate="died",game="forest",species="crow"} 1.0' in page
    assert 'evenmatch_results_total{game="forest",result="won"} 1.0' in page


async def test_an_edit_in_the_middle_of_a_call_loses_nothing(replica, device, monkeypatch):
    peek = replica.store.peek
    edited = FOREST_TEXT.replace("stealth = {", "size = { range = [1, 2] }\nstealth = {")

    def edit_and_peek(*arguments):
        replica.engine.games.serve(parse_game(edited.encode(), "forest.toml"))
        return peek(*arguments)

    monkeypatch.setattr(replica.store, "peek", edit_and_peek)
    for turn in (1, 2):
        device.score()
        centre = (await device.sync(genomeCounts={"crow": 2}))["pools"]["crow"]["centre"]
        assert ("size" in centre, await scored(replica)) == (turn == 2, turn)


async def test_a_quote_presumes_no_loss_for_good(replica, device):
    await replica.call("BeginEncounter", player="p")
    await replica.play("WON")
    quote = (await device.sync(brief={}))["levels"]
    assert await counted(replica) == 1
    begun = await replica.call("BeginEncounter", player="p")
    assert (begun["opponent_level"], await counted(replica)) == (quote["opponentLevel"], 2)


async def test_a_history_is_read_after_the_write_that_is_under_way(start_replica, clock):
    replica = await start_replica()
    device, histories = Device(replica, clock), replica.engine.insight._histories
    device.play("WON")
    await device.sync()
    name = PlayerName("forest", "p")
    tag = (await replica.engine.controls.player(name)).tag
    _, history = await asyncio.gather(histories.flush(), histories.read(name.key, tag))
    assert len(history.encounters) == 1


async def test_each_pool_is_bred_afresh(device):
    pools = [(await device.sync(genomeCounts={"wolf": 8}))["pools"]["wolf"] for _ in range(2)]
    assert pools[0]["centre"] != pools[1]["centre"]


async def test_what_the_older_calls_opened_can_be_closed(replica, device):
    begun, (crow,) = await replica.call("BeginEncounter", player="p"), await replica.spawn()
    device.add(ending={"encounterId": begun["encounter_id"], "result": "RESULT_WON"})
    device.add(
        report={"species": "crow", "outcomes": [{"agentId": crow["id"], "fate": "FATE_DIED"}]}
    )
    await device.send(replica)
    answer = await device.sync()
    assert (answer["standing"]["encounterCount"], await scored(replica)) == (1, 1)
    assert "notices" not in answer


async def test_an_unreadable_population_or_teammate_spoils_only_its_own(replica, device):
    await replica.play("WON", "q")
    await replica.spawn()
    for key in (PLAYER.key("forest", "q"), POPULATION.key("forest", "p", "crow")):
        await damage(replica, key)
    device.play("WON", brief={"teammates": ["q"]})
    device.score()
    device.score("wolf")
    device.play("WON")
    answer = await device.sync(genomeCounts={"crow": 1, "wolf": 1})
    assert ["cannot be read" in each for each in answer["notices"].values()] == [True, True]
    assert (set(answer["pools"]), device.outbox) == ({"wolf"}, [])
    assert (await counted(replica), await scored(replica, "wolf")) == (1, 1)


async def test_a_content_comes_with_its_own_plan(start_replica, clock):
    device = Device(await start_replica("memory://", games=[RICH_TEXT]), clock)
    for _ in range(4):
        device.play("LOST", 0.2, {"content": "boss"})
    content = (await device.sync(brief={"content": "boss"}))["content"]
    assert content.pop("difficulty")["mean"] > 1
    knob = {"name": "wolf_count", "range": [1.5, 4], "bounds": [2, 4]}
    assert content == {"lossesInARow": 4, "targetWinRate": 0.3, "helpAfter": 10, "knobs": [knob]}
