"""What the parts of the study share: where their seeds come from, and how they use the cores."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import Protocol, TypeVar

import numpy as np

Name = TypeVar("Name")
T = TypeVar("T")


class RunAll(Protocol):
    """Runs jobs in any order, perhaps on threads, and gives their results under the same names."""

    def __call__(self, label: str, jobs: Mapping[Name, Callable[[], T]]) -> dict[Name, T]: ...


class Stream(IntEnum):
    CONDITIONS = 0
    SURVEY = 1
    CHECK = 2
    FIXED = 3
    CAREERS = 4
    SERVICES = 5


def game_seeds(count: int, seed: int, stream: Stream, *place: int) -> list[int]:
    """Each stream and place has games of its own."""
    rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(stream, *place)))
    return [int(word) for word in rng.integers(2**32, size=count)]
