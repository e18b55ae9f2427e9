"""Simulated players. All have the same body, and differ only in skill and in what they do."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

SKILLS = {"weak": 0.35, "average": 0.5, "strong": 0.65}


class Style(StrEnum):
    FIGHTER = "fighter"
    """Closes with the nearest predator, and swings at all that are in reach."""
    RUNNER = "runner"
    """Keeps away from the predators until the time is up, and never strikes."""


@dataclass(frozen=True, slots=True)
class Bot:
    skill: float
    """The chance that it dodges a blow, and that a blow of its own lands."""
    style: Style

    def __post_init__(self) -> None:
        if not 0 <= self.skill <= 1:
            raise ValueError(f"skill must be in [0, 1], got {self.skill}")
