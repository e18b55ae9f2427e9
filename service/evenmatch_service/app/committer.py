"""Queues decisions by record, and commits all that are waiting as one group.

Each round loads the records that have decisions waiting, runs those decisions in order, and
compares-and-sets each changed record once. A record that another replica changed meanwhile goes
into the next round, decisions and all. Nothing is kept between rounds, so no answer is ever stale.
"""

from __future__ import annotations

import asyncio
import logging
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from evenmatch_service.app.errors import Reason, RefusalError
from evenmatch_service.app.records import Answer, Codec, Record, State
from evenmatch_service.store.contract import (
    VERSION_BYTES,
    Key,
    Snapshot,
    Store,
    StoreUnavailableError,
    Write,
)
from evenmatch_service.store.format import UnreadableRecordError

MAX_WAITING_FOR_RECORD = 2048
MAX_WAITING = 16384
MAX_ATTEMPTS = 200
_RECORDS_IN_ROUND = 128
_CALLS_IN_GROUP = 128
_CONTENDED_PAUSE_S = 0.002
_LONGEST_STRETCH_S = 0.01

log = logging.getLogger(__name__)


@dataclass
class _Call:
    decision: Callable[[Record[Any]], Any]
    future: asyncio.Future[Any]
    waits_for_commit: bool
    result: Any = None
    """The answer or the exception, held back until the commit."""

    def settle(self, result: Any) -> None:
        if self.future.done():  # Its caller has gone.
            return
        if isinstance(result, Exception):
            self.future.set_exception(result)
        else:
            self.future.set_result(result)


@dataclass
class _Group:
    key: Key
    codec: Codec[Any]
    calls: list[_Call] = field(default_factory=list)
    attempts: int = 0

    def answer(self) -> None:
        for call in self.calls:
            call.settle(call.result)

    def refuse(self, reason: Reason, message: str) -> None:
        for call in self.calls:
            call.settle(RefusalError(reason, message))


class _Pacer:
    """Lets the event loop answer health checks and take in calls during a long round."""

    def __init__(self) -> None:
        self._since = time.perf_counter()

    async def breathe(self) -> None:
        if time.perf_counter() - self._since > _LONGEST_STRETCH_S:
            await asyncio.sleep(0)
            self._since = time.perf_counter()


