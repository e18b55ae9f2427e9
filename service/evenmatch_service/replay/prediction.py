"""Plays a log through the real director: predict a round, then learn from it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evenmatch_client import Result
from evenmatch_service import ids
from evenmatch_service.director.content import Content
from evenmatch_service.director.model import Model
from evenmatch_service.director.parameters import Floats
from evenmatch_service.engine.play.tickets import Ticket
from evenmatch_service.game.definition import Game
from evenmatch_service.local import LocalClient
from evenmatch_service.replay.log import Log

ASSUMED_LEVEL = 0.5
"""Of every round in a log that has no levels."""
_RESULTS = {1.0: Result.WON, 0.0: Result.LOST}
_SEED = 0
_ROUNDS_PER_UPDATE = 500


@dataclass(frozen=True)
class Replayed:
    win_chances: Floats
    """For each round, from the rounds before it."""
    model: Model
    contents: dict[str, Content]


def replay_log(log: Log, advance_to: Callable[[int], None] = lambda done: None) -> Replayed:
    direction = {"ally": bool(log.ally_levels), "conditions": dict(log.conditions)}
    game = Game.model_validate({"name": "replay", "director": direction})
    director = LocalClient(game, _SEED)
    win_chances = np.empty(len(log.rows))
    for i, members in enumerate(log.parties):
        player, *teammates = map(_plain_id, members)
        values = log.condition_values.items()
        encounter = director.begin_encounter(
            player,
            content=log.contents[i] if log.contents else "",
            opponent_level=log.levels[i] if log.levels else ASSUMED_LEVEL,
            ally_level=log.ally_levels[i] if log.ally_levels else None,
            teammates=teammates,
            conditions={name: value for name, each in values if (value := each[i]) is not None},
        )
        win_chances[i] = encounter.win_chance
        result = _RESULTS.get(log.won[i], Result.SCORED)
        score = log.won[i] if result is Result.SCORED else None
        margin = log.margins[i] if log.margins else None
        director.end_encounter(player, encounter.id, result, margin=margin, score=score)
        if i % _ROUNDS_PER_UPDATE == 0:
            advance_to(i)
    advance_to(len(log.rows))
    contents = {name: director.content(name) for name in dict.fromkeys(log.contents or ()) if name}
    return Replayed(win_chances, director.model(), contents)


def _plain_id(player: str) -> str:
    """The service treats anonymous ids and tickets apart. In a log they are names like any."""
    is_special = ids.is_anonymous(player) or Ticket.read(player)
    return f"player {ids.digest(player)}" if is_special else player
