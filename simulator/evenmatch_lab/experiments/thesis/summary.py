"""What a run of the arena shows: which side led each half, and how soon the lead changed."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from evenmatch_sim.arena.family_types import FamilyType
from evenmatch_sim.arena.history import History
from evenmatch_sim.experiments.series import Series, attack_spawns, moving_mean

LEAD_WINDOW = 100
"""A side is ahead when it has over half, on average, across this many of the latest deaths."""
LEAD_HOLD = 500
"""A side takes the lead when it gets ahead, and stays ahead for this many deaths on end."""


class Side(StrEnum):
    ATTACK = "Attack"
    HEALTH = "Health"

    def share(self, attack_share: Series) -> Series:
        return attack_share if self is Side.ATTACK else 1 - attack_share


class Half(NamedTuple):
    expected: Side
    """What the thesis expects to lead: Attack against passive prey, Health against aggressive."""
    living_share: float
    """The expected side's mean share of the living, which shows survival as well as selection."""
    spawn_share: float
    """The expected side's share of the predators that entered play."""
    commonest_type: FamilyType
    """Among the living."""

    @property
    def as_expected(self) -> bool:
        """Whether the expected side had most of the living and also most of the spawns."""
        return min(self.living_share, self.spawn_share) > 0.5


class Summary(NamedTuple):
    seed: int
    halves: tuple[Half, Half]
    change_deaths: int | None
    """From the swap until the last prey changed. None with no swap, or if some never did."""
    living_lead_deaths: int | None
    """From then until the expected side took the lead of the living. None if it was not seen to."""
    spawn_lead_deaths: int | None
    """The same for the spawns."""


def summarise(history: History, seed: int) -> Summary:
    """The run must have at least two deaths."""
    living, spawns = history.attack_share(), attack_spawns(history)
    types = history.type_shares()

    def half(deaths: slice, aggressive: bool) -> Half:
        side = Side.HEALTH if aggressive else Side.ATTACK
        return Half(
            expected=side,
            living_share=float(side.share(living)[deaths].mean()),
            spawn_share=float(side.share(spawns)[deaths].mean()),
            commonest_type=max(types, key=lambda found: types[found][deaths].sum()),
        )

    middle, changed = history.death_count // 2, history.swap_end_death
    first = half(slice(middle), history.scenario.starts_aggressive)
    second = half(slice(middle, None), history.scenario.ends_aggressive)
    if changed is None:
        return Summary(seed, (first, second), None, None, None)
    leads = (deaths_to_lead(second.expected.share(share), changed) for share in (living, spawns))
    return Summary(seed, (first, second), changed - middle, *leads)


def deaths_to_lead(share: Series, start: int) -> int | None:
    """How many deaths after `start` a side with this share takes the lead; 0 if it has it already.

    The window looks only backward, so the answer is late rather than early. None if the run ends
    before a lead has been held for long enough.
    """
    # The margin keeps rounding in the running sum from breaking a tie.
    behind = np.flatnonzero(moving_mean(share, LEAD_WINDOW - 1, 0)[start:] <= 0.5 + 1e-9)
    edges = np.concatenate([[-1], behind, [len(share) - start]])
    held = np.flatnonzero(np.diff(edges) > LEAD_HOLD)
    return int(edges[held[0]]) + 1 if len(held) else None
