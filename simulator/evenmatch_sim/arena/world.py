"""One arena: slots that take predators, and a clock that runs until one of them dies."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from evenmatch_sim.arena import kernels
from evenmatch_sim.arena.kernels import Condition
from evenmatch_sim.arena.rules import RULES, EncounterRules, Rules, Size
from evenmatch_sim.arena.state import FIELD, PREDATOR, PREY, STATS, TRAITS, Record, Records


class World:
    """The same seed and the same calls give the same world. It knows nothing of evolution.

    Prey replace themselves. Predator slots start empty, and stay so unless the caller fills them.
    """

    def __init__(self, size: Size, *, aggressive: bool, seed: int, rules: Rules = RULES) -> None:
        self.predators: Records = np.zeros(size.predator_count, PREDATOR)
        self.prey: Records = np.zeros(size.prey_count, PREY)
        self._rules = rules
        self._field: Record = np.zeros(1, FIELD)[0]
        self._field["side_m"] = size.side_m
        self._field["random_state"] = np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]
        self.swap_prey(aggressive=aggressive)
        for animal in self.prey:
            kernels.place_prey(self._field, animal, rules)

    @property
    def time_s(self) -> float:
        return float(self._field["time_s"])

    @property
    def aggressive_prey_count(self) -> int:
        return int(np.count_nonzero(self.prey["aggressive"]))

    def swap_prey(self, *, aggressive: bool) -> None:
        """From now on, each prey that dies returns with this temper. The living keep theirs."""
        self._field["new_prey_aggressive"] = aggressive

    def add(self, slot: int, traits: Mapping[str, float]) -> None:
        """Puts a predator in an empty slot. `traits` are in game units, as Spawn gives them."""
        if self.condition(slot) != Condition.EMPTY:
            raise ValueError(f"slot {slot} must be empty, but is {self.condition(slot).name}")
        for name in TRAITS:
            if not 0 <= traits.get(name, math.nan) < math.inf:
                raise ValueError(
                    f"a predator's {name} must be finite and 0 or more, got {traits.get(name)}"
                )
        predator = self.predators[slot]
        for name in TRAITS:
            predator[name] = traits[name]
        kernels.place_predator(self._field, predator)

    def remove_body(self, slot: int) -> None:
        """Empties the slot of a dead predator. Read its stats first."""
        if self.condition(slot) == Condition.ALIVE:
            raise ValueError(f"the predator in slot {slot} is still alive")
        self.predators[slot] = 0

    def advance(self, duration_s: float = math.inf) -> list[int]:
        """Plays until a predator dies, none is alive, or the time is up.

        Returns the slots that hold a body. Several predators can die in one step.
        """
        end_s = self.time_s + duration_s
        kernels.advance(self._field, self.predators, self.prey, self._rules, end_s)
        slots: list[int] = np.flatnonzero(self.predators["condition"] > Condition.ALIVE).tolist()
        return slots

    def play_out(self, player: Records, terms: EncounterRules) -> None:
        """Plays an encounter to its end. `player` is one PREY record, which it changes in place."""
        kernels.play_out(self._field, self.predators, player, self._rules, terms)

    def condition(self, slot: int) -> Condition:
        return Condition(self.predators["condition"][slot])

    def stats(self, slot: int) -> dict[str, float]:
        """A predator's totals since it was added, named as in arena.toml."""
        predator = self.predators[slot]
        return {name: float(predator[name]) for name in STATS}
