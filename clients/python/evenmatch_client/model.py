"""What a game sends to the service and gets back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Protocol


class Fate(IntEnum):
    ALIVE = 1
    """Still in play: the stats are progress so far."""
    DIED = 2
    SURVIVED = 3
    """Left play alive, as when it beat the player. Scored like a death."""
    UNUSED = 4
    """Fetched but never put into play. Closed without a score."""


class Status(IntEnum):
    UNSPECIFIED = 0
    """Also stands for a status that is newer than this client."""
    RECORDED = 1
    ALREADY_CLOSED = 2
    UNKNOWN_ID = 3
    INVALID = 4

    @classmethod
    def _missing_(cls, value: object) -> Status:
        return cls.UNSPECIFIED


@dataclass(frozen=True, slots=True)
class Agent:
    """One spawned individual, with its traits in the game's own units."""

    id: str
    family: str
    traits: Mapping[str, float]
    choices: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Outcome:
    """How an agent did. Stats are totals since it spawned; one left out counts as zero."""

    agent_id: str
    fate: Fate
    stats: Mapping[str, float] = field(default_factory=dict)
    sequence: int = 0
    """Rising for each agent, so that late progress cannot overwrite newer totals."""


@dataclass(frozen=True, slots=True)
class Receipt:
    agent_id: str
    status: Status
    message: str
    fitness: float


@dataclass(frozen=True, slots=True)
class Family:
    """A family as the next spawn will see it."""

    name: str
    open_count: int
    mean_fitness: float
    delta: float
    probability: float
    representative: Agent


@dataclass(frozen=True, slots=True)
class Population:
    families: Sequence[Family]
    open_count: int
    scored_count: int
    growth_rate: float


class Evolution(Protocol):
    """The calls that evolve one game's enemies. `Client` has them; so may a stand-in."""

    def spawn(
        self, species: str, population: str, *, count: int = 1, level: float | None = None
    ) -> list[Agent]: ...

    def report(
        self, species: str, population: str, outcomes: Sequence[Outcome]
    ) -> list[Receipt]: ...

    def get_population(self, species: str, population: str) -> Population: ...
