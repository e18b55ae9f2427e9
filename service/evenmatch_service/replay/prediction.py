"""Plays a log through the real director: predict a round, then learn from it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evenmatch_client import Result
from evenmatch_service.director.content import Content
from evenmatch_service.director.model import Model
from evenmatch_service.director.parameters import Floats
from evenmatch_service.game.definition import Game
from evenmatch_service.local import LocalClient
from evenmatch_service.replay.log import Log

ASSUMED_LEVEL = 0.5
"""Of every round in a log that has no levels."""
_SEED = 0
_ROUNDS_PER_UPDATE = 500


@dataclass(frozen=True)
class Replayed:
    win_chances: Floats
    """For each round, from the rounds before it."""
    model: Model
    contents: dict[str, Content]


def replay_log(log: Log, advance_to: Callable[[int], None] = lambda done: None) -> Replayed:
    game = Game.model_validate({"name": "replay", "director": {"ally": bool(log.ally_levels)}})
    director = LocalClient(game, _SEED)
    win_chances = np.empty(len(log.rows))
    for i, player in enumerate(log.players):
        encounter = director.begin_encounter(
            player,
            content=log.contents[i] if log.contents else "",
            opponent_level=log.levels[i] if log.levels else ASSUMED_LEVEL,
            ally_level=log.ally_levels[i] if log.ally_levels else None,
        )
        win_chances[i] = encounter.win_chance
        result = Result.WON if log.won[i] else Result.LOST
        margin = log.margins[i] if log.margins else None
        director.end_encounter(player, encounter.id, result, margin=margin)
        if i % _ROUNDS_PER_UPDATE == 0:
            advance_to(i)
    advance_to(len(log.rows))
    contents = {name: director.content(name) for name in dict.fromkeys(log.contents or ()) if name}
    return Replayed(win_chances, director.model(), contents)
