"""The use cases of the director: begin an encounter, and end it."""

from __future__ import annotations

import secrets
from typing import NamedTuple

from evenmatch_service import ids
from evenmatch_service.director.estimate import estimate
from evenmatch_service.director.player import (
    NOT_ISSUED,
    Brief,
    Encounter,
    EndRequest,
    EndResult,
    Player,
)
from evenmatch_service.director.skill import Skill
from evenmatch_service.engine import limits
from evenmatch_service.engine.events import EncounterBegun, EncounterEnded, Events
from evenmatch_service.engine.games.served import Games
from evenmatch_service.engine.play.learning import AnonymousLearning, Learning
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
        self, games: Games, records: Records, events: Events, seed: int, clock: Clock
    ) -> None:
        self._events = events
        self._games = games
        self._records = records
        self._seed = seed
        self._clock = clock
        self._learning: dict[tuple[str, bool], Learning] = {}

    async def begin(self, name: PlayerName, brief: Brief, request_id: str = "") -> BeginResult:
        direction = self._games.direction(name.game)
        limits.check_id("player", name.player)
        request = limits.request_digest(request_id)
        _check_brief(brief)
        all_species = self._games.game(name.game).species
        use_defaults = self._games.uses_defaults(name.game)
        learning = self.learning(name.game, ids.is_anonymous(name.player))
        knowledge = await learning.knowledge()
        content = await learning.content(brief.content, knowledge) if brief.content else None

        def decide(record: Record[Player]) -> tuple[Player, Encounter, bool]:
            player = record.state or self.newcomer(name)
            if request and (earlier := player.begun_for(request)):
                _check_same_arguments(earlier.brief, brief, request_id)
                return player, earlier, True
            nonce = secrets.randbits(32)
            encounter = player.begin(
                direction, knowledge, content, brief, request, nonce, use_defaults=use_defaults
            )
            self._save(record, player)
            return player, encounter, False

        player, encounter, is_repeat = await self._records.decide(name.key, PLAYER, decide)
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
        knowledge = await learning.knowledge()

        def decide(record: Record[Player]) -> EncounterEnded:
            now = int(self._clock())
            if (player := record.state) is None:
                self._games.direction(name.game)  # Refuses a game that never had one.
                return EncounterEnded(*name, 0, now, request, NOT_ISSUED, None)
            result, skill = player.end(direction, knowledge, request), None
            if result.status is Status.RECORDED:
                self._save(record, player)
                skill = estimate(player.skill, knowledge)
            return EncounterEnded(*name, player.tag, now, request, result, skill)

        self._events.publish(event := await self._records.decide(name.key, PLAYER, decide))
        result = event.result
        if result.encounter and not game.director:
            return result._replace(
                message="the game no longer has a director, so this did not count"
            )
        if result.encounter and (lesson := result.lesson):
            content = result.encounter.brief.content
            learning.teach(content, lesson, knowledge.lesson_count, from_device)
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
        skill = Skill.new(ids.digest(self._seed, *name))
        return Player(secrets.token_bytes(ids.SECRET_BYTES), skill, active_at=int(self._clock()))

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
