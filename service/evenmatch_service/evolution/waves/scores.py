"""How one species has been doing against one population."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

WINDOW = 12
"""How many waves' scores count. A hard edge forgets a freak score, however large it was."""
_LARGEST_TOTAL = 1e290
"""Leaves room to add up every species' window without overflow."""


def bounded(total: float) -> float:
    return min(max(total, -_LARGEST_TOTAL), _LARGEST_TOTAL)


class Tally(NamedTuple):
    """What a species' population tells the mix. The default is one that has never spawned."""

    tag: int = 0
    scored_count: int = 0
    recent_count: int = 0
    recent_total: float = 0.0
    """How many scores it has had since it was last in a wave, and their sum."""
    frozen: bool = False
    evolution_share: float = 1.0


@dataclass
class Scores:
    tag: int = 0
    scored_count: int = 0
    """Of the population, when it was last read."""
    waves: list[tuple[int, float]] = field(default_factory=list)
    """The count and the sum of the scores that came in during each wave, oldest first."""

    def take_new(self, tally: Tally) -> tuple[int, float]:
        """The count and the sum of the scores that were not read before."""
        if tally.tag != self.tag:  # The population is new, or was reset.
            self.tag, self.scored_count, self.waves = tally.tag, 0, []
        count = min(max(tally.scored_count - self.scored_count, 0), tally.recent_count)
        self.scored_count = max(self.scored_count, tally.scored_count)
        return count, tally.recent_total / tally.recent_count * count if count else 0.0

    def add(self, wave: tuple[int, float]) -> None:
        self.waves = [*self.waves, wave][-WINDOW:]

    def mean(self) -> float | None:
        count = sum(count for count, _ in self.waves)
        return sum(total for _, total in self.waves) / count if count else None
