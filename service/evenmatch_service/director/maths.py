"""The arithmetic that the rest of the director shares."""

import math
from collections.abc import Sequence
from operator import mul

BLUR = math.pi / 8.0
_GOLDEN_RATIO = (1.0 + math.sqrt(5.0)) / 2.0


def sigmoid(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(0.5 * logit)


def logit(chance: float) -> float:
    return math.log(chance / (1.0 - chance))


def attenuation(variance: float) -> float:
    """Averaged over a Gaussian of this variance, `sigmoid(x)` is about `sigmoid(x * this)`."""
    return 1.0 / math.sqrt(1.0 + BLUR * variance)


def clip(value: float, least: float, most: float) -> float:
    return least if value < least else most if value > most else value


def evenly_spread(turn: int) -> float:
    """Stands in for a draw from [0, 1), where the same calls must give the same answers."""
    return (0.5 + turn * _GOLDEN_RATIO) % 1.0


def dot(left: Sequence[float], right: Sequence[float]) -> float:
    total: float = sum(map(mul, left, right))
    return total
