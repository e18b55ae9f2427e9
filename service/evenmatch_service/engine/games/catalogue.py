"""The stored games, which every replica follows."""

from __future__ import annotations

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import NoReturn

from msgspec.structs import replace

from evenmatch_service.engine.games import loss, sources
from evenmatch_service.engine.games.served import Games, not_served, warm_up
from evenmatch_service.engine.limits import check_id
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.game.definition import Game
from evenmatch_service.game.parsing import GameFileError
from evenmatch_service.records.games import Revision, Settings, Source, StoredCatalogue
from evenmatch_service.records.registry import CATALOGUE, SETTINGS, SOURCE
from evenmatch_service.store.contract import (
    Key,
    Snapshot,
    Store,
    StoreUnavailableError,
    UnreadableRecordError,
)
from evenmatch_service.store.decisions import Answer, Clock, Record, Records

MAX_GAMES = 1000
_POLL_INTERVAL_S = 0.25
SPREAD_S = 0.35
"""By then, every healthy replica has polled."""
PROBE_S = 3.0
"""By then, even a busy one has."""
_NOT_FOLLOWED = "The stored game %s cannot be read, so it is not followed: %s"


log = logging.getLogger(__name__)


async def register(records: Records, game: str) -> None:
    """Lets replicas find the game, once it has settings."""

    def decide(record: Record[StoredCatalogue]) -> None:
        names = record.state.games if record.state else []
        if game not in names:
            if len(names) >= MAX_GAMES:
                raise RefusalError(
                    Reason.LIMIT_EXCEEDED, f"a store holds {MAX_GAMES} games at most"
                )
            record.save(StoredCatalogue([*names, game]))

    await records.decide(CATALOGUE.key(), CATALOGUE, decide)


