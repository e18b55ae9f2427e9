"""What a whole game has lately been doing, over all replicas. It names no player.

Events add to it in memory, and it is stored every few seconds. It is for people to look at, so a
replica that is killed may lose that much.
"""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial, reduce
from typing import NoReturn

import numpy as np
from msgspec.structs import replace

from evenmatch_service.director.encounter import Encounter, EndResult, Result
from evenmatch_service.director.progress import SETTLED_AFTER_ENCOUNTERS
from evenmatch_service.engine.events import (
    AgentsSpawned,
    EncounterBegun,
    EncounterEnded,
    Event,
    Events,
    is_late,
)
from evenmatch_service.engine.games.served import Games
from evenmatch_service.evolution.waves.presence import Presence
from evenmatch_service.game.definition import Game
from evenmatch_service.records.activity import Activity, Period, Standing, option_key
from evenmatch_service.records.registry import ACTIVITY
from evenmatch_service.store.decisions import Clock, Record, Records

PERIOD_COUNT = 60
KEPT_PLAYERS = 1000
_KEPT_DELETED = 100
_FLUSH_INTERVAL_S = 2.0
_LATEST_NEWS_S = 60
"""Times that are further out of order than this come from a wrong clock."""
_FEWEST_IN_PERIOD = 20
_LONGEST_PERIOD_S = 3600


class _News:
    def __init__(self) -> None:
        self.count = 0
        self.totals: defaultdict[str, float] = defaultdict(float)
        self.targets = 0
        self.standings: dict[int, Standing | None] = {}
        """None for a player who no longer counts."""
        self.skill_changes: dict[int, int] = {}
        self.ranges: dict[str, list[float]] = {}
        self.presence = Presence()


class ActivityRecorder:
    def __init__(self, games: Games, records: Records, events: Events, clock: Clock) -> None:
        self._games = games
        self._records = records
        self._clock = clock
        self._encounters: defaultdict[tuple[str, int], _News] = defaultdict(_News)
        self._bred: defaultdict[tuple[object, ...], list[AgentsSpawned]] = defaultdict(list)
        self._subscription = events.subscribe(self._listen)

    def flush(self) -> None:
        with self._subscription.caught_up():
            encounters, self._encounters = self._encounters, defaultdict(_News)
            bred, self._bred = self._bred, defaultdict(list)
        now = self._clock()
        all_news = []
        for (game, targets), news in encounters.items():
            news.targets = targets
            all_news.append((ACTIVITY.key(game), news))
        for events in bred.values():
            key = ACTIVITY.key(events[0].game, name=events[0].species)
            all_news.append((key, _news_of(events)))
        for key, news in all_news:
            self._records.decide_later(key, ACTIVITY, partial(_add, news, now))

    async def watch(self) -> NoReturn:
        while True:
            await asyncio.sleep(_FLUSH_INTERVAL_S)
            self.flush()

    def _listen(self, event: Event) -> None:
        match event:
            case AgentsSpawned(is_bred=True):
                self._bred[event.game, event.species, event.definition.trait_digests].append(event)
            case EncounterBegun() if event.encounter_count >= SETTLED_AFTER_ENCOUNTERS:
                self._note_player(event)
            case EncounterEnded(result=EndResult(encounter=encounter, score=score)):
                if encounter and encounter.is_hosted and score is not None and event.is_steered:
                    self._note_result(event, encounter, score)

    def _news_for(self, game: str) -> _News:
        return self._encounters[game, self._games.targets_digest(game)]

    def _note_player(self, event: EncounterBegun) -> None:
        """A player of an arm that plays as authored has met neither end of the range."""
        news = self._news_for(event.game)
        news.standings[event.tag] = _standing(event.encounter) if event.is_steered else None
        change = event.progress[1].skill_change(event.skill_mean, event.encounter_count)
        if change is not None:
            news.skill_changes[event.tag] = round(100 * change)

    def _note_result(self, event: EncounterEnded, encounter: Encounter, score: float) -> None:
        game = self._games.game(event.game, self._games.arm_of(event.game, event.player))
        if not _has_target_of(game, encounter):
            return
        news = self._news_for(event.game)
        news.count += 1
        news.totals["won"] += score
        news.totals["target"] += encounter.target
        news.totals["predicted"] += encounter.win_chance
        news.totals["party"] += encounter.party_size > 1
        news.totals["late"] += is_late(event)
        news.totals["scored"] += event.request.result is Result.SCORED


