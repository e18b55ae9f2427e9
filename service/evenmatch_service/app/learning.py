"""The records of what a game's players teach the director together: its knowledge and contents.

No call waits for a write to them. Lessons are folded in afterwards, by count.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from evenmatch_service.app.errors import Reason, RefusalError
from evenmatch_service.app.records import Codec, Record, Records, State
from evenmatch_service.director.content import Content
from evenmatch_service.director.exchange import StartingKnowledge
from evenmatch_service.director.knowledge import Knowledge
from evenmatch_service.director.lesson import Lesson
from evenmatch_service.store import director_format as stored
from evenmatch_service.store.contract import NOBODY, Key

LARGEST_BATCH = 100
"""The most lessons that wait in a replica, and so the most that killing it keeps from the game."""
_LESSONS_PER_STEP = 200
"""A young game folds every lesson. Its batch grows by one with each this many."""

_KNOWLEDGE = Codec[Knowledge](stored.encode_learned, stored.decode_knowledge)
_CONTENT = Codec[Content](stored.encode_learned, stored.decode_content)


class Learning:
    """For one game."""

    def __init__(self, records: Records, game: str, start: StartingKnowledge) -> None:
        self._records = records
        self._key = Key(game, NOBODY, "knowledge", "")
        self._start = start
        self._waiting: list[tuple[str, Lesson]] = []

    async def knowledge(self) -> Knowledge:
        return await self._peek(self._key, _KNOWLEDGE, self._start.knowledge)

    async def content(self, name: str) -> Content:
        return await self._peek(
            self._content_key(name), _CONTENT, partial(self._start.content, name)
        )

    def teach(self, content: str, lesson: Lesson, lesson_count: int) -> None:
        """`lesson_count` is how many lessons the game has had."""
        self._waiting.append((content, lesson))
        if len(self._waiting) >= min(lesson_count // _LESSONS_PER_STEP, LARGEST_BATCH):
            self.flush()

    def flush(self) -> None:
        waiting, self._waiting = self._waiting, []
        by_content = defaultdict(list)
        for name, lesson in waiting:
            if name:
                by_content[name].append(lesson)
        if waiting:
            fold = partial(_fold, self._start.knowledge, [lesson for _, lesson in waiting])
            self._records.decide_later(self._key, _KNOWLEDGE, fold)
        for name, lessons in by_content.items():
            fold = partial(_fold, partial(self._start.content, name), lessons)
            self._records.decide_later(self._content_key(name), _CONTENT, fold)

    def _content_key(self, name: str) -> Key:
        return self._key._replace(kind="content", name=name)

    async def _peek(self, key: Key, codec: Codec[State], start: Callable[[], State]) -> State:
        try:
            return await self._records.peek(key, codec, lambda state: state or start())
        except RefusalError as refusal:
            # One damaged record must not stop every player of the game. It is in the log.
            if refusal.reason is Reason.RECORD_UNREADABLE:
                return start()
            raise


def _fold(
    start: Callable[[], Knowledge | Content], lessons: list[Lesson], record: Record[Any]
) -> None:
    state = record.state or start()
    state.fold(lessons)
    record.save(state)
