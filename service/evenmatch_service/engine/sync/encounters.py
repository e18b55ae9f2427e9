"""Counts the encounters that a device has played: each is begun and ended in one write.

A party's is counted for the teammates first. The host's record is then the proof that all of it is
done, and the repeat of a call that died half-way finishes it.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from evenmatch_service.director.config import DAY_S
from evenmatch_service.director.context import Party
from evenmatch_service.director.encounter import Encounter, EndRequest
from evenmatch_service.director.endings import mistake_in
from evenmatch_service.director.insight import estimate
from evenmatch_service.director.player import Player
from evenmatch_service.engine import limits
from evenmatch_service.engine.events import EncounterEnded
from evenmatch_service.engine.experiments.participants import (
    count_ending,
    participation_in,
    store_row,
)
from evenmatch_service.engine.games.served import Games
from evenmatch_service.engine.play.briefs import check_brief
from evenmatch_service.engine.play.changes import Closed, Opened, news_of_share, opened_for
from evenmatch_service.engine.play.encounters import Encounters, Setting
from evenmatch_service.engine.play.players import PlayerName, copy_of
from evenmatch_service.engine.play.tickets import USUAL_LIFETIME_S
from evenmatch_service.engine.sync.ledger import Entry, Sender
from evenmatch_service.engine.sync.request import Notices, PlayedEncounter
from evenmatch_service.engine.sync.together import together
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.game.direction import Direction
from evenmatch_service.ids import Status
from evenmatch_service.records.registry import PLAYER
from evenmatch_service.store.decisions import Clock, Record, Records

OLDEST_AGE_S = 366 * DAY_S
"""An older date comes from a wrong clock, as one in the future does. Both count as now."""
_TOPIC, _LOSS = "encounter", "an encounter was not counted"


class _Step(NamedTuple):
    """One encounter, for one player."""

    setting: Setting
    entry: Entry
    ending: EndRequest
    party: Party | None = None
    hosted: Encounter | None = None
    """For a teammate: the host's encounter, with their own context."""


class _Counted(NamedTuple):
    steps: list[tuple[Setting, Opened, Closed]]
    player: Player | None
    evolution_share: float | None = None


