"""What the console shows is what happened."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenmatch_service.engine.engine import Engine
from evenmatch_service.engine.insight import activity as pulse
from evenmatch_service.evolution import history
from evenmatch_service.evolution.history import History
from evenmatch_service.game.definition import Game
from evenmatch_service.records import registry
from tests.support.games import FOREST_TEXT, plain_species
from tests.support.populations import died
from tests.support.records import damage
from tests.support.replicas import RefusedError


async def game_insight(*replicas):
    for each in replicas:
        await each.engine.flush()
    return await replicas[0].call("GetGameInsight")


async def test_a_new_game_has_its_definition_and_no_data(start_replica):
    replica = await start_replica()
    insight = await game_insight(replica)
    director = insight["director"]
    assert (director["periods"], director["contents"], director["player_count"]) == ([], [], 0)
    chances = [point["win_chance"] for point in director["curve"]]
    assert chances == sorted(chances, reverse=True)
    traits = {(t["name"], t["option"]): t for t in insight["species"][0]["traits"]}
    assert (traits["health", ""]["range"], traits["health", ""]["rivals"]) == (
        [40, 200],
        ["attack"],
    )
    assert traits["element", "ice"]["even_position"] == 1 / 3
    await replica.play("WON")
    await game_insight(replica)
    await damage(replica.store, registry.ACTIVITY.key("forest"))
    assert (await game_insight(replica))["director"]["periods"] == []


async def test_a_games_insight_adds_up_all_replicas(start_replica, monkeypatch):
    monkeypatch.setattr("evenmatch_service.engine.play.learning.FRESH_S", -1)
    here, there = await start_replica(), await start_replica()
    for turn in range(12):
        await here.play("LOST", "weak", content="boss")
        await there.play("WON", "strong", content="tutorial", max_opponent_level=0.1)
        await there.play("LOST" if turn % 4 == 0 else "WON", "middling")
    await here.play("CANCELLED", "newcomer")
    speeds = [a["traits"][0]["value"] for r in (here, there) for a in await r.spawn(count=30)]
    wolves = await here.spawn(species="wolf", count=40)
    insight = await game_insight(here, there)
    director, periods = insight["director"], insight["director"]["periods"]
    assert sum(p["encounter_count"] for p in periods) == director["learned_encounter_count"] == 36
    assert sum(p["encounter_count"] * p["win_rate"] for p in periods) == pytest.approx(21)
    assert [director[f"{n}_count"] for n in ("player", "too_hard", "too_easy")] == [3, 1, 1]
    boss, tutorial = sorted(director["contents"], key=lambda content: content["name"])
    assert (boss["encounter_count"], boss["win_rate"], tutorial["win_rate"]) == (12, 0, 1)
    assert boss["extra_level"] > tutorial["extra_level"]
    wolf, crow = insight["species"]
    positions = [period["position"] for period in crow["traits"][0]["periods"]]
    assert 1 + 8 * np.mean(positions) == pytest.approx(np.mean(speeds), abs=1e-4)
    (fire,) = (t["periods"][0]["position"] for t in wolf["traits"] if t["option"] == "fire")
    assert fire == sum(w["choices"][0]["choice"] == "fire" for w in wolves) / 40


@pytest.mark.parametrize(
    ("usual", "unusual", "side"), [("WON", "LOST", "too_easy"), ("LOST", "WON", "too_hard")]
)
async def test_one_unusual_content_does_not_put_a_player_beyond_the_other_end(
    start_replica, usual, unusual, side
):
    replica = await start_replica()
    for _ in range(20):
        await replica.play(unusual, content="odd")
        for content in ("", "", "", "", "plain", "plain", "plain"):
            await replica.play(usual, content=content)
        replica.engine.learners.flush()
        await game_insight(replica)
    begun = await replica.call("BeginEncounter", player="p", content="odd")
    assert begun["saturated"]
    counted = f'encounters_total{{game="forest",saturated="{side}"}} '.encode()
    before = replica.replica.metrics.page().partition(counted)[2].split()[0]
    await replica.call("BeginEncounter", player="p", content="odd", opponent_level=0.5)
    assert (
        float(replica.replica.metrics.page().partition(counted)[2].split()[0]) == float(before) + 1
    )
    assert (begun["win_chance"] < 0.7) == (unusual == "LOST")
    assert (await game_insight(replica))["director"][f"{side}_count"] == 1


@pytest.mark.parametrize(
    ("old", "new", "edited"),
    [
        ('"shock"]', '"shock", "mud"]', {"element"}),
        (', "shock"]', "]", {"element"}),
        (
            '"health", "attack"]',
            '"health", "attack", "caution_m"]',
            {"health", "attack", "caution_m"},
        ),
        ("[5, 40]", "[5, 50]", {"attack"}),
        ("[5, 40], scale = [0.5, 1.5]", "[5, 40], scale = [1, 2]", set()),
    ],
)
async def test_history_with_another_range_options_or_rivals_is_left_out(
    start_replica, old, new, edited
):
    replica = await start_replica()
    await replica.evolve(species="wolf", wave_count=10)
    await game_insight(replica)
    await replica.call("PutGame", text=FOREST_TEXT.replace(old, new))
    traits = (await game_insight(replica))["species"][0]["traits"]
    assert [not trait["periods"] for trait in traits] == [t["name"] in edited for t in traits]


async def test_periods_never_run_backwards_when_news_comes_late(start_replica, clock):
    replica, end_times = await start_replica(), []
    for step_s in (0, -5):
        clock.now += step_s
        await replica.play("WON")
        end_times.append((await game_insight(replica))["director"]["periods"][-1]["end_time"])
    assert end_times[0] == end_times[1]


async def test_periods_are_outdated_by_an_edit_of_any_target(start_replica):
    replica = await start_replica()

    async def outdated_after(text):
        await replica.call("PutGame", text=text)
        await replica.play("WON")
        return [
            each["is_outdated"] for each in (await game_insight(replica))["director"]["periods"]
        ]

    assert await outdated_after(FOREST_TEXT) == [False]
    assert await outdated_after(FOREST_TEXT.replace("[3, 12]", "[2, 12]")) == [False]
    begun = await replica.call("BeginEncounter", player="slow")
    lowered = FOREST_TEXT.replace("= 0.7", "= 0.5")
    assert await outdated_after(lowered) == [True, False]
    ending = {"encounter_id": begun["encounter_id"], "result": "RESULT_WON"}
    await replica.call("EndEncounter", player="slow", **ending)
    assert (await game_insight(replica))["director"]["periods"][-1]["target_win_rate"] == 0.5
    own = lowered + "[contents.wall]\ntarget_win_rate = 0.3"
    assert await outdated_after(own) == [True, True, False]


async def test_a_fall_in_skill_is_measured_until_its_player_is_deleted(start_replica):
    replica = await start_replica("memory://")
    for turn in range(60):
        pressure = min(max(turn - 8, 0) / 50, 0.4)
        begun = await replica.call("BeginEncounter", player="p")
        result = "RESULT_WON" if begun["opponent_level"] < 0.45 - pressure else "RESULT_LOST"
        ending = {"encounter_id": begun["encounter_id"], "result": result}
        await replica.call("EndEncounter", player="p", **ending)
    director = (await game_insight(replica))["director"]
    assert director["seasoned_player_count"] == 1
    assert director["skill_change"] < -0.2
    own = (await replica.call("GetPlayerInsight", player="p"))["skill_change"]
    assert own == pytest.approx(director["skill_change"], abs=0.03)
    await replica.call("DeletePlayer", player="p")
    assert (await game_insight(replica))["director"]["seasoned_player_count"] == 0


async def test_a_games_pulse_is_bounded(start_replica, clock, monkeypatch):
    for name in ("PERIOD_COUNT", "KEPT_PLAYERS"):
        monkeypatch.setattr(pulse, name, 3)
    monkeypatch.setattr("evenmatch_service.server.handlers.contents.LATEST_COUNT", 3)
    monkeypatch.setattr(pulse, "_FEWEST_IN_PERIOD", 1)
    replica = await start_replica()
    for player in map(str, range(5)):
        for _ in range(6):
            await replica.play("WON", player, content=player)
        clock.now += 3600
        director = (await game_insight(replica))["director"]
    assert (len(director["periods"]), director["player_count"]) == (3, 3)
    assert [content["name"] for content in director["contents"]] == ["2", "3", "4"]


@pytest.mark.parametrize("way", ["ResetPlayer", "DeletePlayer", "retention"])
async def test_a_player_who_is_gone_no_longer_counts(start_replica, clock, way):
    replica = await start_replica()
    for _ in range(12):
        await replica.play("LOST", "gone")
    assert (await game_insight(replica))["director"]["too_hard_count"] == 1
    if way == "retention":
        clock.now += 2 * 86400
    for _ in range(6):
        await replica.play("WON", "stays")
    if way == "retention":
        await replica.engine.sweeper.sweep_if_due(1)
    else:
        await replica.play("LOST", "gone")
        other = await start_replica()
        await other.call(way, player="gone")
        await game_insight(other)  # The first replica's news of them comes after this.
    director = (await game_insight(replica))["director"]
    assert (director["player_count"], director["too_hard_count"]) == (1, 0)


async def test_a_players_recent_encounters_and_skill(start_replica):
    replica, rng, played = await start_replica(), np.random.default_rng(1), []
    for _ in range(60):
        begun = await replica.call("BeginEncounter", player="p", content="é" * 100)
        result = "RESULT_WON" if rng.logistic(0.7, 0.1) > begun["opponent_level"] else "RESULT_LOST"
        await replica.call(
            "EndEncounter", player="p", encounter_id=begun["encounter_id"], result=result
        )
        played.append((begun["opponent_level"], begun["win_chance"], result))
    await replica.play("CANCELLED")
    insight = await replica.call("GetPlayerInsight", player="p")
    *kept, cancelled = insight["encounters"]
    assert (cancelled["result"], cancelled["counted"]) == ("RESULT_CANCELLED", False)
    for past, (level, chance, result) in zip(kept, played[-39:], strict=True):
        assert (past["opponent_level"], past["win_chance"]) == pytest.approx(
            (level, chance), abs=1e-3
        )
        assert (past["result"], past["content"], "ally_level" in past) == (result, "é" * 40, False)
    skill = insight["skill"]
    assert skill["low_level"] < skill["level"] < skill["high_level"] < skill["low_level"] + 0.2
    assert skill["level"] == pytest.approx(0.7, abs=0.12)


@pytest.mark.parametrize("species", ["crow", "wolf"])
async def test_an_agent_is_explained_while_open_and_for_a_while_after(start_replica, species):
    replica = await start_replica()

    async def account(agent):
        return (await replica.call("GetAgent", population="p", agent_id=f" {agent['id']}\n"))[
            "account"
        ]

    await replica.evolve(species=species, wave_count=3)
    odds = [family["probability"] for family in (await replica.census(species=species))["families"]]
    (agent,) = await replica.spawn(species=species, level=0.3)
    found = await account(agent)
    assert (found["agent"], found["level"], found["spawn_number"]) == (agent, 0.3, 31)
    assert (found["species"], found["fate"], "fitness" in found) == (species, "FATE_ALIVE", False)
    assert min(abs(found["odds"] - each) for each in odds) < 1e-6
    await replica.report([agent], species=species)
    await replica.evolve(species=species, wave_count=3)
    closed = await account(agent)
    assert (closed["agent"], closed["fate"]) == (agent, "FATE_DIED")
    assert closed["fitness"] == pytest.approx(agent["traits"][0]["value"])
    assert closed["odds"] == pytest.approx(found["odds"], rel=1e-3)
    listed = await replica.call("GetPopulationInsight", species=species, population="p")
    assert (len(listed["agents"]), closed in listed["agents"]) == (32, True)

    await replica.call(
        "PutGame", text=FOREST_TEXT.replace("traits]", "traits]\nnew.range = [0, 1]")
    )
    assert (await account(agent))["agent"]["traits"] == agent["traits"]
    await replica.evolve(species=species, wave_count=1)
    with pytest.raises(RefusedError, match="no longer kept"):
        await account(agent)
    allowed = {"population": "p", "allow_forgotten": True}
    assert await replica.call("GetAgent", agent_id=agent["id"], **allowed) == {}
    with pytest.raises(RefusedError, match="no species of population"):
        await replica.call("GetAgent", agent_id="1-2", **allowed)


async def test_family_shares_are_those_of_the_spawns(start_replica):
    replica = await start_replica()
    families = [a["family"] for count in (3, 256, 40, 1) for a in await replica.spawn(count=count)]
    insight = await replica.call("GetPopulationInsight", species="crow", population="p")
    assert insight["periods"][-1]["last_spawn"] == 300
    for period in insight["periods"]:
        count, end = period["spawn_count"], period["last_spawn"]
        shares = {share["name"]: round(share["value"] * count) for share in period["shares"]}
        assert shares == Counter(families[end - count : end])


@given(st.lists(st.tuples(st.integers(0, 255), st.integers(1, 256)), min_size=1, max_size=40))
def test_shares_are_bounded_and_never_name_a_family_that_was_not_there(runs):
    past, keys = History(0, plain_species(1).layout), []
    for family, count in runs:
        keys += (batch := [bytes([family])] * count)
        past.spawned(batch)
    periods = past.periods()
    assert len(periods) <= history.PERIOD_COUNT + 1
    assert sum(period.spawn_count for period in periods) >= min(len(keys), 2048)
    for period in reversed(periods):
        keys, truth = keys[: -period.spawn_count], Counter(keys[-period.spawn_count :])
        assert Counter(period.counts) <= truth


async def test_a_history_stays_small_however_long_the_play():
    async with Engine(Game(name="g", species={"s": plain_species(7)})) as engine:
        for _ in range(400):
            agents = await engine.spawn("g", "s", "p", count=16)
            await engine.report("g", "s", "p", list(map(died, agents)))
            await engine.flush()
            (stored,) = await engine.store.load([registry.POPULATION_HISTORY.key("g", "p", "s")])
            assert len(stored.data) < 4000


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("range = [5, 40]", "range = [5]", "attack.range: found"),
        ("score = 1\nretired", 'score = "x"\nretired', "fitness.score: found"),
        (
            "[species.crow]",
            '[ species . "crow" ] # x\ntemplates = "t.toml"',
            "not among those sent",
        ),
        ("target_win_rate", "target_win_rat", "Did you mean"),
        ("[director.knobs]", "[director.knobs", "is not valid TOML"),
    ],
)
async def test_a_mistake_in_an_edit_has_its_line(start_replica, old, new, complaint):
    line = FOREST_TEXT[: FOREST_TEXT.index(old)].count("\n") + 1 + ("templates" in new)
    text = "\ufeff" + FOREST_TEXT.replace(old, new).replace("\n", "\r\n")
    (mistake,) = (await (await start_replica()).call("CheckGame", text=text))["mistakes"]
    assert (mistake["line"], complaint in mistake["message"]) == (line, True)


async def test_an_edit_shows_the_same_sample_agents_at_each_level(start_replica):
    checked = await (await start_replica()).call("CheckGame", text=FOREST_TEXT, seed=-3)
    low, middle, high = checked["samples"]
    assert [(s["level"], s["knobs"][0]["value"]) for s in (low, middle, high)] == [
        (0, 3),
        (0.5, 8),
        (1, 12),
    ]
    attacks = [s["species"][0]["agents"][0]["traits"][1]["value"] for s in (low, high)]
    assert attacks[1] == pytest.approx(3 * attacks[0])


async def test_a_games_insight_explains_family_names_and_a_fixed_level(start_replica):
    text = FOREST_TEXT.replace("[director]", "[director]\nopponent_level = 0.25")
    insight = await game_insight(await start_replica(games=[text]))
    assert insight["director"]["fixed_opponent_level"] == 0.25
    parts = insight["species"][0]["family_parts"]
    assert [{code["code"]: code["meaning"] for code in part["codes"]} for part in parts] == [
        {"He": "favours health", "At": "favours attack"},
        {"CaL": "high caution_m", "CaH": "low caution_m"},  # Its range runs downhill.
        {"ElFi": "element: fire", "ElIc": "element: ice", "ElSh": "element: shock"},
    ]


async def test_scores_and_parties_are_in_each_members_history(start_replica):
    replica = await start_replica()
    for ending in ({"result": "RESULT_SCORED", "score": 0.25}, {"result": "RESULT_CANCELLED"}):
        begun = await replica.call("BeginEncounter", player="p", teammates=["q", "r"])
        await replica.call("EndEncounter", player="p", encounter_id=begun["encounter_id"], **ending)
    await replica.play("WON", "q")
    past = (await replica.call("GetPlayerInsight", player="q"))["encounters"]
    shown = [(each.get("score"), each.get("counted_as"), each["party_size"]) for each in past]
    assert shown == [(0.25, 0.25, 3), (None, None, 3), (None, 1, 1)]
