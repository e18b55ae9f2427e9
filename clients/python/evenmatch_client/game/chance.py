"""Random draws that are the same in every language, and that leave the game's own alone."""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

MODULUS = 2_147_483_647


class Chance:
    """Park and Miller's generator. Its products fit in a double, so JavaScript agrees."""

    def __init__(self, seed: int) -> None:
        self._state = abs(seed) % (MODULUS - 1) + 1
        for _ in range(3):  # Or small seeds would all begin with small draws.
            self.uniform()

    def uniform(self) -> float:
        self._state = self._state * 48_271 % MODULUS
        return self._state / MODULUS

    def normal(self) -> float:
        """Near enough, with a standard deviation of 1."""
        return 2.0 * (self.uniform() + self.uniform() + self.uniform() - 1.5)

    def pick(self, weights: Sequence[float]) -> int:
        totals = list(accumulate(weights))
        return bisect(totals, self.uniform() * totals[-1]) % len(totals)