class PlayedEncounters:
    """For one call. Afterwards, `player` is a copy of the record, if that was reached."""

    def __init__(
        self,
        games: Games,
        records: Records,
        encounters: Encounters,
        clock: Clock,
        name: PlayerName,
        device: str,
        notices: Notices,
        from_device: bool,
    ) -> None:
        self._games = games
        self._records = records
        self._encounters = encounters
        self._players = encounters.players
        self._learners = encounters.learners
        self._changes = encounters.changes
        self._now = clock()
        self._name = name
        self._sender = Sender(name.player, device)
        self._notices = notices
        self._from_device = from_device
        self.player: Player | None = None
        self.share_has_news = False

    async def count(self, events: Sequence[PlayedEncounter | EndRequest]) -> None:
        """In order. Those that were played alone, one after another, share a write."""
        direction = self._games.direction(self._name.game)
        checked = [good for event in events if (good := self._checked(event, direction))]
        for is_alone, run in groupby(checked, _is_alone):
            if is_alone:
                alone = [event for event in run if isinstance(event, PlayedEncounter)]
                await self._count_for_host(await together(map(self._step, alone)))
                continue
            for event in run:
                with self._notices.instead_of_refusal(_TOPIC, _LOSS):
                    if isinstance(event, PlayedEncounter):
                        await self._count_for_party(event)
                    else:
                        await self._end(event)

    def _checked(
        self, event: PlayedEncounter | EndRequest, direction: Direction
    ) -> PlayedEncounter | EndRequest | None:
        if isinstance(event, EndRequest):
            return event
        brief = self._notices.without_unknown_conditions(event.brief, direction)
        with self._notices.instead_of_refusal(_TOPIC, _LOSS):
            check_brief(brief, direction)
            limits.check_id("id", event.ending.encounter_id, required=False)
            limits.check_fraction("opponent_level", event.played.opponent_level)
            limits.check_fraction("ally_level", event.played.ally_level if direction.ally else None)
            if mistake := mistake_in(event.ending):
                raise RefusalError(Reason.FIELD_INVALID, mistake)
            return event._replace(brief=brief)
        return None

    async def _step(self, event: PlayedEncounter, teammates: Sequence[str] = ()) -> _Step:
        setting = await self._encounters.setting(self._name, event.brief, teammates)
        opening = setting.opening._replace(
            now=self._now - event.age_s if 0 < event.age_s < OLDEST_AGE_S else self._now,
            played=event.played,
        )
        allocation = self._games.allocation(self._name.game)
        if allocation and opening.now < allocation.started_at:
            setting = setting._replace(assignments={})
        mark = self._sender.mark_of(event.ending.encounter_id)
        entry = Entry(self._sender.tag_of(event.run), event.number, mark)
        return _Step(setting._replace(opening=opening), entry, event.ending)

    async def _end(self, ending: EndRequest) -> None:
        self.player = None
        ended = await self._encounters.end(self._name, ending, from_device=self._from_device)
        if ended.status is Status.INVALID:
            raise RefusalError(Reason.FIELD_INVALID, ended.message)

    async def _count_for_party(self, event: PlayedEncounter) -> None:
        # The ticket had to be good when play began, and no date of the device's can be trusted.
        members, refusals = await self._players.consenting(
            self._name, event.brief.teammates, self._from_device, grace_s=USUAL_LIFETIME_S
        )
        for refusal in refusals.values():
            self._notices.add("teammate", f"a result did not count for a teammate: {refusal}")
        host = copy_of(members[self._name]) or self._players.newcomer(self._name)
        teammates = list(members)[1:]
        step = await self._step(event, [name.player for name in teammates])
        opening, model = step.setting.opening, step.setting.model
        party = self._encounters.gather(members, step.setting)
        if not step.entry.is_in(host):
            hosted = host.begin(opening, model, step.setting.rating_for(host), party)
            assert hosted.context
            steps = {}
            for place, name in enumerate(teammates, 1):
                context = party.context_of(place, model, opening.roster, hosted.context.party_id)
                steps[name] = step._replace(
                    setting=step.setting._replace(model=await self._learners.model_for(name)),
                    entry=step.entry._replace(is_host=False),
                    hosted=hosted._replace(context=context),
                )
            taught = (name for name in steps if name not in refusals)
            await together(self._count_for_teammate(n, steps[n], bool(members[n])) for n in taught)
        await self._count_for_host([step._replace(party=party)])

    async def _count_for_teammate(self, name: PlayerName, step: _Step, must_exist: bool) -> None:
        decision = partial(self._decide, name, [step], must_exist)
        counted = await self._records.decide(name.key, PLAYER, decision)
        for setting, opened, closed in counted.steps:
            closed = closed._replace(evolution_share=counted.evolution_share)
            await self._changes.after_opening(name, opened, setting.model, from_device=False)
            await self._changes.after_closing(name, closed, setting.model, from_device=False)
        await self._store_row(name, counted, [step])

    async def _count_for_host(self, steps: Sequence[_Step]) -> None:
        name, from_device = self._name, self._from_device
        decision = partial(self._decide, name, steps, False)
        counted = await self._records.decide(name.key, PLAYER, decision)
        self.player = counted.player
        self.share_has_news |= counted.evolution_share is not None
        for setting, opened, closed in counted.steps:
            await self._changes.after_opening(name, opened, setting.model, from_device)
            await self._changes.after_closing(name, closed, setting.model, from_device)
        await self._store_row(name, counted, steps)

    async def _store_row(self, name: PlayerName, counted: _Counted, steps: Sequence[_Step]) -> None:
        """Once for all of the steps, and for those that were counted before too."""
        assigned = (step.setting.assignments.get(name.player) for step in steps)
        participation = participation_in(counted.player, next(filter(None, assigned), None))
        await store_row(self._records, name.game, participation)

    def _decide(
        self, name: PlayerName, steps: Sequence[_Step], must_exist: bool, record: Record[Player]
    ) -> _Counted:
        if must_exist and not record.state:
            return _Counted([], None)  # They were deleted a moment ago.
        player = record.state or self._players.newcomer(name)
        share, counted = player.steering.evolution_share, []
        for step in steps:
            if not step.entry.is_in(player):
                counted.append((step.setting, *self._play(name, player, step)))
                step.entry.add_to(player)
                self._players.save(record, player)
        return _Counted(counted, copy_of(player), news_of_share(player, share))

    def _play(self, name: PlayerName, player: Player, step: _Step) -> tuple[Opened, Closed]:
        opening, model = step.setting.opening, step.setting.model
        played_at, assignment = opening.now, step.setting.assignments.get(name.player)
        # The director measures breaks, so its dates must not go back.
        opening = opening._replace(now=min(max(played_at, player.played_at or 0.0), self._now))
        presumed = player.presume_losses(opening, model)
        if step.hosted:
            encounter = player.join(opening, model, step.hosted)
        else:
            encounter = player.begin(opening, model, step.setting.rating_for(player), step.party)
        opened = opened_for(player, encounter, presumed, played_at, assignment)
        direction = None if opening.use_defaults else opening.direction
        result = player.close(direction, model, encounter, step.ending)
        skill = estimate(player.skill, model)
        count_ending(player, assignment, step.ending, self._games.game(name.game).director)
        time = int(played_at)
        delay_s = int(self._now) - time
        event = EncounterEnded(
            *name, player.tag, time, step.ending, result, skill, assignment, delay_s
        )
        return opened._replace(participation=None, delay_s=delay_s), Closed(event, None)


def _is_alone(event: PlayedEncounter | EndRequest) -> bool:
    return isinstance(event, PlayedEncounter) and not event.brief.teammates
