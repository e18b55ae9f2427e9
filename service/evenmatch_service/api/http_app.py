"""The HTTP port: the same calls as JSON in the Connect protocol, /healthz and /metrics."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, NamedTuple

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from evenmatch_service.api import json_codec
from evenmatch_service.api.errors import REASON_HEADER, connect_body, http_status
from evenmatch_service.api.health import Health
from evenmatch_service.api.loopback import is_local_request
from evenmatch_service.api.methods import Method
from evenmatch_service.api.metrics import Metrics
from evenmatch_service.app.errors import Reason, RefusalError
from evenmatch_service.app.limits import MAX_MESSAGE_BYTES
from evenmatch_service.game.wording import show, suggest

Receive = Callable[[], Awaitable[Mapping[str, Any]]]
Send = Callable[[Mapping[str, Any]], Awaitable[None]]

_JSON = "application/json"


class _Response(NamedTuple):
    body: bytes
    content_type: str = _JSON
    status: int = 200
    headers: tuple[tuple[str, str], ...] = ()


class HttpApp:
    """An ASGI application."""

    def __init__(self, methods: Sequence[Method], health: Health, metrics: Metrics) -> None:
        self._methods = {method.path: method for method in methods}
        self._pages = {"/healthz": self._health_page, "/metrics": self._metrics_page}
        self._health = health
        self._metrics = metrics

    async def __call__(self, scope: Mapping[str, Any], receive: Receive, send: Send) -> None:
        try:
            response = await self._route(scope, receive)
        except ConnectionAbortedError:
            return
        except RefusalError as refusal:
            reason = ((REASON_HEADER, refusal.reason.name),)
            response = _Response(connect_body(refusal), _JSON, http_status(refusal.reason), reason)
        headers = (
            ("content-type", response.content_type),
            ("content-length", str(len(response.body))),
            ("x-content-type-options", "nosniff"),
            *response.headers,
        )
        encoded = [(name.encode(), value.encode()) for name, value in headers]
        await send({"type": "http.response.start", "status": response.status, "headers": encoded})
        await send({"type": "http.response.body", "body": response.body})

    async def _route(self, scope: Mapping[str, Any], receive: Receive) -> _Response:
        path, verb = scope["path"], scope["method"]
        headers = {k.decode("latin-1"): v.decode("latin-1") for k, v in scope["headers"]}
        if not is_local_request(headers.get("host", ""), headers.get("origin")):
            message = "Host and Origin must name this service on loopback, such as localhost"
            raise RefusalError(Reason.FOREIGN_REQUEST, message)
        if page := self._pages.get(path):
            _require_verb(verb, "GET", "HEAD")
            return await page()
        if (method := self._methods.get(path)) is None:
            hint = suggest(path, [*self._methods, *self._pages])
            raise RefusalError(Reason.METHOD_NOT_FOUND, f"there is nothing at {show(path)}. {hint}")
        _require_verb(verb, "POST")
        content_type = headers.get("content-type", "")
        if content_type.partition(";")[0].strip().lower() != _JSON:
            message = f"Content-Type must be {_JSON}, got {show(content_type)}"
            raise RefusalError(Reason.WRONG_CONTENT_TYPE, message)
        body = await _read_body(receive, int(headers.get("content-length", 0)))
        return _Response(json_codec.render(await method.call(body, json_codec.parse, "http")))

    async def _health_page(self) -> _Response:
        if await self._health.check():
            return _Response(b'{"status":"SERVING"}')
        return _Response(b'{"status":"NOT_SERVING"}', status=503)

    async def _metrics_page(self) -> _Response:
        return _Response(self._metrics.page(), CONTENT_TYPE_PLAIN_0_0_4)


def _require_verb(verb: str, *allowed: str) -> None:
    if verb not in allowed:
        raise RefusalError(Reason.WRONG_HTTP_METHOD, f"use {allowed[0]} here, not {verb}")


async def _read_body(receive: Receive, declared_size: int) -> bytes:
    body = bytearray()
    more = True
    while max(declared_size, len(body)) <= MAX_MESSAGE_BYTES:
        if not more:
            return bytes(body)
        event = await receive()
        if event["type"] == "http.disconnect":
            raise ConnectionAbortedError
        body += event["body"]
        more = event["more_body"]
    message = f"the body is larger than the limit of {MAX_MESSAGE_BYTES:,} bytes"
    raise RefusalError(Reason.MESSAGE_TOO_LARGE, message)