class Catalogue:
    """Keeps `games` as the store has them. A game whose records are damaged stays as it was."""

    def __init__(self, store: Store, records: Records, games: Games, clock: Clock) -> None:
        self._store = store
        self._records = records
        self._games = games
        self._clock = clock
        self._canaries = loss.Canaries(store, records)
        self.latest: dict[str, Settings] = {}
        """As this replica last saw them."""
        self._sources: dict[str, Source] = {}
        self._versions: dict[Key, bytes] = {}
        self._refreshing = asyncio.Lock()

    async def all_settings(self) -> dict[str, Settings]:
        if not await self.refresh():
            raise StoreUnavailableError
        return dict(sorted(self.latest.items()))

    async def settings(self, game: str) -> Settings:
        """Straight from the store."""
        return await self._with_settings(game, lambda settings: settings, saves=False)

    async def settings_if_any(self, game: str) -> Settings | None:
        """Straight from the store. None also if they are from before what this replica has seen."""
        settings = await self._records.peek(SETTINGS.key(game), SETTINGS, lambda state: state)
        return settings if settings and self._has_not_gone_back(game, settings) else None

    async def are_others_serving(self, game: str) -> bool:
        """Asks them, since a heartbeat would outlast a replica that was killed."""

        def probe(settings: Settings) -> None:
            settings.is_probing = True

        await self.change(game, probe)
        for _ in range(round(PROBE_S / _POLL_INTERVAL_S)):
            await asyncio.sleep(_POLL_INTERVAL_S)
            if not (await self.settings(game)).is_probing:
                return True
        return False

    async def accept_loss(self, game: str) -> Settings:
        await self.refresh()
        settings = await self.change(game, loss.accept)
        await self.spread()
        return settings

    async def change(self, game: str, change: Callable[[Settings], Answer]) -> Answer:
        """`change` is a decision that alters the settings in place."""
        return await self._with_settings(game, change, saves=True)

    async def switch(self, game: str, use_defaults: bool) -> Settings:
        def change(settings: Settings) -> Settings:
            settings.use_defaults = use_defaults
            return settings

        settings = await self.change(game, change)
        await self.spread()
        return settings

    async def revision(self, game: str, number: int) -> tuple[Settings, Revision]:
        """Number 0 is the current one."""
        settings = await self.settings(game)
        for revision in reversed(settings.revisions):
            if number in (0, revision.number):
                return settings, revision
        kept = f"{settings.revisions[0].number} to {settings.revisions[-1].number}"
        message = f"revision must be one of those kept, {kept}, got {number}"
        raise RefusalError(Reason.RECORD_NOT_FOUND, message)

    async def source(self, game: str, revision: Revision) -> Source:
        source = await self._records.peek(
            SOURCE.key(game, name=revision.source_id), SOURCE, lambda state: state
        )
        if source is None:
            message = f"the text of revision {revision.number} is missing from the store"
            raise RefusalError(Reason.RECORD_UNREADABLE, message)
        return source

    async def spread(self) -> None:
        """Follows a change here, and gives the other replicas time to."""
        await asyncio.gather(self.refresh(), asyncio.sleep(SPREAD_S))

    async def refresh(self) -> bool:
        """Skips the shards that are down, and says whether any answered."""
        async with self._refreshing:
            answered = await self._load([CATALOGUE.key()])
            names = self._read_names(answered[CATALOGUE.key()]) if answered else None
            known = {*(names or ()), *(game.name for game in self._games)}
            for key, snapshot in (stored := await self._load(map(SETTINGS.key, known))).items():
                with suppress(StoreUnavailableError, RefusalError):
                    await self._follow(key.game, snapshot)
                    if snapshot and names is not None and key.game not in names:
                        await register(self._records, key.game)  # The catalogue was lost.
            if await self._canaries.has_lost_one():
                self._mark_all_lost()
        return bool(answered or stored)

    async def watch(self) -> NoReturn:
        while True:
            await asyncio.sleep(_POLL_INTERVAL_S)
            try:
                await self.refresh()
            except Exception:
                log.exception("Looking for edits of games failed")

    async def _load(self, keys: Iterable[Key]) -> dict[Key, Snapshot | None]:
        by_shard = defaultdict(list)
        for key in keys:
            by_shard[self._store.shard_of(key)].append(key)
        found: dict[Key, Snapshot | None] = {}
        for group in by_shard.values():
            with suppress(StoreUnavailableError):
                found.update(zip(group, await self._store.load(group), strict=True))
        return found

    def _read_names(self, snapshot: Snapshot | None) -> set[str] | None:
        """None if they cannot be read."""
        try:
            return set(CATALOGUE.decode(snapshot.data).games if snapshot else ())
        except UnreadableRecordError as error:
            if snapshot and self._versions.get(CATALOGUE.key()) != snapshot.version:
                self._versions[CATALOGUE.key()] = snapshot.version
                log.error("The record %r cannot be read: %s", tuple(CATALOGUE.key()), error)
            return None

    async def _follow(self, name: str, snapshot: Snapshot | None) -> None:
        key, before = SETTINGS.key(name), self.latest.get(name)
        if snapshot and self._versions.get(key) == snapshot.version:
            return
        try:
            settings = SETTINGS.decode(snapshot.data) if snapshot else None
            if before and not (settings and self._has_not_gone_back(name, settings)):
                return await self._put_back(name, before)
            if settings:
                await self._serve(name, settings)
        except UnreadableRecordError as error:
            log.error(_NOT_FOLLOWED, name, error)
        if snapshot:
            self._versions[key] = snapshot.version

    async def _serve(self, name: str, settings: Settings) -> None:
        game, before = self._games.find(name), self.latest.get(name)
        if not (game and before and before.revisions[-1] == settings.revisions[-1]):
            (stored,) = await self._store.load(
                [SOURCE.key(name, name=settings.revisions[-1].source_id)]
            )
            self._sources.pop(name, None)
            try:
                source = self._sources[name] = SOURCE.decode(stored.data if stored else b"")
                # In a thread, since it may have to compile, and calls must go on meanwhile.
                game = await asyncio.to_thread(_prepare, name, source, settings)
                if before:
                    fields = {"game": name, "revision": settings.revisions[-1].number}
                    log.info("Serving a new revision", extra={"fields": fields})
            except (UnreadableRecordError, GameFileError) as error:
                log.error(_NOT_FOLLOWED, name, error)
        self._see(name, settings)
        if game:  # The off switch must work even if the definition is damaged.
            self._games.serve(
                game, use_defaults=settings.use_defaults, schedules=settings.schedules
            )
        if settings.is_probing:
            self._records.decide_later(SETTINGS.key(name), SETTINGS, _answer_probe)

    def _see(self, name: str, settings: Settings) -> None:
        before, self.latest[name] = self.latest.get(name), settings
        if settings.lost_at is not None and not (before and before.lost_at is not None):
            log.error("%s", loss.advice(name))

    def _has_not_gone_back(self, name: str, settings: Settings) -> bool:
        """False if the store has gone back to before what this replica has seen."""
        return name not in self.latest or settings.follows(self.latest[name].mark)

    async def _put_back(self, name: str, remembered: Settings) -> None:
        # Marked here first, since the store may take no writes.
        self._see(name, replace(remembered, lost_at=remembered.lost_at or int(self._clock())))
        if source := self._sources.get(name):
            key = SOURCE.key(name, name=remembered.revisions[-1].source_id)
            await self._records.decide(key, SOURCE, lambda record: record.save(source))
        put_back = partial(loss.put_back, self.latest[name])
        await self._records.decide(SETTINGS.key(name), SETTINGS, put_back)

    def _mark_all_lost(self) -> None:
        now = int(self._clock())
        for name, settings in self.latest.items():
            self._see(name, replace(settings, lost_at=settings.lost_at or now))
            self._records.decide_later(SETTINGS.key(name), SETTINGS, partial(loss.mark_lost, now))

    async def _with_settings(
        self, game: str, use: Callable[[Settings], Answer], *, saves: bool
    ) -> Answer:
        check_id("game", game)

        def decide(record: Record[Settings]) -> Answer:
            if record.state is None:
                if game in self.latest:  # They are about to be put back.
                    raise RefusalError(Reason.STORE_LOST_DATA, loss.advice(game))
                raise not_served(game, self.latest)
            answer = use(record.state)
            if saves:
                record.save(record.state)
            return answer

        return await self._records.decide(SETTINGS.key(game), SETTINGS, decide)


def _answer_probe(record: Record[Settings]) -> None:
    if (settings := record.state) and settings.is_probing:
        settings.is_probing = False
        record.save(settings)


def _prepare(name: str, source: Source, settings: Settings) -> Game:
    game = sources.define_stored(source, name).game
    warm_up(game)
    return sources.with_retired_stats(game, settings.retired_stats)
