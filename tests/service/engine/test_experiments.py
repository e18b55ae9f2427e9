import asyncio
from collections import Counter

import pytest

from evenmatch_service.engine.experiments import participants
from evenmatch_service.engine.play import changes
from evenmatch_service.engine.sync import encounters as synced_encounters
from evenmatch_service.experiment.participation import DAY_S
from evenmatch_service.records.registry import PARTICIPANTS
from evenmatch_service.store.contract import Scope, walk
from tests.support.devices import Device
from tests.support.games import FOREST_TEXT
from tests.support.replicas import ADMIN_KEY, RefusedError, export, import_


def text_of(control=0.3, usual=0.3, gentle=0.4, name="launch"):
    return f"""{FOREST_TEXT}
[experiment]
name = "{name}"
[experiment.arms]
usual = {{ share = {usual} }}
control = {{ share = {control}, adapt = false }}
gentle = {{ share = {gentle}, target_win_rate = 0.9, quits = "ignore" }}
"""


@pytest.fixture
async def replica(start_replica):
    return await start_replica(games=[text_of()])


def players_in(replica, arm, count=1):
    names = (f"p{number}" for number in range(1000))
    return [name for name in names if replica.engine.games.arm_of("forest", name) == arm][:count]


async def arms(replica, **fields):
    return {arm["name"]: arm for arm in (await replica.call("GetReadout", **fields))["arms"]}


async def figures(replica, arm):
    found = (await arms(replica))[arm]
    return {name: x.get("value") if isinstance(x, dict) else x for name, x in found.items()}


async def test_each_arm_plays_by_its_own_settings(replica):
    usual, gentle = [
        await replica.call("BeginEncounter", player=players_in(replica, arm, 2)[1])
        for arm in ("usual", "gentle")
    ]
    assert usual["opponent_level"] > gentle["opponent_level"] + 0.1
    begun = {}
    for arm in ("control", "usual", "gentle"):
        (player,) = players_in(replica, arm)
        for _ in range(6):
            begun[arm] = await replica.play("LOST", player)
        assert begun[arm]["arm"] == arm
        assert (await replica.call("GetPlayer", player=player))["summary"]["arm"] == arm
    assert begun["control"]["opponent_level"] == 0.5
    assert begun["control"]["win_chance"] < 0.3, "it is predicted like any other"
    assert begun["gentle"]["opponent_level"] <= begun["usual"]["opponent_level"] < 0.3


async def test_nothing_evolves_for_the_control_but_a_shared_population_does(replica):
    player, shared = players_in(replica, "control", 2)
    await replica.play("WON", player)
    for population, evolves in ((player, False), (shared, True)):
        await replica.evolve(population, wave_count=2)
        agents = await replica.spawn(population, count=5)
        assert (len({str(agent["traits"]) for agent in agents}) > 1) == evolves


async def test_a_pin_and_the_off_switch_win(replica):
    (control,), (gentle,) = players_in(replica, "control"), players_in(replica, "gentle")
    await replica.call("PinPlayer", player=control, opponent_level=0.9)
    assert (await replica.play("WON", control))["opponent_level"] == 0.9
    await replica.call("SwitchGame", use_defaults=True)
    assert (await replica.play("WON", gentle))["opponent_level"] == 0.5
    assert "switched to its defaults" in (await replica.call("GetReadout"))["warnings"][0]


async def test_every_replica_agrees_and_a_rollout_moves_only_the_arm_that_shrank(
    start_replica, store_url, clock
):
    first, second = [await start_replica(store_url, games=[text_of(0.1, 0.8, 0.1)]) for _ in "ab"]
    players = [f"p{number}" for number in range(100)]
    before = [(await first.play("WON", player))["arm"] for player in players]
    assert before == [(await second.play("WON", player))["arm"] for player in players]
    assert {a: x["player_count"] for a, x in (await arms(second)).items()} == Counter(before)
    clock.now += 10
    await first.call("PutGame", text=text_of(0.1, 0.3, 0.6))
    third = await start_replica(store_url, games=[])
    for replica in (second, third):
        after = [(await replica.play("WON", player))["arm"] for player in players]
        assert {pair for pair in zip(before, after, strict=True) if len(set(pair)) > 1} == {
            ("usual", "gentle")
        }
    assert {a: x["player_count"] for a, x in (await arms(third)).items()} == Counter(before)


async def test_the_figures_of_an_arm(replica, clock):
    loyal, gone = players_in(replica, "gentle", 2)
    for result in ("WON", "WON", "CANCELLED", "QUIT"):
        await replica.play(result, loyal)
    for _ in range(5):
        await replica.play("LOST", gone)
    clock.now += 7.5 * DAY_S
    await replica.call("BeginEncounter", player=loyal)
    assert (await figures(replica, "gentle"))["day_7_return"] is None
    clock.now += 0.5 * DAY_S
    expected = {"player_count": 2, "day_1_return": 0, "day_7_return": 0.5, "win_rate": 2 / 8}
    expected |= {"encounters_per_player": 4, "quit_rate": 1 / 8, "losing_streak_rate": 0.5}
    assert (await figures(replica, "gentle")).items() >= expected.items()


