"""The use cases of the director: begin an encounter, and end it."""

from __future__ import annotations

import asyncio
import secrets
from typing import NamedTuple

from evenmatch_service import ids
from evenmatch_service.director.encounter import NOT_ISSUED, Brief, Encounter, EndRequest, EndResult
from evenmatch_service.director.insight import estimate
from evenmatch_service.director.lesson import Lesson
from evenmatch_service.director.player import Player
from evenmatch_service.engine import limits
from evenmatch_service.engine.events import EncounterBegun, EncounterEnded, Events
from evenmatch_service.engine.games.served import Games
from evenmatch_service.engine.play.learning import LONGEST_WAIT_S, AnonymousLearning, Learning
from evenmatch_service.engine.play.populations import Populations
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.game.ladders import Ladder, Place
from evenmatch_service.game.wording import show
from evenmatch_service.ids import Status
from evenmatch_service.records.registry import PLAYER
from evenmatch_service.store.contract import Key
from evenmatch_service.store.decisions import Clock, Record, Records


class PlayerName(NamedTuple):
    game: str
    player: str

    @property
    def key(self) -> Key:
        return PLAYER.key(self.game, self.player)


class BeginResult(NamedTuple):
    encounter_id: str
    encounter: Encounter
    knobs: dict[str, float]
    species_levels: dict[str, float]
    rungs: dict[str, Place]
    """For each axis that has a ladder."""


