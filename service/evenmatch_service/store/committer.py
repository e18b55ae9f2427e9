"""Queues decisions by record, and commits all that are waiting as one group.

Each batch loads the records that have decisions waiting, runs those decisions in order, and
compares-and-sets each changed record once. A record that another replica changed meanwhile goes
into the next batch, decisions and all. Nothing is kept between batches, so no answer is ever stale.
Each shard of the store has its own lane of batches, so one that stalls holds up no other.
"""

from __future__ import annotations

import asyncio
import logging
import time
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from functools import lru_cache, partial
from operator import attrgetter
from typing import Any

from evenmatch_service.errors import FAILED, STORE_DOWN, TOO_MANY, Reason, RefusalError
from evenmatch_service.store.answers import PendingAnswer
from evenmatch_service.store.contract import Key, Snapshot, Store, StoreUnavailableError, Write
from evenmatch_service.store.decisions import Answer, Codec, Record, State, record_of
from evenmatch_service.store.retries import Retries
from evenmatch_service.store.timing import Stopwatch, TimeSlice

MAX_WAITING_FOR_RECORD = 2048
MAX_WAITING = 16384
MAX_WAIT_S = 3.0
MAX_ATTEMPTS = 200
_RECORDS_IN_BATCH = 128
_CALLS_IN_GROUP = 128
_CONTENDED_PAUSE_S = 0.002
_GATHERING_TICK_S = 0.002
_MOST_GATHERING_TICKS = 8
_CALLS_WORTH_A_BATCH = 28

log = logging.getLogger(__name__)


@dataclass
class _Call:
    decision: Callable[[Record[Any]], Any]
    future: PendingAnswer
    waits_for_commit: bool
    queued_s: float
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


