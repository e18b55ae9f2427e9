"""Reaches players' records: one at a time, or a party's together and with their consent."""

from __future__ import annotations

import math
import secrets
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from evenmatch_service import ids
from evenmatch_service.director.player import Player
from evenmatch_service.engine import limits
from evenmatch_service.engine.games.served import Games
from evenmatch_service.engine.play.tickets import LONGEST_LIFETIME_S, USUAL_LIFETIME_S, Ticket
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.game.wording import show
from evenmatch_service.records.registry import IDENTITY, PLAYER
from evenmatch_service.store.contract import Key
from evenmatch_service.store.decisions import Answer, Clock, Record, Records


class PlayerName(NamedTuple):
    game: str
    player: str

    @property
    def key(self) -> Key:
        return PLAYER.key(self.game, self.player)


Members = dict[PlayerName, Player | None]
"""A party's, host first, as they are stored: only to be read. A newcomer is None."""


class Players:
    def __init__(self, games: Games, records: Records, seed: int, clock: Clock) -> None:
        self._games = games
        self._records = records
        self._seed = seed
        self._clock = clock

    def newcomer(self, name: PlayerName) -> Player:
        secret, seed = secrets.token_bytes(ids.SECRET_BYTES), ids.digest(self._seed, *name)
        player = Player.new(secret, seed)
        player.active_at = int(self._clock())
        return player

    def save(self, record: Record[Player], player: Player) -> None:
        player.active_at = int(self._clock())
        record.save(player)

    async def create_ticket(
        self, name: PlayerName, holder: str, lifetime_s: float | None = None
    ) -> tuple[str, float]:
        """Also returns its lifetime. It works in a game with no director too."""
        self._games.game(name.game)
        limits.check_id("player", name.player)
        limits.check_id("holder", holder)
        lifetime_s = USUAL_LIFETIME_S if lifetime_s is None else lifetime_s
        if not 0 < lifetime_s <= LONGEST_LIFETIME_S:
            limit = f"above 0 and at most {LONGEST_LIFETIME_S:,}"
            raise RefusalError(
                Reason.FIELD_INVALID, f"lifetime_s must be {limit}, got {lifetime_s}"
            )

        def decide(record: Record[Player]) -> bytes:
            player = record.state or self.newcomer(name)
            self.save(record, player)
            return player.secret

        secret = await self._records.decide(name.key, PLAYER, decide)
        expires_at = math.ceil(self._clock() + lifetime_s)
        return Ticket.issue(secret, name.player, holder, expires_at).text, lifetime_s

    async def create_tickets(self, name: PlayerName, holders: Sequence[str]) -> dict[str, str]:
        """By holder, each for the usual time. Only a newcomer's record is written."""

        def decide(record: Record[Player]) -> bytes:
            if (player := record.state) is None:
                self.save(record, player := self.newcomer(name))
            return player.secret

        secret = await self._records.decide(name.key, PLAYER, decide)
        expires_at = math.ceil(self._clock() + USUAL_LIFETIME_S)
        return {each: Ticket.issue(secret, name.player, each, expires_at).text for each in holders}

    async def population_for(self, game: str, population: str, holder: str | None) -> str:
        """The player whom a ticket stands for. A plain name stands for itself."""
        if (ticket := Ticket.read(population)) is None:
            return population
        self._games.game(game)
        limits.check_id("population", ticket.player)
        issuer = await self._records.peek(PLAYER.key(game, ticket.player), PLAYER, _itself)
        ticket.check("population", issuer, holder, self._clock())
        return ticket.player

    async def party(self, host: PlayerName, teammates: Sequence[str], from_device: bool) -> Members:
        members, refusals = await self.consenting(host, teammates, from_device)
        for refusal in refusals.values():
            raise refusal
        return members

    async def consenting(
        self, host: PlayerName, teammates: Sequence[str], from_device: bool, grace_s: float = 0.0
    ) -> tuple[Members, dict[PlayerName, RefusalError]]:
        """A teammate who is refused stands in the party as a newcomer, and must not be taught.

        A ticket still holds for `grace_s` after it has expired.
        """
        tickets = _read_teammates(host, teammates, from_device)
        names = [host, *tickets]
        players = await each(
            {name: partial(self._records.peek, name.key, PLAYER, _itself) for name in names}
        )
        refusals = {}
        for place, (name, ticket) in enumerate(tickets.items()):
            field = f"teammates[{place}]"
            try:
                if ticket:
                    ticket.check(field, players[name], host.player, self._clock() - grace_s)
                elif not (players[name] or await self._can_be_new(name)):
                    message = f"{field} is {show(name.player)}, who never signed in or was deleted"
                    raise RefusalError(Reason.RECORD_NOT_FOUND, message)
            except RefusalError as refusal:
                if refusal.reason not in (Reason.TICKET_INVALID, Reason.RECORD_NOT_FOUND):
                    raise
                players[name], refusals[name] = None, refusal
        return players, refusals

    async def _can_be_new(self, name: PlayerName) -> bool:
        """A server makes its own ids, on first use. An anonymous one must have come from SignIn."""
        if not ids.is_anonymous(name.player):
            return True
        return await self._records.peek(IDENTITY.key(*name), IDENTITY, lambda it: it is not None)


async def each(
    steps: Mapping[PlayerName, Callable[[], Awaitable[Answer]]],
    then: Callable[[PlayerName, Answer], object] = lambda name, answer: None,
) -> dict[PlayerName, Answer]:
    """All start before any is awaited, so that they share one trip to the store.

    A refusal is raised only once the rest are done, and `then` has been given their answers.
    """
    started, answers, refusals = {}, {}, []
    for name, step in steps.items():
        try:
            started[name] = step()
        except RefusalError as refusal:
            refusals.append(refusal)
    for name, waiting in started.items():
        try:
            answers[name] = await waiting
            then(name, answers[name])
        except RefusalError as refusal:
            refusals.append(refusal)
    if refusals:
        raise refusals[0]
    return answers


def copy_of(player: Player | None) -> Player | None:
    """One that an encounter can be begun on, without changing the player."""
    if player is None:
        return None
    if player.encounters:  # A beginning may presume those lost, and learn from that.
        return PLAYER.decode(PLAYER.encode(player))
    return replace(player, skill=player.skill.copy(), steering=replace(player.steering))


def _itself(player: Player | None) -> Player | None:
    return player


def _read_teammates(
    host: PlayerName, teammates: Sequence[str], from_device: bool
) -> dict[PlayerName, Ticket | None]:
    if isinstance(teammates, str):
        raise TypeError(f"teammates must be a list of ids, got {teammates!r}")
    limits.check_count("teammates", len(teammates), limits.MAX_PARTY_SIZE - 1)
    tickets: dict[PlayerName, Ticket | None] = {}
    for place, text in enumerate(teammates):
        field, ticket = f"teammates[{place}]", Ticket.read(text)
        name = PlayerName(host.game, ticket.player if ticket else text)
        limits.check_id(field, name.player)
        if name == host or name in tickets:
            again = "the player who hosts" if name == host else "named twice"
            raise RefusalError(Reason.FIELD_INVALID, f"{field} is {show(name.player)}, {again}")
        if from_device and not ticket:
            message = (
                f"{field} must be a ticket, since a player's token cannot speak for another; "
                "have the teammate's device call CreateTicket"
            )
            raise RefusalError(Reason.TICKET_INVALID, message)
        tickets[name] = ticket
    return tickets
