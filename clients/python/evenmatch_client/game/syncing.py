"""When to call the service, what to ask of it, and what to do with its answer."""

from __future__ import annotations

import math
from collections.abc import Callable

from evenmatch_client.game.documents import Document, child, number, text
from evenmatch_client.game.link import Link
from evenmatch_client.game.log import Log
from evenmatch_client.game.outbox import BATCH_SIZE
from evenmatch_client.game.plan import Plan
from evenmatch_client.game.play import Play
from evenmatch_client.game.population import LARGEST_POOL
from evenmatch_client.game.settings import Settings

MOST_POOLS = 16
MOST_TICKETS = 15
LEAST_GAP_S = 1.0
LONGEST_GAP_S = 120.0
"""While an encounter is open, deaths wait this long for its end."""
_TICKET_USE_S = 1800
"""Half of a ticket's life."""


class Syncing:
    def __init__(
        self,
        settings: Settings,
        plan: Plan,
        play: Play,
        link: Link,
        clock: Callable[[], float],
        log: Log,
    ) -> None:
        self._settings = settings
        self._plan = plan
        self._play = play
        self._link = link
        self._clock = clock
        self._log = log
        self._is_urgent = True
        self._is_quote_wanted = False
        self._sent: Document = {}
        self._sent_number = 0.0
        self._sent_at = 0.0
        self._tickets: dict[str, tuple[str, float]] = {}
        """By holder, each with when it came."""
        self._holders: list[str] = []
        for species in settings.species or plan.species_names[:MOST_POOLS]:
            play.population(species).wanted_count = 1

    @property
    def is_due(self) -> bool:
        if not self._link.can_send:
            return False
        play, gap_s = self._play, self._link.now - self._sent_at
        if self._is_urgent or len(play.outbox) >= BATCH_SIZE // 2:
            return True
        is_short = bool(self._holders) or any(
            each.wanted_count and 4 * len(each.pool) < self._settings.pool_size
            for each in play.populations.values()
        )
        if is_short or (len(play.outbox) and not play.encounter):
            return gap_s >= LEAST_GAP_S
        return len(play.outbox) > 0 and gap_s >= LONGEST_GAP_S

    def hurry(self) -> None:
        self._is_urgent = True

    def hurry_encounter(self) -> None:
        """Whatever is in flight was asked for an earlier one."""
        self._is_urgent, self._is_quote_wanted = True, False
        self._link.hurry()

    def ticket_for(self, holder: str) -> str:
        ticket, made_at = self._tickets.get(holder, ("", -math.inf))
        if self._clock() - made_at < _TICKET_USE_S:
            return ticket
        if holder not in self._holders:
            self._holders = [*self._holders, holder][-MOST_TICKETS:]
        return ""

    def send(self, brief: Document | None) -> None:
        settings, play = self._settings, self._play
        events, self._sent_number = ([], 0.0) if self._link.must_sign_in else play.outbox.batch()
        counts = [
            (name, min(max(each.wanted_count, settings.pool_size), LARGEST_POOL))
            for name, each in play.populations.items()
            if each.wanted_count
        ]
        self._sent = {
            "device": play.outbox.device,
            "rulesVersion": self._plan.version,
            "genomeCounts": dict(counts[:MOST_POOLS]),
            "otherGenomeCount": 0 if settings.species else min(settings.pool_size, LARGEST_POOL),
            "brainIds": play.ladders.trim(),
            "ticketHolders": self._holders,
        }
        if brief is not None or self._link.must_sign_in:  # An encounter may need its brains.
            self._sent["brief"] = brief or {}
        self._is_urgent, self._is_quote_wanted, self._sent_at = False, True, self._link.now
        self._link.send(self._sent, events)

    def take(self, answer: Document) -> Document:
        """Returns the levels that it quotes, if any."""
        play, pools = self._play, child(answer, "pools")
        play.outbox.acknowledge(min(number(answer, "acknowledged"), self._sent_number))
        for topic in child(answer, "notices"):
            self._log.once(topic, text(child(answer, "notices"), topic))
        if child(answer, "rules"):  # An edit may have changed any species.
            for population in play.populations.values():
                population.pool = []
        self._plan.follow(answer)
        play.ladders.follow(answer)
        for species in child(self._sent, "genomeCounts") | pools:
            play.population(species).refill(child(pools, species))
        for holder in child(answer, "tickets"):
            self._tickets[holder] = text(child(answer, "tickets"), holder), self._clock()
        self._holders = [each for each in self._holders if each not in self._sent["ticketHolders"]]
        is_current = not play.outbox.has_result
        self._is_urgent |= not is_current
        play.director.follow(answer, text(child(self._sent, "brief"), "content"), is_current)
        return child(answer, "levels") if is_current and self._is_quote_wanted else {}
