"""The HTTP port's connections, each bounded from the moment that it is accepted."""

from __future__ import annotations

import asyncio
import logging
import socket
import ssl
import time
from contextlib import suppress
from functools import partial
from typing import NoReturn

from evenmatch_service.errors import RefusalError
from evenmatch_service.server.access.grants import Trust, holder_of
from evenmatch_service.server.access.room import Room
from evenmatch_service.server.access.time_limits import TimeLimits
from evenmatch_service.server.http.app import SMALL_BODY_BYTES, Caller, HttpApp
from evenmatch_service.server.http.messages import MAX_HEAD_BYTES, Request

MAX_UNREAD_ANSWERS = 256
_ACCEPTS_PER_TURN = 16
_ACCEPT_RETRY_S = 0.01

log = logging.getLogger(__name__)


class HttpServer:
    """A connection is one task, which answers its requests in turn. To cancel it closes it."""

    def __init__(
        self, app: HttpApp, tls: ssl.SSLContext | None, limit: int, times: TimeLimits
    ) -> None:
        self._app, self._tls, self._times = app, tls, times
        self.connections = Room(limit)
        self._unread_answers = Room(MAX_UNREAD_ANSWERS)
        self._tasks: set[asyncio.Task[None]] = set()
        self._answering: set[asyncio.Task[None]] = set()
        self._is_stopping = False

    async def accept(self, listener: socket.socket) -> NoReturn:
        """The event loop's own server would close the port after one failure, on Windows."""
        listener.setblocking(False)
        while True:
            try:
                self._start(*await asyncio.get_running_loop().sock_accept(listener))
            except OSError:
                await asyncio.sleep(_ACCEPT_RETRY_S)
            with suppress(OSError):
                for _ in range(_ACCEPTS_PER_TURN):
                    self._start(*listener.accept())
            await asyncio.sleep(0)

    async def stop(self, grace_s: float) -> None:
        """Call it once accepting has ended. Requests that are being answered get the grace."""
        self._is_stopping = True
        for task in self._tasks - self._answering:
            task.cancel()
        if self._tasks:
            _, late = await asyncio.wait(self._tasks, timeout=grace_s)
            for task in late:
                task.cancel()
            await asyncio.gather(*late, return_exceptions=True)

    def _start(self, connection: socket.socket, peer: tuple[str, int]) -> None:
        task = asyncio.create_task(self._serve(connection, peer[0]))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _serve(self, connection: socket.socket, address: str) -> None:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task
        self.connections.enter(task, holder_of(None, address), task.cancel)
        reader, transport = asyncio.StreamReader(MAX_HEAD_BYTES), None
        protocol = asyncio.StreamReaderProtocol(reader)
        try:
            async with asyncio.timeout(self._times.handshake_s):
                transport, _ = await loop.connect_accepted_socket(
                    lambda: protocol, connection, ssl=self._tls
                )
            writer = asyncio.StreamWriter(transport, protocol, reader, loop)
            caller = Caller(address, bool(self._tls), partial(self.connections.renew, task))
            while await self._exchange(task, Request(reader, writer), writer, caller):
                await asyncio.sleep(0)  # Requests that were sent ahead must not hold up others.
            await self._finish(reader, writer)
        except (OSError, EOFError, RefusalError):
            pass  # The caller went, was too slow, or lost its place.
        except Exception:
            log.exception("An HTTP request failed")
        finally:
            self.connections.leave(task)
            self._answering.discard(task)
            if transport:
                transport.abort()

    async def _exchange(
        self,
        task: asyncio.Task[None],
        request: Request,
        writer: asyncio.StreamWriter,
        caller: Caller,
    ) -> bool:
        """Answers one request, and says whether another may follow."""
        try:
            async with asyncio.timeout(self._idle_s(caller)):
                await request.read_head()
            self._answering.add(task)
            response = await self._app.answer(request, caller)
        except RefusalError as refusal:
            response = self._app.refuse(refusal)
        is_small = request.length is not None and request.length <= SMALL_BODY_BYTES
        can_skip_body = is_small and "expect" not in request.headers
        is_last = request.is_last or self._is_stopping
        is_last |= request.is_body_unread and not can_skip_body
        idle_s = None if is_last else self._idle_s(caller)
        writer.write(response.encode(time.time(), idle_s, has_body=request.verb != "HEAD"))
        if writer.transport.get_write_buffer_size():
            async with self._unread_answers.hold(caller.holder, self._times.answer_s):
                await writer.drain()
        if is_last:
            return False
        self._answering.discard(task)
        if request.is_body_unread:
            async with asyncio.timeout(self._times.idle_s):
                await request.read_body(SMALL_BODY_BYTES)
        return not self._is_stopping

    def _idle_s(self, caller: Caller) -> float:
        is_player = caller.holder.trust is Trust.PLAYER
        return self._times.player_idle_s if is_player else self._times.idle_s

    async def _finish(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """To close with bytes unread would reset the connection, and could lose the last answer."""
        async with asyncio.timeout(self._times.answer_s):
            if writer.can_write_eof() and not writer.is_closing() and not self._is_stopping:
                writer.write_eof()
                while await reader.read(MAX_HEAD_BYTES):
                    pass
            writer.close()
            await writer.wait_closed()
