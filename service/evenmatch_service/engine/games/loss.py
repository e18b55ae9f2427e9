"""Notices that the store has lost data, and marks the games that it concerns.

A marked game is still played. But it is not exported, and no device is told that a missing player
is gone, until an operator imports an export or accepts the loss.
"""

from __future__ import annotations

import copy
from contextlib import suppress

from evenmatch_service.errors import RefusalError
from evenmatch_service.game.wording import show
from evenmatch_service.records.games import Canary, Settings
from evenmatch_service.records.registry import CANARY
from evenmatch_service.store.contract import Store
from evenmatch_service.store.decisions import Record, Records

_CANARIES = [CANARY.key(owner=str(n)) for n in range(256)]
"""Enough that some fall on every shard of a large cluster."""


class Canaries:
    """A record on each shard, since one can be emptied while a game's settings are elsewhere."""

    def __init__(self, store: Store, records: Records) -> None:
        self._store = store
        self._records = records
        self._placed: set[str] = set()

    async def has_lost_one(self) -> bool:
        """Looks on every shard that answers. It says so only once."""
        keys = list({self._store.shard_of(key): key for key in _CANARIES}.values())
        if len(keys) == 1:
            return False
        # First, since one that another replica places meanwhile must not be taken for lost.
        for key in keys if not self._placed else ():
            with suppress(RefusalError):
                canary = await self._records.peek(key, CANARY, lambda state: state)
                self._placed.update(canary.placed if canary else ())
        has_lost = False
        for key in keys:
            with suppress(RefusalError):
                was_there = await self._records.decide(key, CANARY, self._place)
                has_lost |= key.owner in self._placed and not was_there
                self._placed.add(key.owner)
        for owner in self._placed if has_lost else ():
            # Or one that was lost with it would raise the alarm when a move of slots picks it.
            self._records.decide_later(CANARY.key(owner=owner), CANARY, self._place)
        return has_lost

    def _place(self, record: Record[Canary]) -> bool:
        before = record.state
        placed = sorted(self._placed.union(before.placed if before else ()))
        if before != Canary(placed):
            record.save(Canary(placed))
        return before is not None


def mark_lost(now: int, record: Record[Settings]) -> None:
    if (settings := record.state) and settings.lost_at is None:
        settings.lost_at = now
        record.save(settings)


def mark_restored(record: Record[Settings]) -> None:
    if settings := record.state:
        settings.lost_at = None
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
