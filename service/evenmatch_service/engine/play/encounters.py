"""The use cases of the director: begin an encounter, and end it.

A party's encounter is opened in each member's record, and closed in each, the host's first. Every
step is safe to repeat, so the repeat of a call that died half-way finishes it. The encounter's id
carries the teammates' ids, which is why no record needs to.
"""

from __future__ import annotations

import secrets
from collections.abc import Awaitable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from evenmatch_service import ids
from evenmatch_service.director.content import Rating
from evenmatch_service.director.context import Party, gather
from evenmatch_service.director.encounter import NOT_ISSUED, Brief, Encounter, EndRequest, EndResult
from evenmatch_service.director.insight import estimate
from evenmatch_service.director.model import Model
from evenmatch_service.director.opening import Opening
from evenmatch_service.director.player import Player
from evenmatch_service.engine import limits
from evenmatch_service.engine.events import EncounterEnded, Events
from evenmatch_service.engine.experiments.participants import (
    count_ending,
    participation_in,
)
from evenmatch_service.engine.games.served import Games
from evenmatch_service.engine.play.briefs import check_brief, check_same_arguments
from evenmatch_service.engine.play.changes import (
    Changes,
    Closed,
    Opened,
    news_of_share,
    opened_for,
    repeated_for,
)
from evenmatch_service.engine.play.learners import Learners
from evenmatch_service.engine.play.learning import (
    Rater,
)
from evenmatch_service.engine.play.players import PlayerName, Players, each
from evenmatch_service.engine.play.populations import Populations
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.experiment.allocation import Assignment
from evenmatch_service.game.definition import Game
from evenmatch_service.game.ladders import Ladder, Place
from evenmatch_service.game.wording import show
from evenmatch_service.ids import Status
from evenmatch_service.records.registry import PLAYER
from evenmatch_service.store.decisions import Clock, Record, Records


class BeginResult(NamedTuple):
    encounter_id: str
    encounter: Encounter
    knobs: dict[str, float]
    species_levels: dict[str, float]
    rungs: dict[str, Place]
    """For each axis that has a ladder."""
    arm: str = ""
    """The host's, in an experiment."""


class Setting(NamedTuple):
    """All that an encounter needs, apart from its players' records."""

    opening: Opening
    model: Model
    rate: Rater | None
    game: Game
    """As the host's arm plays it."""
    assignments: Mapping[str, Assignment]
    """By member."""

    def rating_for(self, player: Player | None) -> Rating | None:
        # Under `equalise` a content sets the level directly, so its bound must not follow.
        follows = self.opening.direction.content == "preserve"
        near = player.skill.neighbourhood if player and follows else 0.0
        return self.rate(near) if self.rate else None


