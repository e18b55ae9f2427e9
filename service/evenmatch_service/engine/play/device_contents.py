"""Bounds the contents that players' devices bring into being, since a device can name anything.

Each is entered in a list of fixed size. When that is full, the contents that the fewest players
have played are deleted, so junk makes way for a real boss instead of keeping it out.
"""

from __future__ import annotations

import asyncio

from evenmatch_service import ids
from evenmatch_service.director.content import Content
from evenmatch_service.engine.rates import Rate
from evenmatch_service.records.director import Learned
from evenmatch_service.records.games import DeviceContents
from evenmatch_service.records.kind import Kind
from evenmatch_service.store.decisions import Record, Records, unless_damaged

LIST_COUNT = 16
LIST_SIZE = 256
"""Short lists, since each new content rewrites one."""
GROWTH = Rate(per_s=1 / (60 * LIST_COUNT), burst_s=0)
"""A full list lets its most played content stay for good, so that a large game can outgrow it."""
_CANDIDATE_COUNT = 16


async def enter(
    records: Records,
    lists: Kind[DeviceContents],
    contents: Kind[Learned[Content]],
    game: str,
    new_name: str,
    now: float,
) -> None:
    """Lists a new content, and makes room for it. It is safe to repeat."""
    list_key = lists.key(game, name=str(ids.digest(new_name) % LIST_COUNT))

    def add(record: Record[DeviceContents]) -> None:
        listed = record.state or DeviceContents(paid_until=GROWTH.charge(0, now))
        if new_name not in listed.names:
            listed.names.append(new_name)
            record.save(listed)

    def candidates(listed: DeviceContents | None) -> list[str]:
        names = listed.names if listed else []
        return names[: min(_CANDIDATE_COUNT, LIST_SIZE)] if len(names) > LIST_SIZE else []

    def review(record: Record[DeviceContents]) -> list[str]:
        """Returns the contents to delete."""
        listed = record.state or DeviceContents()
        if candidates(listed) != names:
            return []  # Another review came first.
        fewest = min(counts.values())
        leaving = deleted = [name for name in names if counts[name] == fewest]
        paid_until = GROWTH.stored(listed.paid_until, now)
        if not GROWTH.wait_s(paid_until, now):
            listed.paid_until = GROWTH.charge(paid_until, now)
            leaving, deleted = [max(names, key=counts.__getitem__)], []
        listed.names = listed.names[len(names) :] + [n for n in names if n not in leaving]
        record.save(listed)
        return deleted

    async def player_count(name: str) -> int:
        key = contents.key(game, name=name)
        learned = await unless_damaged(records.peek(key, contents, lambda state: state))
        return learned.state.player_count if learned else 0

    await records.decide(list_key, lists, add)
    while names := await records.peek(list_key, lists, candidates):
        counts = dict(zip(names, await asyncio.gather(*map(player_count, names)), strict=True))
        for name in await records.decide(list_key, lists, review):
            records.decide_later(contents.key(game, name=name), contents, Record.delete)
