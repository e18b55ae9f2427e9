"""Writes each event before its call is answered, and keeps a folder's trouble from the call."""

from __future__ import annotations

import asyncio
import logging
from collections import deque
from typing import NoReturn, get_args

import msgspec

from evenmatch_service.engine.event_log.conversion import Logged, lines_of
from evenmatch_service.engine.event_log.folder import EventFolder
from evenmatch_service.engine.events import Event
from evenmatch_service.engine.games.served import Games
from evenmatch_service.store.decisions import Clock

MAX_WAITING_BYTES = 16 << 20
_RETRY_INTERVAL_S = 1.0
_LOGGED = frozenset(get_args(Logged))
_BREAKS = {char.encode(): b"\\u%04x" % ord(char) for char in "\x85\u2028\u2029"}

log = logging.getLogger(__name__)


class EventWriter:
    """While the folder cannot be written, lines wait in memory. Beyond a limit, they are lost."""

    def __init__(self, folder: EventFolder, games: Games, clock: Clock) -> None:
        self._folder = folder
        self._games = games
        self._clock = clock
        self._encoder = msgspec.json.Encoder(enc_hook=float)  # A Python game may give numpy's.
        self._waiting: deque[bytes] = deque()
        self._waiting_byte_count = 0
        self._has_met_fault = False
        self.is_failing = False
        self.lost_count = 0

    def write(self, event: Event) -> None:
        """It raises nothing."""
        if type(event) not in _LOGGED:
            return
        now = self._clock()
        try:
            made = lines_of(event, self._games, now)  # type: ignore[arg-type]
            lines = _with_breaks_escaped(self._encoder.encode_lines(made))
        except Exception:
            self.lost_count += 1
            if not self._has_met_fault:
                self._has_met_fault = True
                log.exception("An event cannot be written. Later ones like it are not logged")
            return
        if lines:
            self._waiting.append(lines)
            self._waiting_byte_count += len(lines)
            self._flush(now)

    async def watch(self) -> NoReturn:
        """So that writing resumes even if nobody is playing."""
        while True:
            await asyncio.sleep(_RETRY_INTERVAL_S)
            self._flush(self._clock())

    def close(self) -> None:
        self._flush(self._clock())
        if count := self._drop_beyond(0):
            log.error("%d events were lost, since %s cannot be written", count, self._folder.path)
        self._folder.close()

    def _flush(self, now: float) -> None:
        waiting = self._waiting
        try:
            while waiting:
                self._folder.append(waiting[0], now)
                self._waiting_byte_count -= len(waiting.popleft())
        except OSError as error:
            if not self.is_failing:
                self.is_failing = True
                message = "Events cannot be written to %s: %s. Play goes on."
                log.error(message, self._folder.path, error.strerror)
            self._drop_beyond(MAX_WAITING_BYTES)
            return
        if self.is_failing:
            self.is_failing = False
            log.info("Events are written again. %d have been lost in all.", self.lost_count)

    def _drop_beyond(self, byte_count: int) -> int:
        """The newest go, so that the gap is one stretch of time. Returns how many lines."""
        count = 0
        while self._waiting_byte_count > byte_count:
            self._waiting_byte_count -= len(lines := self._waiting.pop())
            count += lines.count(b"\n")
        self.lost_count += count
        return count


def _with_breaks_escaped(lines: bytes) -> bytes:
    """JSON allows these in a player's name, but many readers take them for the end of a line."""
    if not lines.isascii():
        for raw, escaped in _BREAKS.items():
            lines = lines.replace(raw, escaped)
    return lines