class Encounters:
    """Each call raises RefusalError, and then has changed nothing that its repeat will not."""

    def __init__(
        self,
        games: Games,
        records: Records,
        events: Events,
        populations: Populations,
        seed: int,
        clock: Clock,
    ) -> None:
        self.players = Players(games, records, seed, clock)
        self.learners = Learners(games, records, clock)
        self.changes = Changes(records, events, self.learners, populations)
        self._games = games
        self._records = records
        self._clock = clock

    async def begin(
        self, name: PlayerName, brief: Brief, request_id: str = "", *, from_device: bool = False
    ) -> BeginResult:
        direction = self._games.direction(name.game)
        limits.check_id("player", name.player)
        request = limits.request_digest(request_id)
        check_brief(brief, direction)
        members = {}
        if brief.teammates:
            members = await self.players.party(name, brief.teammates, from_device)
        teammates = [member.player for member in members][1:]
        setting = await self.setting(name, brief, teammates, request)
        opening, model, roster = setting.opening, setting.model, setting.opening.roster
        party = self.gather(members, setting) if members else None
        game, assignment = setting.game, setting.assignments.get(name.player)

        def decide(record: Record[Player]) -> Opened:
            player = record.state or self.players.newcomer(name)
            if request and (earlier := player.begun_for(request)):
                same_roster = roster == (earlier.context.roster if earlier.context else 0)
                check_same_arguments(earlier.brief, opening.brief, same_roster, request_id)
                return repeated_for(player, earlier, assignment)
            share = player.steering.evolution_share
            presumed = player.presume_losses(opening, model)
            encounter = player.begin(opening, model, setting.rating_for(player), party)
            self.players.save(record, player)
            news = news_of_share(player, share)
            return opened_for(player, encounter, presumed, opening.now, assignment, news)

        opened = await self._records.decide(name.key, PLAYER, decide)
        await self.changes.after_opening(name, opened, model, from_device)
        encounter = opened.encounter
        if party:
            await self._join(members, party, setting, encounter, from_device)

        levels = {"opponent": encounter.opponent_level, "ally": encounter.ally_level or 0.0}
        return BeginResult(
            opened.player.id_of(encounter, teammates),
            encounter,
            game.knob_values(brief.content, *levels.values()),
            {key: levels[species.follows] for key, species in game.species.items()},
            {axis: ladder.place(levels[axis]) for axis, ladder in direction.ladders.items()},
            assignment.arm if assignment else "",
        )

    async def end(
        self, name: PlayerName, request: EndRequest, *, from_device: bool = False
    ) -> EndResult:
        """`from_device` says that the player's own device is calling, so it may invent contents.

        An encounter can still be ended, uncounted, after an edit has removed the director.
        """
        game = self._games.game(name.game)
        limits.check_id("player", name.player)
        model = await self.learners.model_for(name)
        close = partial(self._close, name, name, request, model, None)
        closed = await self._records.decide(name.key, PLAYER, close)
        await self.changes.after_closing(name, closed, model, from_device)
        if closed.party_id:
            await self._end_for_teammates(name, request, closed)
        result = closed.event.result
        if result.encounter and not game.director:
            return result._replace(
                message="the game no longer has a director, so this did not count"
            )
        return result

    async def setting(
        self, name: PlayerName, brief: Brief, teammates: Sequence[str], request: int = 0
    ) -> Setting:
        """For a brief that has been checked, and the ids of its teammates."""
        assignments = self._games.assign(name.game, [name.player, *teammates])
        arm = assignments[name.player].arm if assignments else ""
        game, direction = self._games.game(name.game, arm), self._games.direction(name.game, arm)
        learning = self.learners.of_player(name)
        if (target := game.content_target(brief.content)) is not None:
            direction = direction.held_at(target)
        model = await learning.model()
        rate = await learning.rater(brief.content, model) if brief.content else None
        opening = Opening(
            direction,
            brief._replace(teammates=(), conditions=dict(brief.conditions)),
            request,
            secrets.randbits(32),
            self._clock(),
            self._games.uses_defaults(name.game),
            ids.roster_of(name.player, teammates) if teammates else 0,
            usual=self._games.direction(name.game) if arm or target else None,
            has_content_target=target is not None,
            arm=arm,
        )
        return Setting(opening, model, rate, game, assignments)

    def gather(self, members: Mapping[PlayerName, Player | None], setting: Setting) -> Party:
        opening, model = setting.opening, setting.model
        rating = setting.rating_for(next(iter(members.values())))
        players = [player or self.players.newcomer(name) for name, player in members.items()]
        outlooks = [player.outlook(opening, model, rating) for player in players]
        return gather(outlooks, opening.brief.conditions, opening.direction.conditions, model)

    def rung_of(self, game: str, brain_id: str) -> tuple[Ladder, int]:
        ladders = self._games.direction(game).ladders.values()
        limits.check_id("brain_id", brain_id)
        for ladder in ladders:
            if brain_id in ladder.brain_ids:
                return ladder, ladder.brain_ids.index(brain_id)
        message = f"brain_id {show(brain_id)} is on no ladder of game {show(game)}, as it now is"
        raise RefusalError(Reason.RECORD_NOT_FOUND, message)

    async def _join(
        self,
        members: Mapping[PlayerName, Player | None],
        party: Party,
        setting: Setting,
        hosted: Encounter,
        from_device: bool,
    ) -> None:
        """Opens the host's encounter for each teammate who does not have it yet."""
        assert hosted.context
        opening, model, party_id = setting.opening, setting.model, hosted.context.party_id
        teammates = list(members)[1:]
        models = {name: await self.learners.model_for(name) for name in teammates}

        def decide(name: PlayerName, place: int, record: Record[Player]) -> Opened | None:
            if members[name] and not record.state:
                return None  # They were deleted a moment ago.
            player = record.state or self.players.newcomer(name)
            assignment = setting.assignments.get(name.player)
            if earlier := player.joined(party_id):
                return repeated_for(player, earlier, assignment)
            share = player.steering.evolution_share
            presumed = player.presume_losses(opening, models[name])
            context = party.context_of(place, model, opening.roster, party_id)
            encounter = player.join(opening, models[name], hosted._replace(context=context))
            self.players.save(record, player)
            news = news_of_share(player, share)
            return opened_for(player, encounter, presumed, opening.now, assignment, news)

        def tell(name: PlayerName, opened: Opened | None) -> None:
            if opened:
                self.changes.tell_of_opening(name, opened, models[name], from_device)

        joined = await each(
            {
                name: partial(self._records.decide, name.key, PLAYER, partial(decide, name, place))
                for place, name in enumerate(teammates, 1)
            },
            tell,
        )
        await self.changes.follow_up(
            teammates[0].game, {name: opened for name, opened in joined.items() if opened}
        )

    async def _end_for_teammates(
        self, host: PlayerName, request: EndRequest, hosted: Closed
    ) -> None:
        teammates = [PlayerName(host.game, name) for name in ids.teammates_in(request.encounter_id)]
        models = {name: await self.learners.model_for(name) for name in teammates}

        def step(name: PlayerName) -> Awaitable[Closed]:
            close = partial(self._close, name, host, request, models[name], hosted)
            return self._records.decide(name.key, PLAYER, close)

        def tell(name: PlayerName, closed: Closed) -> None:
            if closed.event.result.encounter:
                self.changes.tell_of_closing(name, closed, models[name], from_device=False)

        await self.changes.follow_up(
            host.game, await each({name: partial(step, name) for name in teammates}, tell)
        )

    def _close(
        self,
        name: PlayerName,
        host: PlayerName,
        request: EndRequest,
        model: Model,
        hosted: Closed | None,
        record: Record[Player],
    ) -> Closed:
        """A teammate's copy is found by its party's id, and the host's own by the request's."""
        now, games = int(self._clock()), self._games
        if (player := record.state) is None:
            if hosted is None:
                games.direction(name.game)  # Refuses a game that never had one.
            return Closed(EncounterEnded(*name, 0, now, request, NOT_ISSUED, None), None)
        game = games.game(name.game, games.arm_of(*host))
        direction = None if games.uses_defaults(name.game) else game.director
        share = player.steering.evolution_share
        assignments: Mapping[str, Assignment]
        if hosted and (party_id := hosted.party_id):
            result = player.close(direction, model, player.joined(party_id), request)
            assignments = hosted.assignments
        else:
            result, party_id = player.end(direction, model, request)
            teammates = ids.teammates_in(request.encounter_id) if party_id else []
            assignments = games.assign(name.game, [host.player, *teammates])
        assignment = assignments.get(name.player)
        if result.status is not Status.RECORDED:
            event = EncounterEnded(*name, player.tag, now, request, result, None)
            return Closed(event, party_id, None, participation_in(player, assignment), assignments)
        assignment = count_ending(player, assignment, request, games.game(name.game).director)
        self.players.save(record, player)
        skill = estimate(player.skill, model)
        event = EncounterEnded(*name, player.tag, now, request, result, skill, assignment)
        news = news_of_share(player, share)
        return Closed(event, party_id, news, participation_in(player, assignment), assignments)
