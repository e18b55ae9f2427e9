"""The records of what a game's players teach the director together: its knowledge and contents.

No call waits for a write to them. Lessons are folded in afterwards, in batches.
"""

from __future__ import annotations

import copy
import math
import secrets
import time
from collections.abc import Callable
from functools import partial
from operator import is_not
from typing import Any

from evenmatch_service.director import anonymous
from evenmatch_service.director.config import DEFAULT_CONFIG
from evenmatch_service.director.content import Content, Rating, is_due
from evenmatch_service.director.encounter import Encounter
from evenmatch_service.director.knowledge import Knowledge
from evenmatch_service.director.lesson import Lesson
from evenmatch_service.director.model import Model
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
from evenmatch_service.store.decisions import Clock, Record, Records, State

LARGEST_BATCH = 100
"""The most lessons that wait in a replica, and so the most that killing it keeps from the game."""
LONGEST_WAIT_S = 2.0
"""A batch that has not filled by then is handed over as it is."""
_LESSONS_PER_STEP = 200
"""A young game folds every lesson. Its batch grows by one with each this many."""
_BATCH_ID_BYTES = 4
_KEPT_BATCH_IDS: dict[type, int] = {Knowledge: 96, Content: 16}
"""A batch that is retried counts once unless this many others got in first."""
FRESH_S = 1.0
"""How long it may take to see what another replica has folded in."""
_MOST_SEEN = 1024
_NEVER_SEEN = (-math.inf, None)

Rater = Callable[[float], Rating]
"""Rates one content, for a player whose recent contents had this difficulty."""

_UNTAUGHT = Knowledge.new(DEFAULT_CONFIG)
"""Remembered in place of a missing record, since a copy of the others' would fall behind."""


