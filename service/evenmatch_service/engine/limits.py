"""The limits on what a call may say, and the checks that hold them."""

from evenmatch_service import ids
from evenmatch_service.errors import Reason, RefusalError

MAX_MESSAGE_BYTES = 1 << 20
MAX_ID_BYTES = 256
MAX_SPAWN_COUNT = 256
MAX_OUTCOMES = 1024
MAX_PARTY_SIZE = 16
MAX_PAGE_SIZE = 1000
BODY_TIMEOUT_S = 30.0


def check_id(field: str, text: str, *, required: bool = True) -> None:
    if required and not text:
        raise RefusalError(Reason.FIELD_REQUIRED, f"{field} is required")
    if (size := len(text.encode())) > MAX_ID_BYTES:
        message = f"{field} must be at most {MAX_ID_BYTES} bytes of UTF-8, got {size}"
        raise RefusalError(Reason.LIMIT_EXCEEDED, message)


def check_count(field: str, count: int, limit: int) -> None:
    if count < 0:
        raise RefusalError(Reason.FIELD_INVALID, f"{field} must not be negative, got {count}")
    if count > limit:
        message = f"{field} is limited to {limit} in one call, got {count}"
        raise RefusalError(Reason.LIMIT_EXCEEDED, message)


def check_size(byte_count: int, limit: int) -> None:
    if byte_count > limit:
        message = f"the body is larger than the limit of {limit:,} bytes"
        raise RefusalError(Reason.MESSAGE_TOO_LARGE, message)


def body_too_slow() -> RefusalError:
    message = f"the body did not arrive within {BODY_TIMEOUT_S:g} s"
    return RefusalError(Reason.MALFORMED_REQUEST, message)


def check_fraction(field: str, value: float | None) -> None:
    if value is not None and not 0 <= value <= 1:
        raise RefusalError(Reason.FIELD_INVALID, f"{field} must be in [0, 1], got {value}")


def request_digest(request_id: str) -> int:
    """What a record keeps of a request id, after checking it. 0 stands for none."""
    check_id("request_id", request_id, required=False)
    return ids.digest(request_id) | 1 if request_id else 0
