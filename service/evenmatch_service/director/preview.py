"""How weak, middling and strong simulated newcomers would fare under a game's settings."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import NormalDist, fmean, median
from typing import NamedTuple

import numpy as np

from evenmatch_service.director.curve import NEUTRAL_ALLY
from evenmatch_service.director.encounter import Brief, Encounter, EndRequest, Result
from evenmatch_service.director.insight import ordinary_difficulty
from evenmatch_service.director.maths import sigmoid
from evenmatch_service.director.model import Model
from evenmatch_service.director.opening import Opening, either
from evenmatch_service.director.player import Player
from evenmatch_service.game.direction import Direction

NEWCOMER_SHARES = (0.1, 0.5, 0.9)
"""The share of newcomers that each kind of player is better than."""
SIMULATED_KEYS = {
    *("adapt", "target_win_rate", "pacing", "default_level", "max_step"),
    *("min_opponent_level", "max_opponent_level", "opponent_level", "ally_level"),
}
"""Of [director]. The others concern what these players never meet, or what a level is."""
_ROUND_COUNT = 40
_EARLY_ROUNDS = 5


class Fared(NamedTuple):
    """The fields are explained in `preview.proto`."""

    early_win_rate: float
    win_rate: float
    opponent_level: float
    ally_level: float | None
    knobs: dict[str, float]
    too_hard: bool
    too_easy: bool
    remedy: str


class Newcomer(NamedTuple):
    skill: float
    luck: list[float]
    """For each round, the chance above which they win it."""


class Round(NamedTuple):
    encounter: Encounter
    true_chance: float


def newcomer_skills(model: Model) -> list[float]:
    skills = NormalDist(model.newcomer_mean, model.newcomer_sd)
    return [skills.inv_cdf(share) for share in NEWCOMER_SHARES]


def remedy(direction: Direction, too_easy: bool) -> str:
    """For players who are beyond the range."""
    if too_easy and direction.max_opponent_level < 1:
        return "raise max_opponent_level"
    if not too_easy and direction.min_opponent_level > 0:
        return "lower min_opponent_level"
    return "make level 1 harder" if too_easy else "make level 0 easier"


def newcomers(model: Model, player_count: int) -> list[list[Newcomer]]:
    """For each of `NEWCOMER_SHARES`, that many players. Every call gives them the same luck."""
    rng = np.random.default_rng(0)
    # Each round has every degree of luck once, so that a few players give a steady mean.
    ranks = rng.permuted(np.tile(np.arange(player_count), (_ROUND_COUNT, 1)), axis=1)
    lucks = ((ranks + rng.random(ranks.shape)) / player_count).T.tolist()
    ordinary = ordinary_difficulty(model) / model.slope
    return [
        [Newcomer(skill - ordinary, luck) for luck in lucks] for skill in newcomer_skills(model)
    ]


def play(direction: Direction, model: Model, newcomer: Newcomer) -> list[Round]:
    player, opening = Player.new(b"", 0), Opening(direction, Brief(), 0, 0, 0.0)
    rounds = []
    for draw in newcomer.luck:
        met = player.begin(opening, model, None)
        difficulty = model.curve.difficulty(met.opponent_level, met.ally_level)
        chance = sigmoid(model.slope * (newcomer.skill - difficulty))
        result = Result.WON if draw < chance else Result.LOST
        player.close(direction, model, met, EndRequest("", result))
        rounds.append(Round(met, chance))
    return rounds


def summarise(direction: Direction, players: Sequence[Sequence[Round]]) -> Fared:
    early = [each for rounds in players for each in rounds[:_EARLY_ROUNDS]]
    late = [each for rounds in players for each in rounds[_ROUND_COUNT // 2 :]]
    met = [each.encounter for each in late]
    opponent_level = median(each.opponent_level for each in met)
    ally_level = median(either(each.ally_level, NEUTRAL_ALLY) for each in met)
    too_hard = direction.steers and fmean(e.too_hard for e in met) > 0.5
    too_easy = direction.steers and fmean(e.saturated and not e.too_hard for e in met) > 0.5
    return Fared(
        fmean(each.true_chance for each in early),
        fmean(each.true_chance for each in late),
        opponent_level,
        ally_level if direction.ally else None,
        direction.knob_values(opponent_level, ally_level),
        too_hard,
        too_easy,
        remedy(direction, too_easy) if too_hard or too_easy else "",
    )
