import asyncio

import pytest

from evenmatch_service.engine.engine import Engine
from evenmatch_service.engine.play.populations import PopulationName
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.game.parsing import parse_game
from evenmatch_service.ids import Status
from evenmatch_service.store.contract import Snapshot, Write
from evenmatch_service.store.urls import open_store
from tests.support.games import FOREST, FOREST_TEXT
from tests.support.populations import died

WOLVES = PopulationName("forest", "wolf", "player")


def replica(store, game=FOREST, seed=1):
    return Engine(game, store=store, seed=seed).populations


async def test_a_repeated_spawn_gets_the_first_answer_on_any_replica(store):
    here, there = replica(store), replica(store, seed=2)
    first, beside = await asyncio.gather(*(here.spawn(WOLVES, 3, 0.3, "r") for _ in range(2)))
    await here.spawn(WOLVES)
    assert first == beside == await there.spawn(WOLVES, 3, 0.3, "r")
    assert (await here.summary(WOLVES)).open_count == 4


@pytest.mark.parametrize(("count", "level"), [(2, 0.3), (3, 0.31), (3, None)])
async def test_a_request_id_with_other_arguments_is_refused(store, count, level):
    populations = replica(store)
    await populations.spawn(WOLVES, 3, 0.3, "r")
    before = await store.load([WOLVES.key])
    with pytest.raises(RefusalError, match="request_id") as caught:
        await populations.spawn(WOLVES, count, level, "r")
    assert caught.value.reason is Reason.REQUEST_ID_REUSED
    assert await store.load([WOLVES.key]) == before


async def test_a_repeat_spawns_afresh_once_an_agent_of_its_answer_is_closed(store):
    populations = replica(store)
    first = await populations.spawn(WOLVES, 2, request_id="r")
    await populations.report(WOLVES, [died(first[0])])
    second = await populations.spawn(WOLVES, 2, request_id="r")
    assert len({agent.id for agent in first + second}) == 4
    assert await populations.spawn(WOLVES, 2, request_id="r") == second


async def test_reading_and_unknown_reports_create_nothing(store):
    populations, stranger = replica(store), WOLVES._replace(population="stranger")
    (agent,) = await populations.spawn(WOLVES)
    assert (await populations.summary(stranger)).families == ()
    assert (await populations.report(stranger, [died(agent)]))[0].status is Status.UNKNOWN_ID
    assert await store.load([stranger.key]) == [None]


async def test_a_report_from_before_a_reset_is_unknown_and_ids_are_not_reused(redis_server):
    store = open_store(redis_server.url)
    populations = replica(store)
    (old,) = await populations.spawn(WOLVES)
    redis_server.client.flushall()
    (new,) = await populations.spawn(WOLVES)
    assert new.id != old.id
    assert (await populations.report(WOLVES, [died(old)]))[0].status is Status.UNKNOWN_ID
    assert (await populations.summary(WOLVES))[1:3] == (1, 0)
    await store.close()


@pytest.mark.parametrize("species", FOREST.species)
async def test_the_same_seed_and_calls_give_the_same_traits_across_restarts(tmp_path, species):
    async def run(file, seed, restart, population="player"):
        store, name = open_store(f"sqlite:///{tmp_path / file}"), ("forest", species, population)
        populations, seen = replica(store, seed=seed), []
        for turn in range(12):
            populations = replica(store, seed=seed) if restart else populations
            agents = await populations.spawn(PopulationName(*name), 4, turn / 12)
            await populations.report(PopulationName(*name), [died(a, turn) for a in agents[1:]])
            seen.append([agent[1:] for agent in agents])
        await store.close()
        return seen

    yesterday = await run("a", 5, restart=False)
    assert await run("b", 5, restart=True) == yesterday
    assert await run("c", 6, restart=False) != yesterday
    assert await run("d", 5, restart=False, population="other") != yesterday


async def test_an_edited_game_keeps_what_was_learned_and_its_open_agents(store):
    before = replica(store)
    agents = await before.spawn(WOLVES, 40)
    best = max(agents[1:], key=lambda agent: agent.traits["attack"])
    await before.report(WOLVES, [*(died(a) for a in agents[1:] if a != best), died(best, 1000)])
    text = FOREST_TEXT.replace('["fire", "ice", "shock"]', '["shock", "mud", "fire", "ice"]')
    text = text.replace('"health", "attack"', '"attack", "health"')
    text = text.replace("caution_m =", "size = { range = [1, 3] }\ncaution_m =")
    after = replica(store, parse_game(text.encode(), "edited"))

    stored = await store.load([WOLVES.key])
    leader = max((await after.summary(WOLVES)).families, key=lambda family: family.mean_fitness)

    assert leader.representative.traits == best.traits | {"size": 2}
    assert leader.representative.choices == best.choices
    assert await store.load([WOLVES.key]) == stored
    assert (await after.report(WOLVES, [died(agents[0])]))[0].status is Status.RECORDED


async def test_a_damaged_record_is_left_alone_and_harms_only_its_owner(store):
    damaged = Snapshot.new(b"\x01 not a population")
    await store.commit([Write(WOLVES.key, None, damaged)])
    populations = replica(store)
    refused, spawned = await asyncio.gather(
        populations.spawn(WOLVES),
        populations.spawn(WOLVES._replace(population="other")),
        return_exceptions=True,
    )
    assert refused.reason is Reason.RECORD_UNREADABLE
    assert len(spawned) == 1
    assert await store.load([WOLVES.key]) == [damaged]
