"""Stands in for a gRPC channel, and makes the same calls as JSON on the HTTP port."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from google.protobuf import json_format
from google.protobuf.message import Message

from evenmatch_lab.bench.load.work import WrongAnswerError


class JsonChannel:
    """Each call in flight has a connection, which is then kept for the next."""

    def __init__(self, url: str) -> None:
        self._url = urlsplit(url)
        self._idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    def unary_unary(
        self, path: str, response_deserializer: Callable[[bytes], Message], **_: Any
    ) -> Any:
        async def call(request: Message, timeout: float) -> Message:
            async with asyncio.timeout(timeout):
                answer = await self.post(path, json_format.MessageToJson(request, indent=None))
            return json_format.Parse(answer, response_deserializer(b""))

        return call

    def close(self) -> None:
        for _, writer in self._idle:
            writer.close()

    async def post(self, path: str, body: str, token: str = "") -> bytes:
        if not self._idle:
            self._idle.append(await asyncio.open_connection(self._url.hostname, self._url.port))
        reader, writer = self._idle.pop()
        authorization = f"Authorization: Bearer {token}\r\n" if token else ""
        writer.write(
            f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            f"{authorization}Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = await reader.readuntil(b"\r\n\r\n")
        answer = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
        self._idle.append((reader, writer))
        if not head.startswith(b"HTTP/1.1 200"):
            raise WrongAnswerError
        return answer
