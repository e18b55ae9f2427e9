"""What conditions and parties are worth, in the units that a designer thinks in."""

import math
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from evenmatch_service.director.config import DirectorConfig
from evenmatch_service.director.context import SPREAD, size_features
from evenmatch_service.director.effects import Effects, Features
from evenmatch_service.game.direction import Condition

SKILL_GAP = 0.2
"""The worth of spread is given for two teammates whose skills are this far apart."""
_SLOPE_ERROR = 0.25
"""As for a content: play at one target hardly tells what a level is worth."""
_CLEAR_SDS = 1.96
_LARGEST_SIZE = 16

Kind = Literal["condition", "party_size", "party_spread"]


class Worth(NamedTuple):
    """How much higher an opponent level leaves the chance of a win as it was."""

    kind: Kind
    name: str
    """A condition's, or the number of members. It is empty for spread."""
    level: float
    sd: float
    is_clear: bool
    """Its sign is known at 95%, which does not depend on what a level is worth."""


def worths(
    effects: Effects,
    conditions: Iterable[str],
    config: DirectorConfig,
    slope_error: float = _SLOPE_ERROR,
) -> list[Worth]:
    """Of those that have been played.

    A condition's is from the first end of its range to the second. A size's is beside one player
    of the members' mean skill, and spread's is beside an even party.
    """

    def worth(kind: Kind, name: str, features: Features) -> Worth:
        level, sd = (
            effects.total(features),
            math.sqrt(effects.covariance_of(features, features, config)),
        )
        is_clear = abs(level) > _CLEAR_SDS * sd
        return Worth(kind, name, level, math.hypot(sd, slope_error * level), is_clear)

    known = effects.means
    found = [worth("condition", name, {name: 1.0}) for name in conditions if name in known]
    for count in range(2, _LARGEST_SIZE + 1):
        if (features := size_features(count, config)).keys() <= known.keys():
            found.append(worth("party_size", str(count), features))
    if SPREAD in known:
        found.append(worth("party_spread", "", {SPREAD: config.spread_scale * SKILL_GAP / 2}))
    return found


def subject(worth: Worth, conditions: Mapping[str, Condition]) -> str:
    """What it is the worth of, in words."""
    if worth.kind == "condition":
        first, second = conditions[worth.name].range
        return f"{worth.name} at {second:g} rather than {first:g}"
    if worth.kind == "party_size":
        return f"A party of {worth.name} rather than one"
    return f"Teammates {SKILL_GAP:g} apart in skill, not equal"
