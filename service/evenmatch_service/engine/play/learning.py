"""The records of what a game's players teach the director together: its knowledge and contents.

No call waits for a write to them. Lessons are folded in afterwards, by count.
"""

from __future__ import annotations

import copy
import math
import secrets
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from evenmatch_service.director.content import Content
from evenmatch_service.director.knowledge import Knowledge
from evenmatch_service.director.lesson import Lesson
from evenmatch_service.director.tether import tether_content, tether_knowledge
from evenmatch_service.engine.games.served import Games
from evenmatch_service.engine.play import device_contents
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.records.director import Learned
from evenmatch_service.records.kind import Kind
from evenmatch_service.records.registry import (
    ANONYMOUS_CONTENT,
    ANONYMOUS_DEVICE_CONTENTS,
    ANONYMOUS_KNOWLEDGE,
    CONTENT,
    DEVICE_CONTENTS,
    KNOWLEDGE,
)
from evenmatch_service.store.contract import Key
from evenmatch_service.store.decisions import Clock, Record, Records, State

LARGEST_BATCH = 100
"""The most lessons that wait in a replica, and so the most that killing it keeps from the game."""
_LESSONS_PER_STEP = 200
"""A young game folds every lesson. Its batch grows by one with each this many."""
_BATCH_ID_BYTES = 4
_KEPT_BATCH_IDS: dict[type, int] = {Knowledge: 96, Content: 16}
"""A batch that is retried counts once unless this many others got in first."""
_FRESH_S = 1.0
"""How long it may take to see what another replica has folded in."""
_MOST_SEEN = 1024

_UNTAUGHT = Knowledge.new()
"""Remembered in place of a missing record, since a copy of the others' would fall behind."""


