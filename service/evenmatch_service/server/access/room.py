"""Shares a bounded number of places, so that no caller can keep another out by holding them."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable, Hashable
from contextlib import asynccontextmanager

from evenmatch_service.server.access.admission import overloaded
from evenmatch_service.server.access.grants import Holder, Trust


class Room:
    """A newcomer always gets a place. If the room is full, another is evicted.

    That is the oldest place of the holder who has most, at the lowest level of trust that has
    more than a quarter of the room. The quarter gives newcomers time to show a credential.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self._places: dict[Hashable, tuple[Holder, Callable[[], object]]] = {}
        self._levels = {trust: _Level() for trust in Trust}

    def __len__(self) -> int:
        return len(self._places)

    def enter(self, place: Hashable, holder: Holder, evict: Callable[[], object]) -> None:
        self._places[place] = holder, evict
        self._levels[holder.trust].add(holder, place)
        if len(self._places) > self.size:
            level = next(each for each in self._levels.values() if each.count > self.size / 4)
            _, evict = self._places[evicted := level.next_to_go()]
            self.leave(evicted)
            evict()

    def renew(self, place: Hashable, holder: Holder) -> None:
        """Makes it the newest. Trust never falls, since a proxy's connection has many callers."""
        if entry := self._places.get(place):
            self.leave(place)
            self.enter(place, holder if holder.trust >= entry[0].trust else entry[0], entry[1])

    def leave(self, place: Hashable) -> None:
        if entry := self._places.pop(place, None):
            self._levels[entry[0].trust].remove(entry[0], place)

    @asynccontextmanager
    async def hold(self, holder: Holder, limit_s: float) -> AsyncIterator[None]:
        """Interrupts the block with OVERLOADED if it is evicted, or with TimeoutError."""
        timeout = asyncio.timeout(limit_s)

        def interrupt() -> None:
            if not timeout.expired():
                timeout.reschedule(0)

        try:
            async with timeout:
                self.enter(timeout, holder, interrupt)
                yield
        except TimeoutError:
            if timeout in self._places:
                raise
            raise overloaded() from None
        finally:
            self.leave(timeout)


class _Level:
    """The places at one level of trust. Dicts serve as sets that keep the order of arrival."""

    def __init__(self) -> None:
        self.count = 0
        self._places: dict[Holder, dict[Hashable, None]] = {}
        self._holders_by_count: dict[int, dict[Holder, None]] = {}

    def add(self, holder: Holder, place: Hashable) -> None:
        self._places.setdefault(holder, {})[place] = None
        self._recount(holder, 1)

    def remove(self, holder: Holder, place: Hashable) -> None:
        del self._places[holder][place]
        self._recount(holder, -1)

    def next_to_go(self) -> Hashable:
        holder = next(iter(self._holders_by_count[max(self._holders_by_count)]))
        return next(iter(self._places[holder]))

    def _recount(self, holder: Holder, change: int) -> None:
        self.count += change
        count = len(self._places[holder])
        if before := count - change:
            del self._holders_by_count[before][holder]
            if not self._holders_by_count[before]:
                del self._holders_by_count[before]
        if count:
            self._holders_by_count.setdefault(count, {})[holder] = None
        else:
            del self._places[holder]
