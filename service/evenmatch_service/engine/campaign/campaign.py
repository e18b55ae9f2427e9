"""The use case that reads a game's contents all together, from a fixed number of records."""

from __future__ import annotations

import asyncio
import heapq
import math
from collections.abc import Callable, Collection, Iterable, Mapping
from enum import IntEnum
from functools import cached_property, partial

from evenmatch_service.director.config import DirectorConfig
from evenmatch_service.director.progress import content_id
from evenmatch_service.engine.campaign import figures
from evenmatch_service.engine.campaign.counts import day_of
from evenmatch_service.engine.campaign.figures import Figures, Flag
from evenmatch_service.engine.campaign.order import playing_order, with_unplayed
from evenmatch_service.engine.campaign.recorder import bucket_key, bucket_keys
from evenmatch_service.engine.games.served import Games
from evenmatch_service.game.definition import Game
from evenmatch_service.game.spreadsheets import plain_name
from evenmatch_service.records.campaign import Row
from evenmatch_service.records.registry import ACTIVITY, CAMPAIGN
from evenmatch_service.store.contract import Snapshot, Store
from evenmatch_service.store.decisions import Clock

MOST_STRETCHES = 200
_LARGE_ROW_COUNT = 1000
_REUSED_S = 5
"""A large campaign takes a while to work out, so calls share one reading for this long."""
_UNPLAYED = Row()


class Order(IntEnum):
    PLAYING = 0
    FLAGGED = 1
    TRIES_TO_WIN = 2
    LEFT = 3
    LAST_SEEN = 4


class Campaign:
    """The rows at one moment. Each part is worked out when it is first asked for."""

    def __init__(
        self,
        game: Game,
        rows: Mapping[int, Row],
        damaged_count: int,
        now: float,
        config: DirectorConfig,
    ) -> None:
        self.game = game
        self.damaged_count = damaged_count
        self.today = day_of(now)
        self._by_id = {content: row for content, row in rows.items() if row.name}
        self._rows = {row.name: row for row in self._by_id.values()}
        self._now = now
        self._config = config

    def __contains__(self, name: str) -> bool:
        """Whether anything has been counted of it, since any reset."""
        return bool(self.row(name).active_at or self.row(name).tries[0])

    def row(self, name: str) -> Row:
        return self._rows.get(name, _UNPLAYED)

    def figures(self, names: Iterable[str]) -> Figures:
        return Figures.of(map(self.row, names), self.today)

    def played_last(self, count: int) -> list[str]:
        """Oldest first."""
        tried = [name for name, row in self._rows.items() if row.tries[0]]
        return heapq.nlargest(count, tried, key=lambda name: self._rows[name].active_at)[::-1]

    @cached_property
    def whole(self) -> Figures:
        return self.figures(self._rows)

    @cached_property
    def names(self) -> list[str]:
        """In playing order, with those that the game declares and nobody has played."""
        order = playing_order(self._by_id, self.game.contents)
        played = [self._by_id[content].name for content in order]
        spelled = {plain_name(name): name for name in played if not name.isascii()}
        return with_unplayed(played, [spelled.get(name, name) for name in self.game.contents])

    @cached_property
    def flags(self) -> dict[str, list[Flag]]:
        """Of the contents that have any. The most pressing is first, and then the most played."""
        followed, found = {row.follows[0] for row in self._rows.values()}, {}
        for content, row in self._by_id.items():
            own_target = self.game.content_target(row.name)
            flags = figures.flags_of(row, own_target, self._now, self._config)
            _, left_count = figures.last_seen(row, self.today)
            # Whoever stops at a content that leads nowhere may simply have finished.
            if left_count and content in followed:
                flags += [Flag.LEAVING] * figures.is_leaving(left_count, row.reached, self.whole)
            if flags:
                found[row.name] = sorted(flags)
        return dict(sorted(found.items(), key=lambda it: (it[1][0], -self._rows[it[0]].tries[0])))

    def find(self, search: str, order: Order) -> list[str]:
        """Those that have the text in their names, in any case."""
        wanted, names = search.casefold(), self.flags if order is Order.FLAGGED else self.names
        found = [name for name in names if wanted in name.casefold()]
        measures: dict[Order, Callable[[Row], float]] = {
            Order.TRIES_TO_WIN: figures.tries_to_win,
            Order.LAST_SEEN: lambda row: figures.last_seen(row, self.today)[0],
            Order.LEFT: lambda row: figures.last_seen(row, self.today)[1],
        }
        if measure := measures.get(order):
            found.sort(key=lambda name: -measure(self.row(name)))
        return found

    @cached_property
    def stretches(self) -> list[tuple[list[str], Figures]]:
        """Neighbours in the playing order, as far as it was played. Few enough for a chart."""
        end = max((n for n, name in enumerate(self.names, 1) if name in self), default=0)
        size = math.ceil(end / MOST_STRETCHES) or 1
        groups = [self.names[start : min(start + size, end)] for start in range(0, end, size)]
        return [(names, self.figures(names)) for names in groups]


class Campaigns:
    def __init__(self, games: Games, store: Store, clock: Clock) -> None:
        self._games = games
        self._store = store
        self._clock = clock
        self._large: dict[str, tuple[float, Campaign]] = {}

    def read_afresh_next(self, game: str) -> None:
        self._large.pop(game, None)

    async def read(self, game: str, only: Collection[str] | None = None) -> Campaign:
        """With `only`, it may lack the rows of other contents."""
        served, now = self._games.game(game), self._clock()
        if only is None and game in self._large:
            read_at, campaign = self._large[game]
            if campaign.game is served and abs(now - read_at) < _REUSED_S:
                return campaign
        keys = bucket_keys(game) if only is None else {bucket_key(game, name) for name in only}
        activity, *stored = await self._store.load([ACTIVITY.key(game), *keys])
        decode = partial(_rows_of, stored, activity)
        rows, damaged_count = await asyncio.to_thread(decode) if only is None else decode()
        campaign = Campaign(served, rows, damaged_count, now, self._games.director_config)
        if only is None and len(rows) >= _LARGE_ROW_COUNT:
            self._large[game] = now, campaign
        return campaign


def _rows_of(
    stored: list[Snapshot | None], stored_activity: Snapshot | None
) -> tuple[dict[int, Row], int]:
    buckets = [CAMPAIGN.read(snapshot) for snapshot in stored if snapshot]
    rows = {content: row for each in buckets if each for content, row in each.rows.items()}
    activity = ACTIVITY.read(stored_activity)
    for name, (played, won) in activity.contents.items() if activity else ():
        if not (row := rows.setdefault(content_id(name), Row())).reset_at:
            row.name, row.tries = name, (row.tries[0] + played, row.tries[1] + won)
    return rows, sum(each is None for each in buckets)
