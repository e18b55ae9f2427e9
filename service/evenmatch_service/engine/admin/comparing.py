"""Compares records of two moments, so that a backup is never replaced by a worse one."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, NamedTuple

from evenmatch_service.game.wording import show
from evenmatch_service.records.export_file import BadExportError, ExportReader
from evenmatch_service.records.games import Deletions
from evenmatch_service.records.kind import Retention
from evenmatch_service.records.registry import DELETIONS, KINDS, PLAYER, POPULATION, SETTINGS
from evenmatch_service.store.contract import Key, Snapshot
from evenmatch_service.store.decisions import Record, Records, decide_now_or_later

OWNED_KINDS = {kind.name for kind in KINDS.values() if kind.retention is Retention.WITH_OWNER}


class Progress(NamedTuple):
    """How far a record has been played. One that was made anew has another tag."""

    tag: int
    opened_count: int
    closed_count: int

    def goes_on_from(self, earlier: Progress) -> bool:
        return self.tag == earlier.tag and self[1:] >= earlier[1:]


def progress_of(key: Key, data: bytes) -> Progress | None:
    """None unless it is a player or a population, and can be read."""
    if key.kind == PLAYER.name and (player := PLAYER.read(Snapshot(b"", data))):
        count = player.begin_count
        return Progress(player.tag, count, count - len(player.encounters))
    if key.kind == POPULATION.name and (population := POPULATION.read(Snapshot(b"", data))):
        count = population.spawn_count
        return Progress(population.tag, count, count - len(population.open_agents))
    return None


@dataclass
class _Inventory:
    game: str = ""
    store_ids: set[str] = field(default_factory=set)
    counts_deletions: bool = True
    """Format 2 did not."""
    deleted_before: int = 0
    deleted_after: int = 0
    """How many records had been deleted when the export began, and when it ended."""
    owned: dict[int, Progress | None] = field(default_factory=dict)
    """By the hash of the key, since there may be millions."""


def why_not_to_replace(old_export: IO[bytes], new_export: IO[bytes]) -> str:
    """What the old file has that the new one lacks, after the words "the file". "" if nothing."""
    old, new = _inventory(old_export), _inventory(new_export)
    if old.game not in ("", new.game):
        return f"is an export of game {show(old.game)}"
    missing_count = behind_count = 0
    for key, then in old.owned.items():
        now = new.owned.get(key)
        if key not in new.owned or (now and then and now.tag != then.tag):
            missing_count += 1
        elif now and then:  # One that has been damaged since must not stop all backups.
            behind_count += not now.goes_on_from(then)
    deleted_count = (
        new.deleted_after - old.deleted_before if old.counts_deletions else missing_count
    )
    lost_count = behind_count + max(missing_count - max(deleted_count, 0), 0)
    if not lost_count and old.store_ids <= new.store_ids:
        return ""
    what = f"{lost_count:,} of its players' records" if lost_count else "what it holds"
    return (
        f"is from another store, or this one has lost data: {what} would be lost. To bring them "
        "back, import it with --restore"
    )


def _inventory(file: IO[bytes]) -> _Inventory:
    """Of as much as can be read."""
    found = _Inventory()
    file.seek(0)
    with suppress(BadExportError):
        reader = ExportReader(file)
        found.game, found.counts_deletions = reader.game, reader.record_format != 2
        for key, data in reader.records():
            if key.kind in OWNED_KINDS:
                found.owned[hash(key)] = progress_of(key, data)
            elif key.kind == SETTINGS.name and (settings := SETTINGS.read(Snapshot(b"", data))):
                found.store_ids = set(settings.store_ids)
            elif key.kind == DELETIONS.name and (deleted := DELETIONS.read(Snapshot(b"", data))):
                found.deleted_after = deleted.record_count
                if not (found.store_ids or found.owned):
                    found.deleted_before = deleted.record_count
    return found


async def count_deletions(records: Records, game: str, count: int) -> None:
    """So that an export can tell deletions from a loss."""

    def add(record: Record[Deletions]) -> None:
        record.save(Deletions(count + (record.state.record_count if record.state else 0)))

    if count:
        await decide_now_or_later(records, DELETIONS.key(game), DELETIONS, add)
