"""The use case of the game clients: count a device's events once, and give it a fresh plan."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from evenmatch_service.director.player import Player
from evenmatch_service.engine import limits
from evenmatch_service.engine.events import Events, PlayerEntered
from evenmatch_service.engine.experiments.participants import (
    count_entry,
    participation_in,
    store_row,
)
from evenmatch_service.engine.games.served import Games
from evenmatch_service.engine.play.encounters import Encounters
from evenmatch_service.engine.play.players import PlayerName, copy_of
from evenmatch_service.engine.play.populations import PopulationName, Populations
from evenmatch_service.engine.sync.agents import ScoredAgents
from evenmatch_service.engine.sync.encounters import PlayedEncounters
from evenmatch_service.engine.sync.plans import Plan, plan_for
from evenmatch_service.engine.sync.request import Notices, Report, Request
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.evolution.pools import Pool
from evenmatch_service.experiment.allocation import Assignment
from evenmatch_service.game.definition import Game
from evenmatch_service.game.wording import show
from evenmatch_service.ids import Status
from evenmatch_service.records.registry import PLAYER
from evenmatch_service.store.decisions import Clock, Record, Records


class Answer(NamedTuple):
    game: Game
    """As the player's arm played it when the pools were bred."""
    plan: Plan | None
    """None in a game without a director."""
    pools: dict[str, Pool]
    tickets: dict[str, str]


class Syncing:
    def __init__(
        self,
        games: Games,
        records: Records,
        events: Events,
        populations: Populations,
        encounters: Encounters,
        clock: Clock,
    ) -> None:
        self._games = games
        self._records = records
        self._events = events
        self._populations = populations
        self._encounters = encounters
        self._clock = clock

    async def sync(
        self, name: PlayerName, request: Request, notices: Notices, *, from_device: bool = False
    ) -> Answer:
        """A mistake in one part is a notice. After a RefusalError, a repeat does what is left."""
        game = self._games.game(name.game, self._games.arm_of(*name))
        limits.check_id("player", name.player)
        limits.check_id(
            "device", request.device, required=bool(request.encounters or request.agents)
        )
        now = int(self._clock())
        agents = ScoredAgents(
            self._games, self._populations, self._events, name, request.device, notices, now
        )
        plan, share, share_has_news = None, 1.0, False
        if game.director:
            plan, share_has_news = await self._direct(name, request, notices, from_device)
            share = plan.player.steering.evolution_share
        for report in request.reports:
            await self._report(name, report, notices)
        pools = await agents.exchange(request.agents, request.genome_counts, share)
        if share_has_news:  # For the species that this call has not written.
            await self._populations.set_evolution_share(*name, share)
        return Answer(game, plan, pools, await self._tickets(name, request.ticket_holders, notices))

    async def _direct(
        self, name: PlayerName, request: Request, notices: Notices, from_device: bool
    ) -> tuple[Plan, bool]:
        games, records, encounters = self._games, self._records, self._encounters
        played = PlayedEncounters(
            games, records, encounters, self._clock, name, request.device, notices, from_device
        )
        await played.count(request.encounters)
        player = played.player or await records.peek(name.key, PLAYER, copy_of)
        if assignment := games.assign(name.game, [name.player]).get(name.player):
            player = await self._enter(name, player, assignment)
        player = player or encounters.players.newcomer(name)
        plan = await plan_for(games, encounters, name, player, request.brief, notices, from_device)
        return plan, played.share_has_news

    async def _enter(
        self, name: PlayerName, player: Player | None, assignment: Assignment
    ) -> Player | None:
        """A device's player enters with their first plan.

        Else one who left for good during a first encounter that was too hard would go uncounted.
        """
        now, players = self._clock(), self._encounters.players

        def decide(record: Record[Player]) -> tuple[Player | None, bool]:
            player = record.state or players.newcomer(name)
            if is_entry := count_entry(player, assignment, now):
                players.save(record, player)
            return copy_of(player), is_entry

        if not participation_in(player, assignment):
            player, is_entry = await self._records.decide(name.key, PLAYER, decide)
            if player and is_entry:
                self._events.publish(PlayerEntered(*name, player.tag, int(now), assignment))
        if (own := participation_in(player, assignment)) and not own.encounter_count:
            await store_row(self._records, name.game, own)
        return player

    async def _report(self, name: PlayerName, report: Report, notices: Notices) -> None:
        population = PopulationName(name.game, report.species, name.player)
        species = show(report.species)
        with notices.instead_of_refusal(f"report of {species}", f"a {species} was not counted"):
            for receipt in await self._populations.report(population, report.outcomes):
                if receipt.status is Status.INVALID:
                    raise RefusalError(Reason.FIELD_INVALID, receipt.message)

    async def _tickets(
        self, name: PlayerName, holders: Sequence[str], notices: Notices
    ) -> dict[str, str]:
        most, good = limits.MAX_PARTY_SIZE - 1, []
        with notices.instead_of_refusal("tickets", "some tickets were not made"):
            limits.check_count("ticket_holders", len(holders), most)
        for holder in holders[:most]:
            with notices.instead_of_refusal("tickets", "a ticket was not made"):
                limits.check_id("holder", holder)
                good.append(holder)
        return await self._encounters.players.create_tickets(name, good) if good else {}
