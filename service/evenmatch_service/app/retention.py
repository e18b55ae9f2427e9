"""Deletes the players, populations and contents that have not been played for a given time."""

from __future__ import annotations

import asyncio
import logging
from contextlib import suppress
from typing import Any, NoReturn

from evenmatch_service.app.encounters import PLAYER
from evenmatch_service.app.errors import RefusalError
from evenmatch_service.app.games import Games
from evenmatch_service.app.learning import CONTENT
from evenmatch_service.app.listing import readable
from evenmatch_service.app.populations import POPULATION
from evenmatch_service.app.pulse import drop_standings
from evenmatch_service.app.records import Clock, Codec, Record, Records, plain_codec
from evenmatch_service.app.sign_in import IDENTITY, free_places
from evenmatch_service.game.definition import Game
from evenmatch_service.store.contract import (
    NOBODY,
    BadCursorError,
    Key,
    Scope,
    Snapshot,
    Store,
    StoreUnavailableError,
    Write,
    walk,
)

SWEEP_INTERVAL_S = 6 * 3600
_CHECK_INTERVAL_S = 600
_RECORDS_IN_LOAD = 64
_SWEEP_KEY = Key("", NOBODY, "sweep", "")
_TIME = plain_codec(float)
_SWEPT: dict[str, Codec[Any]] = {
    "population": POPULATION,
    "player": PLAYER,
    "identity": IDENTITY,
    "content": CONTENT,
    "anonymous-content": CONTENT,
}

log = logging.getLogger(__name__)


class Retention:
    """An owner keeps all of their records while any is in use, frozen or pinned.

    A damaged record always stays.
    """

    def __init__(
        self, games: Games, store: Store, records: Records, days: float, clock: Clock
    ) -> None:
        self._games = games
        self._store = store
        self._records = records
        self._idle_s = days * 86400
        self._clock = clock
        self._is_unfinished = False

    async def watch(self) -> NoReturn:
        while True:
            try:
                await self.sweep_if_due()
            except (StoreUnavailableError, RefusalError, BadCursorError) as error:
                log.warning("Retention was cut short, and will be tried again: %r", error)
            except Exception:
                log.exception("Retention failed")
            await asyncio.sleep(_CHECK_INTERVAL_S)

    async def sweep_if_due(self) -> int:
        """Returns how many records it deleted. Of many replicas, one sweeps."""
        now = float(self._clock())

        def claim(record: Record[float]) -> bool:
            last = record.state
            is_due = last is None or abs(now - last) >= SWEEP_INTERVAL_S
            record.save(now if last is None or is_due else last)
            return is_due

        try:
            is_due = await self._records.decide(_SWEEP_KEY, _TIME, claim)
        except RefusalError:  # A store that is full takes deletions, and needs them.
            is_due = True
        if not (is_due or self._is_unfinished):
            return 0
        count, self._is_unfinished = 0, True
        for game in list(self._games):
            async for keys in walk(self._store, Scope(game.name), _RECORDS_IN_LOAD):
                count += await self._sweep(game, [key for key in keys if key.kind in _SWEPT], now)
        if count:
            await self._store.purge()
        self._is_unfinished = False
        log.info("Retention deleted %d records", count)
        return count

    async def _sweep(self, game: Game, keys: list[Key], now: float) -> int:
        stamps, writes = [], []
        loaded = await self._load(keys)
        for key, snapshot, state in loaded:
            if not state.active_at:  # It is from before records had a time, so it starts now.
                state.active_at = int(now)
                data = _SWEPT[key.kind].encode(state)
                stamped = Snapshot.new(data)
                stamps.append(Write(key, snapshot.version, stamped))
            elif self._is_idle(state, now) and await self._owner_is_idle(game, key.owner, now):
                writes.append(Write(key, snapshot.version, None))
        # By compare-and-set, so that a record that was played meanwhile stays.
        written = await self._store.commit(writes) if writes else []
        gone = [write.key for write, done in zip(writes, written, strict=True) if done]
        if stamps:
            with suppress(StoreUnavailableError):  # If it is full, a later sweep stamps them.
                await self._store.commit(stamps)
        free_places(self._records, game.name, sum(key.kind == "identity" for key in gone))
        tags = {state.tag for key, _, state in loaded if key.kind == "player" and key in gone}
        drop_standings(self._records, game.name, tags, now)
        return len(gone)

    async def _owner_is_idle(self, game: Game, owner: str, now: float) -> bool:
        keys = [Key(game.name, owner, kind, "") for kind in ("player", "identity")]
        keys += [Key(game.name, owner, "population", species) for species in game.species]
        return all(self._is_idle(state, now) for _, _, state in await self._load(keys))

    def _is_idle(self, state: Any, now: float) -> bool:
        is_held = getattr(state, "frozen", False) or any(
            level is not None for level in getattr(state, "pinned_levels", ())
        )
        return not is_held and bool(0 < state.active_at <= now - self._idle_s)

    async def _load(self, keys: list[Key]) -> list[tuple[Key, Snapshot, Any]]:
        snapshots = await self._store.load(keys) if keys else []
        return [
            (key, snapshot, state)
            for key, snapshot in zip(keys, snapshots, strict=True)
            if snapshot and (state := readable(_SWEPT[key.kind], snapshot))
        ]
