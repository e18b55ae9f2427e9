"""The use cases that list, show and reset a game's contents.

A content may be in three places: the starting knowledge, the record that named players teach, and
the one that anonymous players teach. A designer sees it as one, beside its row of the campaign.
"""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from evenmatch_service.director import anonymous
from evenmatch_service.director.content import Content, Rating, tag_of
from evenmatch_service.director.exchange import StartingKnowledge
from evenmatch_service.director.insight import Extra, beside_ordinary
from evenmatch_service.director.knowledge import Knowledge
from evenmatch_service.director.model import Model
from evenmatch_service.engine import limits
from evenmatch_service.engine.admin import listing
from evenmatch_service.engine.campaign.campaign import Campaign, Campaigns
from evenmatch_service.engine.campaign.figures import Figures, sure_result_of
from evenmatch_service.engine.campaign.recorder import bucket_key, reset_row
from evenmatch_service.engine.games.served import Games
from evenmatch_service.engine.play.learners import Learners
from evenmatch_service.engine.play.learning import FRESH_S, LONGEST_WAIT_S
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.game.wording import show
from evenmatch_service.records.director import Learned
from evenmatch_service.records.kind import Kind
from evenmatch_service.records.registry import (
    ANONYMOUS_CONTENT,
    ANONYMOUS_KNOWLEDGE,
    CAMPAIGN,
    CONTENT,
    KNOWLEDGE,
)
from evenmatch_service.store.contract import NOBODY, Key, Scope, Snapshot, Store
from evenmatch_service.store.decisions import Clock, Record, Records, State

HAND_OVER_S = 1.5 * LONGEST_WAIT_S
"""By then, every healthy replica has stored its waiting lessons, and its news for the console."""
_PAGE_TOKEN = re.compile(r"([0-9]{1,9})\.(.*)")
"""How many contents of the starting knowledge were given, and where the scan of the store is."""


class ContentSummary(NamedTuple):
    figures: Figures
    extra: Extra | None
    sure_result: bool | None
    """True if it seems impossible to lose, and False if it seems impossible to win."""
    active_at: int
    is_anonymous: bool
    """Whether `extra` is as anonymous players meet it."""
    in_starting_knowledge: bool
    target_win_rate: float | None
    """Its own, if the game file gives it one."""
    rating: Rating
    changed_at: int
    got_harder: bool
    reset_at: int


Summaries = dict[str, ContentSummary | None]
"""By name. None stands for a content with a damaged record."""


