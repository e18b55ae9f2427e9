"""Deletes the players, populations and contents that have not been played for a given time."""

from __future__ import annotations

import asyncio
import logging
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn

from evenmatch_service.engine.admin.comparing import count_deletions
from evenmatch_service.engine.campaign.recorder import drop_idle_rows
from evenmatch_service.engine.games.served import Games
from evenmatch_service.engine.insight.activity import drop_standings
from evenmatch_service.engine.sign_in import free_places
from evenmatch_service.errors import RefusalError
from evenmatch_service.game.definition import Game
from evenmatch_service.records.games import Sweep
from evenmatch_service.records.kind import Retention
from evenmatch_service.records.registry import (
    CAMPAIGN,
    IDENTITY,
    KINDS,
    MIX,
    PLAYER,
    POPULATION,
    SWEEP,
    history_keys,
)
from evenmatch_service.store.contract import (
    BadCursorError,
    Key,
    Scope,
    Snapshot,
    Store,
    StoreUnavailableError,
    Write,
    walk,
)
from evenmatch_service.store.decisions import Clock, Record, Records

SWEEP_INTERVAL_S = 6 * 3600
_CHECK_INTERVAL_S = 600
_RECORDS_IN_LOAD = 64
_SWEPT = {kind.name for kind in KINDS.values() if kind.retention is not Retention.NEVER}

log = logging.getLogger(__name__)


class Sweeper:
    """An owner keeps all of their records while any is in use, frozen or pinned.

    A damaged record always stays.
    """

    def __init__(self, games: Games, store: Store, records: Records, clock: Clock) -> None:
        self._games = games
        self._store = store
        self._records = records
        self._clock = clock
        self._is_unfinished = False

    async def watch(self, days: float) -> NoReturn:
        while True:
            try:
                await self.sweep_if_due(days)
            except (StoreUnavailableError, RefusalError, BadCursorError) as error:
                log.warning("Retention was cut short, and will be tried again: %r", error)
            except Exception:
                log.exception("Retention failed")
            await asyncio.sleep(_CHECK_INTERVAL_S)

    async def sweep_if_due(self, days: float) -> int:
        """Returns how many records it deleted. Of many replicas, one sweeps."""
        now = float(self._clock())

        def claim(record: Record[Sweep]) -> bool:
            last = record.state
            is_due = last is None or abs(now - last.started_at) >= SWEEP_INTERVAL_S
            record.save(Sweep(now) if last is None or is_due else last)
            return is_due

        try:
            is_due = await self._records.decide(SWEEP.key(), SWEEP, claim)
        except RefusalError:  # A store that is full takes deletions, and needs them.
            is_due = True
        if not (is_due or self._is_unfinished):
            return 0
        count, self._is_unfinished, cutoff = 0, True, now - days * 86400
        for game in list(self._games):
            async for keys in walk(self._store, Scope(game.name), _RECORDS_IN_LOAD):
                swept = [key for key in keys if key.kind in _SWEPT]
                count += await self._sweep(game, swept, now, cutoff)
                for key in keys:
                    if key.kind == CAMPAIGN.name:
                        self._records.decide_later(key, CAMPAIGN, partial(drop_idle_rows, cutoff))
        if count:
            await self._store.purge()
        self._is_unfinished = False
        log.info("Retention deleted %d records", count)
        return count

    async def _sweep(self, game: Game, keys: list[Key], now: float, cutoff: float) -> int:
        stamps, writes = [], []
        loaded = await self._load(keys)
        for key, snapshot, state in loaded:
            kind = KINDS[key.kind]
            if not state.active_at:  # It is from before records had a time, so it starts now.
                state.active_at = int(now)
                stamps += kind.writes(key, state, snapshot)
            elif _is_idle(state, cutoff) and (
                kind.retention is Retention.WHEN_IDLE
                or await self._owner_is_idle(game, key.owner, cutoff)
            ):
                writes.append(Write(key, snapshot.version, None))
        # By compare-and-set, so that a record that was played meanwhile stays.
        written = await self._store.commit(writes) if writes else []
        gone = [write.key for write, done in zip(writes, written, strict=True) if done]
        await count_deletions(self._records, game.name, sum(bool(key.owner) for key in gone))
        if histories := history_keys(gone):
            await self._store.delete(histories)
        if stamps:
            with suppress(StoreUnavailableError):  # If it is full, a later sweep stamps them.
                await self._store.commit(stamps)
        free_places(self._records, game.name, sum(key.kind == IDENTITY.name for key in gone))
        tags = {state.tag for key, _, state in loaded if key.kind == PLAYER.name and key in gone}
        drop_standings(self._records, game.name, tags, now)
        return len(gone)

    async def _owner_is_idle(self, game: Game, owner: str, cutoff: float) -> bool:
        keys = [kind.key(game.name, owner) for kind in (PLAYER, IDENTITY, MIX)]
        keys += [POPULATION.key(game.name, owner, species) for species in game.species]
        return all(_is_idle(state, cutoff) for _, _, state in await self._load(keys))

    async def _load(self, keys: list[Key]) -> list[tuple[Key, Snapshot, Any]]:
        snapshots = await self._store.load(keys) if keys else []
        return [
            (key, snapshot, state)
            for key, snapshot in zip(keys, snapshots, strict=True)
            if snapshot and (state := KINDS[key.kind].read(snapshot))
        ]


def _is_idle(state: Any, cutoff: float) -> bool:
    is_held = getattr(state, "frozen", False) or any(
        level is not None for level in getattr(state, "pinned_levels", ())
    )
    return not is_held and bool(0 < state.active_at <= cutoff)
