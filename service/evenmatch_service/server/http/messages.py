"""Reads HTTP/1.1 requests from a stream, and writes responses."""

from __future__ import annotations

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import unquote
from wsgiref.handlers import format_date_time

import httptools

from evenmatch_service.engine.limits import check_size
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.server.http.origins import Headers

MAX_HEAD_BYTES = 1 << 16
JSON = "application/json"
_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]{1,8})(;[^\r\n]*)?\r\n")


class Response(NamedTuple):
    body: bytes
    content_type: str = JSON
    status: int = 200
    headers: Headers = ()

    def encode(self, now: float, idle_s: float | None, *, has_body: bool = True) -> bytes:
        """`idle_s` is how long the connection is kept, if it is. Unless told, Node assumes 4 s."""
        lines = [
            f"HTTP/1.1 {self.status} {HTTPStatus(self.status).phrase}",
            f"date: {format_date_time(now)}",
            f"content-type: {self.content_type}",
            *([f"content-length: {len(self.body)}"] if self.status != 304 else []),
            "x-content-type-options: nosniff",
            *(f"{name}: {value}" for name, value in self.headers),
        ]
        if idle_s is None:
            lines.append("connection: close")
        else:
            lines += ["connection: keep-alive", f"keep-alive: timeout={idle_s:.0f}"]
        return "\r\n".join(lines).encode() + b"\r\n\r\n" + (self.body if has_body else b"")


class Request:
    """The parser sees only the head, since it would skip the body of an offer to upgrade."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._target = b""
        self.verb = self.path = ""
        self.headers: dict[str, str] = {}
        self.length: int | None = 0
        """Of the body, or None if that comes in chunks."""
        self.is_last = True
        """Whether the connection ends after the response."""
        self.is_body_unread = False

    def on_url(self, part: bytes) -> None:
        self._target += part

    def on_header(self, name: bytes, value: bytes) -> None:
        """A header that is repeated means the list of its values."""
        key, text = name.decode("latin-1").lower(), value.decode("latin-1").strip()
        self.headers[key] = f"{self.headers[key]}, {text}" if key in self.headers else text

    async def read_head(self) -> None:
        parser = httptools.HttpRequestParser(self)
        try:
            # One byte tells TLS from HTTP, so a client with the wrong scheme is not kept waiting.
            parser.feed_data(await self._reader.readexactly(1))
            with suppress(httptools.HttpParserUpgrade):  # A server may ignore the offer.
                parser.feed_data(await self._reader.readuntil(b"\r\n\r\n"))
            self.path = unquote((httptools.parse_url(self._target).path or b"/").decode("latin-1"))
        except asyncio.LimitOverrunError:
            raise _malformed(f"the headers are larger than {MAX_HEAD_BYTES:,} bytes") from None
        except httptools.HttpParserError:
            raise _malformed("the request is not valid HTTP/1.1") from None
        if parser.get_http_version() not in ("1.0", "1.1"):
            raise _malformed("this port speaks HTTP/1.1; gRPC has a port of its own")
        coding = self.headers.get("transfer-encoding")
        if coding is not None and (coding.lower() != "chunked" or "content-length" in self.headers):
            raise _malformed("Transfer-Encoding must be chunked, with no Content-Length")
        self.verb = parser.get_method().decode()
        # The parser has refused any that is too large, but `int` also has a limit on leading zeros.
        length = self.headers.get("content-length", "").lstrip("0")
        self.length = None if coding else int(length or 0)
        self.is_body_unread = self.length != 0
        wants_close = "close" in self.headers.get("connection", "").lower()
        self.is_last = wants_close or parser.get_http_version() != "1.1"

    async def read_body(self, largest: int) -> bytes:
        check_size(self.length or 0, largest)
        if self.headers.get("expect", "").lower() == "100-continue":
            self._writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        # If the reading fails, nothing says where the next request begins.
        was_last, self.is_last = self.is_last, True
        if self.length is None:
            body = b"".join([chunk async for chunk in self._chunks(largest)])
        else:
            body = await self._reader.readexactly(self.length)
        self.is_last, self.is_body_unread = was_last, False
        return body

    async def _chunks(self, largest: int) -> AsyncIterator[bytes]:
        total = 0
        try:
            while match := _CHUNK_SIZE.fullmatch(await self._reader.readuntil(b"\r\n")):
                check_size(total := total + (size := int(match[1], 16)), largest)
                yield await self._reader.readexactly(size)
                if await self._reader.readexactly(2) != b"\r\n":
                    break
                if not size:
                    return
                await asyncio.sleep(0)  # Thousands of tiny chunks must not hold up other callers.
        except asyncio.LimitOverrunError:
            pass
        raise _malformed("the body's chunks are not valid, or have trailers")


def _malformed(message: str) -> RefusalError:
    return RefusalError(Reason.MALFORMED_REQUEST, message)
