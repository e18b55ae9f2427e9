"""SpawnWave, with a store under it and an operator around it."""

import asyncio
import math
from collections import Counter

import pytest

from evenmatch_service.engine.engine import Engine
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.engine.play.populations import PopulationName
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.evolution.outcomes import Fate, Outcome
from evenmatch_service.evolution.waves.mix import REPEATABLE_WAVES
from evenmatch_service.records.registry import MIX
from evenmatch_service.server.metrics.page import Metrics
from evenmatch_service.store.contract import Scope, StoreUnavailableError
from tests.support.games import FOREST
from tests.support.records import listed
from tests.support.replicas import export, import_
from tests.support.waves import horde, horde_text

COSTS = {"bat": 1, "wolf": 2, "ogre": 5}
EVEN = pytest.approx(1 / 3, abs=0.06)
MOST = pytest.approx(0.6, abs=0.06)


async def play(engine, best=None, wave_count=4, costs=COSTS):
    """Each species' share. With no best species, nothing is reported."""
    shares = Counter()
    for _ in range(wave_count):
        agents = await engine.spawn_wave("forest", "p", 30)
        for species in {agent.species for agent in agents}:
            ids = [agent.id for agent in agents if agent.species == species]
            shares[species] += len(ids) * costs[species] / 30 / wave_count
            stats = [("score", COSTS.get(species, 1) * (2 if species == best else 1))]
            outcomes = [Outcome(each, Fate.DIED, stats) for each in ids if best]
            await engine.report("forest", species, "p", outcomes)
    return shares


@pytest.fixture
async def engine():
    """Wolves have done best so far."""
    engine = Engine(horde(**COSTS, crow=None, more="[director]"), seed=1)
    await play(engine, "wolf")
    return engine


async def test_a_wave_has_only_species_with_a_cost_at_the_level_asked(engine):
    agents = await engine.spawn_wave("forest", "p", 100, level=1)
    assert {agent.species for agent in agents} == set(COSTS)
    assert max(agent.traits["speed"] for agent in agents) > 9


@pytest.mark.parametrize(
    ("arguments", "reason", "words"),
    [
        ({"budget": 0.99}, Reason.FIELD_INVALID, 'budget 0.99 buys nothing.*"bat"'),
        ({"budget": 0}, Reason.FIELD_INVALID, "budget"),
        ({"budget": -5}, Reason.FIELD_INVALID, "budget"),
        ({"budget": math.nan}, Reason.FIELD_INVALID, "budget"),
        ({"budget": math.inf}, Reason.FIELD_INVALID, "budget"),
        ({"budget": 257}, Reason.LIMIT_EXCEEDED, "budget.* 256 agents"),
        ({"budget": 1e308}, Reason.LIMIT_EXCEEDED, "budget"),
        ({"level": math.nan}, Reason.FIELD_INVALID, "level"),
        ({"population": ""}, Reason.FIELD_REQUIRED, "population"),
        ({"request_id": "x" * 257}, Reason.LIMIT_EXCEEDED, "request_id"),
    ],
)
async def test_a_bad_call_names_its_field_and_stores_nothing(arguments, reason, words):
    engine = Engine(horde(**COSTS))
    with pytest.raises(RefusalError, match=words) as refusal:
        await engine.spawn_wave("forest", **{"population": "p", "budget": 9} | arguments)
    assert refusal.value.reason is reason
    assert await listed(engine.store, Scope("forest")) == []


async def test_a_game_without_costs_is_told_so():
    with pytest.raises(RefusalError, match=r"budget buys nothing.* has a cost"):
        await Engine(FOREST).spawn_wave("forest", "p", 10)


async def test_replicas_give_one_wave_for_one_request_id(store_url):
    game = horde(**COSTS)
    async with Engine(game, store=store_url) as one, Engine(game, store=store_url) as other:
        calls = (e.spawn_wave("forest", "p", 30, request_id="r") for e in (one, other) * 3)
        first, *repeats = await asyncio.gather(*calls)
        await play(one, "ogre")
        repeats.append(await other.spawn_wave("forest", "p", 30, request_id="r"))
        assert repeats == [first] * 6
        assert (await other.get_population("forest", "ogre", "p")).open_count == 2
        assert (await play(other))["ogre"] == MOST
        for budget, level in ((31, None), (30, 0.5)):
            with pytest.raises(RefusalError, match="first used with budget 30"):
                await one.spawn_wave("forest", "p", budget, level=level, request_id="r")


async def test_a_repeat_finishes_a_wave_that_was_cut_short(store_url, monkeypatch):
    game = horde(**COSTS)
    async with Engine(game, store=store_url) as one, Engine(game, store=store_url) as other:
        await play(one, "wolf")
        commit = one.store.commit

        async def die_after_the_bats(writes):
            if all(write.key.kind != "population" for write in writes):
                return await commit(writes)
            await commit([write for write in writes if write.key.name == "bat"])
            raise StoreUnavailableError("gone")

        async def open_counts():
            return {s: (await other.get_population("forest", s, "p")).open_count for s in COSTS}

        monkeypatch.setattr(one.store, "commit", die_after_the_bats)
        with pytest.raises(RefusalError):
            await one.spawn_wave("forest", "p", 30, request_id="r")
        monkeypatch.undo()
        begun = await open_counts()
        assert (begun["bat"] > 0, begun["wolf"]) == (True, 0)

        wave = await other.spawn_wave("forest", "p", 30, request_id="r")
        assert sum(COSTS[agent.species] for agent in wave) == 30
        assert Counter(await open_counts()) == Counter(agent.species for agent in wave)
        assert (await open_counts())["bat"] == begun["bat"]


