"""The use cases that give a game a new revision: an edit, and starting with a game file."""

from __future__ import annotations

import asyncio
import copy
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

import msgspec

from evenmatch_service.engine.games import sources
from evenmatch_service.engine.games.catalogue import Catalogue, register
from evenmatch_service.engine.games.sources import Definition
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.experiment.allocation import rescheduled
from evenmatch_service.game.definition import Game
from evenmatch_service.game.parsing import GameFileError, name_in
from evenmatch_service.game.wording import show
from evenmatch_service.records.games import Origin, Revision, Settings, Source
from evenmatch_service.records.registry import SETTINGS, SOURCE
from evenmatch_service.store.contract import Store
from evenmatch_service.store.decisions import Clock, Record, Records


class Edited(NamedTuple):
    game: str
    settings: Settings
    warnings: list[str]


class Editing:
    def __init__(self, store: Store, records: Records, catalogue: Catalogue, clock: Clock) -> None:
        self._store = store
        self._records = records
        self._catalogue = catalogue
        self._clock = clock

    async def check(
        self, text: bytes, files: Mapping[str, bytes], base_revision: int | None
    ) -> tuple[Definition | None, Definition, list[str]]:
        """The game before and after, and what putting it would take away. Raises GameFileError."""
        settings, old, new = await self._read(text, files)
        if not (old and old.source == new.source):
            _check_base(new.game.name, settings, base_revision)
        return old, new, sources.losses(old.game, new.game) if old else []

    async def put(
        self, text: bytes, files: Mapping[str, bytes], base_revision: int | None
    ) -> Edited:
        try:
            settings, old, new = await self._read(text, files)
        except GameFileError as error:
            raise RefusalError(Reason.GAME_INVALID, str(error)) from None
        name = new.game.name

        def applies(settings: Settings) -> bool:
            _check_base(name, settings, base_revision)
            return True

        warnings = sources.losses(old.game, new.game) if old else []
        is_change = not (old and old.source == new.source) and applies(settings)
        await self._register(name, is_new=not settings.revisions)
        if is_change:
            settings, _ = await self._revise(new, settings, old, Origin.EDIT, applies)
            await self._catalogue.spread()
        return Edited(name, settings, warnings)

    async def start_with(self, file: Definition) -> list[str]:
        """Stores a `--game` file, if it is the later change. Returns what to tell the operator."""
        name, meaning = file.game.name, _meaning(file.game)
        before, old = await self._current(name)
        is_same = old is not None and _meaning(old.game) == meaning
        was_seen, is_stored = before.has_served(meaning), old and old.source == file.source
        # A file that was changed back looks the same as an old replica's copy. But the programmer
        # who changed it has stopped the service, and the old replica has company.
        goes_back = was_seen and not is_same and before.revisions[-1].origin is Origin.FILE
        is_outdated = goes_back and await self._catalogue.are_others_serving(name)

        def applies(settings: Settings) -> bool:
            if not settings.revisions:
                return True
            latest = settings.revisions[-1]
            if file.is_bundled:  # The bundled game gives way to anything of the user's.
                return latest.origin is Origin.FILE and latest.is_bundled and not is_outdated
            if latest.origin is Origin.EDIT:
                # An edit that was then saved as the file stays an edit, which no old file undoes.
                return not is_same and not settings.has_served(meaning)
            return not is_outdated

        await self._register(name, is_new=False)
        was_revised = False
        if meaning not in before.seen_files or (applies(before) and not is_stored):
            _, was_revised = await self._revise(file, before, old, Origin.FILE, applies)
        if old is None or is_same:
            return []
        previous = before.revisions[-1]
        if not was_revised:  # If it applies, another replica has just stored the same file.
            return [] if applies(before) else [_file_passed_over(name, previous)]
        is_surprise = previous.origin is Origin.EDIT or was_seen
        warnings = sources.losses(old.game, file.game)
        return [*warnings, _file_replaces(name, previous)] if is_surprise else warnings

    async def _read(
        self, text: bytes, files: Mapping[str, bytes]
    ) -> tuple[Settings, Definition | None, Definition]:
        """The game that the text names as it is stored, and as the text has it."""
        settings, old = await self._current(await asyncio.to_thread(name_in, text, "text"))
        read = sources.reader({**(old.source.files if old else {}), **files})
        return settings, old, await asyncio.to_thread(sources.define, text, "text", read)

    async def _register(self, name: str, *, is_new: bool) -> None:
        """Replicas that know a game follow it without the catalogue, and mend it later."""
        try:
            await register(self._records, name)
        except RefusalError as refusal:
            if is_new or refusal.reason is Reason.LIMIT_EXCEEDED:
                raise

    async def _current(self, name: str) -> tuple[Settings, Definition | None]:
        """The definition is None for a new game, and for a damaged one that an edit may mend."""
        settings = await self._records.peek(SETTINGS.key(name), SETTINGS, copy.deepcopy)
        if settings is None:
            return Settings(), None
        with suppress(GameFileError):
            try:
                source = await self._catalogue.source(name, settings.revisions[-1])
                return settings, await asyncio.to_thread(sources.define_stored, source, name)
            except RefusalError as refusal:
                if refusal.reason is not Reason.RECORD_UNREADABLE:
                    raise
        return settings, None

    async def _revise(
        self,
        new: Definition,
        before: Settings,
        old: Definition | None,
        origin: Origin,
        applies: Callable[[Settings], bool],
    ) -> tuple[Settings, bool]:
        """The settings afterwards, and whether this call is what changed the revision."""
        name, digest, now = new.game.name, _digest(new.source), int(self._clock())
        revision = Revision(secrets.token_hex(8), 0, digest, origin, now, new.is_bundled)
        damaged = before.revisions[-1] if before.revisions and old is None else None

        def decide(record: Record[Settings]) -> tuple[Settings, list[Revision]]:
            settings = record.state or Settings()
            settings.give_store_id(now)
            latest = settings.revisions[-1] if settings.revisions else None
            # Replicas that start together all bring the same file.
            is_repeat = latest and latest.source_digest == digest and latest != damaged
            is_revised = not is_repeat and applies(settings)
            record.save(settings)
            note = settings.note_files if origin is Origin.FILE else settings.note_edits
            note([_meaning(new.game)])
            if not is_revised:
                return settings, [revision]
            retired = sources.retire_stats(settings.retired_stats, old and old.game, new.game)
            settings.retired_stats = retired
            settings.schedules = rescheduled(settings.schedules, new.game.experiment, now)
            return settings, settings.add_revisions([revision])

        # The source goes first, so that settings never name one that is not there.
        await self._records.decide(
            SOURCE.key(name, name=revision.source_id), SOURCE, lambda r: r.save(new.source)
        )
        try:
            settings, unused = await self._records.decide(SETTINGS.key(name), SETTINGS, decide)
        except RefusalError as refusal:
            if refusal.reason is Reason.STALE_REVISION:  # After any other, it may be in use.
                await self._store.delete([SOURCE.key(name, name=revision.source_id)])
            raise
        if unused:
            await self._store.delete(
                [SOURCE.key(name, name=dropped.source_id) for dropped in unused]
            )
        return settings, revision not in unused


