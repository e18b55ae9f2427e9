"""The use case that loads an export into a store: in place of a game, or to restore one."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import IO, NamedTuple

from msgspec import structs

from evenmatch_service.engine.admin.comparing import progress_of
from evenmatch_service.engine.admin.exporting import DEFINING_KINDS
from evenmatch_service.engine.games import loss, sources
from evenmatch_service.engine.games.catalogue import register
from evenmatch_service.engine.sign_in import tombstone_key
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.game.definition import Game
from evenmatch_service.game.parsing import GameFileError
from evenmatch_service.game.wording import show
from evenmatch_service.records.export_file import BadExportError, ExportReader
from evenmatch_service.records.games import Origin, Revision, Settings, SignIns
from evenmatch_service.records.registry import (
    DELETIONS,
    PARTICIPANTS,
    SETTINGS,
    SIGN_INS,
    SOURCE,
    history_keys,
)
from evenmatch_service.store.contract import (
    Key,
    Scope,
    Snapshot,
    Store,
    StoreUnavailableError,
    UnreadableRecordError,
    Write,
    walk,
)
from evenmatch_service.store.decisions import Record, Records

_RECORDS_IN_BATCH = 128
_LATER_EXPORT = "The game was exported again after this file. Restore that export too."

log = logging.getLogger(__name__)


class Imported(NamedTuple):
    game: str
    record_count: int
    warnings: Sequence[str] = ()


class Importing:
    def __init__(self, store: Store, records: Records) -> None:
        self._store = store
        self._records = records
        self._running: set[asyncio.Task[Imported]] = set()

    async def run(self, file: IO[bytes], replace: bool, restore: bool) -> Imported:
        """Closes the file. The import goes on to its end even if the caller goes."""
        task = asyncio.create_task(self._run(file, replace, restore))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return await asyncio.shield(task)

    async def drain(self) -> None:
        await asyncio.gather(*self._running, return_exceptions=True)

    async def _run(self, file: IO[bytes], replace: bool, restore: bool) -> Imported:
        """Reads the file twice: nothing is written until all of it is proven whole."""
        with file:
            try:
                imported, settings = await asyncio.to_thread(_prove, file)
            except BadExportError as error:
                message = f"the file {error}; nothing was changed"
                raise RefusalError(Reason.EXPORT_INVALID, message) from None
            game, fields = show(imported.game), {"fields": {"game": imported.game}}
            here = await _settings(self._store, imported.game)
            is_restore = restore or bool(here and here.lost_at is not None)
            if not (replace or is_restore) and await _is_in_use(self._store, imported.game):
                message = (
                    f"game {game} has been played here, or has public keys; "
                    "to delete all of that and import, give replace (--replace); "
                    "to bring back lost data and delete nothing, give restore (--restore)"
                )
                raise RefusalError(Reason.GAME_NOT_EMPTY, message)
            await register(self._records, imported.game)
            log.info("An import has begun", extra=fields)
            try:
                await self._flag(imported.game, is_importing=True)
                await self._write_records(file, imported.game, is_restore)
                # Last, after the sources that they name.
                warnings = (
                    await self._write_settings(imported.game, settings, is_restore)
                    if settings
                    else []
                )
                await self._flag(imported.game, is_importing=False)
            except (StoreUnavailableError, RefusalError):
                again = f"run it again with {'restore' if is_restore else 'replace'}"
                log.error("An import stopped part-way; %s", again, extra=fields)
                message = f"the store failed with {game} partly imported; {again}"
                raise RefusalError(Reason.STORE_UNAVAILABLE, message) from None
        log.info("An import has ended", extra=fields)
        return imported._replace(warnings=warnings)

    async def _flag(self, game: str, *, is_importing: bool) -> None:
        """So that no device is told meanwhile that its player is gone."""

        def decide(record: Record[Settings]) -> None:
            if record.state and record.state.is_importing != is_importing:
                record.save(structs.replace(record.state, is_importing=is_importing))

        if await _settings(self._store, game):  # The import mends damaged ones.
            await self._records.decide(SETTINGS.key(game), SETTINGS, decide)

    async def _write_records(self, file: IO[bytes], game: str, is_restore: bool) -> None:
        """A restore deletes nothing, so that those who first played after the loss stay."""
        store = self._store
        if not is_restore:
            async for keys in walk(store, Scope(game)):
                if played := [each for each in keys if each.kind not in DEFINING_KINDS]:
                    await store.delete(played)
        file.seek(0)
        remaining = (each for each in ExportReader(file).records() if each[0].kind != "settings")
        while batch := await asyncio.to_thread(lambda: list(islice(remaining, _RECORDS_IN_BATCH))):
            if is_restore:
                batch = await _still_wanted(store, batch)
                # One of format 2 brings its history inside it, which a newcomer's must not block.
                await store.delete(history_keys(key for key, data in batch if data[:1] == b"\x02"))
            await _overwrite(store, batch)
        if is_restore:
            count = sum([len(keys) async for keys in walk(store, Scope(game, kind="identity"))])
            await _overwrite(store, [(SIGN_INS.key(game), SIGN_INS.encode(SignIns(count)))])

    async def _write_settings(self, game: str, data: bytes, is_restore: bool) -> list[str]:
        """Returns what the imported definition takes away from the one here."""
        store, key = self._store, SETTINGS.key(game)
        settings, here, warnings = SETTINGS.decode(data), await _settings(store, game), []
        if here and is_restore and here.follows(settings.mark):
            # They have every edit since the export, and so the arms that later players were in.
            await self._records.decide(key, SETTINGS, loss.mark_restored)
            # Only a loss stops the count, which an export that was then discarded also raises.
            has_later = here.lost_at is not None and here.export_count > settings.export_count
            return [_LATER_EXPORT] if has_later else []
        if here and (new := await _current_game(store, game, settings)):
            old, retired = await _current_game(store, game, here), here.retired_stats
            for species, stats in settings.retired_stats.items():
                retired[species] = [*stats, *retired.get(species, ())]
            settings.retired_stats = sources.retire_stats(retired, old, new)
            warnings = sources.losses(old, new) if old else []
        if here and is_restore:
            settings.public_keys = list(dict.fromkeys((*settings.public_keys, *here.public_keys)))
        dropped = _merge(settings, here)
        await _overwrite(store, [(key, SETTINGS.encode(settings, data))])
        if dropped:
            await store.delete([SOURCE.key(game, name=revision.source_id) for revision in dropped])
        return warnings


async def _settings(store: Store, game: str) -> Settings | None:
    (stored,) = await store.load([SETTINGS.key(game)])
    return SETTINGS.read(stored)


async def _current_game(store: Store, game: str, settings: Settings) -> Game | None:
    """None if its source is damaged."""
    (stored,) = await store.load([SOURCE.key(game, name=settings.revisions[-1].source_id)])
    if source := SOURCE.read(stored):
        with suppress(GameFileError):
            return (await asyncio.to_thread(sources.define_stored, source, game)).game
    return None


def _merge(imported: Settings, here: Settings | None) -> list[Revision]:
    """An import counts as an edit: it follows the revisions here, and no old file undoes it."""
    imported.revisions[-1].origin = Origin.EDIT
    if here is None:
        return []
    known = {revision.source_id for revision in here.revisions}
    *earlier, current = imported.revisions
    imported.revisions = here.revisions
    imported.note_files(here.seen_files)
    imported.note_edits(here.seen_edits)
    imported.use_defaults |= here.use_defaults
    imported.store_ids |= here.store_ids
    imported.export_count = max(imported.export_count, here.export_count)
    return imported.add_revisions([*(r for r in earlier if r.source_id not in known), current])


def _prove(file: IO[bytes]) -> tuple[Imported, bytes]:
    """Also gives the record of its settings, which is empty if it has none."""
    file.seek(0)
    reader, count, settings = ExportReader(file), 0, b""
    for key, data in reader.records():
        count += 1
        if key == SETTINGS.key(reader.game):
            try:
                SETTINGS.decode(settings := data)
            except UnreadableRecordError as error:
                raise BadExportError(f"has settings that cannot be read: {error}") from None
    return Imported(reader.game, count), settings


async def _is_in_use(store: Store, game: str) -> bool:
    async for keys in walk(store, Scope(game)):
        if any(key.kind not in DEFINING_KINDS for key in keys):
            return True
    (stored,) = await store.load([SETTINGS.key(game)])
    settings = SETTINGS.read(stored)
    return bool(stored and (not settings or settings.public_keys))


async def _still_wanted(store: Store, batch: list[tuple[Key, bytes]]) -> list[tuple[Key, bytes]]:
    """Less the records that came through a loss, and those of anonymous players deleted since."""
    keys = [key for key, _ in batch]
    stored = await store.load(keys)
    tombstones = await store.load([tombstone_key(key) for key in keys])
    return [
        (key, _with_later_rows(data, here) if key.kind == PARTICIPANTS.name else data)
        for (key, data), here, tombstone in zip(batch, stored, tombstones, strict=True)
        if not (tombstone or (here and _came_through(key, here, data)))
    ]


def _with_later_rows(exported: bytes, stored: Snapshot | None) -> bytes:
    """A bucket holds many players, of whom some may have first played after the loss."""
    bucket, here = PARTICIPANTS.read(Snapshot(b"", exported)), PARTICIPANTS.read(stored)
    if not (bucket and here):
        return exported
    for row_id, row in here.rows.items():
        bucket.keep_later(row_id, row)
    return PARTICIPANTS.encode(bucket)


def _came_through(key: Key, stored: Snapshot, exported: bytes) -> bool:
    if key.kind == DELETIONS.name:
        here, there = DELETIONS.read(stored), DELETIONS.read(Snapshot(b"", exported))
        return bool(here and there and here.record_count >= there.record_count)
    now, then = progress_of(key, stored.data), progress_of(key, exported)
    return bool(now and then and now.goes_on_from(then))


async def _overwrite(store: Store, records: Iterable[tuple[Key, bytes]]) -> None:
    waiting = dict(records)
    while waiting:
        writes = [
            Write(key, old.version if old else None, Snapshot.new(waiting[key]))
            for key, old in zip(waiting, await store.load(list(waiting)), strict=True)
        ]
        written = zip(writes, await store.commit(writes), strict=True)
        waiting = {write.key: waiting[write.key] for write, done in written if not done}
