"""The admin keys, and the tokens that are signed with them. No token is stored."""

from __future__ import annotations

import hashlib
import hmac
import re
import secrets
import time
from collections.abc import Callable, Sequence
from functools import lru_cache

import jwt

from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.ids import PLAYER_KEY_PREFIX, PUBLIC_KEY_PREFIX
from evenmatch_service.server.access.grants import ADMIN, Grant, Role

MIN_KEY_LENGTH = 16
_LONGEST_CREDENTIAL = 4096
_REMEMBERED_TOKENS = 1 << 16
_TOKEN_VERSION = 1
_ALGORITHM = "HS256"


class Keyring:
    """The admin key and, in a rotation, the old one. With none, every caller is the admin."""

    def __init__(self, admin_keys: Sequence[str], clock: Callable[[], float] = time.time) -> None:
        """Raises ValueError, without the key, for one that is not fit to use."""
        for key in admin_keys:
            if not re.fullmatch(rf"[!-~]{{{MIN_KEY_LENGTH},1024}}", key):
                raise ValueError(
                    f"an admin key must be {MIN_KEY_LENGTH} to 1,024 ASCII characters with no "
                    "spaces; `openssl rand -hex 32` makes one"
                )
        self.is_open = not admin_keys
        self._admin_keys = [key.encode() for key in admin_keys]
        self._signing_keys = [_stretch(key) for key in self._admin_keys] or [secrets.token_bytes()]
        self.clock = clock
        self._read_token = lru_cache(_REMEMBERED_TOKENS)(self._verify)

    def mint(self, grant: Grant) -> str:
        claims = {"v": _TOKEN_VERSION, "role": grant.role, "game": grant.game, "sub": grant.player}
        expiry = {} if grant.expires_at is None else {"exp": grant.expires_at}
        return jwt.encode(claims | expiry, self._signing_keys[grant.by_old_key], _ALGORITHM)

    def authenticate(self, authorization: str | None) -> Grant:
        """Takes the header's value. No message repeats it."""
        if self.is_open and not authorization:
            return ADMIN
        scheme, _, credential = (authorization or "").strip().partition(" ")
        credential = credential.strip() if scheme.lower() == "bearer" else ""
        is_well_formed = credential.isascii() and len(credential) <= _LONGEST_CREDENTIAL
        is_for_sign_in = is_well_formed and credential.startswith(
            (PUBLIC_KEY_PREFIX, PLAYER_KEY_PREFIX)
        )
        if self.is_open:
            return Grant(Role.ADMIN, key=credential) if is_for_sign_in else ADMIN
        if not credential:
            message = "this service has a key: send `Authorization: Bearer` and a key or token"
            raise RefusalError(Reason.KEY_REQUIRED, message)
        if not is_well_formed:
            raise _invalid()
        for age, key in enumerate(self._admin_keys):
            if hmac.compare_digest(credential.encode(), key):
                return Grant(Role.ADMIN, by_old_key=True) if age else ADMIN
        if is_for_sign_in:
            return Grant(Role.STRANGER, key=credential)
        grant = self._read_token(credential)
        if grant.expires_at is not None and grant.expires_at <= self.clock():
            raise RefusalError(Reason.TOKEN_EXPIRED, "the token has expired; get a new one")
        return grant

    def _verify(self, token: str) -> Grant:
        for age, key in enumerate(self._signing_keys):
            try:
                # Expiry is checked at each use, since the result is remembered.
                claims = jwt.decode(token, key, [_ALGORITHM], options={"verify_exp": False})
            except jwt.InvalidTokenError:
                continue
            if claims["v"] == _TOKEN_VERSION:
                scope = Role(claims["role"]), claims["game"], claims["sub"]
                return Grant(*scope, claims.get("exp"), by_old_key=age > 0)
        raise _invalid()


def _stretch(admin_key: bytes) -> bytes:
    """Any player holds a token to test guesses against, so each guess is made costly."""
    return hashlib.scrypt(admin_key, salt=b"evenmatch tokens", n=1 << 14, r=8, p=1, dklen=32)


def _invalid() -> RefusalError:
    message = "the key or token is not valid here; was it made under another admin key?"
    return RefusalError(Reason.KEY_INVALID, message)
