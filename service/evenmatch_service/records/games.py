"""The records that say what a game is, and who may sign in to it. Each is stored as it is."""

from __future__ import annotations

import json
import secrets
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from msgspec import Struct

from evenmatch_service.experiment.allocation import Schedule
from evenmatch_service.records.fields import Count, Time

KEPT_REVISIONS = 20
_KEPT_DIGESTS = 100


class StoredCatalogue(Struct):
    """The names of all games, so that finding them needs no scan."""

    games: list[str]


class Sweep(Struct):
    """Of retention."""

    started_at: float


class Canary(Struct):
    """Its being there shows that its shard has not been emptied."""

    placed: list[str] = []
    """The canaries that are known to have been stored, for a replica that starts afresh."""


class Origin(IntEnum):
    FILE = 1
    EDIT = 2


class Source(Struct):
    """A game file, and the files that it names. It is too large to poll, and never changes."""

    text: bytes
    files: dict[str, bytes]

    def texts(self) -> dict[str, str]:
        """JSON and CSV, unlike TOML, may have been saved as UTF-16."""
        return {name: data.decode(json.detect_encoding(data)) for name, data in self.files.items()}


class Revision(Struct):
    source_id: str
    number: Count
    source_digest: bytes
    origin: Origin
    created_at: Time
    is_bundled: bool = False
    """It is the bundled game, rather than a file that the user named."""


class Mark(NamedTuple):
    """A point in the life of a game's data."""

    store_id: str
    export_count: int


class Settings(Struct):
    """What every replica polls about a game."""

    revisions: list[Revision] = []
    """The latest ones, oldest first. A stored record has at least one."""
    seen_files: list[bytes] = []
    """Digests of what the latest `--game` files meant, comments and layout aside."""
    retired_stats: dict[str, list[str]] = {}
    """For each species, the stats that earlier revisions had and builds may still send."""
    use_defaults: bool = False
    public_keys: list[str] = []
    seen_edits: list[bytes] = []
    """As `seen_files`, but apart, so that many edits cannot make an old file look new."""
    schedules: dict[str, Schedule] = {}
    """Of every experiment that the game has had, the latest last."""

    store_ids: dict[str, Time] = {}
    """The stores whose data this holds, each with when it first had the game. An import adds its
    own. The id is a secret that signs player keys. A store that was emptied gets another, and
    format 2's is ""."""
    export_count: int = 0
    lost_at: Time | None = None
    """Set from when the store was found to have lost data, until a restore or an acceptance."""
    is_loss_accepted: bool = False
    """Players of other stores are not coming back."""
    is_importing: bool = False
    """An import is under way, or stopped part-way."""
    is_probing: bool = False
    """Set by a starting replica that asks whether others are serving. Any of those clears it."""

    @property
    def mark(self) -> Mark:
        return Mark(next(reversed(self.store_ids)), self.export_count)

    @property
    def is_whole(self) -> bool:
        return self.lost_at is None and not self.is_importing

    def give_store_id(self, now: int) -> None:
        """Unless it has one of its own."""
        if not any(self.store_ids):
            self.store_ids[secrets.token_hex(16)] = now

    def follows(self, mark: Mark) -> bool:
        """Whether this has all that the store had at the mark."""
        return mark.store_id in self.store_ids and mark.export_count <= self.export_count

    def add_revisions(self, added: Sequence[Revision]) -> list[Revision]:
        """Numbers them on from the last, and returns the old ones that no longer have a place."""
        first = self.revisions[-1].number + 1 if self.revisions else 1
        for number, revision in enumerate(added, first):
            revision.number = number
        moved = {revision.source_id for revision in added}
        revisions = [*(r for r in self.revisions if r.source_id not in moved), *added]
        self.revisions = revisions[-KEPT_REVISIONS:]
        return revisions[:-KEPT_REVISIONS]

    def note_files(self, digests: Sequence[bytes]) -> None:
        self.seen_files = list(dict.fromkeys((*self.seen_files, *digests)))[-_KEPT_DIGESTS:]

    def note_edits(self, digests: Sequence[bytes]) -> None:
        self.seen_edits = list(dict.fromkeys((*self.seen_edits, *digests)))[-_KEPT_DIGESTS:]

    def has_served(self, digest: bytes) -> bool:
        return digest in self.seen_files or digest in self.seen_edits


class SignIns(Struct):
    player_count: int = 0
    paid_until: float = 0.0
    """The state of the rate limit: see `engine.rates`."""


class Identity(Struct):
    """That an anonymous player exists."""

    active_at: Time


class DeviceContents(Struct):
    """Some of the contents that players' devices were the first to name."""

    names: list[str] = []
    """Those that have waited longest for a review come first."""
    paid_until: float = 0.0


class Deletions(Struct):
    record_count: Count
    """How many of its players' records were ever deleted on purpose."""


class Tombstone(Struct):
    """That an operator deleted an anonymous player."""
