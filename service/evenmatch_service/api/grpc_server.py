"""The gRPC port, with the standard health service and reflection."""

from __future__ import annotations

from collections.abc import Sequence

import grpc
from google.protobuf.message import DecodeError, Message
from grpc_health.v1 import health, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from evenmatch_service.api.errors import grpc_code, grpc_trailers
from evenmatch_service.api.health import Health
from evenmatch_service.api.methods import Method
from evenmatch_service.app.errors import Reason, RefusalError
from evenmatch_service.app.limits import MAX_MESSAGE_BYTES

_OPTIONS = (
    # By default, a second server would silently share the port.
    ("grpc.so_reuseport", 0),
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    # Games keep idle channels alive with pings, which the defaults answer by hanging up.
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", 1000),
)


def build_grpc_server(methods: Sequence[Method], service_health: Health) -> grpc.aio.Server:
    server = grpc.aio.server(options=_OPTIONS)
    services = sorted({method.service for method in methods})
    for service in services:
        handlers = {m.name: _handler(m) for m in methods if m.service == service}
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service, handlers)])
    health_pb2_grpc.add_HealthServicer_to_server(service_health.servicer, server)
    reflection.enable_server_reflection(
        [*services, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    return server


def _handler(method: Method) -> grpc.RpcMethodHandler[bytes, bytes]:
    async def handle(body: bytes, context: grpc.aio.ServicerContext[bytes, bytes]) -> bytes:
        try:
            response = await method.call(body, _parse, "grpc")
        except RefusalError as refusal:
            await context.abort(grpc_code(refusal.reason), str(refusal), grpc_trailers(refusal))
        return response.SerializeToString()

    return grpc.unary_unary_rpc_method_handler(handle)


def _parse(body: bytes, request: Message) -> None:
    try:
        request.ParseFromString(body)
    except DecodeError as error:
        message = f"the body is not a {request.DESCRIPTOR.name}; is all of its text UTF-8?"
        raise RefusalError(Reason.MALFORMED_REQUEST, message) from error
