"""Makes the Sync call: who the player is, what each failure means, and when to try again."""

from __future__ import annotations

import random
from collections.abc import Callable
from dataclasses import dataclass

from evenmatch_client.game.documents import (
    Document,
    child,
    children,
    clip,
    finite,
    number,
    parse,
    text,
    write,
)
from evenmatch_client.game.log import Log
from evenmatch_client.game.settings import Settings
from evenmatch_client.game.transport import Request, Response, Transport

FIRST_PAUSE_S = 0.25
LONGEST_PAUSE_S = 30.0
_LONGEST_RETRY_AFTER_S = 600
_OFFLINE_AFTER_FAILURES = 2
"""One lost reply is no outage."""
_LONGEST_TICK_S = 1.0
"""Time spent loading a level, or suspended, must not time out what had no chance to finish."""
_RENEW_AFTER = 0.8
"""Of a token's life."""
_LARGEST_SIGN_IN_BYTES = 4096
_PUBLIC_KEY_PREFIX = "em_public_"
_TOKEN_PREFIX = "eyJ"


@dataclass
class _Call:
    is_sign_in: bool
    deadline: float
    response: Response | None = None


class Link:
    """One call is in flight at a time. A new one abandons it, since any event may be sent again."""

    def __init__(
        self, settings: Settings, transport: Transport, clock: Callable[[], float], log: Log
    ) -> None:
        self._settings = settings
        self._transport = transport
        self._clock = clock
        self._log = log
        self._key = settings.key.strip()
        self.is_anonymous = not settings.player or self._key.startswith(_PUBLIC_KEY_PREFIX)
        if self.is_anonymous and settings.player:
            log.once("player", "a public key signs in its own player, so `player` is ignored.")
        self.player = "" if self.is_anonymous else settings.player
        self.player_key = ""
        self.needs_key = False
        self.now = 0.0
        """Counts only time that was ticked."""
        self._last_tick: float | None = None
        self._token = ""
        self._renew_at = 0.0
        self._call: _Call | None = None
        self._failure_count = 0
        self._retry_at = 0.0
        self._held_until = 0.0
        """A pause that the service asked for, or a mistake: `hurry` does not shorten it."""
        self._random = random.Random()

    @property
    def is_offline(self) -> bool:
        return not self._settings.url or self._failure_count >= _OFFLINE_AFTER_FAILURES

    @property
    def must_sign_in(self) -> bool:
        return self.is_anonymous and self._clock() >= self._renew_at

    @property
    def is_calling(self) -> bool:
        return self._call is not None

    @property
    def can_send(self) -> bool:
        return bool(self._settings.url) and not self._call and self.now >= self._retry_at

    def set_key(self, key: str) -> None:
        self._key, self.needs_key = key.strip(), False
        self._call = None if not self.is_anonymous else self._call
        self._held_until = self._retry_at = 0.0

    def hurry(self) -> None:
        """A player is waiting. A first sign-in is let finish, or it would make a second player."""
        self._retry_at = self._held_until
        if self.player and not self.is_offline:
            self._call = None

    def send(self, request: Document, events: list[str]) -> None:
        """A sign-in takes the request along, but has no room for events."""
        settings = self._settings
        call = self._call = _Call(self.must_sign_in, self.now + settings.timeout_s)
        request = request | {"game": settings.game, "player": self.player, "nowS": self._clock()}
        if call.is_sign_in:
            path, key = "AccessService/SignIn", self.player_key or self._key
            body = write({"game": settings.game, "sync": request})
            if len(body.encode()) > _LARGEST_SIGN_IN_BYTES:
                body = write({"game": settings.game})
        else:
            path, key = "SyncService/Sync", self._token if self.is_anonymous else self._key
            body = write(request, {"events": f"[{','.join(events)}]"})
        headers = {"Content-Type": "application/json"}
        headers |= {"Authorization": f"Bearer {key}"} if key else {}
        url = f"{settings.url.rstrip('/')}/evenmatch.v1.{path}"

        def done(response: Response) -> None:
            call.response = response

        try:
            self._transport.send(Request(url, headers, body, settings.timeout_s), done)
        except Exception as error:
            done(Response(0, str(error)))

    def tick(self, now_s: float) -> Document | None:
        """The answer, if one has just come."""
        if finite(now_s) is not None:
            if self._last_tick is not None:
                self.now += clip(now_s - self._last_tick, 0.0, _LONGEST_TICK_S)
            self._last_tick = now_s
        call = self._call
        if call is None or (call.response is None and self.now < call.deadline):
            return None
        self._call = None
        response = call.response or Response(0, f"timed out after {self._settings.timeout_s:g} s")
        document = parse(response.body)
        if response.status == 200 and ("token" if call.is_sign_in else "acknowledged") in document:
            return self._succeed(document, call.is_sign_in)
        self._fail(response, document, call.is_sign_in)
        return None

    def _succeed(self, answer: Document, is_sign_in: bool) -> Document | None:
        self._failure_count, self.needs_key = 0, False
        self._log.forget("outage")
        if self._key and not self._key.startswith((_PUBLIC_KEY_PREFIX, _TOKEN_PREFIX)):
            message = "the key is not a public key or a token. Never ship the admin key in a game."
            self._log.once("admin key", message)
        if not is_sign_in:
            return answer
        self.player, self.player_key = text(answer, "player"), text(answer, "playerKey")
        self._token = text(answer, "token")
        self._renew_at = self._clock() + _RENEW_AFTER * max(number(answer, "lifetimeS"), 60.0)
        return child(answer, "sync") or None

    def _fail(self, response: Response, error: Document, is_sign_in: bool) -> None:
        details = children(error, "details") or [{}]
        reason = text(child(details[0], "debug"), "reason")
        problem = f"{reason}: {text(error, 'message').rstrip('.')}." if reason else ""
        pause_s = min(FIRST_PAUSE_S * 2 ** min(self._failure_count, 10), LONGEST_PAUSE_S)
        self._failure_count += 1
        if reason == "PLAYER_KEY_UNKNOWN" and self.player_key:
            self.player = self.player_key = ""
        elif response.status == 401 and self.is_anonymous and not is_sign_in:
            self._renew_at = 0.0
        elif reason and response.status in (400, 401, 403, 404):  # No try will get past it.
            self.needs_key = response.status == 401 and not self.is_anonymous
            self._failure_count = max(self._failure_count, _OFFLINE_AFTER_FAILURES)
            self._held_until = self.now + LONGEST_PAUSE_S * self._random.uniform(0.5, 1.0)
        if (asked := response.retry_after.strip()).isascii() and asked.isdigit():
            asked_s = min(int(asked[:9]), _LONGEST_RETRY_AFTER_S)
            self._held_until = self.now + asked_s * self._random.uniform(1.0, 1.25)
        self._retry_at = max(self.now + pause_s * self._random.uniform(0.5, 1.0), self._held_until)
        if self.is_offline:
            problem = problem or _silence(self._settings.url, response)
            self._log.once("outage", f"{problem} The game plays on without the service.")


def _silence(url: str, response: Response) -> str:
    if response.status:
        return f"{url} answered HTTP {response.status}, but not as Evenmatch does."
    cause = f" ({response.body[:200]})" if response.body else ""
    return (
        f"no answer from {url}{cause}. Is the service running, and is that its HTTP port, "
        "usually 7611, rather than its gRPC port?"
    )
