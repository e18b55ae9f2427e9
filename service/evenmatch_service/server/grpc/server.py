"""The gRPC port, with the standard health service and reflection."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import Any, NoReturn, TypeAlias, TypeVar

import grpc
from google.protobuf.message import Message
from grpc_health.v1 import health, health_pb2
from grpc_reflection.v1alpha import reflection, reflection_pb2

from evenmatch_service.engine import limits
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.game.wording import show
from evenmatch_service.server.access.admission import MAX_COST_IN_FLIGHT
from evenmatch_service.server.access.grants import (
    ADMIN,
    REFLECTION_PATH,
    REFLECTION_V1_PATH,
    Grant,
    Holder,
    Role,
    holder_of,
)
from evenmatch_service.server.access.room import Room
from evenmatch_service.server.access.time_limits import TimeLimits
from evenmatch_service.server.grpc.connections import GrpcConnections, address_of
from evenmatch_service.server.methods import Method, parse_binary
from evenmatch_service.server.replica import Replica
from evenmatch_service.server.statuses import grpc_code, grpc_trailers

_Request = TypeVar("_Request", bound=Message)
_Context: TypeAlias = "grpc.aio.ServicerContext[Any, Any]"
_Handler: TypeAlias = "grpc.RpcMethodHandler[Any, Any]"
_Bodies: TypeAlias = AsyncIterator[bytes]
_Answer: TypeAlias = Callable[[_Bodies, _Context, Holder], Awaitable[bytes | None]]

MAX_ARRIVING = 256
"""Bodies that are awaited from callers who are not trusted. Each may be 1 MiB."""
MAX_WATCHES = 1024
MAX_REFLECTIONS = 128
MAX_UNREAD_ANSWERS = 256
_UNREAD_AFTER_S = 1.0
"""Until then, an answer may just be on its way."""
_MAX_STREAMS_OF_CONNECTION = 1024
_MAX_QUEUED_CALLS = 8 * _MAX_STREAMS_OF_CONNECTION
_CHECK_PATH, _WATCH_PATH = (f"/{health.SERVICE_NAME}/{name}" for name in ("Check", "Watch"))
_LONGEST_HEALTH_REQUEST = 256
_OPTIONS = (
    # By default, a second server would silently share the port.
    ("grpc.so_reuseport", 0),
    ("grpc.max_receive_message_length", limits.MAX_MESSAGE_BYTES),
    ("grpc.max_concurrent_streams", _MAX_STREAMS_OF_CONNECTION),
    # Beyond these, the library cancels anyone's calls. By default, one connection could reach them.
    ("grpc.server.max_pending_requests", _MAX_QUEUED_CALLS),
    ("grpc.server.max_pending_requests_hard_limit", _MAX_QUEUED_CALLS),
    # Games keep idle channels alive with pings, which the defaults answer by hanging up.
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", 1000),
)


def _is_our_fault(record: logging.LogRecord) -> bool:
    """gRPC logs a traceback if a caller goes just as it is being answered."""
    return not str(record.msg).startswith("ExecuteBatchError")


def build_grpc_server(
    replica: Replica, connections: GrpcConnections, times: TimeLimits
) -> grpc.aio.Server:
    logging.getLogger("grpc._cython.cygrpc").addFilter(_is_our_fault)
    options = (
        *_OPTIONS,
        ("grpc.max_allowed_incoming_connections", connections.limit),
        ("grpc.server_handshake_timeout_ms", int(times.handshake_s * 1000)),
        # Pings do not count as use. The client is told first, and connects again when it needs to.
        ("grpc.max_connection_idle_ms", int(times.idle_s * 1000)),
    )
    return grpc.aio.server(
        handlers=[_Router(replica, connections, times)],
        options=options,
        # Admission sheds load well before this, which bounds trusted calls whose bodies never come.
        maximum_concurrent_rpcs=4 * MAX_COST_IN_FLIGHT,
    )


class _Router(grpc.GenericRpcHandler):
    """Checks a call's credential from its metadata, before its body is read.

    Only the admin key and game tokens are trusted to send their bodies and read their answers.
    """

    def __init__(self, replica: Replica, connections: GrpcConnections, times: TimeLimits) -> None:
        self._replica, self._connections, self._times = replica, connections, times
        self._methods = {method.path: method for method in replica.methods}
        services = {method.service for method in replica.methods}
        self._reflection: Any = reflection.aio.ReflectionServicer(
            [*services, health.SERVICE_NAME, reflection.SERVICE_NAME]
        )
        self._arriving, self._unread_answers = Room(MAX_ARRIVING), Room(MAX_UNREAD_ANSWERS)
        self._watches, self._reflections = Room(MAX_WATCHES), Room(MAX_REFLECTIONS)
        self._waiters: set[asyncio.Task[None]] = set()
        self._for_admin = {method.path: self._handler(method, ADMIN) for method in replica.methods}
        self._open = {
            _CHECK_PATH: self._guarded(self._check, None, _CHECK_PATH),
            _WATCH_PATH: self._guarded(self._watch, None, _WATCH_PATH, streams=True),
        }
        if replica.admission.keyring.is_open:  # Every caller is then trusted.
            self._open[_CHECK_PATH] = grpc.unary_unary_rpc_method_handler(
                replica.health.servicer.Check,
                health_pb2.HealthCheckRequest.FromString,
                health_pb2.HealthCheckResponse.SerializeToString,
            )

    def service(self, handler_call_details: grpc.HandlerCallDetails) -> _Handler:
        path, metadata = handler_call_details.method, handler_call_details.invocation_metadata
        authorization = next((str(value) for k, value in metadata if k == "authorization"), None)
        try:
            if method := self._methods.get(path):
                grant = method.admit(authorization, "grpc")
                return self._for_admin[path] if grant is ADMIN else self._handler(method, grant)
            if handler := self._open.get(path):
                return handler
            if path in (REFLECTION_PATH, REFLECTION_V1_PATH):  # Their messages are the same.
                grant = self._replica.admission.admit(authorization, path)
                return self._guarded(self._reflect, grant, path, streams=True)
            raise RefusalError(Reason.METHOD_NOT_FOUND, f"there is no method {show(path)}")
        except RefusalError as refusal:
            return self._guarded(partial(_raise, refusal), None, "")

    def _handler(self, method: Method, grant: Grant) -> _Handler:
        if grant.role not in (Role.ADMIN, Role.GAME):
            return self._guarded(partial(self._untrusted_call, method, grant), grant, method.path)
        holder = holder_of(grant, "")
        if method.streams_responses:
            return grpc.unary_stream_rpc_method_handler(
                partial(self._stream_out, method, grant, holder)
            )
        if method.streams_requests:
            return self._guarded(partial(self._stream_in, method, grant), grant, method.path)
        return grpc.unary_unary_rpc_method_handler(partial(self._call, method, grant, holder))

    def _guarded(
        self, answer: _Answer, grant: Grant | None, path: str, *, streams: bool = False
    ) -> _Handler:
        """Takes the call as a stream, since that leaves the reading of its body to us."""

        async def handle(bodies: _Bodies, context: _Context) -> bytes | None:
            peer = context.peer()
            self._connections.note_call(peer, holder := holder_of(grant, address_of(peer), path))
            try:
                try:
                    return await answer(bodies, context, holder)
                finally:
                    self._expect_reading(peer, holder)
            except RefusalError as refusal:
                await self._refuse(refusal, context)

        if streams:
            return grpc.stream_stream_rpc_method_handler(handle)
        return grpc.stream_unary_rpc_method_handler(handle)

    async def _call(
        self, method: Method, grant: Grant, holder: Holder, body: bytes, context: _Context
    ) -> bytes:
        self._connections.note_call(context.peer(), holder)
        try:
            return (await method.call(body, parse_binary, grant, "grpc")).SerializeToString()
        except RefusalError as refusal:
            await self._refuse(refusal, context)

    async def _stream_out(
        self, method: Method, grant: Grant, holder: Holder, body: bytes, context: _Context
    ) -> None:
        self._connections.note_call(context.peer(), holder)
        try:
            async for response in method.stream_out(body, parse_binary, grant):
                await context.write(response.SerializeToString())
        except RefusalError as refusal:
            await self._refuse(refusal, context)

    async def _stream_in(self, method: Method, grant: Grant, bodies: _Bodies, *_: object) -> bytes:
        return (await method.stream_in(bodies, parse_binary, grant)).SerializeToString()

    async def _untrusted_call(
        self, method: Method, grant: Grant, bodies: _Bodies, context: _Context, holder: Holder
    ) -> bytes:
        body, address = await self._read(bodies, holder), address_of(context.peer())
        return (await method.call(body, parse_binary, grant, "grpc", address)).SerializeToString()

    async def _check(self, bodies: _Bodies, context: _Context, holder: Holder) -> bytes:
        service = await self._health_service(bodies, holder)
        response = await anext(self._replica.health.statuses(service))
        if response.status == response.SERVICE_UNKNOWN:
            raise RefusalError(Reason.RECORD_NOT_FOUND, f"there is no service {show(service)}")
        return response.SerializeToString()

    async def _watch(self, bodies: _Bodies, context: _Context, holder: Holder) -> None:
        service = await self._health_service(bodies, holder)
        await self._stream(self._replica.health.statuses(service), self._watches, context, holder)

    async def _reflect(self, bodies: _Bodies, context: _Context, holder: Holder) -> None:
        requests = (
            _parsed(body, reflection_pb2.ServerReflectionRequest()) async for body in bodies
        )
        responses = self._reflection.ServerReflectionInfo(requests, context)
        await self._stream(responses, self._reflections, context, holder)

    async def _stream(
        self, responses: AsyncIterator[Message], room: Room, context: _Context, holder: Holder
    ) -> None:
        is_writing = False
        try:
            async with room.hold(holder, self._times.stream_s):
                async for response in responses:
                    is_writing = True
                    await context.write(response.SerializeToString())
                    is_writing = False
        except (TimeoutError, RefusalError) as error:
            if is_writing:  # The library would keep the stream until that is read.
                self._connections.close_soon(context.peer())
            if isinstance(error, RefusalError):
                raise

    async def _health_service(self, bodies: _Bodies, holder: Holder) -> str:
        limits.check_size(len(body := await self._read(bodies, holder)), _LONGEST_HEALTH_REQUEST)
        return _parsed(body, health_pb2.HealthCheckRequest()).service

    async def _read(self, bodies: _Bodies, holder: Holder) -> bytes:
        try:
            async with self._arriving.hold(holder, limits.BODY_TIMEOUT_S):
                return await anext(aiter(bodies), b"")
        except TimeoutError:
            raise limits.body_too_slow() from None

    def _expect_reading(self, peer: str, holder: Holder) -> None:
        """A call's task lasts until its answer is sent, which only closing can cut short."""
        call = asyncio.current_task()
        assert call

        async def wait() -> None:
            try:
                async with self._unread_answers.hold(holder, self._times.answer_s):
                    await asyncio.wait([call])
            except (TimeoutError, RefusalError):
                self._connections.close_soon(peer)

        def start_waiting() -> None:
            self._waiters.add(waiter := asyncio.create_task(wait()))
            waiter.add_done_callback(self._waiters.discard)

        timer = call.get_loop().call_later(_UNREAD_AFTER_S, start_waiting)
        call.add_done_callback(lambda _: timer.cancel())

    async def _refuse(self, refusal: RefusalError, context: _Context) -> NoReturn:
        self._replica.metrics.refused(refusal.reason)
        await context.abort(grpc_code(refusal.reason), str(refusal), grpc_trailers(refusal))


async def _raise(refusal: RefusalError, *_: object) -> NoReturn:
    raise refusal


def _parsed(body: bytes, request: _Request) -> _Request:
    parse_binary(body, request)
    return request
