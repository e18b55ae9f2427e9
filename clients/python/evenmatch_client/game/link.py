"""Makes the Sync call: as whom, when, what it asks, and what its answer or its failure means."""

from __future__ import annotations

import math
import random
from collections.abc import Callable

from evenmatch_client.game.documents import Document, clip, finite, parse, write
from evenmatch_client.game.log import Log
from evenmatch_client.game.outbox import BATCH_SIZE
from evenmatch_client.game.play import Play
from evenmatch_client.game.population import LARGEST_POOL, MOST_POOLS
from evenmatch_client.game.settings import Settings
from evenmatch_client.game.transport import Request, Response, Transport

MOST_TICKETS = 15
LEAST_GAP_S = 1.0
LONGEST_GAP_S = 120.0
"""While an encounter is open, deaths wait this long for its end."""
_TICKET_USE_S = 1800
"""Half of a ticket's life."""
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
        self._call: list[Response] | None = None
        """The one in flight, to which the transport adds its response."""
        self._is_sign_in = False
        self._failure_count = 0
        self._retry_at = 0.0
        self._held_until = 0.0
        """A pause that the service asked for, or a mistake: `hurry` does not shorten it."""
        self._random = random.Random()
        self.is_urgent = True
        """It stays so until an answer leaves nothing more to ask."""
        self._sent = Document()
        self._sent_at = 0.0
        self._tickets: dict[str, tuple[str, float]] = {}
        """By holder, each with when it came."""
        self._holders: list[str] = []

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
        return bool(self._settings.url) and not self.is_calling and self.now >= self._retry_at

    def is_due(self, play: Play) -> bool:
        if not self.can_send:
            return False
        gap_s = self.now - self._sent_at
        if self.is_urgent or len(play.outbox) >= BATCH_SIZE // 2:
            return True
        is_short = bool(self._holders) or any(
            each.wanted_count and 4 * len(each.pool) < self._settings.pool_size
            for each in play.populations.values()
        )
        if is_short or (len(play.outbox) and not play.encounter):
            return gap_s >= LEAST_GAP_S
        return len(play.outbox) > 0 and gap_s >= LONGEST_GAP_S

    def ticket_for(self, holder: str) -> str:
        ticket, made_at = self._tickets.get(holder, ("", -math.inf))
        if self._clock() - made_at < _TICKET_USE_S:
            return ticket
        if holder not in self._holders:
            self._holders = [*self._holders, holder][-MOST_TICKETS:]
        return ""

    def set_key(self, key: str) -> None:
        self._key, self.needs_key = key.strip(), False
        self._call = None if not self.is_anonymous else self._call
        self._held_until = self._retry_at = 0.0
        self.is_urgent = True

    def hurry(self) -> None:
        """A player is waiting. A first sign-in is let finish, or it would make a second player."""
        self._retry_at, self.is_urgent = self._held_until, True
        if self.player and not self.is_offline:
            self._call = None

    def send(self, play: Play, brief: Document | None) -> None:
        """A sign-in takes the request along, but has no room for events."""
        settings, self._is_sign_in = self._settings, self.must_sign_in
        counts = [
            (name, min(max(each.wanted_count, settings.pool_size), LARGEST_POOL))
            for name, each in play.populations.items()
            if each.wanted_count
        ]
        self._sent = Document(
            game=settings.game,
            player=self.player,
            nowS=self._clock(),
            device=play.outbox.device,
            rulesVersion=play.plan.version,
            genomeCounts=dict(counts[:MOST_POOLS]),
            otherGenomeCount=0 if settings.species else min(settings.pool_size, LARGEST_POOL),
            brainIds=play.plan.trim_rungs(),
            ticketHolders=self._holders,
        )
        if brief is not None or self._is_sign_in:  # An encounter may need its brains.
            self._sent["brief"] = brief or {}
        self.is_urgent, self._sent_at = True, self.now
        if self._is_sign_in:
            path, key = "AccessService/SignIn", self.player_key or self._key
            body = write({"game": settings.game, "sync": self._sent})
            if len(body.encode()) > _LARGEST_SIGN_IN_BYTES:
                body = write({"game": settings.game})
        else:
            path, key = "SyncService/Sync", self._token if self.is_anonymous else self._key
            body = write(self._sent, {"events": f"[{','.join(play.outbox.batch())}]"})
        self._post(path, key, body)

    def _post(self, path: str, key: str, body: str) -> None:
        headers = {"Content-Type": "application/json"}
        headers |= {"Authorization": f"Bearer {key}"} if key else {}
        url = f"{self._settings.url.rstrip('/')}/evenmatch.v1.{path}"
        call = self._call = list[Response]()
        try:
            self._transport.send(Request(url, headers, body, self._settings.timeout_s), call.append)
        except Exception as error:
            call.append(Response(0, str(error)))

    def tick(self, now_s: float) -> Document | None:
        """The answer, if one has just come."""
        if finite(now_s) is not None:
            if self._last_tick is not None:
                self.now += clip(now_s - self._last_tick, 0.0, _LONGEST_TICK_S)
            self._last_tick = now_s
        call, timeout_s = self._call, self._settings.timeout_s
        if call is None or (not call and self.now < self._sent_at + timeout_s):
            return None
        self._call = None
        response = call[0] if call else Response(0, f"timed out after {timeout_s:g} s")
        document = parse(response.body)
        proof = "token" if self._is_sign_in else "acknowledged"
        if response.status == 200 and proof in document:
            return self._succeed(document)
        self._fail(response, document)
        return None

    def take(self, play: Play, answer: Document, waiting: Document | None) -> Document:
        """Returns the levels that it quotes for the brief that is waiting, if any."""
        pools = answer.child("pools")
        play.outbox.acknowledge(answer.number("acknowledged"))
        for topic in answer.child("notices"):
            self._log.once(topic, answer.child("notices").text(topic))
        play.plan.follow(answer)
        edited = play.populations if answer.child("rules") else {}  # Any may have changed.
        for species in self._sent.child("genomeCounts") | pools | edited:
            play.population(species).refill(pools.child(species))
        for holder in answer.child("tickets"):
            self._tickets[holder] = answer.child("tickets").text(holder), self._clock()
        self._holders = [each for each in self._holders if each not in self._sent["ticketHolders"]]
        asked, is_current = self._sent.child("brief"), not play.outbox.has_result
        play.director.follow(answer, asked.text("content"), is_current)
        self.is_urgent = not is_current or waiting not in (None, asked)
        return Document() if self.is_urgent else answer.child("levels")

    def _succeed(self, answer: Document) -> Document | None:
        self._failure_count, self.needs_key = 0, False
        self._log.forget("outage")
        if self._key and not self._key.startswith((_PUBLIC_KEY_PREFIX, _TOKEN_PREFIX)):
            message = "the key is not a public key or a token. Never ship the admin key in a game."
            self._log.once("admin key", message)
        if not self._is_sign_in:
            return answer
        self.player, self.player_key = answer.text("player"), answer.text("playerKey")
        self._token = answer.text("token")
        self._renew_at = self._clock() + _RENEW_AFTER * max(answer.number("lifetimeS"), 60.0)
        return answer.child("sync") or None

    def _fail(self, response: Response, error: Document) -> None:
        details = error.children("details") or [Document()]
        reason = details[0].child("debug").text("reason")
        problem = f"{reason}: {error.text('message').rstrip('.')}." if reason else ""
        pause_s = min(FIRST_PAUSE_S * 2 ** min(self._failure_count, 10), LONGEST_PAUSE_S)
        self._failure_count += 1
        if reason == "PLAYER_KEY_UNKNOWN" and self.player_key:
            self.player, self.player_key, self._tickets = "", "", {}
        elif response.status == 401 and self.is_anonymous and not self._is_sign_in:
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
