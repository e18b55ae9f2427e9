"""What a whole game has lately been doing, over all replicas. It names no player.

Calls add to it in memory, and it is stored every few seconds. It is for people to look at, so a
replica that is killed may lose that much.
"""

from __future__ import annotations

import asyncio
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import partial
from typing import NoReturn

import numpy as np
from msgspec.structs import replace

from evenmatch_service.app.encounters import Begun
from evenmatch_service.app.records import Clock, Record, Records, plain_codec
from evenmatch_service.director.player import Encounter, Ended
from evenmatch_service.game.genes import Genomes, Layout
from evenmatch_service.store.pulse_format import Period, Pulse, Standing, option_key, pulse_key

PERIOD_COUNT = 60
KEPT_PLAYERS = 1000
KEPT_CONTENTS = 200
_KEPT_GONE = 100
SETTLED_AFTER_ENCOUNTERS = 5
"""Before that, whether a player is beyond the range is only a guess."""
_FLUSH_INTERVAL_S = 2.0
_LATEST_NEWS_S = 60
"""Times that are further out of order than this come from a wrong clock."""
_FEWEST_IN_PERIOD = 20
_LONGEST_PERIOD_S = 3600

PULSE = plain_codec(Pulse)


class _News:
    def __init__(self) -> None:
        self.count = 0
        self.totals: defaultdict[str, float] = defaultdict(float)
        self.standings: dict[int, Standing] = {}
        self.contents: Counter[tuple[str, bool]] = Counter()


class Pulses:
    def __init__(self, records: Records, clock: Clock) -> None:
        self._records = records
        self._clock = clock
        self._encounters: defaultdict[str, _News] = defaultdict(_News)
        self._bred: defaultdict[tuple[str, str, Layout], list[Genomes]] = defaultdict(list)

    def bred(self, game: str, species: str, layout: Layout, genomes: Genomes) -> None:
        self._bred[game, species, layout].append(genomes)

    def begun(self, game: str, begun: Begun) -> None:
        if begun.encounter_count >= SETTLED_AFTER_ENCOUNTERS and not begun.is_repeat:
            self._encounters[game].standings[begun.player_tag] = _standing(begun.encounter)

    def ended(self, game: str, ended: Ended) -> None:
        if ended.encounter and ended.lesson:
            news = self._encounters[game]
            news.count += 1
            news.totals["won"] += ended.lesson.won
            news.totals["target"] += ended.encounter.target
            news.totals["predicted"] += ended.encounter.win_chance
            news.contents[ended.encounter.brief.content, ended.lesson.won] += 1

    def flush(self) -> None:
        now = self._clock()
        all_news = [(pulse_key(game), news) for game, news in self._encounters.items()]
        for (game, species, layout), batches in self._bred.items():
            all_news.append((pulse_key(game, species), _news_of(layout, np.concatenate(batches))))
        self._encounters.clear()
        self._bred.clear()
        for key, news in all_news:
            self._records.decide_later(key, PULSE, partial(_add, news, now))

    async def watch(self) -> NoReturn:
        while True:
            await asyncio.sleep(_FLUSH_INTERVAL_S)
            self.flush()


def in_order(pulse: Pulse, now: float) -> Pulse:
    """For a chart. A clock may once have been wrong."""
    periods = [period for period in pulse.periods if period.ended_at <= now + _LATEST_NEWS_S]
    return replace(pulse, periods=sorted(periods, key=lambda period: period.ended_at))


def drop_standings(records: Records, game: str, tags: Collection[int], now: float) -> None:
    """Players who were deleted no longer count among the latest."""

    def decide(record: Record[Pulse]) -> None:
        pulse = record.state or Pulse(now)
        pulse.standings = {tag: s for tag, s in pulse.standings.items() if tag not in tags}
        pulse.gone = [*pulse.gone, *tags][-_KEPT_GONE:]
        record.save(pulse)

    if tags:
        records.decide_later(pulse_key(game), PULSE, decide)


def _standing(encounter: Encounter) -> Standing:
    if not encounter.saturated:
        return Standing.IN_RANGE
    return Standing.TOO_HARD if encounter.too_hard else Standing.TOO_EASY


def _news_of(layout: Layout, genomes: Genomes) -> _News:
    news = _News()
    news.count = len(genomes)
    for (trait, option), total in layout.totals(genomes).items():
        news.totals[option_key(trait, option) if option else trait] = total
    return news


def _add(news: _News, now: float, record: Record[Pulse]) -> None:
    pulse = record.state or Pulse(now)
    if news.count:
        for last in pulse.periods[-1:]:
            if 0 < last.ended_at - now < _LATEST_NEWS_S:  # Another replica's news came first.
                now = last.ended_at
        period = _open_period(pulse, news, now)
        period.ended_at, period.count = now, period.count + news.count
        for name, total in news.totals.items():
            period.totals[name] += total
    others = {tag: s for tag, s in pulse.standings.items() if tag not in news.standings}
    latest = [(tag, s) for tag, s in news.standings.items() if tag not in pulse.gone]
    pulse.standings = dict([*others.items(), *latest][-KEPT_PLAYERS:])
    for (content, won), count in news.contents.items():
        played, wins = pulse.contents.pop(content, (0, 0))
        pulse.contents[content] = (played + count, wins + count * won)
    pulse.contents = dict(list(pulse.contents.items())[-KEPT_CONTENTS:])
    record.save(pulse)


def _open_period(pulse: Pulse, news: _News, now: float) -> Period:
    """Periods grow with the game's age, so that both a demo and a launch fill a chart."""
    length_s = min(abs(now - pulse.started_at) / PERIOD_COUNT, _LONGEST_PERIOD_S)
    for last in pulse.periods[-1:]:
        is_short = last.count < _FEWEST_IN_PERIOD or abs(now - last.started_at) < length_s
        if is_short and last.totals.keys() == news.totals.keys():  # An edit starts a new one.
            return last
    period = Period(now, now, 0, dict.fromkeys(news.totals, 0.0))
    pulse.periods = [*pulse.periods, period][-PERIOD_COUNT:]
    return period
