"""Fills a store with records that have been played for a while, without making the calls."""

from __future__ import annotations

import random

from evenmatch_client import Fate, Outcome, Result
from evenmatch_lab.bench.load.work import owner, score_of
from evenmatch_service.app.encounters import PLAYER, PlayerName
from evenmatch_service.app.populations import POPULATION, PopulationName
from evenmatch_service.game.definition import Game
from evenmatch_service.local import LocalClient
from evenmatch_service.store.contract import Key, Snapshot, Store, Write
from evenmatch_sim.arena import GAME, SPECIES

OPEN_AGENTS = 20
_ENCOUNTER_COUNT = 60
_RECORDS_IN_COMMIT = 200


def played_population(game: Game, death_count: int) -> bytes:
    service, rng = LocalClient(game, seed=1), random.Random(1)
    living = service.spawn(SPECIES, "p", count=OPEN_AGENTS)
    for _ in range(death_count // 10):
        scores = {agent.id: score_of(agent.traits["health"], rng) for agent in living[:10]}
        outcomes = [Outcome(i, Fate.DIED, {"damage_dealt": score}) for i, score in scores.items()]
        service.report(SPECIES, "p", outcomes)
        living = living[10:] + service.spawn(SPECIES, "p", count=10)
    return service.stored(PopulationName(GAME, SPECIES, "p").key, POPULATION)


def played_player(game: Game) -> bytes:
    service, rng = LocalClient(game, seed=1), random.Random(1)
    for _ in range(_ENCOUNTER_COUNT):
        encounter = service.begin_encounter("p", content="map 0")
        result = Result.WON if rng.random() < encounter.win_chance else Result.LOST
        service.end_encounter("p", encounter.id, result, margin=rng.random())
    return service.stored(PlayerName(GAME, "p").key, PLAYER)


async def copy_into(store: Store, kind: str, group: str, size: int, data: bytes) -> None:
    """Gives each of the group's first `size` owners this record, unless they have one."""
    name = SPECIES if kind == "population" else ""
    for start in range(0, size, _RECORDS_IN_COMMIT):
        numbers = range(start, min(start + _RECORDS_IN_COMMIT, size))
        keys = [Key(GAME, owner(group, number), kind, name) for number in numbers]
        await store.commit([Write(key, None, Snapshot.new(data)) for key in keys])