async def test_a_party_plays_under_its_hosts_arm_and_a_mixed_one_is_counted_apart(replica):
    (host, friend), (guest,) = players_in(replica, "control", 2), players_in(replica, "usual")
    await replica.play("WON", host, teammates=[friend])
    begun = await replica.play("LOST", host, teammates=[guest])
    assert (begun["arm"], begun["opponent_level"]) == ("control", 0.5)
    control, usual = await figures(replica, "control"), await figures(replica, "usual")
    assert (control["mixed_encounter_count"], control["win_rate"]) == (1, 1)
    assert (usual["mixed_encounter_count"], usual["win_rate"], usual["player_count"]) == (
        1,
        None,
        1,
    )


async def test_a_device_gets_its_arms_rules_and_enters_with_its_first_plan(replica, clock):
    answers = {
        arm: await Device(replica, clock, players_in(replica, arm)[0]).sync(otherGenomeCount=2)
        for arm in ("control", "gentle")
    }
    assert [answer["rules"]["arm"] for answer in answers.values()] == list(answers)
    assert answers["gentle"]["rules"]["director"]["targets"] == [0.9]
    assert ["pools" in a for a in answers.values()] == [False, True]
    assert ["adapts" in a["rules"] for a in answers.values()] == [False, True]
    assert [arm["player_count"] for arm in (await arms(replica)).values()] == [1, 0, 1]


async def test_late_offline_play_lands_on_the_day_that_it_was_played(replica, clock):
    (player,) = players_in(replica, "usual")
    phone, tablet = (Device(replica, clock, player, name=name) for name in ("phone", "tablet"))
    phone.play("LOST", age_s=DAY_S)  # From before the experiment.
    await phone.sync()
    clock.now += 1.5 * DAY_S
    tablet.play("WON")
    clock.now += 6 * DAY_S
    tablet.play("WON")
    clock.now += 10 * DAY_S
    phone.play("WON")
    await phone.sync()
    await tablet.send(replica)
    await tablet.sync()
    expected = {"day_1_return": 1, "day_7_return": 1, "encounters_per_player": 3, "win_rate": 1}
    assert (await figures(replica, "usual")).items() >= expected.items()


async def test_a_repeat_finishes_the_count_of_a_replica_that_died(replica, clock, monkeypatch):
    host, guest, alone = players_in(replica, "usual", 3)
    device = Device(replica, clock, alone)
    device.play("WON")

    async def calls():
        begun = await replica.call("BeginEncounter", player=host, teammates=[guest], request_id="r")
        counts = (await arms(replica))["usual"]["player_count"]
        await device.send(replica)
        return begun["encounter_id"], counts

    async def die(*_):
        """The player's record is written, and the row is not."""

    with monkeypatch.context() as patch:
        for module in (changes, synced_encounters):
            patch.setattr(module, "store_row", die)
        encounter_id, count = await calls()
        assert count == 0
    assert (await calls())[1] == 2
    ending = {"player": host, "encounter_id": encounter_id, "result": "RESULT_WON"}
    with monkeypatch.context() as patch:
        patch.setattr(changes, "store_row", die)
        await replica.call("EndEncounter", **ending)
    for _ in range(2):
        await replica.call("EndEncounter", **ending)
    usual = await figures(replica, "usual")
    assert (usual["player_count"], usual["encounters_per_player"]) == (3, 1)


@pytest.mark.slow
async def test_killing_a_replica_changes_no_count(
    start_server, start_replica, redis_server, tmp_path
):
    (file := tmp_path / "game.toml").write_text(text_of())
    doomed = start_server(redis_server.url, games=[file])
    survivor = await start_replica(redis_server.url, games=[])
    ended = []

    async def play(player, through):
        async def call(method, **fields):
            try:
                return await through.call(method, player=player, **fields)
            except RefusedError:
                return await survivor.call(method, player=player, **fields)

        for turn in range(6):
            begun = await call("BeginEncounter", request_id=str(turn))
            await call("EndEncounter", encounter_id=begun["encounter_id"], result="RESULT_WON")
            ended.append(begun["arm"])
            if len(ended) == 200:
                doomed.kill()

    async with survivor.through(doomed.grpc) as through:
        await asyncio.gather(*(play(f"p{number}", through) for number in range(40)))
    found = await arms(survivor)
    assert {name: 6 * arm["player_count"] for name, arm in found.items()} == Counter(ended)
    assert {arm["encounters_per_player"]["value"] for arm in found.values()} == {6}