class Committer:
    """The `Records` of a real store."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._queues: dict[Key, _Group] = {}
        self._waiting_count = 0
        # Rounds run in a task of their own, where a caller's deadline cannot cut a commit short.
        self._rounds: asyncio.Task[None] | None = None

    def decide(
        self, key: Key, codec: Codec[State], decision: Callable[[Record[State]], Answer]
    ) -> asyncio.Future[Answer]:
        return self._enqueue(key, codec, decision, waits_for_commit=True)

    def peek(
        self, key: Key, codec: Codec[State], read: Callable[[State | None], Answer]
    ) -> asyncio.Future[Answer]:
        return self._enqueue(key, codec, lambda record: read(record.state), waits_for_commit=False)

    def decide_later(
        self, key: Key, codec: Codec[State], decision: Callable[[Record[State]], object]
    ) -> None:
        with suppress(RefusalError):
            self.decide(key, codec, decision).add_done_callback(_log_fault)

    async def drain(self) -> None:
        """Waits until every decision handed over so far is answered."""
        if self._rounds is not None:
            await self._rounds

    def _enqueue(
        self,
        key: Key,
        codec: Codec[State],
        decision: Callable[[Record[State]], Answer],
        *,
        waits_for_commit: bool,
    ) -> asyncio.Future[Answer]:
        queue = self._queues.get(key) or _Group(key, codec)
        if len(queue.calls) >= MAX_WAITING_FOR_RECORD or self._waiting_count >= MAX_WAITING:
            raise RefusalError(Reason.OVERLOADED, "too many calls are waiting; try again shortly")
        call = _Call(decision, asyncio.get_running_loop().create_future(), waits_for_commit)
        queue.calls.append(call)
        self._queues[key] = queue
        self._waiting_count += 1
        if self._rounds is None or self._rounds.done():
            self._rounds = asyncio.create_task(self._run_rounds())
        return call.future

    async def _run_rounds(self) -> None:
        while self._queues:
            groups = [self._take(key) for key in list(islice(self._queues, _RECORDS_IN_ROUND))]
            try:
                await self._run_round(groups)
            except StoreUnavailableError as error:
                log.warning("The store failed: %s", error)
                # Those still queued would each wait for a time-out of their own.
                for group in [*groups, *self._queues.values()]:
                    group.refuse(Reason.STORE_UNAVAILABLE, "the store is unavailable; try again")
                self._queues.clear()
                self._waiting_count = 0
            except Exception:
                log.exception("A round of commits failed")
                for group in groups:
                    group.refuse(Reason.INTERNAL, "the service failed; its log has the cause")

    def _take(self, key: Key) -> _Group:
        """The head of a record's queue. The rest goes behind the other records."""
        group = self._queues.pop(key)
        if rest := group.calls[_CALLS_IN_GROUP:]:
            self._queues[key] = _Group(key, group.codec, rest)
            del group.calls[_CALLS_IN_GROUP:]
        self._waiting_count -= len(group.calls)
        return group

    def _put_back(self, group: _Group) -> None:
        group.attempts += 1
        group.calls = [call for call in group.calls if not call.future.done()]
        if group.attempts >= MAX_ATTEMPTS:
            group.refuse(Reason.CONTENDED, "other replicas keep changing this record; try again")
            return
        self._waiting_count += len(group.calls)
        if newer := self._queues.get(group.key):
            group.calls += newer.calls
        self._queues[group.key] = group

    async def _run_round(self, groups: list[_Group]) -> None:
        snapshots = await self._store.load([group.key for group in groups])
        pending, pacer = [], _Pacer()
        for group, snapshot in zip(groups, snapshots, strict=True):
            if write := await _run_decisions(group, snapshot, pacer):
                pending.append((group, write))
        if not pending:
            return
        written = await self._store.commit([write for _, write in pending])
        for (group, _), was_written in zip(pending, written, strict=True):
            if was_written:
                group.answer()
            else:
                self._put_back(group)
        if not any(written) and all(group.attempts > 1 for group in self._queues.values()):
            await asyncio.sleep(_CONTENDED_PAUSE_S)  # It is another replica's turn.


def _log_fault(future: asyncio.Future[Any]) -> None:
    if (error := future.exception()) and not isinstance(error, RefusalError):
        log.error("A decision failed", exc_info=error)


async def _run_decisions(group: _Group, snapshot: Snapshot | None, pacer: _Pacer) -> Write | None:
    """Returns what must be committed before the group is answered, or else answers it."""
    try:
        while (record := await _replay(group, snapshot, pacer)) is None:
            pass
    except UnreadableRecordError as error:
        log.error("The record %r cannot be read: %s", tuple(group.key), error)
        message = f"the stored {group.key.kind} cannot be read, and was left as it is: {error}"
        group.refuse(Reason.RECORD_UNREADABLE, message)
        return None
    if not record.changed:
        group.answer()
        return None
    changed = Snapshot(secrets.token_bytes(VERSION_BYTES), group.codec.encode(record.state))
    return Write(group.key, snapshot.version if snapshot else None, changed)


async def _replay(group: _Group, snapshot: Snapshot | None, pacer: _Pacer) -> Record[Any] | None:
    """None if a decision broke, and may have left the state half changed. It is not run again."""
    record = Record(group.codec.decode(snapshot.data) if snapshot else None)
    for call in group.calls:
        await pacer.breathe()
        if call.future.done():
            continue
        try:
            call.result = call.decision(record)
        except RefusalError as refusal:
            call.result = refusal
        except Exception as error:
            call.settle(error)
            return None
        if not call.waits_for_commit:
            call.settle(call.result)
    return record
