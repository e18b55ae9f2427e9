"""The use cases of the director: begin an encounter, and end it."""

from __future__ import annotations

import secrets
import time
from typing import NamedTuple

from evenmatch_service import ids
from evenmatch_service.app import limits
from evenmatch_service.app.errors import Reason, RefusalError
from evenmatch_service.app.games import Games
from evenmatch_service.app.learning import AnonymousLearning, Learning
from evenmatch_service.app.records import Clock, Codec, Record, Records
from evenmatch_service.director.player import NOT_ISSUED, Brief, Encounter, Ended, Ending, Player
from evenmatch_service.director.skill import Skill
from evenmatch_service.game.ladders import Ladder, Place
from evenmatch_service.game.wording import show
from evenmatch_service.ids import Status
from evenmatch_service.store.contract import Key
from evenmatch_service.store.director_format import decode_player, encode_player

PLAYER = Codec(encode_player, decode_player)


class PlayerName(NamedTuple):
    game: str
    player: str

    @property
    def key(self) -> Key:
        return Key(self.game, self.player, "player", "")


class Begun(NamedTuple):
    encounter_id: str
    encounter: Encounter
    knobs: dict[str, float]
    species_levels: dict[str, float]
    is_repeat: bool
    rungs: dict[str, Place]
    """For each axis that has a ladder."""
    player_tag: int
    encounter_count: int


class Encounters:
    """Each call raises RefusalError, and then has changed nothing."""

    def __init__(self, games: Games, records: Records, seed: int, clock: Clock = time.time) -> None:
        self._games = games
        self._records = records
        self._seed = seed
        self._clock = clock
        self._learning: dict[tuple[str, bool], Learning] = {}

    async def begin(self, name: PlayerName, brief: Brief, request_id: str = "") -> Begun:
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
        return Begun(
            player.id_of(encounter),
            encounter,
            knobs,
            species_levels,
            is_repeat,
            rungs,
            player.tag,
            player.skill.encounter_count,
        )

    async def end(self, name: PlayerName, ending: Ending, *, from_device: bool = False) -> Ended:
        """`from_device` says that the player's own device is calling, so it may invent contents.

        An encounter can still be ended, uncounted, after an edit has removed the director.
        """
        game = self._games.game(name.game)
        limits.check_id("player", name.player)
        direction = None if self._games.uses_defaults(name.game) else game.director
        learning = self.learning(name.game, ids.is_anonymous(name.player))
        knowledge = await learning.knowledge()

        def decide(record: Record[Player]) -> Ended:
            if (player := record.state) is None:
                self._games.direction(name.game)  # Refuses a game that never had one.
                return NOT_ISSUED
            ended = player.end(direction, knowledge, ending)
            if ended.status is Status.RECORDED:
                self._save(record, player)
                player.remember(knowledge, ending, ended)
            return ended

        ended = await self._records.decide(name.key, PLAYER, decide)
        if ended.encounter and not game.director:
            return ended._replace(
                message="the game no longer has a director, so this did not count"
            )
        if ended.encounter and (lesson := ended.lesson):
            content = ended.encounter.brief.content
            learning.teach(content, lesson, knowledge.lesson_count, from_device)
        return ended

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