class Encounters:
    """Each call raises RefusalError, and then has changed nothing."""

    def __init__(
        self,
        games: Games,
        records: Records,
        events: Events,
        populations: Populations,
        seed: int,
        clock: Clock,
    ) -> None:
        self._populations = populations
        self._events = events
        self._games = games
        self._records = records
        self._seed = seed
        self._clock = clock
        self._learning: dict[tuple[str, bool], Learning] = {}

    async def begin(
        self, name: PlayerName, brief: Brief, request_id: str = "", *, from_device: bool = False
    ) -> BeginResult:
        direction = self._games.direction(name.game)
        limits.check_id("player", name.player)
        request = limits.request_digest(request_id)
        _check_brief(brief)
        all_species = self._games.game(name.game).species
        use_defaults = self._games.uses_defaults(name.game)
        learning = self.learning(name.game, ids.is_anonymous(name.player))
        model = await learning.model()
        rate = await learning.rater(brief.content, model) if brief.content else None
        presumed: list[tuple[Encounter, Lesson]] = []

        def decide(record: Record[Player]) -> tuple[Player, Encounter, bool]:
            player = record.state or self.newcomer(name)
            presumed.clear()
            if request and (earlier := player.begun_for(request)):
                _check_same_arguments(earlier.brief, brief, request_id)
                return player, earlier, True
            presumed.extend(player.presume_losses(None if use_defaults else direction, model))
            # Under `equalise` a content sets the level directly, so its bound must not follow.
            near = player.skill.neighbourhood if direction.content == "preserve" else 0.0
            rating, nonce, now = rate(near) if rate else None, secrets.randbits(32), self._clock()
            encounter = player.begin(
                direction, model, rating, brief, request, nonce, now, use_defaults=use_defaults
            )
            self._save(record, player)
            return player, encounter, False

        player, encounter, is_repeat = await self._records.decide(name.key, PLAYER, decide)
        for lost, lesson in presumed:
            learning.teach(lost, lesson, model, from_device)
        if presumed and player.steering.evolution_share < 1:
            await self._populations.set_evolution_share(*name, player.steering.evolution_share)
        levels = {"opponent": encounter.opponent_level, "ally": encounter.ally_level or 0.0}
        species_levels = {key: levels[species.follows] for key, species in all_species.items()}
        knobs = direction.knob_values(*levels.values())
        rungs = {axis: ladder.place(levels[axis]) for axis, ladder in direction.ladders.items()}
        if not is_repeat:
            self._events.publish(
                EncounterBegun(*name, player.tag, encounter, player.skill.encounter_count)
            )
        return BeginResult(player.id_of(encounter), encounter, knobs, species_levels, rungs)

    async def end(
        self, name: PlayerName, request: EndRequest, *, from_device: bool = False
    ) -> EndResult:
        """`from_device` says that the player's own device is calling, so it may invent contents.

        An encounter can still be ended, uncounted, after an edit has removed the director.
        """
        game = self._games.game(name.game)
        limits.check_id("player", name.player)
        direction = None if self._games.uses_defaults(name.game) else game.director
        learning = self.learning(name.game, ids.is_anonymous(name.player))
        model = await learning.model()

        def decide(record: Record[Player]) -> tuple[EncounterEnded, float | None]:
            now = int(self._clock())
            if (player := record.state) is None:
                self._games.direction(name.game)  # Refuses a game that never had one.
                return EncounterEnded(*name, 0, now, request, NOT_ISSUED, None), None
            share_before = player.steering.evolution_share
            result, skill = player.end(direction, model, request), None
            if result.status is Status.RECORDED:
                self._save(record, player)
                skill = estimate(player.skill, model)
            share = player.steering.evolution_share
            event = EncounterEnded(*name, player.tag, now, request, result, skill)
            return event, share if min(share, share_before) < 1 else None

        event, evolution_share = await self._records.decide(name.key, PLAYER, decide)
        self._events.publish(event)
        result = event.result
        if result.encounter and not game.director:
            return result._replace(
                message="the game no longer has a director, so this did not count"
            )
        if result.encounter and result.lesson:
            learning.teach(result.encounter, result.lesson, model, from_device)
        if evolution_share is not None:
            await self._populations.set_evolution_share(*name, evolution_share)
        return result

    def rung_of(self, game: str, brain_id: str) -> tuple[Ladder, int]:
        ladders = self._games.direction(game).ladders.values()
        limits.check_id("brain_id", brain_id)
        for ladder in ladders:
            if brain_id in ladder.brain_ids:
                return ladder, ladder.brain_ids.index(brain_id)
        message = f"brain_id {show(brain_id)} is on no ladder of game {show(game)}, as it now is"
        raise RefusalError(Reason.RECORD_NOT_FOUND, message)

    def newcomer(self, name: PlayerName) -> Player:
        secret, seed = secrets.token_bytes(ids.SECRET_BYTES), ids.digest(self._seed, *name)
        player = Player.new(secret, seed, self._games.director_config)
        player.active_at = int(self._clock())
        return player

    def learning(self, game: str, anonymous: bool = False) -> Learning:
        if (game, anonymous) not in self._learning:
            self._learning[game, anonymous] = (
                AnonymousLearning(
                    self._records, self._games, game, self._clock, self.learning(game)
                )
                if anonymous
                else Learning(self._records, self._games, game, self._clock)
            )
        return self._learning[game, anonymous]

    def flush(self) -> None:
        """Hands over the lessons that are still waiting, as before a shutdown."""
        for learning in self._learning.values():
            learning.flush()

    async def watch(self) -> None:
        """Hands over the lessons that have waited too long for their batch to fill."""
        while True:
            await asyncio.sleep(LONGEST_WAIT_S / 4)
            for learning in self._learning.values():
                learning.flush_if_late()

    def _save(self, record: Record[Player], player: Player) -> None:
        player.active_at = int(self._clock())
        record.save(player)


def _check_brief(brief: Brief) -> None:
    limits.check_id("content", brief.content, required=False)
    if brief.target_win_rate is not None and not 0 < brief.target_win_rate < 1:
        message = f"target_win_rate must be above 0 and below 1, got {brief.target_win_rate}"
        raise RefusalError(Reason.FIELD_INVALID, message)
    for field, level in zip(Brief._fields[2:], brief[2:], strict=True):
        if level is not None:
            limits.check_fraction(field, level)
    low, high = brief.min_opponent_level, brief.max_opponent_level
    if low is not None and high is not None and low > high:
        message = f"min_opponent_level, {low}, must not be above max_opponent_level, {high}"
        raise RefusalError(Reason.FIELD_INVALID, message)


def _check_same_arguments(first: Brief, again: Brief, request_id: str) -> None:
    for field, was, now in zip(Brief._fields, first, again, strict=True):
        if was != now:
            raise RefusalError(
                Reason.REQUEST_ID_REUSED,
                f"request_id {show(request_id)} was first used with another {field}; "
                "use a new id for a new call",
            )
