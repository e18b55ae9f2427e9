"""Ids that say for themselves whether their record issued them.

An id is a serial, a random nonce and a tag made with the record's secret. One that carries the
right tag and is no longer open must have been closed, so repeats need no table of their own. The
nonce keeps ids unique even if the store rolls back and a serial is issued twice.
"""

from __future__ import annotations

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterable, Sequence
from enum import Enum, IntEnum, auto
from hashlib import blake2b
from hmac import compare_digest

SECRET_BYTES = 16
PUBLIC_KEY_PREFIX = "em_public_"
PLAYER_KEY_PREFIX = "em_player_"
_FORM = re.compile(r"([0-9]{1,18})-([0-9a-f]{8})([0-9a-f]{12})((?:\.[\w=-]+)*)", re.ASCII)
_PLAYER_KEY = re.compile(PLAYER_KEY_PREFIX + r"([0-9a-f]{40})(_[0-9a-f]{24})?")
_ANONYMOUS = re.compile(r"anonymous\.[0-9a-f]{32}")


class Status(IntEnum):
    """What became of a report about an id."""

    RECORDED = 1
    ALREADY_CLOSED = 2
    UNKNOWN_ID = 3
    INVALID = 4


class Issuer(Enum):
    """Of a player key."""

    NOBODY = auto()
    """It is no key of this game."""
    THIS_STORE = auto()
    OTHER = auto()
    FORMAT_2 = auto()
    """Some store of that format, which signed nothing."""


def issue(secret: bytes, serial: int, nonce: int, teammates: Sequence[str] = ()) -> str:
    """The id of a party's encounter ends with the teammates' ids, which the tag covers too."""
    body, suffix = f"{serial}-{nonce:08x}", ""
    for teammate in teammates:
        suffix += "." + urlsafe_b64encode(teammate.encode()).decode()
    return body + _tag(secret, body + suffix) + suffix


def recognise(secret: bytes, text: str) -> tuple[int, int] | None:
    """The serial and nonce of an id that was issued with this secret."""
    if (match := _FORM.fullmatch(text)) and match[3] == _tag(
        secret, text[: match.end(2)] + match[4]
    ):
        return int(match[1]), int(match[2], 16)
    return None


def nonce_for(text: str) -> int:
    """Stands for an id that a device made."""
    return digest(text) >> 32


def teammates_in(text: str) -> list[str]:
    """Of an id that has been recognised."""
    return [urlsafe_b64decode(part).decode() for part in text.split(".")[1:]]


def roster_of(host: str, teammates: Sequence[str]) -> int:
    """The same whoever of them hosts. It is never 0."""
    return digest(sorted([host, *teammates])) >> 1 | 1


def _tag(secret: bytes, text: str) -> str:
    return blake2b(text.encode(), key=secret, digest_size=6).hexdigest()


def player_key(game: str, store_id: str, secret: str) -> str:
    """It is signed by the store that issues it, and so outlasts that store's loss of the player."""
    signature = blake2b(secret.encode(), key=store_id.encode(), digest_size=8).hexdigest()
    return f"{PLAYER_KEY_PREFIX}{secret}_{digest(game, secret) >> 32:08x}{signature}"


def issuer_of(game: str, key: str, store_ids: Iterable[str]) -> Issuer:
    if (match := _PLAYER_KEY.fullmatch(key)) is None:
        return Issuer.NOBODY
    secret, signature = match.groups()
    if signature is None:
        return Issuer.FORMAT_2
    if key[:-16] != player_key(game, "", secret)[:-16]:
        return Issuer.NOBODY
    signed = (player_key(game, store_id, secret) for store_id in store_ids if store_id)
    return Issuer.THIS_STORE if any(compare_digest(key, each) for each in signed) else Issuer.OTHER


def anonymous_id(key: str) -> str:
    """The player whom a key stands for. The key cannot be worked out from it, so none is stored."""
    return f"anonymous.{blake2b(key.encode(), digest_size=16).hexdigest()}"


def is_anonymous(owner: str) -> bool:
    return _ANONYMOUS.fullmatch(owner) is not None


def digest(*parts: object) -> int:
    """64 bits that depend on every part, and are the same in every process."""
    return int.from_bytes(blake2b(ascii(parts).encode(), digest_size=8).digest())
