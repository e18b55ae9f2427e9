"""An HTTP proxy that records calls, and spoils them on request. It keeps connections alive."""

import asyncio
import json
import math
from contextlib import suppress
from dataclasses import dataclass

from tests.support.processes import free_port


@dataclass
class Call:
    method: str
    headers: dict
    body: dict
    time_s: float
    answer: dict | None = None
    """The server's, even if the client never got it."""

    @property
    def sync(self):
        return self.body.get("sync", self.body)

    @property
    def plan(self):
        return self.answer.get("sync", self.answer)


@dataclass
class Reply:
    status: int
    body: bytes
    headers: tuple = ()


class Proxy:
    """A fault is `async def (call, forward)`, and gives a Reply, or None to hang up."""

    def __init__(self, upstream):
        self.upstream, self.calls, self.port, self.time_s = upstream, [], 0, 0.0
        self.connection_count = 0
        self._faults, self._held, self._tasks = [], {}, set()

    @property
    def held_count(self):
        return len(self._held)

    async def listen(self):
        self.port = self.port or free_port()
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", self.port)

    async def close(self):
        """Connections are cut, and refused until it listens again."""
        self._server.close()
        self._held.clear()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def spoil(self, fault, method=None, times=10**9):
        self._faults.append([fault, method, times])

    def mend(self):
        self._faults.clear()
        self._release(math.inf)

    def pass_time(self, seconds):
        self.time_s += seconds
        self._release(self.time_s)

    def of(self, method):
        return [call for call in self.calls if call.method == method]

    def events(self, kind):
        """Each that was sent, once."""
        sent = (event for call in self.calls for event in call.sync.get("events", []))
        return list({(e.get("run"), e["number"]): e[kind] for e in sent if kind in e}.values())

    def delay(self, seconds=math.inf):
        """A fault: the server answers at once, and the client hears of it later, or on `mend`."""

        async def fault(call, forward):
            reply = await forward()
            if self._faults and self.time_s < call.time_s + seconds:
                self._held[released := asyncio.Event()] = call.time_s + seconds
                await released.wait()
            return reply

        return fault

    def _release(self, time_s):
        for released in [event for event, due_s in self._held.items() if due_s <= time_s]:
            del self._held[released]
            released.set()

    async def _serve(self, reader, writer):
        self._tasks.add(asyncio.current_task())
        self.connection_count += 1
        with suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
            while reply := await self._answer(*await _read(reader)):
                head = {"content-type": "application/json", **dict(reply.headers)}
                writer.write(_message(f"HTTP/1.1 {reply.status} Status", head, reply.body))
                await writer.drain()
        writer.close()

    async def _answer(self, first, headers, body):
        call = Call(first.split()[1].rpartition("/")[2], headers, json.loads(body), self.time_s)
        self.calls.append(call)

        async def forward():
            reader, writer = await asyncio.open_connection(*self.upstream.split(":"))
            writer.write(_message(first, headers, body))
            status, their_headers, answer = await _read(reader)
            writer.close()
            call.answer = json.loads(answer)
            return Reply(int(status.split()[1]), answer, tuple(their_headers.items()))

        fault = next((f for f in self._faults if f[1] in (None, call.method) and f[2]), None)
        if not fault:
            return await forward()
        fault[2] -= 1
        return await fault[0](call, forward)


async def _read(reader):
    first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
    headers = {k.lower(): v.strip() for k, _, v in (line.partition(":") for line in lines)}
    return first, headers, await reader.readexactly(int(headers["content-length"]))


def _message(first, headers, body):
    headers = headers | {"content-length": len(body), "connection": "keep-alive"}
    lines = [first, *(f"{name}: {value}" for name, value in headers.items()), "", ""]
    return "\r\n".join(lines).encode() + body


async def lose_reply(call, forward):
    await forward()


def answer_with(status, body, **headers):
    async def fault(call, forward):
        return Reply(status, body, tuple((k.replace("_", "-"), v) for k, v in headers.items()))

    return fault


def rewrite(change):
    """`change` alters a good answer's JSON in place."""

    async def fault(call, forward):
        document = json.loads((reply := await forward()).body)
        change(document)
        return Reply(reply.status, json.dumps(document, indent=1).encode())

    return fault
