"""What happened in one run of the arena, death by death."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evenmatch_sim.arena.family_types import FamilyType
from evenmatch_sim.arena.rules import Scenario, Size


@dataclass(frozen=True, eq=False)
class History:
    """Each array has a row for each death, counted from 0, as things stood at that moment."""

    scenario: Scenario
    size: Size
    swap_death: int | None
    """The first death after prey began to return changed. None if the scenario has no swap."""
    families: tuple[str, ...]
    """Every family that entered play. `dead` and `living` hold indices into this."""
    time_s: NDArray[np.float64]
    dead: NDArray[np.int32]
    fitness: NDArray[np.float64]
    """The dead predator's, from its receipt. NaN where the service did not record the death."""
    living: NDArray[np.int32]
    """Shape (death_count, predator_count): the family in each slot, the dying one included."""
    aggressive_prey_count: NDArray[np.int32]

    @property
    def death_count(self) -> int:
        return len(self.dead)

    @property
    def swap_end_death(self) -> int | None:
        """The first death after the last prey changed. None if that never happened."""
        if self.swap_death is None:
            return None
        final_count = self.size.prey_count if self.scenario.ends_aggressive else 0
        changed = np.flatnonzero(self.aggressive_prey_count[self.swap_death :] == final_count)
        return self.swap_death + int(changed[0]) if len(changed) else None

    def type_shares(self) -> dict[FamilyType, NDArray[np.float64]]:
        """Each type's share of the living at every death. The four add up to 1."""
        types = [FamilyType.of(family) for family in self.families]
        return {
            wanted: np.array([found is wanted for found in types])[self.living].mean(axis=1)
            for wanted in FamilyType
        }

    def attack_share(self) -> NDArray[np.float64]:
        """The Attack families' share of the living at every death. The rest are Health."""
        shares = self.type_shares()
        return shares[FamilyType.ATK_T] + shares[FamilyType.ATK]

    def attack_advantage(self, start: int = 0, stop: int | None = None) -> float:
        """How much more Attack families scored than Health families, over deaths [start:stop].

        In standard deviations of one death's fitness. NaN unless both kinds were scored.
        """
        attacking = np.array([FamilyType.of(family).attacking for family in self.families])
        scored = np.isfinite(self.fitness[start:stop])
        fitness = self.fitness[start:stop][scored]
        is_attack = attacking[self.dead[start:stop]][scored]
        if is_attack.all() or not is_attack.any():
            return math.nan
        gap = fitness[is_attack].mean() - fitness[~is_attack].mean()
        return float(gap / fitness.std()) if gap else 0.0

    def leading_families(
        self, start: int = 0, stop: int | None = None, *, count: int | None = 3
    ) -> list[tuple[str, float]]:
        """The commonest families over deaths [start:stop], with their mean share of the living."""
        living = self.living[start:stop].ravel()
        totals = np.bincount(living)
        leaders = np.argsort(-totals, kind="stable")[:count]
        return [(self.families[i], float(totals[i] / len(living))) for i in leaders if totals[i]]
