"""The use case that copies a game's whole state out of a store."""

from __future__ import annotations

from collections.abc import AsyncIterator

from evenmatch_service.engine.games import loss
from evenmatch_service.engine.limits import check_id
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.game.wording import show
from evenmatch_service.records.export_file import ExportWriter
from evenmatch_service.records.games import Settings
from evenmatch_service.records.registry import DELETIONS, SETTINGS, SOURCE
from evenmatch_service.store.contract import (
    Key,
    Scope,
    Snapshot,
    Store,
    walk,
)
from evenmatch_service.store.decisions import Record, Records

_RECORDS_IN_BATCH = 128
DEFINING_KINDS = ("settings", "source")
_OUT_OF_TURN = (*DEFINING_KINDS, DELETIONS.name)


async def count_export(records: Records, game: str) -> None:
    """Lets a store that later goes back to before this export be found out."""

    def decide(record: Record[Settings]) -> None:
        _check_exportable(game, record.state)
        if record.state:
            record.state.export_count += 1
            record.save(record.state)

    check_id("game", game)
    try:
        await records.decide(SETTINGS.key(game), SETTINGS, decide)
    except RefusalError as refusal:
        if refusal.reason is not Reason.STORE_UNAVAILABLE:  # A full store can still be exported.
            raise


def _check_exportable(game: str, settings: Settings | None) -> None:
    if settings and settings.lost_at is not None:
        raise RefusalError(Reason.STORE_LOST_DATA, loss.advice(game))
    if settings and settings.is_importing:
        message = f"An import of game {show(game)} has not ended. If it has stopped, run it again."
        raise RefusalError(Reason.STORE_LOST_DATA, message)


async def export_game(store: Store, game: str) -> AsyncIterator[bytes]:
    """Each record is whole, but those of a game in play are from slightly different moments."""
    check_id("game", game)
    (stored,) = await store.load([SETTINGS.key(game)])
    settings = _exportable(game, stored)
    writer = ExportWriter()
    unsent, is_empty = writer.begin(game), True
    async for records in _records(store, game, stored):
        if records:
            yield unsent + b"".join(writer.record(*record) for record in records)
            unsent, is_empty = b"", False
    if is_empty:
        raise RefusalError(Reason.GAME_NOT_FOUND, f"the store has nothing of game {show(game)}")
    if settings:  # The store may have lost its data meanwhile.
        after = _exportable(game, (await store.load([SETTINGS.key(game)]))[0])
        if not (after and after.follows(settings.mark)):
            raise RefusalError(Reason.STORE_LOST_DATA, loss.advice(game))
    yield writer.end()


def _exportable(game: str, stored: Snapshot | None) -> Settings | None:
    settings = SETTINGS.read(stored)
    if stored and not settings:
        message = f"the settings of game {show(game)} are damaged, so no export would be whole"
        raise RefusalError(Reason.RECORD_UNREADABLE, message)
    _check_exportable(game, settings)
    return settings


async def _records(
    store: Store, game: str, stored: Snapshot | None
) -> AsyncIterator[list[tuple[Key, bytes]]]:
    """The settings come with the sources that they name, which a scan during an edit could miss."""
    # Before the scan and after it, since it may or may not meet a player who is deleted meanwhile.
    yield await _load(store, [DELETIONS.key(game)])
    if stored:
        for revision in SETTINGS.decode(stored.data).revisions:
            yield await _load(store, [SOURCE.key(game, name=revision.source_id)])
        yield [(SETTINGS.key(game), stored.data)]
    async for keys in walk(store, Scope(game), _RECORDS_IN_BATCH):
        yield await _load(store, [key for key in keys if key.kind not in _OUT_OF_TURN])
    yield await _load(store, [DELETIONS.key(game)])


async def _load(store: Store, keys: list[Key]) -> list[tuple[Key, bytes]]:
    snapshots = await store.load(keys) if keys else []
    return [(key, s.data) for key, s in zip(keys, snapshots, strict=True) if s]
