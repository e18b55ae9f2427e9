"""Notices that the store has lost data, and marks the games that it concerns.

A marked game is still played. But it is not exported, and no device is told that its player is
gone, until an operator imports an export or accepts the loss.
"""

from __future__ import annotations

import copy
from contextlib import suppress

from evenmatch_service.app.errors import RefusalError
from evenmatch_service.app.records import Record, Records, plain_codec
from evenmatch_service.game.wording import show
from evenmatch_service.store.contract import Key, Store
from evenmatch_service.store.game_format import Settings

_CANARIES = [Key("", f"canary-{n}", "canary", "") for n in range(256)]
"""Enough that some fall on every shard of a large cluster."""
_CANARY = plain_codec(bool)


class Canaries:
    """A record on each shard, since one can be emptied while a game's settings are elsewhere."""

    def __init__(self, store: Store, records: Records) -> None:
        self._store = store
        self._records = records
        self._seen: set[Key] = set()

    async def has_lost_one(self, near: Key | None = None) -> bool:
        """Looks on every shard that answers, or on that of one record. It says so only once."""
        by_shard = {self._store.shard_of(key): key for key in _CANARIES}
        has_lost = False
        for shard, key in by_shard.items() if len(by_shard) > 1 else ():
            if near is None or shard == self._store.shard_of(near):
                with suppress(RefusalError):
                    was_there = await self._records.decide(key, _CANARY, _place_canary)
                    has_lost |= key in self._seen and not was_there
                    self._seen.add(key)
        return has_lost


def _place_canary(record: Record[bool]) -> bool:
    if not (was_there := bool(record.state)):
        record.save(True)
    return was_there


def mark_lost(now: int, record: Record[Settings]) -> None:
    if (settings := record.state) and settings.lost_at is None:
        settings.lost_at = now
        record.save(settings)


def put_back(remembered: Settings, record: Record[Settings]) -> None:
    """Stores a replica's copy of lost settings, so that sign-ins and the off switch work."""
    stored = record.state
    if not (stored and stored.follows(remembered.mark)):
        record.save(settings := copy.deepcopy(remembered))
        settings.store_ids = (stored.store_ids if stored else {}) | remembered.store_ids


def accept(settings: Settings) -> Settings:
    settings.lost_at, settings.is_importing, settings.is_loss_accepted = None, False, True
    return settings


def advice(game: str) -> str:
    return (
        f"The store has lost data of game {show(game)}. Restore it with `evenmatch import FILE "
        "--restore`. If there is no export, run `evenmatch games accept-loss GAME`."
    )
