"""The arena's constants, sizes and scenarios. The predators' own ranges are in arena.toml."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Rules(NamedTuple):
    """The thesis gives none of these, so they are ours.

    A cross-entropy search over 25 of them and the traits' ranges found values at which attack pays
    against passive prey, and health against aggressive prey. They were then rounded.
    """

    step_s: float = 0.5
    hit_interval_s: float = 1.0
    reach_m: float = 7.5
    hearing_m: float = 160.0
    noise_s: float = 2.0
    """How long a hit on prey can be heard."""
    disinterest_s: float = 5.0
    """How long a predator ignores prey and noise after giving up a chase."""
    meal_energy: float = 220.0
    distance_unit_m: float = 60.0
    prey_health: float = 160.0
    prey_healing_per_s: float = 0.05
    prey_attack: float = 6.5
    prey_sight_m: float = 70.0
    prey_flee_mps: float = 3.0
    prey_charge_mps: float = 13.0


RULES = Rules()


class EncounterRules(NamedTuple):
    """An encounter, and the body that every bot has, whatever its skill and style. Also ours."""

    area_km2: float = 0.09
    duration_s: float = 30.0
    """A bot that is still alive after this long has won."""
    bot_health: float = 600.0
    bot_attack: float = 25.0
    bot_speed_mps: float = 12.0
    foresight_m: float = 30.0
    """How far ahead a running bot looks."""


ENCOUNTER_RULES = EncounterRules()


@dataclass(frozen=True, slots=True)
class Size:
    predator_count: int
    prey_count: int
    area_km2: float

    def __post_init__(self) -> None:
        if self.predator_count < 1 or self.prey_count < 0 or not 0 < self.area_km2 < math.inf:
            raise ValueError(
                f"an arena needs 1 or more predators, 0 or more prey and some area, got {self}"
            )

    @property
    def side_m(self) -> float:
        return 1000 * math.sqrt(self.area_km2)


SMALL = Size(predator_count=20, prey_count=10, area_km2=1.0)
LARGE = Size(predator_count=200, prey_count=100, area_km2=10.0)


class Scenario(StrEnum):
    """The thesis's four experiments. In a swap, prey that die after half-way return changed."""

    PASSIVE = "passive"
    AGGRESSIVE = "aggressive"
    SWAP = "swap"
    REVERSE_SWAP = "reverse-swap"

    @property
    def starts_aggressive(self) -> bool:
        return self in (Scenario.AGGRESSIVE, Scenario.REVERSE_SWAP)

    @property
    def ends_aggressive(self) -> bool:
        return self in (Scenario.AGGRESSIVE, Scenario.SWAP)

    @property
    def swaps(self) -> bool:
        return self.starts_aggressive != self.ends_aggressive
