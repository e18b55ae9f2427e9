"""Fills a store with records that have been played for a while, without making the calls."""

from __future__ import annotations

import random

from evenmatch_client import Fate, Outcome, Result
from evenmatch_lab.bench.load.work import owner, score_of
from evenmatch_service.game.definition import Game
from evenmatch_service.local import LocalClient
from evenmatch_service.store.contract import Key, Scope, Snapshot, Store, Write, walk
from evenmatch_sim.arena import GAME, SPECIES

OPEN_AGENTS = 20
_ENCOUNTER_COUNT = 60
_OWNERS_IN_COMMIT = 200


async def played_population(game: Game, death_count: int) -> dict[Key, bytes]:
    service, rng = _start(game), random.Random(1)
    living = service.spawn(SPECIES, "p", count=OPEN_AGENTS)
    for _ in range(death_count // 10):
        scores = {agent.id: score_of(agent.traits["health"], rng) for agent in living[:10]}
        outcomes = [Outcome(i, Fate.DIED, {"damage_dealt": score}) for i, score in scores.items()]
        service.report(SPECIES, "p", outcomes)
        living = living[10:] + service.spawn(SPECIES, "p", count=10)
    return await _records_of(service)


async def played_player(game: Game) -> dict[Key, bytes]:
    service, rng = _start(game), random.Random(1)
    for _ in range(_ENCOUNTER_COUNT):
        encounter = service.begin_encounter("p", content="map 0")
        result = Result.WON if rng.random() < encounter.win_chance else Result.LOST
        service.end_encounter("p", encounter.id, result, margin=rng.random())
    return await _records_of(service)


async def copy_into(store: Store, group: str, size: int, records: dict[Key, bytes]) -> None:
    """Gives each of the group's first `size` owners these records, unless they have them."""
    for start in range(0, size, _OWNERS_IN_COMMIT):
        owners = [owner(group, n) for n in range(start, min(start + _OWNERS_IN_COMMIT, size))]
        for key, data in records.items():
            keys = (key._replace(owner=each) for each in owners)
            await store.commit([Write(key, None, Snapshot.new(data)) for key in keys])


async def records_in(store: Store) -> dict[Key, bytes]:
    """Those of the owner "p"."""
    keys = [key async for page in walk(store, Scope(GAME, "p")) for key in page]
    snapshots = await store.load(keys)
    return {key: each.data for key, each in zip(keys, snapshots, strict=True) if each}


def _start(game: Game) -> LocalClient:
    service = LocalClient(game, seed=1)
    service.engine.insight.listen(service.engine.events)  # So that it has a history too.
    return service


async def _records_of(service: LocalClient) -> dict[Key, bytes]:
    await service.engine.stop()
    return await records_in(service.engine.store)
