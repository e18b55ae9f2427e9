"""Keeps each player's and population's recent past for the console, by listening to events.

It is written after the calls, a few records at a time. A busy replica takes longer over it, so
that one write serves many calls. A replica that is killed loses what was waiting.
"""

from __future__ import annotations

import asyncio
import math
from collections.abc import Awaitable
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, NoReturn

from evenmatch_service.engine.events import (
    AgentsScored,
    AgentsSpawned,
    EncounterEnded,
    Event,
    Events,
    PlayerDeleted,
)
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.evolution.history import History
from evenmatch_service.records.history import PastEncounter, PlayerHistory
from evenmatch_service.records.registry import KINDS, PLAYER, POPULATION, history_keys
from evenmatch_service.store.contract import Key, Store, StoreUnavailableError
from evenmatch_service.store.decisions import Record, Records

_INTERVAL_S = 0.25
_USUAL_WRITES = 10
"""In each interval."""
_LONGEST_DELAY_S = 60
"""More are made if that is what it takes to write all that wait in this time."""
_MOST_AT_ONCE = 512


class Histories:
    def __init__(self, store: Store, records: Records, events: Events) -> None:
        self._store = store
        self._records = records
        self._waiting: dict[Key, list[Any]] = {}
        """By the key of the player or population. Those that have waited longest come first."""
        self._subscription = events.subscribe(self._listen)

    async def read(self, key: Key, tag: int) -> Any:
        """The history of the player or population that has this key and tag, or None."""
        with self._subscription.caught_up():
            own = {key: self._waiting.pop(key)} if key in self._waiting else {}
        await self._write(own)
        try:
            history = await self._decide(key, lambda record: record.state)
        except RefusalError as refusal:
            if refusal.reason is not Reason.RECORD_UNREADABLE:
                raise
            return None
        if not (history and history.tag == tag) and (stored := (await self._store.load([key]))[0]):
            history = KINDS[key.kind].history_inside(stored)
        return history if history and history.tag == tag else None

    async def flush(self) -> None:
        """Writes what is waiting now."""
        with self._subscription.caught_up():
            count = len(self._waiting)
        for _ in range(0, count, _MOST_AT_ONCE):
            await self._write(self._take(_MOST_AT_ONCE))

    async def watch(self) -> NoReturn:
        while True:
            await asyncio.sleep(_INTERVAL_S)
            needed = int(len(self._waiting) * _INTERVAL_S / _LONGEST_DELAY_S)
            await self._write(self._take(max(_USUAL_WRITES, needed)))

    def _listen(self, event: Event) -> None:
        match event:
            case AgentsSpawned() | AgentsScored():
                key = POPULATION.key(event.game, event.population, event.species)
                self._waiting.setdefault(key, []).append(event)
            case EncounterEnded() if event.skill:
                self._waiting.setdefault(PLAYER.key(event.game, event.player), []).append(event)
            case PlayerDeleted():
                self._waiting = {k: v for k, v in self._waiting.items() if k[:2] != event}

    def _take(self, count: int) -> dict[Key, list[Any]]:
        with self._subscription.caught_up():
            return {key: self._waiting.pop(key) for key in list(islice(self._waiting, count))}

    async def _write(self, news: dict[Key, list[Any]]) -> None:
        """All are handed over before any is awaited, so that a later `read` comes after them."""
        handed, first = {}, []
        for key, events in news.items():
            add = _add_encounters if key.kind == PLAYER.name else _add_agents
            with suppress(RefusalError):
                handed[key] = self._decide(key, partial(add, events))
        for key, is_first in handed.items():
            with suppress(RefusalError):
                if await is_first:
                    first.append(key)
        if first:
            with suppress(StoreUnavailableError):
                await self._delete_if_orphaned(first)

    async def _delete_if_orphaned(self, keys: list[Key]) -> None:
        """Another replica may have deleted the owner while their history waited here."""
        stored = zip(keys, await self._store.load(keys), strict=True)
        if orphans := history_keys(key for key, snapshot in stored if snapshot is None):
            await self._store.delete(orphans)
            await self._store.purge()

    def _decide(self, key: Key, decision: Any) -> Awaitable[Any]:
        (history_key,) = history_keys([key])
        return self._records.decide(history_key, KINDS[history_key.kind], decision)


def _add_agents(events: list[AgentsSpawned | AgentsScored], record: Record[History]) -> bool:
    is_first, history = record.state is None, record.state
    for event in events:
        if history is None or history.tag != event.tag:
            history = History(event.tag, event.layout)
        history.follow(event.definition)
        if isinstance(event, AgentsSpawned):
            history.spawned(event.layout.family_keys(event.genomes))
            history.presence = history.presence.plus(event.presence)
        else:
            history.close(event.agents, event.fates)
        record.save(history)
    return is_first


def _add_encounters(events: list[EncounterEnded], record: Record[PlayerHistory]) -> bool:
    is_first, history = record.state is None, record.state
    for event in events:
        if history is None or history.tag != event.tag:
            history = PlayerHistory(event.tag, [])
        history.encounters.append(_past_encounter(event))
        # Another replica's may have come in between.
        history.encounters.sort(key=lambda encounter: encounter.ended_at)
        record.save(history)
    return is_first


def _past_encounter(event: EncounterEnded) -> PastEncounter:
    encounter, result = event.result.encounter, event.request.result
    assert encounter
    assert result
    assert event.skill
    return PastEncounter(
        ended_at=event.time,
        result=result,
        assisted=event.request.assisted,
        counted=event.result.score is not None,
        opponent_level=encounter.opponent_level,
        ally_level=_or_nan(encounter.ally_level),
        win_chance=encounter.win_chance,
        target=encounter.target,
        skill_mean=event.skill.mean,
        skill_sd=event.skill.sd,
        content=encounter.brief.content,
        score=_or_nan(event.request.score),
        counted_as=_or_nan(event.result.score),
        party_size=encounter.party_size,
        is_hosted=encounter.is_hosted,
        number=(encounter.serial + 1) % 2**32,
        delay_s=event.delay_s,
        steps=encounter.steps,
        arm=encounter.arm,
    )


def _or_nan(number: float | None) -> float:
    return math.nan if number is None else number