async def test_a_request_id_is_not_confused_with_a_plain_spawns(engine):
    plain = await engine.spawn("forest", "bat", "p", request_id="r")
    assert plain[0] not in await engine.spawn_wave("forest", "p", 30, request_id="r")


@pytest.mark.parametrize("how", ["adapt = false", "switch"])
async def test_without_adaptation_waves_are_even_and_teach_nothing(engine, how):
    game = engine.games.game("forest")
    if how == "switch":
        engine.games.serve(game, use_defaults=True)
    else:
        engine.games.serve(horde(**COSTS, more=f"[director]\n{how}"))
    assert await play(engine, "bat", 15) == dict.fromkeys(COSTS, EVEN)
    engine.games.serve(game)
    assert (await play(engine))["wolf"] == MOST


async def test_waves_give_way_with_evolution(engine):
    await engine.populations.set_evolution_share("forest", "p", 0.0)
    assert (await play(engine))["wolf"] == EVEN


@pytest.mark.parametrize("frozen", [list(COSTS), ["wolf"]])
async def test_a_frozen_population_keeps_its_standing(engine, frozen):
    for species in frozen:
        await engine.controls.freeze_population(PopulationName("forest", species, "p"), True)
    assert (await play(engine, "bat" if len(frozen) > 1 else "none", 20))["wolf"] == MOST


async def test_a_reset_population_loses_its_standing(engine):
    await engine.controls.reset_population(PopulationName("forest", "wolf", "p"))
    assert (await play(engine))["wolf"] == EVEN
    assert (await play(engine, "wolf", 12))["wolf"] == MOST


async def test_edits_take_effect_at_once_and_keep_what_was_learned(engine):
    first = await engine.spawn_wave("forest", "p", 30, request_id="r")
    costs = {"bat": 1, "wolf": 2, "imp": 3}
    engine.games.serve(horde(**costs))
    repeat = await engine.spawn_wave("forest", "p", 30, request_id="r")
    assert repeat == [agent for agent in first if agent.species != "ogre"]
    shares = await play(engine, costs=costs)
    assert (shares["wolf"], shares["imp"] > 0.1) == (MOST, True)

    engine.games.serve(horde(**(costs := {"bat": 1, "wolf": 10, "ogre": 10})))
    assert (await play(engine, wave_count=10, costs=costs))["bat"] == MOST


async def test_the_largest_scores_leave_records_that_open(store_url):
    async with Engine(horde(**COSTS), store=store_url) as engine:
        for sign in (1, -1, 1):
            agents = await engine.spawn_wave("forest", "p", 30)
            stats = [("score", sign * 1.7e308)]
            bats = [Outcome(a.id, Fate.DIED, stats) for a in agents if a.species == "bat"]
            await engine.report("forest", "bat", "p", bats)
        assert sum((await play(engine)).values()) == pytest.approx(1)


async def test_the_record_of_a_mix_stops_growing(engine):
    for n in range(3 * REPEATABLE_WAVES):
        await engine.spawn_wave("forest", "p", 30, level=0.5, request_id=f"{n:0256}")
        await play(engine, "wolf", 1)
    (snapshot,) = await engine.store.load([MIX.key("forest", "p")])
    assert len(snapshot.data) < 4000


async def test_a_mix_is_exported_kept_while_in_use_and_deleted_with_its_player(
    start_replica, clock, tmp_path
):
    replica = await start_replica(games=[horde_text(**COSTS)])
    await play(replica.engine, "wolf")
    other = await start_replica(f"sqlite:///{tmp_path / 'other.db'}", games=())
    await import_(other, await export(replica))
    assert (await play(other.engine))["wolf"] == MOST
    await other.engine.controls.delete_player(PlayerName("forest", "p"))
    assert await listed(other.store, Scope("forest", "p")) == []

    clock.now += 40 * 86400
    await replica.spawn("p", "bat")
    assert await replica.engine.sweeper.sweep_if_due(30) == 0
    clock.now += 40 * 86400
    assert await replica.engine.sweeper.sweep_if_due(30) == len(COSTS) + 1


async def test_the_metrics_count_each_wave_once():
    engine = Engine(horde(bat=2, ogre=4))
    metrics = Metrics(engine)
    assert b'evenmatch_wave_spent_total{game="forest",species="ogre"} 0.0' in metrics.page()
    for _ in range(2):
        await engine.spawn_wave("forest", "p", 17, request_id="r")
    lines = metrics.page().decode().splitlines()
    assert {line for line in lines if line.startswith("evenmatch_wave")} == {
        'evenmatch_waves_total{game="forest"} 1.0',
        'evenmatch_wave_budget_total{game="forest"} 17.0',
        'evenmatch_wave_spent_total{game="forest",species="bat"} 8.0',
        'evenmatch_wave_spent_total{game="forest",species="ogre"} 8.0',
    }


async def test_what_the_costs_force_on_one_species_does_not_starve_the_small_shares():
    """Only a wave with one ogre spends all of 21."""
    costs, spent = {"bat": 2, "wolf": 4, "bear": 6, "ogre": 9}, Counter()
    engine = Engine(horde(**costs), seed=1)
    for wave in range(40):
        for agent in await engine.spawn_wave("forest", "p", 21):
            spent[agent.species] += costs[agent.species] * (wave >= 20) / (20 * 21)
            stats = [("score", costs[agent.species] * (2 if agent.species == "bat" else 1))]
            await engine.report("forest", agent.species, "p", [Outcome(agent.id, Fate.DIED, stats)])
    assert (min(spent.values()) >= 0.05, spent["bat"] >= 0.39) == (True, True), spent
