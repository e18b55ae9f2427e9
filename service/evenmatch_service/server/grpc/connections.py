"""Keeps places free on the gRPC port, by closing the connections that have least claim to one.

The library can only refuse newcomers, and does not list its connections. So they are found among
the process's open files. Windows has no such list, and there none is closed.
"""

from __future__ import annotations

import asyncio
import math
import os
import socket
import sys
from collections.abc import Iterator, Sized
from contextlib import contextmanager, suppress
from functools import partial
from typing import NoReturn

from evenmatch_service.server.access.grants import Holder, holder_of
from evenmatch_service.server.access.room import Room

_FREE_SHARE = 1 / 3
_ARRIVALS_PER_S = 10_000
"""Places are freed often enough to keep up with this many new connections that make no call."""
_LONGEST_WAIT_S = 0.25
"""For calls to stop arriving. From a limit of 7,500 connections, one interval is as long."""
_FILES_PER_TURN = 256


def address_of(peer: str) -> str:
    return peer.rpartition(":")[0]


class GrpcConnections:
    """A connection is known by its `peer`, as gRPC writes it."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._room = Room(limit - int(limit * _FREE_SHARE))
        self._files: dict[str, int] = {}
        self._callers: dict[str, Holder] = {}
        """Who has called since the last sweep, oldest first."""
        self._unwanted: set[str] = set()

    def note_call(self, peer: str, holder: Holder) -> None:
        before = self._callers.pop(peer, holder)
        self._callers[peer] = before if before.trust > holder.trust else holder

    def close_soon(self, peer: str) -> None:
        self._unwanted.add(peer)

    async def watch(self, port: int, http_connections: Sized) -> NoReturn:
        while True:
            await self._let_waiting_calls_in()
            with suppress(OSError):  # Even the list takes a file, and there may be none to spare.
                is_crowded = len(_open_files()) - len(http_connections) > self._room.size
                if is_crowded or self._unwanted or len(self._callers) > self.limit:
                    await self._sweep(port)

    async def _let_waiting_calls_in(self) -> None:
        """A newcomer is a stranger until their call is read, and a crowd's may be ahead of it."""
        interval_s = self.limit * _FREE_SHARE / _ARRIVALS_PER_S
        for _ in range(math.ceil(_LONGEST_WAIT_S / interval_s)):
            caller_count = len(self._callers)
            await asyncio.sleep(interval_s)
            if len(self._callers) == caller_count:
                return

    async def _sweep(self, port: int) -> None:
        earlier_callers, found = set(self._callers), {}
        for count, file in enumerate(_open_files(), 1):
            with suppress(OSError), _borrowed(file) as connection:
                if peer := _peer_of(connection, port):
                    found[peer] = file
            if count % _FILES_PER_TURN == 0:
                await asyncio.sleep(0)
        known, self._files = self._files, found
        callers, self._callers = self._callers, {}
        for peer in known.keys() - found.keys():
            self._room.leave(peer)
        # Those who have places come first, or one who has just shown a key could lose theirs.
        for peer, holder in sorted(callers.items(), key=lambda caller: caller[0] not in known):
            if peer in found and peer in known:
                self._room.renew(peer, holder)
            elif peer in found:
                self._room.enter(peer, holder, partial(self._close, peer, port))
            elif peer not in earlier_callers:  # It connected during the sweep.
                self._callers[peer] = holder
        for peer in [each for each in found if each not in known and each not in callers]:
            stranger = holder_of(None, address_of(peer))
            self._room.enter(peer, stranger, partial(self._close, peer, port))
        while self._unwanted:
            self._close(self._unwanted.pop(), port)

    def _close(self, peer: str, port: int) -> None:
        """The library sees the end of the stream, and closes the file itself."""
        if peer in self._files:
            with suppress(OSError), _borrowed(self._files[peer]) as connection:
                if _peer_of(connection, port) == peer:  # The number may have been used again.
                    connection.shutdown(socket.SHUT_RDWR)


def _open_files() -> list[int]:
    names = [] if sys.platform == "win32" else os.listdir("/dev/fd")  # noqa: PTH208
    return [int(name) for name in names]


@contextmanager
def _borrowed(file: int) -> Iterator[socket.socket]:
    """Makes no duplicate, since closing one of SQLite's file would drop its locks."""
    connection = socket.socket(fileno=file)
    try:
        yield connection
    finally:
        connection.detach()


def _peer_of(connection: socket.socket, port: int) -> str | None:
    local = connection.getsockname()
    if not isinstance(local, tuple) or local[1] != port:
        return None
    host, peer_port, *scope = connection.getpeername()
    if "." in host:
        return f"ipv4:{host.removeprefix('::ffff:')}:{peer_port}"
    zone = f"%25{scope[1]}" if scope[1] else ""
    return f"ipv6:%5B{host}{zone}%5D:{peer_port}"
