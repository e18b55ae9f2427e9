"""Turns events into counts, and stores them every few seconds. No call waits for it.

Measured on SQLite and a Cortex-A78, at one encounter a second, each adds 0.5 ms of CPU and 0.5 KB
written with 30 contents, or 0.7 ms and 9.3 KB with 10,000. At 100 a second, each adds about a tenth
of that. A replica that is killed loses the counts that were waiting.
"""

from __future__ import annotations

import asyncio
import heapq
import secrets
from collections import defaultdict
from collections.abc import Container, Sequence
from functools import partial
from itertools import islice
from typing import NoReturn

from evenmatch_service.director.content import SLOT_COUNT
from evenmatch_service.director.encounter import Encounter, EndResult
from evenmatch_service.director.lesson import Lesson
from evenmatch_service.director.progress import Progress, content_id
from evenmatch_service.engine.campaign.counts import Arrival, Count, LastSeen, Try, day_of, group_of
from evenmatch_service.engine.events import (
    EncounterBegun,
    EncounterEnded,
    Event,
    Events,
    ProgressDeleted,
    is_late,
)
from evenmatch_service.engine.games.served import Games
from evenmatch_service.records.campaign import BUCKET_COUNT, Bucket, Row, bucket_name
from evenmatch_service.records.registry import CAMPAIGN
from evenmatch_service.store.contract import Key
from evenmatch_service.store.decisions import Clock, Record, Records

BUCKET_SIZE = 48
"""10,000 contents put 20 in each on average, and this is over six deviations more."""
_FLUSH_INTERVAL_S = 2.0
_BUCKETS_IN_FLUSH = 32
"""For each game. A bucket is written whole, so this bounds the cost of a large campaign."""
_KEPT_BATCH_IDS = 32

_News = list[tuple[int, Count]]
"""Each with its content's id."""


class CampaignRecorder:
    def __init__(self, games: Games, records: Records, events: Events, clock: Clock) -> None:
        self._games = games
        self._records = records
        self._clock = clock
        self._news: defaultdict[str, dict[str, _News]] = defaultdict(dict)
        """By game and bucket. The bucket that has waited longest is first."""
        self._subscription = events.subscribe(self._listen)

    def flush(self, bucket_count: int = BUCKET_COUNT) -> None:
        with self._subscription.caught_up():
            due = [
                (game, bucket, waiting.pop(bucket))
                for game, waiting in self._news.items()
                for bucket in list(islice(waiting, bucket_count))
            ]
        today, batch_id = day_of(self._clock()), secrets.randbits(32)
        for game, bucket, news in due:
            declared = served.contents if (served := self._games.find(game)) else {}
            decision = partial(_add, news, batch_id, today, declared)
            self._records.decide_later(CAMPAIGN.key(game, name=bucket), CAMPAIGN, decision)

    async def watch(self) -> NoReturn:
        while True:
            await asyncio.sleep(_FLUSH_INTERVAL_S)
            self.flush(_BUCKETS_IN_FLUSH)

    def _listen(self, event: Event) -> None:
        match event:
            case EncounterBegun():
                self._note_progress(event)
                for encounter, lesson in zip(event.presumed, event.presumed_lessons, strict=True):
                    self._note_try(event, encounter, lesson)
            case EncounterEnded(
                result=EndResult(encounter=Encounter() as played, lesson=Lesson() as taught)
            ):
                self._note_try(event, played, taught)
            case ProgressDeleted(game, progress):
                self._note_gone_from(game, progress)

    def _note(self, game: str, content: int, count: Count) -> None:
        self._news[game].setdefault(bucket_name(content), []).append((content, count))

    def _note_gone_from(self, game: str, progress: Progress) -> None:
        if progress.content:
            self._note(game, progress.content, LastSeen(progress.active_at, -1))

    def _note_progress(self, event: EncounterBegun) -> None:
        """Each member of a party has such an event."""
        before, after = event.progress
        name = event.encounter.brief.content
        self._note_gone_from(event.game, before)
        if after.content:
            self._note(event.game, after.content, LastSeen(after.active_at, +1, name))
        if after.content and after.reached_count != before.reached_count:
            group = group_of(event.player)
            arrival = Arrival(event.time, name, group, after.reached_count, before.newest)
            self._note(event.game, after.content, arrival)

    def _note_try(
        self, event: EncounterBegun | EncounterEnded, encounter: Encounter, lesson: Lesson
    ) -> None:
        if not (lesson.content and encounter.rating and encounter.is_hosted):
            return
        name, losses = encounter.brief.content, lesson.content.losses_in_a_row
        tried = Try(
            event.time,
            name,
            group_of(event.player),
            lesson.score,
            encounter.target,
            encounter.rating,
            is_first=not lesson.content.try_count,
            is_unbeaten=losses == lesson.content.try_count,
            is_helped=bool(losses) and self._is_helped(event, encounter, losses),
            in_party=encounter.party_size > 1,
            is_late=is_late(event),
            is_steered=event.is_steered,
        )
        self._note(event.game, content_id(name), tried)

    def _is_helped(
        self, event: EncounterBegun | EncounterEnded, encounter: Encounter, losses: int
    ) -> bool:
        game = self._games.game(event.game, self._games.arm_of(event.game, event.player))
        if not (game.director and game.adapts) or encounter.is_capped:
            return False
        own = game.content_target(encounter.brief.content)
        return 0 < (game.director.help_after_at(own) if own else game.director.help_after) <= losses


def bucket_keys(game: str) -> list[Key]:
    return [CAMPAIGN.key(game, name=str(number)) for number in range(BUCKET_COUNT)]


def bucket_key(game: str, content: str) -> Key:
    return CAMPAIGN.key(game, name=bucket_name(content_id(content)))


def reset_row(name: str, now: int, record: Record[Bucket]) -> None:
    """It keeps its place in the playing order."""
    bucket = record.state or Bucket()
    old = bucket.rows.get(content_id(name)) or Row()
    bucket.rows[content_id(name)] = Row(name, reset_at=now, follows=old.follows)
    record.save(bucket)


def drop_idle_rows(cutoff: float, record: Record[Bucket]) -> None:
    if bucket := record.state:
        rows = bucket.rows.items()
        kept = {content: row for content, row in rows if max(row.active_at, row.reset_at) > cutoff}
        if len(kept) < len(rows):
            if kept:
                record.save(Bucket(kept, bucket.batch_ids))
            else:
                record.delete()


def _add(
    news: Sequence[tuple[int, Count]],
    batch_id: int,
    today: int,
    declared: Container[str],
    record: Record[Bucket],
) -> None:
    bucket = record.state or Bucket()
    if batch_id in bucket.batch_ids:
        return
    bucket.batch_ids = [*bucket.batch_ids, batch_id][-_KEPT_BATCH_IDS:]
    rows = bucket.rows
    for content, count in news:
        row = rows[content] = rows.get(content) or Row()
        if count.time >= row.reset_at:
            count.add_to(row, today)

    def claim(content: int) -> tuple[int, ...]:
        """A device can name anything, so what the fewest players have played makes way."""
        row = rows[content]
        named_count = (row.groups >> SLOT_COUNT).bit_count()
        return row.name in declared, named_count, row.groups.bit_count(), row.active_at

    for content in heapq.nsmallest(len(rows) - BUCKET_SIZE, rows, key=claim):
        del rows[content]
    record.save(bucket)
