"""Keeps a player's margins from overruling their wins and losses.

From their first margin, a player has a second, plain belief, which sees only who won. Levels are
chosen from a blend of the two:

- `margin_odds` is the log-odds that the belief with margins is the better at predicting wins.
- `margin_bias` moves that belief, until on average it predicts what the plain one does. It takes
  up a style of play, such as winning narrowly by choice.
- `hold` moves the blend, just enough that a win never lowers the level nor a loss raises it.

While a player has only ever sent one value, their `sole_margin`, it is taken for a placeholder.
"""

import math

import numpy as np

from evenmatch_kernels import kernel
from evenmatch_service.director import belief, likelihood
from evenmatch_service.director.forecast import Forecast
from evenmatch_service.director.grid import CELL, CELL_COUNT
from evenmatch_service.director.knowledge import Knowledge
from evenmatch_service.director.parameters import LOG_DRIFT_SD, Stored
from evenmatch_service.director.skill import Skill

_LEAST_ODDS, _MOST_ODDS = -4.0, 3.0
"""No past settles the matter for good. A player starts at the most."""
_LARGEST_GAIN = 0.5
"""Trust is lost at once, but regained slowly: margins that mislead are sometimes right by luck."""
_BIAS_ENCOUNTERS = 100.0
"""The time constant of the bias. Any faster, it would cancel the news that margins bring."""
_CHANCE_PER_LOGIT = 0.2
_VARIED = -1.0


def blend(skill: Skill, weights: Stored, offset: float) -> tuple[Stored, float]:
    """The weights and offset to choose from, given those of the belief with margins."""
    if not skill.has_margins:
        return weights, offset
    plain, share = (
        skill.plain_weights.astype(np.float32),
        1.0 / (1.0 + math.exp(-skill.margin_odds)),
    )
    return _blend(weights, skill.margin_bias / CELL, share, plain), offset + skill.hold


def admit(skill: Skill, margin: float) -> bool:
    """Takes note of a margin, and returns whether it can say anything."""
    if not skill.has_margins:
        skill.sole_margin, skill.margin_odds = margin, _MOST_ODDS
        skill.plain_weights = skill.weights.astype(np.float16)
    elif margin == skill.sole_margin:
        return False
    else:
        skill.sole_margin = _VARIED
    return True


def fitting_difficulty(skill: Skill, steepness: float, target: float) -> float:
    return Forecast(*blend(skill, skill.weights, skill.offset), steepness).difficulty_for(target)


def judge(
    skill: Skill, knowledge: Knowledge, steepness: float, even_skill: float, won: bool
) -> float:
    """Compares the two beliefs on an encounter, and takes the plain one through it to the next.

    Call it before the belief with margins learns of the encounter. Returns the derivative, in the
    logit, of the log-probability that the plain belief gave the result.
    """
    plain = skill.plain_weights.astype(np.float32)
    chances = likelihood.of_result(steepness, even_skill, won)
    by_plain = float(chances.dot(plain))
    moved = likelihood.of_result(steepness, even_skill - skill.margin_bias, won)
    by_margins = float(moved.dot(skill.weights))

    odds = skill.margin_odds + min(math.log(by_margins / by_plain), _LARGEST_GAIN)
    skill.margin_odds = min(max(odds, _LEAST_ODDS), _MOST_ODDS)
    shortfall = by_plain - by_margins if won else by_margins - by_plain
    skill.margin_bias += shortfall / (_CHANCE_PER_LOGIT * steepness * _BIAS_ENCOUNTERS)

    plain *= chances / by_plain
    surprise = 1.0 - float(chances.dot(plain))
    belief.drift_alone(plain, math.exp(knowledge.parameters[LOG_DRIFT_SD]))
    skill.plain_weights = plain.astype(np.float16)
    return surprise if won else -surprise


def hold(skill: Skill, steepness: float, target: float, before: float, won: bool) -> None:
    """`before` is the `fitting_difficulty` from before the encounter."""
    skill.hold = 0.0
    fall = before - fitting_difficulty(skill, steepness, target)
    skill.hold = max(fall, 0.0) if won else min(fall, 0.0)


@kernel()
def _blend(weights: Stored, cells: float, share: float, plain: Stored) -> Stored:
    """Takes a share from the weights, moved up the grid, and the rest from the plain ones."""
    blended = np.zeros(CELL_COUNT, np.float32)
    for i in range(CELL_COUNT):
        place = min(max(i + cells, 0.0), CELL_COUNT - 1.0)
        below = min(int(place), CELL_COUNT - 2)
        blended[i] += (1.0 - share) * plain[i]
        blended[below] += share * weights[i] * (below + 1 - place)
        blended[below + 1] += share * weights[i] * (place - below)
    return blended
