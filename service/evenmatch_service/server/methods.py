"""The table of calls that both transports serve, and what happens around every call."""

from __future__ import annotations

import logging
import re
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from evenmatch.v1.access_pb2 import SignInResponse
from evenmatch.v1.admin_pb2 import PutGameResponse
from evenmatch_service.engine.limits import MAX_SPAWN_COUNT, check_size
from evenmatch_service.errors import FAILED, STORE_DOWN, Reason, RefusalError
from evenmatch_service.server.access.admission import AGENTS_PER_COST, BYTES_PER_COST, Admission
from evenmatch_service.server.access.grants import Grant, check_request
from evenmatch_service.server.metrics.page import Metrics
from evenmatch_service.server.statuses import grpc_code
from evenmatch_service.store.contract import StoreUnavailableError

Parser = Callable[[bytes, Message], None]

_AUDITED = re.compile(r"(Put|Switch|Accept|Freeze|Pin|Reset|Delete|Export|Create)(?!Ticket)\w+")
_AUDITED_FIELDS = (
    *("game", "species", "population", "player", "content", "role", "lifetime_s", "revision"),
    *("use_defaults", "frozen", "opponent_level", "ally_level"),
)

log = logging.getLogger(__name__)


def parse_binary(body: bytes, request: Message) -> None:
    try:
        request.ParseFromString(body)
    except DecodeError as error:
        message = f"the body is not a {request.DESCRIPTOR.name}; is all of its text UTF-8?"
        raise RefusalError(Reason.MALFORMED_REQUEST, message) from error


class Handlers(Protocol):
    """Has a method for each call of its service, under the call's name in snake case."""

    @property
    def service(self) -> Any: ...


@dataclass(frozen=True)
class Method:
    """Every failure is raised as a RefusalError, and counted."""

    service: str
    name: str
    request_type: type[Message]
    streams_requests: bool
    streams_responses: bool
    is_audited: bool
    handler: Callable[[Any, Grant], Any]
    admission: Admission
    metrics: Metrics

    @cached_property
    def path(self) -> str:
        return f"/{self.service}/{self.name}"

    def admit(self, authorization: str | None, transport: str) -> Grant:
        try:
            grant = self.admission.admit(authorization, self.path)
            self.admission.check_room(grant, self.path)
        except RefusalError as refusal:
            self.metrics.called("", "", self.name, transport, _code(refusal), 0.0)
            raise
        if grant.by_old_key:
            self.metrics.old_key_calls.inc()
        return grant

    async def call(
        self, body: bytes, parse: Parser, grant: Grant, transport: str, address: str = ""
    ) -> Message:
        with _Attempt(self, grant, transport) as attempt:
            self.admission.check_room(grant, self.path)
            # Charged first, since a body that is refused has cost its parsing all the same.
            self.admission.surcharge(grant, size_cost := len(body) // BYTES_PER_COST, paid=1)
            request = attempt.read(body, parse)
            count = min(max(getattr(request, "count", 0), 0), MAX_SPAWN_COUNT)
            self.admission.surcharge(grant, count_cost := count // AGENTS_PER_COST, 1 + size_cost)
            accounts = self.admission.enter(grant, address, cost := 1 + size_cost + count_cost)
            try:
                response: Message = await self.handler(request, grant)
            finally:
                self.admission.leave(accounts, cost)
            if isinstance(response, PutGameResponse):  # Only its file names the game.
                attempt.subject = response.summary
            elif isinstance(response, SignInResponse):
                self.admission.remember_key(response.player_key)
                self.admission.remember_key(grant.key)
        return response

    async def stream_out(self, body: bytes, parse: Parser, grant: Grant) -> AsyncIterator[Message]:
        with _Attempt(self, grant, "grpc") as attempt:
            async for response in self.handler(attempt.read(body, parse), grant):
                yield response

    async def stream_in(self, bodies: AsyncIterator[bytes], parse: Parser, grant: Grant) -> Message:
        with _Attempt(self, grant, "grpc") as attempt:
            requests = (attempt.read(body, parse) async for body in bodies)
            response: Message = await self.handler(requests, grant)
        return response


class _Attempt:
    """Times, counts and logs one call, and turns whatever ends it into a refusal."""

    def __init__(self, method: Method, grant: Grant, transport: str) -> None:
        self._method = method
        self._grant = grant
        self._transport = transport
        self._started = time.perf_counter()
        self.subject: Message | None = None
        """The message that names the game."""

    def read(self, body: bytes, parse: Parser) -> Message:
        check_size(len(body), self._method.admission.largest_body(self._grant))
        request = self.subject = self._method.request_type()
        parse(body, request)
        check_request(self._grant, request)
        return request

    def __enter__(self) -> _Attempt:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        method = self._method
        refusal = self._refusal(error) if isinstance(error, Exception) else None
        code = _code(refusal) if refusal else "cancelled" if error else "ok"
        game, species = getattr(self.subject, "game", ""), getattr(self.subject, "species", "")
        duration_s = time.perf_counter() - self._started
        method.metrics.called(game, species, method.name, self._transport, code, duration_s)
        if method.is_audited and not error:
            self._audit()
        if refusal and refusal is not error:
            raise refusal from error

    def _refusal(self, error: Exception) -> RefusalError:
        if isinstance(error, RefusalError):
            return error
        if isinstance(error, StoreUnavailableError):
            return RefusalError(Reason.STORE_UNAVAILABLE, STORE_DOWN)
        log.error("%s failed", self._method.name, exc_info=error)
        return RefusalError(Reason.INTERNAL, FAILED)

    def _audit(self) -> None:
        """A back end mints a token for each player, and a deleted player is to leave no trace."""
        request = (
            MessageToDict(self.subject, preserving_proto_field_name=True) if self.subject else {}
        )
        names = ("game",) if self._method.name == "DeletePlayer" else _AUDITED_FIELDS
        fields = {name: request[name] for name in names if name in request}
        if not (self._method.name == "CreateToken" and "player" in fields):
            log.info("%s was called", self._method.name, extra={"fields": fields})


def _code(refusal: RefusalError) -> str:
    return str(grpc_code(refusal.reason).name.lower())


def methods_of(handlers: Handlers, admission: Admission, metrics: Metrics) -> list[Method]:
    """One for each call in the service's descriptor, so that none can be left without a handler."""
    return [
        Method(
            handlers.service.full_name,
            method.name,
            GetMessageClass(method.input_type),
            method.client_streaming,
            method.server_streaming,
            _AUDITED.fullmatch(method.name) is not None,
            getattr(handlers, re.sub(r"\B(?=[A-Z])", "_", method.name).lower()),
            admission,
            metrics,
        )
        for method in handlers.service.methods
    ]