class Contents:
    """All of it also works after an edit has removed the director."""

    def __init__(
        self, games: Games, store: Store, records: Records, learners: Learners, clock: Clock
    ) -> None:
        self.campaigns = Campaigns(games, store, clock)
        self._clock = clock
        self._games = games
        self._store = store
        self._records = records
        self._learners = learners

    async def page(self, game: str, page_size: int, page_token: str) -> tuple[Summaries, str]:
        """Returns contents and the next page's token. Those of the starting knowledge are first."""
        self._games.game(game)
        page_size = listing.checked_page_size(page_size)
        if not (place := _PAGE_TOKEN.fullmatch(page_token or "0.")):
            raise listing.bad_page_token()
        given, scan_token = int(place[1]), place[2]
        starting = self._games.start(game).content_names
        if names := list(islice(starting, given, given + page_size)):
            stored = await self._load(game, names)
            return await self._summaries(game, names, stored), f"{given + len(names)}."

        scope = Scope(game, NOBODY)
        keys, scan_token = await listing.scan_page(self._store, scope, page_size, scan_token)
        kinds = CONTENT.name, ANONYMOUS_CONTENT.name
        keys = [key for key in keys if key.kind in kinds and key.name not in starting]
        stored = await self._load(game, {key.name for key in keys})
        # The scan meets both records of a content, perhaps pages apart. The first kind lists it.
        names = [key.name for key in keys if key == _first_stored(game, key.name, stored)]
        return await self._summaries(game, names, stored), scan_token and f"{given}.{scan_token}"

    async def get(self, game: str, name: str) -> ContentSummary | None:
        """None if a record of it is damaged."""
        stored = await self._find(game, name)
        if stored is None and name not in self._games.game(game).contents:
            message = f"content {show(name)} has had no result in game {show(game)}"
            raise RefusalError(Reason.RECORD_NOT_FOUND, message)
        return (await self._summaries(game, [name], stored or {}))[name]

    async def in_campaign(self, campaign: Campaign, names: list[str]) -> Summaries:
        game = campaign.game.name
        return await self._summaries(game, names, await self._load(game, names), campaign)

    async def reset(self, game: str, name: str) -> bool:
        """Forgets all that was played before the call. Returns whether there was such a content."""
        if await self._find(game, name) is None:
            return False
        # What replicas still hold would otherwise be folded in afterwards, and bring the past back.
        await asyncio.sleep(HAND_OVER_S)
        start, tag = self._games.start(game), tag_of(name)
        await self._edit(KNOWLEDGE.key(game), KNOWLEDGE, partial(_drop_from_mix, tag, start))
        drop = partial(_drop_from_mix, tag, None)
        await self._edit(ANONYMOUS_KNOWLEDGE.key(game), ANONYMOUS_KNOWLEDGE, drop)
        bucket, clear = bucket_key(game, name), partial(reset_row, name, int(self._clock()))
        if not await self._edit(bucket, CAMPAIGN, clear):
            await self._store.delete([bucket])  # Its contents are counted afresh from here.
            await self._edit(bucket, CAMPAIGN, clear)
        self.campaigns.read_afresh_next(game)
        # Last, so that a reset that failed part-way finds the content when it is repeated.
        await self._store.delete(_keys(game, name))
        if name in start.content_names:
            # A record takes the place of the starting knowledge, even an empty one.
            await self._records.decide(
                CONTENT.key(game, name=name), CONTENT, lambda it: it.save(Learned(Content()))
            )
        await asyncio.sleep(FRESH_S)  # Until no replica trusts the copy that it has.
        return True

    async def _find(self, game: str, name: str) -> dict[Key, Snapshot] | None:
        """The content's records, or None if neither they nor anything else knows of it."""
        self._games.game(game)
        limits.check_id("content", name)
        if (stored := await self._load(game, [name])) or (
            name in self._games.start(game).content_names
        ):
            return stored
        if name in await self.campaigns.read(game, [name]):
            return stored
        self._games.direction(game)  # Refuses a game that has no contents to find.
        return None

    async def _load(self, game: str, names: Iterable[str]) -> dict[Key, Snapshot]:
        return await listing.load(self._store, [key for name in names for key in _keys(game, name)])

    async def _summaries(
        self,
        game: str,
        names: list[str],
        stored: Mapping[Key, Snapshot],
        campaign: Campaign | None = None,
    ) -> Summaries:
        campaign = campaign or await self.campaigns.read(game, names)
        start = self._games.start(game)
        models = {each: await self._learners.of(game, each).model() for each in (False, True)}
        summaries: Summaries = {}
        for name in names:
            named_key, anonymous_key = _keys(game, name)
            known = _read(stored.get(named_key), start.content(name))
            taught = _read(stored.get(anonymous_key), Content())
            is_starting = name in start.content_names
            summaries[name] = (
                _summary(name, known, taught, models, is_starting, campaign)
                if known and taught
                else None
            )
        return summaries

    async def _edit(
        self, key: Key, kind: Kind[State], decision: Callable[[Record[State]], None]
    ) -> bool:
        """False for a damaged record. That is not in use, so there is nothing in it to undo."""
        try:
            await self._records.decide(key, kind, decision)
        except RefusalError as refusal:
            if refusal.reason is not Reason.RECORD_UNREADABLE:
                raise
            return False
        return True


def _keys(game: str, name: str) -> list[Key]:
    return [CONTENT.key(game, name=name), ANONYMOUS_CONTENT.key(game, name=name)]


def _first_stored(game: str, name: str, stored: Mapping[Key, Snapshot]) -> Key | None:
    return next((key for key in _keys(game, name) if key in stored), None)


def _read(snapshot: Snapshot | None, if_absent: Content) -> Learned[Content] | None:
    return CONTENT.read(snapshot) if snapshot else Learned(if_absent)


def _summary(
    name: str,
    known: Learned[Content],
    taught: Learned[Content],
    models: Mapping[bool, Model],
    in_starting_knowledge: bool,
    campaign: Campaign,
) -> ContentSummary:
    """`taught` is by anonymous players and `known` by the rest, whose model is under False."""
    is_anonymous = taught.state.tries.played > known.state.tries.played
    model, rating = models[is_anonymous], known.state.rating
    if is_anonymous:
        # As for a player who comes from contents like it, since the bound follows those.
        theirs = taught.state.rating
        rating = anonymous.bound_rating(theirs, rating, model, neighbourhood=theirs.estimate)
    # Retention also gives a time to the empty record that a reset leaves.
    times = [each.active_at for each in (known, taught) if each.state.player_count]
    row = campaign.row(name)
    return ContentSummary(
        campaign.figures([name]),
        beside_ordinary(rating, model) if rating.precision else None,
        sure_result_of(row, model.config),
        max(times, default=0),
        is_anonymous,
        in_starting_knowledge,
        campaign.game.content_target(name),
        rating,
        row.changed_at,
        row.got_harder,
        row.reset_at,
    )


def _drop_from_mix(
    tag: int, start: StartingKnowledge | None, record: Record[Learned[Knowledge]]
) -> None:
    learned = record.state or (start and Learned(start.knowledge()))
    if learned and tag in (knowledge := learned.state).mix:
        mix = {other: entry for other, entry in knowledge.mix.items() if other != tag}
        # A new list of parameters is how a model is known to be out of date.
        knowledge = replace(knowledge, mix=mix, parameters=knowledge.parameters.copy())
        record.save(replace(learned, state=knowledge))
