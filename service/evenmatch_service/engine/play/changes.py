"""What opening or closing an encounter did to a player, and what must follow once it is stored."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from evenmatch_service.director.encounter import Encounter
from evenmatch_service.director.lesson import Lesson
from evenmatch_service.director.model import Model
from evenmatch_service.director.player import Player
from evenmatch_service.director.progress import NOWHERE, Progress
from evenmatch_service.engine.events import EncounterBegun, EncounterEnded, Events, PlayerEntered
from evenmatch_service.engine.experiments.participants import (
    count_beginning,
    participation_in,
    store_row,
)
from evenmatch_service.engine.play.learners import Learners
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.engine.play.populations import Populations
from evenmatch_service.experiment.allocation import Assignment
from evenmatch_service.experiment.participation import Participation
from evenmatch_service.store.decisions import Records


class Opened(NamedTuple):
    player: Player
    encounter: Encounter
    is_repeat: bool = False
    presumed: tuple[tuple[Encounter, Lesson], ...] = ()
    evolution_share: float | None = None
    """Set if the player's populations must hear of it."""
    time: float = 0.0
    assignment: Assignment | None = None
    is_entry: bool = False
    """Into the experiment."""
    participation: Participation | None = None
    """Set if its row must be stored."""
    progress: tuple[Progress, Progress] = (Progress(), Progress())
    """Before it, and after it."""
    delay_s: int = 0


class Closed(NamedTuple):
    event: EncounterEnded
    party_id: int | None
    evolution_share: float | None = None
    participation: Participation | None = None
    """Set if its row must be stored."""
    assignments: Mapping[str, Assignment] = {}
    """Of the whole party, by member."""


class Changes:
    """Passes them on: to listeners, the game's learning, the experiment and the populations."""

    def __init__(
        self, records: Records, events: Events, learners: Learners, populations: Populations
    ) -> None:
        self._records = records
        self._events = events
        self._learners = learners
        self._populations = populations

    async def after_opening(
        self, name: PlayerName, opened: Opened, model: Model, from_device: bool
    ) -> None:
        self.tell_of_opening(name, opened, model, from_device)
        if _has_more_to_store(opened):
            await self.follow_up(name.game, {name: opened})

    async def after_closing(
        self, name: PlayerName, closed: Closed, model: Model, from_device: bool
    ) -> None:
        self.tell_of_closing(name, closed, model, from_device)
        if _has_more_to_store(closed):
            await self.follow_up(name.game, {name: closed})

    async def follow_up(self, game: str, changes: Mapping[PlayerName, Opened | Closed]) -> None:
        """Tell of every change first, since the call may be cut short while it waits here."""
        await store_row(self._records, game, *[it.participation for it in changes.values()])
        for name, change in changes.items():
            has_learned = isinstance(change, Closed) or change.presumed
            if has_learned and change.evolution_share is not None:
                await self._populations.set_evolution_share(*name, change.evolution_share)

    def tell_of_closing(
        self, name: PlayerName, closed: Closed, model: Model, from_device: bool
    ) -> None:
        self._events.publish(closed.event)
        result = closed.event.result
        if result.encounter and result.lesson:
            self._learners.teach(name, result.encounter, result.lesson, model, from_device)

    def tell_of_opening(
        self, name: PlayerName, opened: Opened, model: Model, from_device: bool
    ) -> None:
        if opened.is_repeat:
            return
        for encounter, lesson in opened.presumed:
            self._learners.teach(name, encounter, lesson, model, from_device)
        if not self._events.is_heard:
            return
        time, assignment = int(opened.time), opened.assignment
        if opened.is_entry and assignment:
            self._events.publish(PlayerEntered(*name, opened.player.tag, time, assignment))
        tag, count = opened.player.tag, opened.player.skill.encounter_count
        presumed, effects = [each for each, _ in opened.presumed], model.knowledge.effects
        self._events.publish(
            EncounterBegun(
                *name,
                tag,
                opened.encounter,
                count,
                presumed,
                effects,
                time,
                assignment,
                [lesson for _, lesson in opened.presumed],
                opened.progress,
                opened.player.skill.mean,
                opened.delay_s,
            )
        )


def _has_more_to_store(change: Opened | Closed) -> bool:
    return change.participation is not None or change.evolution_share is not None


def news_of_share(player: Player, before: float) -> float | None:
    """Populations hear of every share below 1, so that a copy that failed is made again."""
    share = player.steering.evolution_share
    return share if min(share, before) < 1 else None


def opened_for(
    player: Player,
    encounter: Encounter,
    presumed: tuple[tuple[Encounter, Lesson], ...],
    time: float,
    assignment: Assignment | None,
    evolution_share: float | None = None,
) -> Opened:
    """Counts the beginning toward the player's progress, and the experiment if there is one."""
    earlier = player.progress
    player.progress = earlier.after_beginning(encounter.brief.content, int(time), player.skill)
    if assignment and not assignment.adapts:  # The campaign is shown as the director steers it.
        player.progress = player.progress._replace(content=NOWHERE)
    before = player.participation
    is_entry = count_beginning(player, assignment, time)
    changed = player.participation if player.participation != before else None
    return Opened(
        player,
        encounter,
        False,
        presumed,
        evolution_share,
        time,
        assignment,
        is_entry,
        changed,
        (earlier, player.progress),
    )


def repeated_for(player: Player, encounter: Encounter, assignment: Assignment | None) -> Opened:
    participation = participation_in(player, assignment)
    return Opened(player, encounter, is_repeat=True, participation=participation)
