"""The brains that come with Evenmatch. docs/research/swarm.md says how they were made."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from evenmatch_sim.markov.ladder import Rung, read_ladder

FOLDER = Path(__file__).parent

SideName = Literal["predator", "swarm"]


def ladder(side: SideName) -> list[Rung]:
    """Weakest first."""
    return read_ladder(FOLDER / f"{side}.ladder.json")


def ancestors(side: SideName) -> list[Rung]:
    """Evenly spaced generations of the line of descent, oldest first. They skip no moves."""
    return read_ladder(FOLDER / f"{side}.ancestors.json")


def early_and_late(side: SideName) -> tuple[Rung, Rung]:
    """The first and last ancestors, since the predator has levelled off by the second."""
    line = ancestors(side)
    return line[0], line[-1]
