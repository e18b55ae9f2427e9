"""Which web pages may call the HTTP port."""

from __future__ import annotations

import re
from collections.abc import Iterable
from ipaddress import ip_address
from urllib.parse import urlsplit

from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.game.wording import show

Headers = tuple[tuple[str, str], ...]

PREFLIGHT_HEADERS: Headers = (
    ("access-control-allow-methods", "GET, POST"),
    (
        "access-control-allow-headers",
        "authorization, content-type, content-encoding, connect-protocol-version, "
        "connect-timeout-ms, x-user-agent",
    ),
    ("access-control-max-age", "7200"),
)
_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:[0-9]+)?")
_DEFAULT_PORT = re.compile(r"(?:(http://.+):80|(https://.+):443)")


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


class Origins:
    """`is_open` says that the service has no key, so that any page let in could do anything."""

    def __init__(self, allowed: Iterable[str], is_open: bool) -> None:
        """Raises ValueError."""
        self._allowed = set(map(_as_browsers_send, allowed))
        self._is_open = is_open
        if is_open and "*" in self._allowed:
            raise ValueError("* needs an admin key, or any web page could drive the service")

    def check(self, scheme: str, host: str, origin: str | None) -> None:
        """Refuses what a foreign page can make a browser send, unless a key stands in its way."""
        if not self._is_open:
            return
        try:
            name = urlsplit(f"//{host}").hostname or "localhost"
        except ValueError:
            name = ""
        if not is_loopback(name):
            message = (
                "with no admin key, Host must name this service on loopback, such as localhost"
            )
            raise RefusalError(Reason.FOREIGN_REQUEST, message)
        if origin not in (None, f"{scheme}://{host}"):
            self.check_allowed(origin)

    def check_allowed(self, origin: str | None) -> None:
        if not self._allows(origin):
            message = f"Origin {show(origin)} is not among the service's --allow-origin"
            raise RefusalError(Reason.FOREIGN_REQUEST, message)

    def headers(self, origin: str | None) -> Headers:
        if origin is None or not self._allows(origin):
            return ()
        return (
            ("access-control-allow-origin", "*" if "*" in self._allowed else origin),
            ("access-control-expose-headers", "evenmatch-reason, retry-after"),
            ("vary", "origin"),
        )

    def _allows(self, origin: str | None) -> bool:
        return origin in self._allowed or "*" in self._allowed


def _as_browsers_send(origin: str) -> str:
    origin = origin.lower().removesuffix("/")
    if origin != "*" and not _ORIGIN.fullmatch(origin):
        raise ValueError(
            f"found {show(origin)}; expected a scheme and host with no path, such as "
            "https://play.example.com, or *"
        )
    return (match[1] or match[2]) if (match := _DEFAULT_PORT.fullmatch(origin)) else origin