class Learning:
    """For one game's players, except the anonymous."""

    _KNOWLEDGE, _CONTENT, _DEVICE_CONTENTS = KNOWLEDGE, CONTENT, DEVICE_CONTENTS

    def __init__(self, records: Records, games: Games, game: str, clock: Clock) -> None:
        self._clock = clock
        self._records = records
        self._games = games
        self._game = game
        self._config = games.director_config
        self._waiting: list[Lesson] = []
        self._waiting_since = 0.0
        self._waiting_by_content: dict[str, list[Lesson]] = {}
        self._named_by_servers: set[str] = set()
        """Among the contents of the waiting lessons."""
        self._seen: dict[tuple[str, str], tuple[float, Any]] = {}
        """By the kind and name of the record: when it was last seen, and its state then."""
        self._model: Model | None = None

    async def model(self) -> Model:
        knowledge = await self._peek(self._KNOWLEDGE, "", self._games.start(self._game).knowledge)
        # Every fold makes a new list of parameters.
        if not self._model or self._model.parameters is not knowledge.parameters:
            self._model = Model(knowledge, self._config)
        return self._model

    async def content(self, name: str) -> Content:
        return await self._peek(self._CONTENT, name, partial(self._first_content, name))

    async def rater(self, name: str, model: Model) -> Rater:
        rating = (await self.content(name)).rating
        return lambda _: rating

    def teach(self, encounter: Encounter, lesson: Lesson, model: Model, from_device: bool) -> None:
        if not self._waiting:
            self._waiting_since = time.monotonic()
        self._waiting.append(lesson)
        if encounter.rating:
            name = encounter.brief.content
            self._waiting_by_content.setdefault(name, []).append(lesson)
            if not from_device:
                self._named_by_servers.add(name)
            # However old the game, a new or patched content must be learned as it is played.
            if is_due(self._waiting_by_content[name], encounter.rating, self._config):
                self._flush_content(name)
        batch_size = min(model.knowledge.lesson_count // _LESSONS_PER_STEP, LARGEST_BATCH)
        if len(self._waiting) >= batch_size:
            self.flush()

    def start_over_if_behind(self) -> None:
        """Takes the starting knowledge in place of the store's, if that is of fewer players."""
        start = self._games.start(self._game).knowledge()

        def better(known: Knowledge | None) -> Knowledge:
            return known if known and known.player_count >= start.player_count else start

        self._fold_later(self._KNOWLEDGE, "", better)

    def flush_if_late(self) -> None:
        if self._waiting and time.monotonic() - self._waiting_since >= LONGEST_WAIT_S:
            self.flush()

    def flush(self) -> None:
        waiting, self._waiting = self._waiting, []
        if waiting:
            self._fold_later(self._KNOWLEDGE, "", partial(self._fold_knowledge, waiting))
        for name in list(self._waiting_by_content):
            self._flush_content(name)

    def _flush_content(self, name: str) -> None:
        lessons, is_trusted = self._waiting_by_content.pop(name), name in self._named_by_servers
        self._named_by_servers.discard(name)
        self._fold_later(
            self._CONTENT, name, partial(self._fold_content, name, lessons, is_trusted)
        )

    def _fold_knowledge(self, lessons: list[Lesson], knowledge: Knowledge | None) -> Knowledge:
        knowledge = knowledge or self._games.start(self._game).knowledge()
        knowledge.fold(lessons, self._config)
        return knowledge

    def _fold_content(
        self, name: str, lessons: list[Lesson], is_trusted: bool, content: Content | None
    ) -> Content:
        if not (content or is_trusted):
            listing = self._records, self._DEVICE_CONTENTS, self._CONTENT, self._game, name
            self._records.run_later(partial(device_contents.enter, *listing, self._clock()))
        content = content or self._first_content(name)
        content.fold(lessons, self._config)
        return content

    def _first_content(self, name: str) -> Content:
        return self._games.start(self._game).content(name)

    async def _peek(
        self, kind: Kind[Learned[State]], name: str, start: Callable[[], State]
    ) -> State:
        """Every encounter needs these records, and they change slowly, so a recent copy will do."""
        state: State | None
        seen_at, state = self._seen.get((kind.name, name), _NEVER_SEEN)
        if state is None or time.monotonic() - seen_at > FRESH_S:
            key = kind.key(self._game, name=name)
            try:
                state = await self._records.peek(key, kind, lambda s: s.state if s else start())
            except RefusalError as refusal:
                # One damaged record, or one shard that is down, must not stop every player.
                if refusal.reason not in (Reason.RECORD_UNREADABLE, Reason.STORE_UNAVAILABLE):
                    raise
                state = state or start()
            self._see((kind.name, name), state)
        return state

    def _see(self, which: tuple[str, str], state: object) -> None:
        self._seen.pop(which, None)
        self._seen[which] = time.monotonic(), state
        if len(self._seen) > _MOST_SEEN:
            del self._seen[next(iter(self._seen))]

    def _fold_later(
        self, kind: Kind[Learned[State]], name: str, fold: Callable[[State | None], State]
    ) -> None:
        """The next look comes after it, so calls made one at a time do not depend on timing."""
        key, which = kind.key(self._game, name=name), (kind.name, name)
        batch_id, now = secrets.token_bytes(_BATCH_ID_BYTES), int(self._clock())

        def fold_and_see(record: Record[Learned[State]]) -> None:
            batch_ids = record.state.batch_ids if record.state else b""
            if batch_id not in batch_ids:
                state = fold(record.state.state if record.state else None)
                kept = _KEPT_BATCH_IDS[type(state)] * _BATCH_ID_BYTES
                record.save(Learned(state, now, (batch_ids + batch_id)[-kept:]))
                # Calls may use it before it is committed, as after a peek. A rerun replaces it.
                self._see(which, state)

        if which in self._seen:
            self._seen[which] = -math.inf, self._seen[which][1]
        self._records.decide_later(key, kind, fold_and_see)


class AnonymousLearning(Learning):
    """Anonymous players teach records that only they read, which stay near everyone else's."""

    _KNOWLEDGE, _CONTENT = ANONYMOUS_KNOWLEDGE, ANONYMOUS_CONTENT
    _DEVICE_CONTENTS = ANONYMOUS_DEVICE_CONTENTS
    _known: Knowledge
    """What the others knew when a call last looked. Every lesson comes after such a look."""

    def __init__(
        self, records: Records, games: Games, game: str, clock: Clock, others: Learning
    ) -> None:
        super().__init__(records, games, game, clock)
        self._others = others
        self._sources: tuple[object, object] = (None, None)
        """The parameters that the model was made from: the others', and their own."""

    async def model(self) -> Model:
        others = await self._others.model()
        self._known = known = others.knowledge
        taught = await self._peek(self._KNOWLEDGE, "", lambda: _UNTAUGHT)
        if taught is _UNTAUGHT:
            return others
        sources = known.parameters, taught.parameters
        if not self._model or any(map(is_not, sources, self._sources)):
            bounded = anonymous.bound_knowledge(taught, known, self._config)
            self._model, self._sources = Model(bounded, anonymous.forgetful(self._config)), sources
        return self._model

    async def rater(self, name: str, model: Model) -> Rater:
        known, taught = await self._others.content(name), await self.content(name)
        return partial(anonymous.bound_rating, taught.rating, known.rating, model)

    def _fold_knowledge(self, lessons: list[Lesson], knowledge: Knowledge | None) -> Knowledge:
        taught = knowledge or copy.deepcopy(self._known)
        anonymous.fold(taught, lessons, self._known, self._config)
        return taught

    def _first_content(self, name: str) -> Content:
        return Content()