async def test_adopting_an_arm_ends_the_experiment_and_keeps_its_readout(replica, clock):
    (player,) = players_in(replica, "control")
    await replica.play("WON", player)
    for fields, words in [
        ({"arm": "gentel"}, 'Did you mean "gentle"'),
        ({"arm": "gentle", "experiment": "old"}, "STALE_REVISION"),
    ]:
        with pytest.raises(RefusedError, match=words):
            await replica.call("AdoptArm", **fields)
    clock.now += 3 * DAY_S
    assert (await replica.call("AdoptArm", arm="gentle"))["summary"]["revision"] == 2
    assert (await replica.play("WON", player))["arm"] == ""
    assert replica.engine.games.direction("forest").target_win_rate == 0.9
    with pytest.raises(RefusedError, match="has no experiment"):
        await replica.call("AdoptArm", arm="gentle")

    clock.now += 30 * DAY_S
    await replica.call("PutGame", text=text_of(name="second"))
    await replica.play("WON", player)
    readout = await replica.call("GetReadout", experiment="launch")
    assert (readout["experiments"], readout["verdict"]) == (
        ["launch", "second"],
        "It ended too early to tell.",
    )
    control = readout["arms"][0]
    assert control["encounters_per_player"]["value"] == control["day_1_return"]["player_count"] == 1
    assert control["day_7_return"]["player_count"] == 0
    assert sum(arm["player_count"] for arm in (await arms(replica)).values()) == 1


async def test_an_edit_says_what_it_does_to_the_experiment(replica):
    for text, words in [
        (text_of(0.1, 0.1, 0.8), ""),
        (text_of().replace("0.9,", "0.85,"), 'The settings change for "gentle"'),
        (text_of().replace("gentle =", "soft ="), 'Arm "gentle" is gone'),
        (FOREST_TEXT, 'Experiment "launch" ends'),
    ]:
        warnings = (await replica.call("CheckGame", text=text))["warnings"]
        assert [each[: len(words)] for each in warnings] == [words] * bool(words)
    renamed = await replica.call("CheckGame", text=text_of().replace("control =", "base ="))
    assert renamed["warnings"][1] == 'Arms will be compared with "base", not with "control".'


async def test_going_back_to_an_earlier_experiment_keeps_what_it_had_found(replica, clock):
    (player,) = players_in(replica, "usual")
    for name, days in (("launch", 7.5), ("launch", 1), ("second", 1), ("launch", 0)):
        await replica.call("PutGame", text=text_of(name=name))
        await replica.play("WON", player)
        clock.now += days * DAY_S
    usual = await figures(replica, "usual")
    assert (usual["player_count"], usual["day_7_return"]) == (1, 1)


async def test_a_deleted_player_is_not_counted_but_one_whom_retention_took_is(replica, clock):
    deleted, reset, idle = players_in(replica, "usual", 3)
    for player in (deleted, reset, idle):
        await replica.play("WON", player)
    await replica.call("DeletePlayer", player=deleted)
    await replica.call("ResetPlayer", player=reset)
    await replica.play("WON", reset)
    clock.now += 9 * DAY_S
    assert await replica.engine.sweeper.sweep_if_due(2)
    assert (await arms(replica))["usual"]["day_7_return"]["player_count"] == 2


async def test_a_restore_keeps_the_players_who_came_after_the_export(
    replica, start_replica, monkeypatch
):
    monkeypatch.setattr(participants, "bucket_name", lambda experiment, _: f"0 {experiment}")
    early, late = players_in(replica, "usual", 2)
    await replica.play("WON", early)
    data = await export(replica)
    async for keys in walk(replica.store, Scope("forest", kind=PARTICIPANTS.name)):
        await replica.store.delete(keys)
    await replica.play("WON", late)
    await import_(replica, data, restore=True)
    assert (await arms(replica))["usual"]["player_count"] == 2


async def test_a_restore_keeps_the_shares_that_later_players_entered_under(replica, clock):
    data = await export(replica)
    clock.now += 10
    await replica.call("PutGame", text=text_of(0.1, 0.1, 0.8))
    played = Counter([(await replica.play("WON", f"p{n}"))["arm"] for n in range(12)])
    await import_(replica, data, restore=True)
    counts = {name: arm["player_count"] for name, arm in (await arms(replica)).items()}
    assert Counter(counts) == played


async def test_a_reader_may_read_but_not_adopt(start_replica):
    replica = await start_replica(games=[text_of()], keys=[ADMIN_KEY])
    token = await replica.token("reader")
    assert (await replica.call("GetReadout", token))["experiment"] == "launch"
    for method, key in (("AdoptArm", token), ("GetReadout", await replica.token("game"))):
        with pytest.raises(RefusedError, match="NOT_ALLOWED"):
            await replica.call(method, key)


async def test_the_control_is_not_held_against_the_target(replica):
    await replica.play("LOST", players_in(replica, "control")[0])
    await replica.play("WON", players_in(replica, "usual")[0])
    await replica.engine.flush()
    (period,) = (await replica.call("GetGameInsight"))["director"]["periods"]
    assert (period["encounter_count"], period["win_rate"]) == (1, 1)
