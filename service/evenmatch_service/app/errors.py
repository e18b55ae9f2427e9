"""Why a call can be refused."""

from enum import StrEnum, auto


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
    METHOD_NOT_FOUND = auto()
    WRONG_HTTP_METHOD = auto()
    WRONG_CONTENT_TYPE = auto()
    FOREIGN_REQUEST = auto()
    OVERLOADED = auto()
    CONTENDED = auto()
    STORE_UNAVAILABLE = auto()
    RECORD_UNREADABLE = auto()
    INTERNAL = auto()


class RefusalError(Exception):
    """A call that is answered with an error. The message is for the caller to read."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(message)
        self.reason = reason
