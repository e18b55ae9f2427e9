"""Sharing between populations, through a real store."""

import numpy as np

from evenmatch_service.engine.engine import Engine
from evenmatch_service.engine.play.populations import PopulationName
from evenmatch_service.game.parsing import parse_game
from evenmatch_service.local import LocalClient
from evenmatch_service.store.contract import NOBODY, Key, Snapshot, Write
from tests.support.games import FOREST, FOREST_TEXT
from tests.support.populations import died

SHARED = Key("forest", NOBODY, "shared", "crow")


def replica(store, crow=""):
    text = FOREST_TEXT.replace("[species.crow]", f"[species.crow]\n{crow}")
    return Engine(parse_game(text.encode(), ""), store=store, seed=1).populations


def crows(player):
    return PopulationName("forest", "crow", player)


async def play(populations, *players, trait="speed", wave_count=12):
    for name in map(crows, players):
        for _ in range(wave_count):
            agents = await populations.spawn(name, 10)
            await populations.report(name, [died(agent, agent.traits[trait]) for agent in agents])
        await populations.summary(name)  # Comes after the last fold.


async def first_spawns(populations, player="newcomer"):
    return [agent.traits for agent in await populations.spawn(crows(player), 50)]


def mean_speed(traits):
    return np.mean([agent["speed"] for agent in traits])


VETERANS = [f"veteran-{n}" for n in range(5)]


async def test_a_newcomer_on_any_replica_starts_from_what_worked(store):
    cold = await first_spawns(replica(store), "first")
    await play(replica(store), *VETERANS)
    assert mean_speed(cold) < 5.5
    assert mean_speed(await first_spawns(replica(store))) > 7
    assert b"veteran" not in (await store.load([SHARED]))[0].data


async def test_one_players_reports_cannot_steer_a_newcomer(store):
    await play(replica(store), "cheat", trait="stealth", wave_count=60)
    undisturbed = LocalClient(FOREST, seed=1).spawn("crow", "newcomer", count=50)
    assert await first_spawns(replica(store)) == [agent.traits for agent in undisturbed]


async def test_a_species_can_turn_sharing_off(store):
    await play(replica(store, "sharing = false"), *VETERANS)
    assert await store.load([SHARED]) == [None]
    await play(replica(store), *VETERANS, wave_count=10)
    assert mean_speed(await first_spawns(replica(store, "sharing = false"))) < 5.5


async def test_templates_come_first_even_with_a_head_start(store):
    await play(replica(store), *VETERANS)
    sneaks = await first_spawns(replica(store, "templates = [{ stealth = 8 }]"))
    assert all(agent["stealth"] > agent["speed"] for agent in sneaks)


async def test_no_call_depends_on_the_shared_record(store):
    damaged = Snapshot.new(b"\x01 damaged")
    await store.commit([Write(SHARED, None, damaged)])
    populations = replica(store)
    await play(populations, "player")
    assert (await populations.summary(crows("player"))).scored_count == 120
    assert await store.load([SHARED]) == [damaged]


async def test_a_change_of_selection_keeps_the_leading_families_and_open_agents(store):
    await play(replica(store), "player")
    (agent,) = await replica(store).spawn(crows("player"))
    leader = (await replica(store).summary(crows("player"))).families[0].representative

    edited = replica(store, 'selection = "thesis"')

    census = await edited.summary(crows("player"))
    assert leader in [family.representative for family in census.families]
    assert census.growth_rate == 2
    await edited.report(crows("player"), [died(agent)])
    assert (await replica(store).summary(crows("player")))[1:3] == (0, 121)
