"""Why a call can be refused."""

from enum import StrEnum, auto

TOO_MANY = "too many calls are waiting; try again shortly"
STORE_DOWN = "the store is unavailable; try again"
FAILED = "the service failed; its log has the cause"


class Reason(StrEnum):
    """The names are public and stable: programs branch on them."""

    FIELD_REQUIRED = auto()
    FIELD_INVALID = auto()
    LIMIT_EXCEEDED = auto()
    REQUEST_ID_REUSED = auto()
    MALFORMED_REQUEST = auto()
    MESSAGE_TOO_LARGE = auto()
    GAME_NOT_FOUND = auto()
    SPECIES_NOT_FOUND = auto()
    NO_DIRECTOR = auto()
    RECORD_NOT_FOUND = auto()
    GAME_INVALID = auto()
    STALE_REVISION = auto()
    EXPORT_INVALID = auto()
    GAME_NOT_EMPTY = auto()
    KEY_REQUIRED = auto()
    KEY_INVALID = auto()
    TOKEN_EXPIRED = auto()
    PLAYER_KEY_UNKNOWN = auto()
    NOT_ALLOWED = auto()
    TICKET_INVALID = auto()
    NO_ADMIN_KEY = auto()
    RATE_LIMITED = auto()
    TOO_MANY_PLAYERS = auto()
    GRPC_ONLY = auto()
    METHOD_NOT_FOUND = auto()
    WRONG_HTTP_METHOD = auto()
    WRONG_CONTENT_TYPE = auto()
    WRONG_CONTENT_ENCODING = auto()
    FOREIGN_REQUEST = auto()
    OVERLOADED = auto()
    CONTENDED = auto()
    STORE_UNAVAILABLE = auto()
    STORE_LOST_DATA = auto()
    RECORD_UNREADABLE = auto()
    INTERNAL = auto()


class RefusalError(Exception):
    """A call that is answered with an error. The message is for the caller to read."""

    def __init__(self, reason: Reason, message: str, retry_after_s: float | None = None) -> None:
        super().__init__(message)
        self.reason = reason
        self.retry_after_s = retry_after_s
