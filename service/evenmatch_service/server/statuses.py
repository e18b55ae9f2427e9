"""The one place that maps a refusal's reason to the status of each transport."""

from __future__ import annotations

import base64
import json
import math

from google.protobuf.any_pb2 import Any
from google.rpc.error_details_pb2 import ErrorInfo
from google.rpc.status_pb2 import Status
from grpc import StatusCode

from evenmatch_service.errors import Reason, RefusalError

_DOMAIN = "evenmatch"

_STATUSES: dict[Reason, tuple[StatusCode, int]] = {
    Reason.FIELD_REQUIRED: (StatusCode.INVALID_ARGUMENT, 400),
    Reason.FIELD_INVALID: (StatusCode.INVALID_ARGUMENT, 400),
    Reason.LIMIT_EXCEEDED: (StatusCode.INVALID_ARGUMENT, 400),
    Reason.REQUEST_ID_REUSED: (StatusCode.INVALID_ARGUMENT, 400),
    Reason.MALFORMED_REQUEST: (StatusCode.INVALID_ARGUMENT, 400),
    # The code is the one that gRPC itself gives. 429 would invite a retry that cannot succeed.
    Reason.MESSAGE_TOO_LARGE: (StatusCode.RESOURCE_EXHAUSTED, 413),
    Reason.GAME_NOT_FOUND: (StatusCode.NOT_FOUND, 404),
    Reason.SPECIES_NOT_FOUND: (StatusCode.NOT_FOUND, 404),
    Reason.NO_DIRECTOR: (StatusCode.FAILED_PRECONDITION, 400),
    Reason.RECORD_NOT_FOUND: (StatusCode.NOT_FOUND, 404),
    Reason.GAME_INVALID: (StatusCode.INVALID_ARGUMENT, 400),
    Reason.STALE_REVISION: (StatusCode.ABORTED, 409),
    Reason.EXPORT_INVALID: (StatusCode.INVALID_ARGUMENT, 400),
    Reason.GAME_NOT_EMPTY: (StatusCode.ALREADY_EXISTS, 409),
    Reason.KEY_REQUIRED: (StatusCode.UNAUTHENTICATED, 401),
    Reason.KEY_INVALID: (StatusCode.UNAUTHENTICATED, 401),
    Reason.TOKEN_EXPIRED: (StatusCode.UNAUTHENTICATED, 401),
    Reason.PLAYER_KEY_UNKNOWN: (StatusCode.UNAUTHENTICATED, 401),
    Reason.NOT_ALLOWED: (StatusCode.PERMISSION_DENIED, 403),
    Reason.TICKET_INVALID: (StatusCode.PERMISSION_DENIED, 403),
    Reason.NO_ADMIN_KEY: (StatusCode.FAILED_PRECONDITION, 400),
    Reason.RATE_LIMITED: (StatusCode.RESOURCE_EXHAUSTED, 429),
    Reason.TOO_MANY_PLAYERS: (StatusCode.RESOURCE_EXHAUSTED, 429),
    Reason.GRPC_ONLY: (StatusCode.UNIMPLEMENTED, 501),
    Reason.METHOD_NOT_FOUND: (StatusCode.UNIMPLEMENTED, 404),
    Reason.WRONG_HTTP_METHOD: (StatusCode.UNIMPLEMENTED, 405),
    Reason.WRONG_CONTENT_TYPE: (StatusCode.INVALID_ARGUMENT, 415),
    Reason.WRONG_CONTENT_ENCODING: (StatusCode.UNIMPLEMENTED, 501),
    Reason.FOREIGN_REQUEST: (StatusCode.PERMISSION_DENIED, 403),
    Reason.OVERLOADED: (StatusCode.RESOURCE_EXHAUSTED, 429),
    Reason.CONTENDED: (StatusCode.ABORTED, 409),
    Reason.STORE_UNAVAILABLE: (StatusCode.UNAVAILABLE, 503),
    # As an outage, so that every client keeps what it has, and tries again.
    Reason.STORE_LOST_DATA: (StatusCode.UNAVAILABLE, 503),
    Reason.RECORD_UNREADABLE: (StatusCode.DATA_LOSS, 500),
    Reason.INTERNAL: (StatusCode.INTERNAL, 500),
}


def grpc_code(reason: Reason) -> StatusCode:
    return _STATUSES[reason][0]


def http_status(reason: Reason) -> int:
    return _STATUSES[reason][1]


def refusal_headers(refusal: RefusalError) -> tuple[tuple[str, str], ...]:
    """These repeat ErrorInfo's reason, for callers that have no google.rpc stubs."""
    headers = [("evenmatch-reason", refusal.reason.name)]
    if refusal.retry_after_s is not None:
        headers.append(("retry-after", str(math.ceil(refusal.retry_after_s))))
    if grpc_code(refusal.reason) is StatusCode.UNAUTHENTICATED:
        headers.append(("www-authenticate", "Bearer"))
    return tuple(headers)


def grpc_trailers(refusal: RefusalError) -> tuple[tuple[str, str | bytes], ...]:
    detail = Any()
    detail.Pack(ErrorInfo(reason=refusal.reason.name, domain=_DOMAIN))
    code = grpc_code(refusal.reason).value[0]
    status = Status(code=code, message=str(refusal), details=[detail])
    return (*refusal_headers(refusal), ("grpc-status-details-bin", status.SerializeToString()))


def connect_body(refusal: RefusalError) -> bytes:
    """The error as the Connect protocol writes it."""
    info = ErrorInfo(reason=refusal.reason.name, domain=_DOMAIN)
    detail = {
        "type": ErrorInfo.DESCRIPTOR.full_name,
        "value": base64.b64encode(info.SerializeToString()).decode().rstrip("="),
        "debug": {"reason": info.reason, "domain": info.domain},
    }
    code = grpc_code(refusal.reason).name.lower()
    return json.dumps({"code": code, "message": str(refusal), "details": [detail]}).encode()
