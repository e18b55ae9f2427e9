"""Turns a margin into a rank among recent ones, so that its scale stops mattering.

A sample is a ring of margins. `taken` counts those it has taken, and its fraction is the progress
towards the next.
"""

import numpy as np

from evenmatch_kernels import kernel
from evenmatch_service.director.parameters import MARGIN_SAMPLE_SIZE, Stored

_THINNING = 16.0
"""A full sample takes one margin in this many, so that no one player can fill it."""
_TOP_RANK = 0.92
"""Margins above this rank count as ties, or one record margin would make the level lurch."""


def add(sample: Stored, taken: float, margin: float, weight: float) -> float:
    """Offers a margin to the sample, and returns the new `taken`."""
    after = taken + (weight if taken < MARGIN_SAMPLE_SIZE else weight / _THINNING)
    if int(after) > int(taken):
        sample[int(taken) % MARGIN_SAMPLE_SIZE] = margin
    return after


@kernel()
def rank(sample: Stored, taken: float, margin: float) -> tuple[float, float]:
    """The span of [0, 1] that the margin shares with its ties: all of it, if it is constant."""
    count = min(int(taken), MARGIN_SAMPLE_SIZE)
    rounded = np.float32(margin)
    below = above = 0
    for i in range(count):
        below += sample[i] < rounded
        above += sample[i] > rounded
    low, high = below / (count + 1), 1.0 - above / (count + 1)
    return (_TOP_RANK, 1.0) if low > _TOP_RANK else (low, high)
