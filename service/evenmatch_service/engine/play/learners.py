"""Finds what learns from a player's encounters, and hands it their lessons."""

from __future__ import annotations

import asyncio

from evenmatch_service import ids
from evenmatch_service.director.encounter import Encounter
from evenmatch_service.director.lesson import Lesson
from evenmatch_service.director.model import Model
from evenmatch_service.engine.games.served import Games
from evenmatch_service.engine.play.learning import (
    LONGEST_WAIT_S,
    AnonymousLearning,
    Learning,
)
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.store.decisions import Clock, Records


class Learners:
    """Each game has one for its anonymous players, and one for the others."""

    def __init__(self, games: Games, records: Records, clock: Clock) -> None:
        self._games = games
        self._records = records
        self._clock = clock
        self._learning: dict[tuple[str, bool], Learning] = {}

    def of(self, game: str, anonymous: bool = False) -> Learning:
        if (game, anonymous) not in self._learning:
            self._learning[game, anonymous] = (
                AnonymousLearning(self._records, self._games, game, self._clock, self.of(game))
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

    def of_player(self, name: PlayerName) -> Learning:
        return self.of(name.game, ids.is_anonymous(name.player))

    async def model_for(self, name: PlayerName) -> Model:
        return await self.of_player(name).model()

    def teach(
        self,
        name: PlayerName,
        encounter: Encounter,
        lesson: Lesson,
        model: Model,
        from_device: bool,
    ) -> None:
        if not encounter.is_hosted:
            return
        if self._games.game(name.game).content_target(encounter.brief.content) is not None:
            # It has a level of its own, so it is no part of the average that the rest must meet.
            lesson = lesson._replace(mix_weight=0.0)
        self.of_player(name).teach(encounter, lesson, model, from_device)
