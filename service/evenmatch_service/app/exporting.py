"""The use case that copies a game's whole state out of a store."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import suppress
from typing import IO

from evenmatch_service.app import loss
from evenmatch_service.app.catalogue import SETTINGS
from evenmatch_service.app.errors import Reason, RefusalError
from evenmatch_service.app.limits import check_id
from evenmatch_service.app.listing import readable
from evenmatch_service.app.records import Record, Records
from evenmatch_service.game.wording import show
from evenmatch_service.store.contract import (
    Key,
    Scope,
    Store,
    walk,
)
from evenmatch_service.store.export_format import BadExportError, ExportReader, ExportWriter
from evenmatch_service.store.format import UnreadableRecordError
from evenmatch_service.store.game_format import (
    Mark,
    Settings,
    settings_key,
    source_key,
)

_RECORDS_IN_BATCH = 128
DEFINING_KINDS = ("settings", "source")


async def count_export(records: Records, game: str, replaced: Mark | None) -> None:
    """Lets a store that later goes back to before this export be found out."""

    def decide(record: Record[Settings]) -> None:
        _check_exportable(game, record.state, replaced)
        if record.state:
            record.state.export_count += 1
            record.save(record.state)

    check_id("game", game)
    try:
        await records.decide(settings_key(game), SETTINGS, decide)
    except RefusalError as refusal:
        if refusal.reason is not Reason.STORE_UNAVAILABLE:  # A full store can still be exported.
            raise


def mark_of(file: IO[bytes]) -> Mark | None:
    """Of an export. None if it is damaged before its settings, or has none."""
    with suppress(BadExportError, UnreadableRecordError):
        for key, data in ExportReader(file).records():
            if key.kind == "settings":
                return SETTINGS.decode(data).mark
    return None


def _check_exportable(game: str, settings: Settings | None, replaced: Mark | None) -> None:
    if settings and settings.lost_at is not None:
        raise RefusalError(Reason.STORE_LOST_DATA, loss.advice(game))
    if settings and settings.is_importing:
        message = f"An import of game {show(game)} has not ended. If it has stopped, run it again."
        raise RefusalError(Reason.STORE_LOST_DATA, message)
    if replaced and not (settings and settings.follows(replaced)):
        message = (
            "The file has data that the store lacks: it is of another game or store, or this one "
            f"has lost data of game {show(game)}. Restore it with `evenmatch import FILE "
            "--restore`, or export to another file."
        )
        raise RefusalError(Reason.STORE_LOST_DATA, message)


async def export_game(store: Store, game: str, replaced: Mark | None) -> AsyncIterator[bytes]:
    """`replaced` is the mark of the export that this one is to replace.

    Each record is whole, but those of a game in play are from slightly different moments.
    """
    check_id("game", game)
    settings = await _exportable_settings(store, game, replaced)
    writer = ExportWriter()
    unsent, is_empty = writer.begin(game), True
    async for records in _records(store, game, settings):
        if records:
            yield unsent + b"".join(writer.record(*record) for record in records)
            unsent, is_empty = b"", False
    if is_empty:
        raise RefusalError(Reason.GAME_NOT_FOUND, f"the store has nothing of game {show(game)}")
    if settings:  # The store may have lost its data meanwhile.
        await _exportable_settings(store, game, settings.mark)
    yield writer.end()


async def _exportable_settings(store: Store, game: str, replaced: Mark | None) -> Settings | None:
    (stored,) = await store.load([settings_key(game)])
    settings = readable(SETTINGS, stored) if stored else None
    if stored and not settings:
        message = f"the settings of game {show(game)} are damaged, so no export would be whole"
        raise RefusalError(Reason.RECORD_UNREADABLE, message)
    _check_exportable(game, settings, replaced)
    return settings


async def _records(
    store: Store, game: str, settings: Settings | None
) -> AsyncIterator[list[tuple[Key, bytes]]]:
    """The settings come with the sources that they name, which a scan during an edit could miss."""
    if settings:
        for revision in settings.revisions:
            yield await _load(store, [source_key(game, revision)])
        yield [(settings_key(game), SETTINGS.encode(settings))]
    async for keys in walk(store, Scope(game), _RECORDS_IN_BATCH):
        yield await _load(store, [key for key in keys if key.kind not in DEFINING_KINDS])


async def _load(store: Store, keys: list[Key]) -> list[tuple[Key, bytes]]:
    snapshots = await store.load(keys) if keys else []
    return [(key, s.data) for key, s in zip(keys, snapshots, strict=True) if s]
