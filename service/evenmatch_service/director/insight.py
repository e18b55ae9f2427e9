"""What the director believes, in the units that a designer thinks in. No choice reads it."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from evenmatch_service.director.config import DirectorConfig
from evenmatch_service.director.content import Rating, Tally
from evenmatch_service.director.explanation import level_at
from evenmatch_service.director.forecast import forecast
from evenmatch_service.director.mix import UNNAMED
from evenmatch_service.director.model import Model
from evenmatch_service.director.skill import Skill

_SLOPE_ERROR = 0.25
"""Results tell a content's odds well, but play at one target hardly tells what a level is worth.

The knowledge's own variance for that is too small. This share fits simulated games.
"""
_FEWEST_SURE_TRIES = 30
_FEWEST_SURE_PLAYERS = 3
_UPSET_SHARE = 0.02
"""Even a tutorial is quit now and then, which counts as a loss."""
_SURE_LOG_ODDS = 1.0


class Estimate(NamedTuple):
    """Of a skill, as the difficulty at which the player would win half of the time."""

    mean: float
    sd: float

    def as_levels(self, model: Model) -> tuple[float, float, float]:
        """The opponent levels at one deviation below, at the mean, and at one above.

        They go on past 0 and 1 for a player who is beyond the game's range.
        """
        threats = self.mean - self.sd, self.mean, self.mean + self.sd
        low, middle, high = (level_at(threat, model.curve) for threat in threats)
        return low, middle, high


class Extra(NamedTuple):
    """What a content adds to the opponent level of the game's ordinary encounter."""

    level: float
    sd: float


def estimate(skill: Skill, model: Model) -> Estimate:
    if not skill.encounter_count:
        return Estimate(model.newcomer_mean, model.newcomer_sd)
    return Estimate(skill.mean + skill.correction(model) + skill.hold, math.sqrt(skill.variance))


def newcomer_win_chances(model: Model, opponent_levels: Iterable[float]) -> list[float]:
    """The learned curve: a first encounter on ordinary content, beside a middling ally if any."""
    newcomer = Skill()
    newcomer.turn_to(UNNAMED, model)
    odds = forecast(newcomer, model, None)
    ordinary = ordinary_difficulty(model) / model.slope
    threats = (model.curve.threat(float(level)) for level in opponent_levels)
    return [odds.win_chance(threat + ordinary, model) for threat in threats]


def ordinary_difficulty(model: Model) -> float:
    """In logits. Where encounters name their content, skill is from a zero that nobody plays."""
    return sum(share * difficulty for share, difficulty in model.mix_bands)


def content_difficulty(rating: Rating, model: Model) -> tuple[float, float]:
    """The mean and variance in logits, for a player who may have come from any other content."""
    mean = ordinary_difficulty(model)
    spread = sum(share * (difficulty - mean) ** 2 for share, difficulty in model.mix_bands)
    return rating.difficulty(mean, math.sqrt(model.content_sd**2 + spread))


def beside_ordinary(rating: Rating, model: Model) -> Extra:
    """Measured from the game's mix, which a tutorial or a broken level does not move."""
    entries = model.knowledge.mix.items()
    unfamiliarity = sum(model.shares.get(tag, 0.0) * entry.unfamiliarity for tag, entry in entries)
    ordinary = ordinary_difficulty(model) - model.first_try_cost * unfamiliarity
    mean, variance = content_difficulty(rating, model)
    return _extra(mean - ordinary, variance, model)


def sure_result(
    tries: Tally, player_count: int, sure_loss: float, config: DirectorConfig
) -> bool | None:
    """True if the content seems impossible to lose, and False if it seems impossible to win."""
    if tries.played < _FEWEST_SURE_TRIES or player_count < _FEWEST_SURE_PLAYERS:
        return None
    win_rate = tries.won / tries.played
    # The rating's evidence would not do here: a merely easy content gathers as much in a good run.
    if win_rate >= 1.0 - _UPSET_SHARE:
        return True
    # The evidence follows recent play, so it also shows a content that a patch has broken.
    is_broken_now = config.sure_loss_log_odds + sure_loss > _SURE_LOG_ODDS
    return False if win_rate <= _UPSET_SHARE or is_broken_now else None


def _extra(logits: float, variance: float, model: Model) -> Extra:
    level = logits / model.slope
    return Extra(level, math.hypot(math.sqrt(variance) / model.slope, _SLOPE_ERROR * level))