class Committer:
    """The `Records` of a real store."""

    def __init__(self, store: Store, clock: Callable[[], float] = time.monotonic) -> None:
        self._store = store
        self._stopwatch = Stopwatch(clock)
        self._queues: dict[Key, _Group] = {}
        """For each record that is in a lane or a batch, the calls that no batch has taken."""
        self._waiting_count = 0
        self._lanes: dict[str, deque[_Group]] = {}
        # Batches run in tasks of their own, where a caller's deadline cannot cut a commit short.
        self._tasks: set[asyncio.Task[None]] = set()
        self._retries = Retries()
        self._log_once = lru_cache(1024)(_log_unreadable)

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
        self._retries.start(partial(self.decide, key, codec, decision))

    def run_later(self, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        self._retries.start(lambda: self._run_task(work()))

    async def drain(self) -> None:
        self._retries.try_again()
        while self._tasks:
            await asyncio.wait(self._tasks)

    def _run_task(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def _enqueue(
        self,
        key: Key,
        codec: Codec[State],
        decision: Callable[[Record[State]], Answer],
        *,
        waits_for_commit: bool,
    ) -> asyncio.Future[Answer]:
        queue = self._queues.get(key)
        if self._waiting_count >= MAX_WAITING or (
            queue and len(queue.calls) >= MAX_WAITING_FOR_RECORD
        ):
            raise RefusalError(Reason.OVERLOADED, TOO_MANY)
        if queue is None:
            queue = _Group(key, codec)
            self._join_lane(queue)
            self._queues[key] = queue
        future = PendingAnswer()
        queue.calls.append(_Call(decision, future, waits_for_commit, self._stopwatch.read()))
        self._waiting_count += 1
        return future

    def _join_lane(self, queue: _Group) -> None:
        shard = self._store.shard_of(queue.key)
        if shard not in self._lanes:
            self._lanes[shard] = deque()
            self._run_task(self._run_lane(shard))
        self._lanes[shard].append(queue)

    async def _run_lane(self, shard: str) -> None:
        lane = self._lanes[shard]
        while lane:
            queues = [lane.popleft() for _ in range(min(len(lane), _RECORDS_IN_BATCH))]
            await self._serve([group for group in map(self._take, queues) if group.calls])
            for queue in queues:
                if queue.calls:
                    self._join_lane(queue)
                else:
                    del self._queues[queue.key]
            if lane and all(queue.attempts > 1 for queue in lane):
                await asyncio.sleep(_CONTENDED_PAUSE_S)  # It is another replica's turn.
            elif lane and not any(queue.attempts for queue in lane):
                await self._gather()
        del self._lanes[shard]

    async def _gather(self) -> None:
        """Waits while calls keep coming, so that more of them share a batch's trips to the store.

        gRPC hands over one call at a time, so even a long backlog would make only small batches.
        """
        for _ in range(_MOST_GATHERING_TICKS):
            before = self._waiting_count
            if before >= _CALLS_WORTH_A_BATCH:
                return
            await asyncio.sleep(_GATHERING_TICK_S)
            if self._waiting_count <= before:
                return

    def _take(self, queue: _Group) -> _Group:
        """The head of a record's queue, less the calls whose callers have probably gone."""
        oldest = self._stopwatch.read() - MAX_WAIT_S
        start = bisect_left(queue.calls, oldest, key=attrgetter("queued_s"))
        for call in queue.calls[:start]:
            call.settle(RefusalError(Reason.OVERLOADED, TOO_MANY))
        calls = queue.calls[start : start + _CALLS_IN_GROUP]
        del queue.calls[: start + len(calls)]
        self._waiting_count -= start + len(calls)
        attempts, queue.attempts = queue.attempts, 0
        return _Group(queue.key, queue.codec, calls, attempts)

    def _put_back(self, group: _Group) -> None:
        if group.attempts + 1 >= MAX_ATTEMPTS:
            group.refuse(Reason.CONTENDED, "other replicas keep changing this record; try again")
            return
        calls = [call for call in group.calls if not call.future.done()]
        queue = self._queues[group.key]
        queue.calls[:0], queue.attempts = calls, group.attempts + 1
        self._waiting_count += len(calls)

    async def _serve(self, groups: list[_Group]) -> None:
        try:
            await self._run_batch(groups)
        except StoreUnavailableError:  # The store logs it, once for each outage.
            for group in groups:
                group.refuse(Reason.STORE_UNAVAILABLE, STORE_DOWN)
            await asyncio.sleep(0)  # A stalled store fails without giving the event loop a turn.
        except Exception:
            log.exception("A batch of commits failed")
            for group in groups:
                group.refuse(Reason.INTERNAL, FAILED)
        finally:
            for group in groups:
                for call in group.calls:
                    call.future.release()

    async def _run_batch(self, groups: list[_Group]) -> None:
        snapshots = await self._store.load([group.key for group in groups])
        writes: list[Write] = []
        pending, time_slice = [], TimeSlice()
        for group, snapshot in zip(groups, snapshots, strict=True):
            if own := await self._run_group(group, snapshot, time_slice):
                writes += own
                pending.append((group, len(writes) - 1))
        written = await self._store.commit(writes) if writes else []
        for group, place in pending:
            if written[place]:
                group.answer()
            else:
                self._put_back(group)

    async def _run_group(
        self, group: _Group, snapshot: Snapshot | None, time_slice: TimeSlice
    ) -> list[Write]:
        """Returns what must be committed before the group is answered, or else answers it.

        One record's failure spares the others of its batch.
        """
        try:
            while (record := await _run_decisions(group, snapshot, time_slice)) is None:
                pass
            if record.changed and record.state is not None:
                return group.codec.writes(group.key, record.state, snapshot)
            if record.changed and snapshot:
                return [Write(group.key, snapshot.version, None)]
            group.answer()
        except RefusalError as refusal:
            self._log_once(group.key, str(refusal.__cause__))
            group.refuse(refusal.reason, str(refusal))
        except Exception:
            log.exception("The record %r cannot be written", tuple(group.key))
            group.refuse(Reason.INTERNAL, FAILED)
        return []


def _log_unreadable(key: Key, cause: str) -> None:
    log.error("The record %r cannot be read: %s", tuple(key), cause)


async def _run_decisions(
    group: _Group, snapshot: Snapshot | None, time_slice: TimeSlice
) -> Record[Any] | None:
    """None if a decision broke, and may have left the state half changed. It is not run again."""
    record = record_of(group.key, group.codec, snapshot)
    for call in group.calls:
        await time_slice.yield_if_over()
        if call.future.done():
            continue
        try:
            call.result = call.decision(record)
        except RefusalError as refusal:
            call.result = refusal
        except Exception as error:
            call.settle(error)
            return None
        call.future.is_held = True
        if not call.waits_for_commit:
            call.settle(call.result)
    return record
