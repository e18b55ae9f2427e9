"""What the HTTP port answers: the calls in the Connect protocol, /healthz, /metrics and pages."""

from __future__ import annotations

import asyncio
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from evenmatch_service.engine import limits
from evenmatch_service.engine.sync.request import Notices
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.game.wording import show, suggest
from evenmatch_service.server.access.grants import METRICS_PATH, Grant, Holder, holder_of
from evenmatch_service.server.access.room import Room
from evenmatch_service.server.http import json_codec, sync_codec
from evenmatch_service.server.http.messages import JSON, Request, Response
from evenmatch_service.server.http.origins import PREFLIGHT_HEADERS, Origins
from evenmatch_service.server.http.pages import Pages
from evenmatch_service.server.methods import Method, parse_binary
from evenmatch_service.server.replica import Replica
from evenmatch_service.server.statuses import connect_body, http_status, refusal_headers

MAX_ARRIVING = 256
SMALL_BODY_BYTES = 4 << 10
"""A body up to this size takes no place among those arriving: its connection is bound enough."""
_BINARY = "application/proto"
_GZIP_FORMAT = 16 + zlib.MAX_WBITS
_HEALTH_PATH = "/healthz"


class Caller:
    """The other end of one connection. `on_request` is told who made each request."""

    def __init__(self, address: str, uses_tls: bool, on_request: Callable[[Holder], None]) -> None:
        self.address = address
        self.scheme = "https" if uses_tls else "http"
        self.holder = holder_of(None, address)
        self._on_request = on_request

    def identify(self, grant: Grant | None, path: str) -> None:
        self.holder = holder_of(grant, self.address, path)
        self._on_request(self.holder)


class HttpApp:
    def __init__(self, replica: Replica, origins: Origins, pages: Pages) -> None:
        self._pages = pages
        self._methods = {method.path: method for method in replica.methods}
        self._admission, self._health, self._metrics = (
            replica.admission,
            replica.health,
            replica.metrics,
        )
        self._origins = origins
        self._arriving = Room(MAX_ARRIVING)

    async def answer(self, request: Request, caller: Caller) -> Response:
        try:
            response = await self._route(request, caller)
        except RefusalError as refusal:
            response = self.refuse(refusal)
        if shared := self._origins.headers(request.headers.get("origin")):
            return response._replace(headers=response.headers + shared)
        return response

    def refuse(self, refusal: RefusalError) -> Response:
        self._metrics.refused(refusal.reason)
        status = http_status(refusal.reason)
        return Response(connect_body(refusal), JSON, status, refusal_headers(refusal))

    async def _route(self, request: Request, caller: Caller) -> Response:
        path, verb, headers = request.path, request.verb, request.headers
        self._origins.check(caller.scheme, headers.get("host", ""), headers.get("origin"))
        if verb == "OPTIONS" and "access-control-request-method" in headers:
            self._origins.check_allowed(headers.get("origin"))
            return Response(b"", headers=PREFLIGHT_HEADERS)
        if method := self._methods.get(path):
            return await self._call(method, request, caller)
        if path == _HEALTH_PATH:
            caller.identify(None, path)
            _require_verb(verb, "GET", "HEAD")
            if await self._health.check():
                return Response(b'{"status":"SERVING"}')
            return Response(b'{"status":"NOT_SERVING"}', status=503)
        if path == METRICS_PATH:
            caller.identify(
                grant := self._admission.admit(headers.get("authorization"), path), path
            )
            if grant.by_old_key:
                self._metrics.old_key_calls.inc()
            _require_verb(verb, "GET", "HEAD")
            return Response(self._metrics.page(), CONTENT_TYPE_PLAIN_0_0_4)
        if page := self._pages.get(path):
            _require_verb(verb, "GET", "HEAD")
            status = 304 if headers.get("if-none-match") == page.etag else 200
            return Response(page.body * (status == 200), page.content_type, status, page.headers)
        # Finding the nearest path takes milliseconds, which strangers may not have.
        is_trusted = self._admission.keyring.is_open
        hint = suggest(path, [*self._methods, _HEALTH_PATH, METRICS_PATH]) if is_trusted else ""
        message = f"there is nothing at {show(path)}. {hint}"
        raise RefusalError(Reason.METHOD_NOT_FOUND, message.strip())

    async def _call(self, method: Method, request: Request, caller: Caller) -> Response:
        grant = method.admit(request.headers.get("authorization"), "http")
        caller.identify(grant, method.path)
        if method.streams_requests or method.streams_responses:
            raise RefusalError(Reason.GRPC_ONLY, f"{method.name} is a stream; use the gRPC port")
        _require_verb(request.verb, "POST")
        given_type = request.headers.get("content-type", "")
        content_type = given_type.partition(";")[0].strip().lower()
        if content_type not in (JSON, _BINARY):
            message = f"Content-Type must be {JSON} or {_BINARY}, got {show(given_type)}"
            raise RefusalError(Reason.WRONG_CONTENT_TYPE, message)
        body = await self._read_body(request, caller, self._admission.largest_body(grant))
        if content_type == JSON and method.name in sync_codec.METHODS:
            parse = partial(sync_codec.parse, notices := Notices())
            response = await method.call(body, parse, grant, "http", caller.address)
            return Response(sync_codec.render(response, notices))
        if content_type == JSON:
            response = await method.call(body, json_codec.parse, grant, "http", caller.address)
            return Response(json_codec.render(response))
        response = await method.call(body, parse_binary, grant, "http", caller.address)
        return Response(response.SerializeToString(), _BINARY)

    async def _read_body(self, request: Request, caller: Caller, largest: int) -> bytes:
        encoding = request.headers.get("content-encoding", "").lower()
        if encoding not in ("", "identity", "gzip"):
            message = f"Content-Encoding must be gzip or identity, got {show(encoding)}"
            raise RefusalError(Reason.WRONG_CONTENT_ENCODING, message)
        is_small = request.length is not None and request.length <= SMALL_BODY_BYTES
        limit_s = limits.BODY_TIMEOUT_S
        waiting = (
            asyncio.timeout(limit_s) if is_small else self._arriving.hold(caller.holder, limit_s)
        )
        try:
            async with waiting:
                body = await request.read_body(largest)
        except TimeoutError:
            raise limits.body_too_slow() from None
        return _unzip(body, largest) if body and encoding == "gzip" else body


def _unzip(body: bytes, largest: int) -> bytes:
    """Stops at the limit, however much the body would unpack to."""
    unzipper = zlib.decompressobj(_GZIP_FORMAT)
    with suppress(zlib.error):
        plain = unzipper.decompress(body, largest + 1)
        limits.check_size(len(plain), largest)
        if unzipper.eof and not unzipper.unused_data:
            return plain
    raise RefusalError(Reason.MALFORMED_REQUEST, "the body is not one whole gzip stream")


def _require_verb(verb: str, *allowed: str) -> None:
    if verb not in allowed:
        raise RefusalError(Reason.WRONG_HTTP_METHOD, f"use {allowed[0]} here, not {verb}")
