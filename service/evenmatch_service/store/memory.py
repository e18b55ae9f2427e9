"""The store in this process's memory, for a notebook, a simulation or a game with no server."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Coroutine, Sequence
from typing import Any

from evenmatch_service.store.contract import (
    Key,
    Page,
    Scope,
    Snapshot,
    Write,
    cursor_after,
    key_before,
)
from evenmatch_service.store.decisions import Answer, Codec, Record, State, record_of


class MemoryStore:
    """It is its own `Records`: with nobody to race, a decision runs at once.

    Experiments make millions of calls, so a changed state is encoded only when it is loaded.
    """

    def __init__(self) -> None:
        self._snapshots: dict[Key, Snapshot] = {}
        self._changed: dict[Key, tuple[Codec[Any], Any]] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    async def decide(
        self, key: Key, codec: Codec[State], decision: Callable[[Record[State]], Answer]
    ) -> Answer:
        return self._decide(key, codec, decision)

    async def peek(
        self, key: Key, codec: Codec[State], read: Callable[[State | None], Answer]
    ) -> Answer:
        return self._decide(key, codec, lambda record: read(record.state))

    def decide_later(
        self, key: Key, codec: Codec[State], decision: Callable[[Record[State]], object]
    ) -> None:
        self._decide(key, codec, decision)

    def run_later(self, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        self._tasks.add(task := asyncio.create_task(work()))
        task.add_done_callback(self._tasks.discard)

    async def drain(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks)

    def shard_of(self, key: Key) -> str:
        return ""

    async def load(self, keys: Sequence[Key]) -> list[Snapshot | None]:
        return list(map(self._snapshot, keys))

    async def commit(self, writes: Sequence[Write]) -> list[bool]:
        return list(map(self._compare_and_set, writes))

    async def delete(self, keys: Sequence[Key]) -> int:
        return sum(self._snapshots.pop(key) is not None for key in keys if self._snapshot(key))

    async def purge(self) -> None:
        """It has no files."""

    async def scan(self, scope: Scope, cursor: str, limit: int) -> Page:
        after = key_before(scope, cursor) if cursor else ()
        held = {*self._snapshots, *self._changed}
        keys = sorted(key for key in held if key > after and scope.holds(key))
        return Page(keys[:limit], cursor_after(keys[limit - 1]) if len(keys) > limit else "")

    async def ping(self) -> bool:
        return True

    async def time(self) -> float:
        return time.time()

    async def close(self) -> None:
        """The records last for as long as this object."""

    def _decide(
        self, key: Key, codec: Codec[State], decision: Callable[[Record[State]], Answer]
    ) -> Answer:
        if changed := self._changed.get(key):
            record: Record[State] = Record(changed[1])
        else:
            record = record_of(key, codec, self._snapshots.get(key))
        answer = decision(record)
        if record.changed and record.state is None:
            self._changed.pop(key, None)
            self._snapshots.pop(key, None)
        elif record.changed:
            self._changed[key] = codec, record.state
            if not changed and key in self._snapshots:  # Its migration may write other records.
                self._snapshot(key)
                self._changed[key] = codec, record.state
        return answer

    def _snapshot(self, key: Key) -> Snapshot | None:
        if changed := self._changed.pop(key, None):
            codec, state = changed
            for write in codec.writes(key, state, self._snapshots.get(key)):
                self._compare_and_set(write)
        return self._snapshots.get(key)

    def _compare_and_set(self, write: Write) -> bool:
        stored = self._snapshot(write.key)
        if write.expected != (stored.version if stored else None):
            return False
        self._snapshots.pop(write.key, None)
        if write.snapshot:
            self._snapshots[write.key] = write.snapshot
        return True