def _check_base(name: str, settings: Settings, base_revision: int | None) -> None:
    current = settings.revisions[-1].number if settings.revisions else 0
    if base_revision not in (None, current):
        message = (
            f"base_revision is {base_revision}, but {show(name)} is at revision {current}; "
            "get it again, and make the edit there"
        )
        raise RefusalError(Reason.STALE_REVISION, message)


def _file_passed_over(game: str, stored: Revision) -> str:
    why = "is later than" if stored.origin is Origin.EDIT else "other replicas serve in place of"
    return (
        f"Serving the stored {stored.origin.name.lower()} of {show(game)}, revision "
        f"{stored.number}, which {why} this replica's file. To serve that, run "
        "`evenmatch games put` on it."
    )


def _file_replaces(game: str, stored: Revision) -> str:
    return (
        f"The file of {show(game)} has changed, so it replaces the stored "
        f"{stored.origin.name.lower()}. That is kept as revision {stored.number}: "
        "`evenmatch games get --revision` prints it."
    )


def _digest(source: Source) -> bytes:
    return sha256(msgspec.msgpack.encode((source.text, source.files))).digest()


def _meaning(game: Game) -> bytes:
    """Defaults are left out, so that a release that adds a key does not change every file."""
    return sha256(game.model_dump_json(exclude_defaults=True).encode()).digest()[:16]