def _has_target_of(game: Game, encounter: Encounter) -> bool:
    """False if it was begun before an edit of its target."""
    if encounter.brief.target_win_rate is not None:
        return True
    if (own := game.content_target(encounter.brief.content)) is not None:
        return encounter.target == own
    return bool(game.director and encounter.target in game.director.targets)


def in_order(activity: Activity, now: float) -> Activity:
    """For a chart. A clock may once have been wrong."""
    periods = [period for period in activity.periods if period.ended_at <= now + _LATEST_NEWS_S]
    return replace(activity, periods=sorted(periods, key=lambda period: period.ended_at))


def drop_standings(records: Records, game: str, tags: Collection[int], now: float) -> None:
    """Players who were deleted no longer count among the latest."""

    def decide(record: Record[Activity]) -> None:
        activity = record.state or Activity(now)
        activity.standings = {tag: s for tag, s in activity.standings.items() if tag not in tags}
        for tag in tags:
            activity.skill_changes.pop(tag, None)
        activity.deleted_tags = [*activity.deleted_tags, *tags][-_KEPT_DELETED:]
        record.save(activity)

    if tags:
        records.decide_later(ACTIVITY.key(game), ACTIVITY, decide)


def _standing(encounter: Encounter) -> Standing:
    if not encounter.saturated:
        return Standing.IN_RANGE
    return Standing.TOO_HARD if encounter.too_hard else Standing.TOO_EASY


def _news_of(events: Sequence[AgentsSpawned]) -> _News:
    """They are of one species, with no edit of its traits between them."""
    news, species = _News(), events[0].definition
    genomes = np.concatenate([event.genomes for event in events])
    news.count, news.ranges = len(genomes), species.ranges
    news.presence = reduce(Presence.plus, (event.presence for event in events))
    for (trait, option), total in species.layout.totals(genomes).items():
        news.totals[option_key(trait, option) if option else trait] = total
    return news


def _add(news: _News, now: float, record: Record[Activity]) -> None:
    activity = record.state or Activity(now)
    if news.count:
        for last in activity.periods[-1:]:
            if 0 < last.ended_at - now < _LATEST_NEWS_S:  # Another replica's news came first.
                now = last.ended_at
        period = _open_period(activity, news, now)
        period.ended_at, period.count = now, period.count + news.count
        for name, total in news.totals.items():
            period.totals[name] += total
    activity.presence = Presence(*activity.presence).plus(news.presence)
    others = {tag: s for tag, s in activity.standings.items() if tag not in news.standings}
    latest = [
        (tag, standing)
        for tag, standing in news.standings.items()
        if standing is not None and tag not in activity.deleted_tags
    ]
    activity.standings = dict([*others.items(), *latest][-KEPT_PLAYERS:])
    changes = (activity.skill_changes | news.skill_changes).items()
    activity.skill_changes = {tag: change for tag, change in changes if tag in activity.standings}
    record.save(activity)


def _open_period(activity: Activity, news: _News, now: float) -> Period:
    """Periods grow with the game's age, so that both a demo and a launch fill a chart."""
    length_s = min(abs(now - activity.started_at) / PERIOD_COUNT, _LONGEST_PERIOD_S)
    for last in activity.periods[-1:]:
        is_short = last.count < _FEWEST_IN_PERIOD or abs(now - last.started_at) < length_s
        is_alike = (last.targets, last.ranges) == (news.targets, news.ranges)
        if is_short and is_alike and last.totals.keys() == news.totals.keys():
            return last  # An edit starts a new one.
    period = Period(now, now, 0, dict.fromkeys(news.totals, 0.0), news.targets, news.ranges)
    activity.periods = [*activity.periods, period][-PERIOD_COUNT:]
    return period