class Learning:
    """For one game's players, except the anonymous."""

    _KNOWLEDGE, _CONTENT, _DEVICE_CONTENTS = KNOWLEDGE, CONTENT, DEVICE_CONTENTS

    def __init__(self, records: Records, games: Games, game: str, clock: Clock) -> None:
        self._clock = clock
        self._records = records
        self._games = games
        self._game = game
        self._waiting: list[tuple[str, Lesson]] = []
        self._named_by_servers: set[str] = set()
        """Among the contents of the waiting lessons."""
        self._seen: dict[Key, tuple[float, Any]] = {}

    async def knowledge(self) -> Knowledge:
        start = self._games.start(self._game).knowledge
        return await self._peek(self._KNOWLEDGE, "", start)

    async def content(self, name: str, knowledge: Knowledge) -> Content:
        start = partial(self._games.start(self._game).content, name)
        return await self._peek(self._CONTENT, name, start)

    def teach(self, content: str, lesson: Lesson, lesson_count: int, from_device: bool) -> None:
        """`lesson_count` is how many lessons the game has had."""
        self._waiting.append((content, lesson))
        if not from_device:
            self._named_by_servers.add(content)
        if len(self._waiting) >= min(lesson_count // _LESSONS_PER_STEP, LARGEST_BATCH):
            self.flush()

    def flush(self) -> None:
        waiting, self._waiting = self._waiting, []
        trusted, self._named_by_servers = self._named_by_servers, set()
        by_content = defaultdict(list)
        for name, lesson in waiting:
            if name:
                by_content[name].append(lesson)
        if waiting:
            fold = partial(self._fold_knowledge, [lesson for _, lesson in waiting])
            self._fold_later(self._KNOWLEDGE, "", fold)
        for name, lessons in by_content.items():
            fold_content = partial(self._fold_content, name, lessons, name in trusted)
            self._fold_later(self._CONTENT, name, fold_content)

    def _fold_knowledge(self, lessons: list[Lesson], knowledge: Knowledge | None) -> Knowledge:
        knowledge = knowledge or self._games.start(self._game).knowledge()
        knowledge.fold(lessons)
        return knowledge

    def _fold_content(
        self, name: str, lessons: list[Lesson], is_trusted: bool, content: Content | None
    ) -> Content:
        if not (content or is_trusted):
            listing = self._records, self._DEVICE_CONTENTS, self._CONTENT, self._game, name
            self._records.run_later(partial(device_contents.enter, *listing, self._clock()))
        content = content or self._first_content(name)
        content.fold(lessons)
        return content

    def _first_content(self, name: str) -> Content:
        return self._games.start(self._game).content(name)

    async def _peek(
        self, kind: Kind[Learned[State]], name: str, start: Callable[[], State]
    ) -> State:
        """Every encounter needs these records, and they change slowly, so a recent copy will do."""
        key = kind.key(self._game, name=name)
        state: State | None
        seen_at, state = self._seen.get(key, (-math.inf, None))
        if state is None or time.monotonic() - seen_at > _FRESH_S:
            try:
                state = await self._records.peek(key, kind, lambda s: s.state if s else start())
            except RefusalError as refusal:
                # One damaged record, or one shard that is down, must not stop every player.
                if refusal.reason not in (Reason.RECORD_UNREADABLE, Reason.STORE_UNAVAILABLE):
                    raise
                state = state or start()
            self._see(key, state)
        return state

    def _see(self, key: Key, state: object) -> None:
        self._seen.pop(key, None)
        self._seen[key] = time.monotonic(), state
        if len(self._seen) > _MOST_SEEN:
            del self._seen[next(iter(self._seen))]

    def _fold_later(
        self, kind: Kind[Learned[State]], name: str, fold: Callable[[State | None], State]
    ) -> None:
        """The next look comes after it, so calls made one at a time do not depend on timing."""
        key = kind.key(self._game, name=name)
        batch_id, now = secrets.token_bytes(_BATCH_ID_BYTES), int(self._clock())

        def fold_and_see(record: Record[Learned[State]]) -> None:
            batch_ids = record.state.batch_ids if record.state else b""
            if batch_id not in batch_ids:
                state = fold(record.state.state if record.state else None)
                kept = _KEPT_BATCH_IDS[type(state)] * _BATCH_ID_BYTES
                record.save(Learned(state, now, (batch_ids + batch_id)[-kept:]))
                # Calls may use it before it is committed, as after a peek. A rerun replaces it.
                self._see(key, state)

        if key in self._seen:
            self._seen[key] = -math.inf, self._seen[key][1]
        self._records.decide_later(key, kind, fold_and_see)


class AnonymousLearning(Learning):
    """Anonymous players teach records that only they read, tethered to everyone else's."""

    _KNOWLEDGE, _CONTENT = ANONYMOUS_KNOWLEDGE, ANONYMOUS_CONTENT
    _DEVICE_CONTENTS = ANONYMOUS_DEVICE_CONTENTS
    _known: Knowledge
    """What the others knew when a call last looked. Every lesson comes after such a look."""

    def __init__(
        self, records: Records, games: Games, game: str, clock: Clock, others: Learning
    ) -> None:
        super().__init__(records, games, game, clock)
        self._others = others

    async def knowledge(self) -> Knowledge:
        known = self._known = await self._others.knowledge()
        taught = await self._peek(self._KNOWLEDGE, "", lambda: _UNTAUGHT)
        return tether_knowledge(known if taught is _UNTAUGHT else taught, known)

    async def content(self, name: str, knowledge: Knowledge) -> Content:
        known = await self._others.content(name, knowledge)
        taught = await self._peek(self._CONTENT, name, lambda: Content.new(name))
        return tether_content(name, taught, known, knowledge.content_sd)

    def _fold_knowledge(self, lessons: list[Lesson], knowledge: Knowledge | None) -> Knowledge:
        taught = knowledge or copy.deepcopy(self._known)
        taught.fold(lessons)
        # Stored tethered too, or honest players would first have to undo all that went beyond it.
        return tether_knowledge(taught, self._known)

    def _first_content(self, name: str) -> Content:
        return Content.new(name)
