"""What a game sends to the service and gets back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Protocol, TypedDict, Unpack


class Fate(IntEnum):
    ALIVE = 1
    """Still in play: the stats are progress so far."""
    DIED = 2
    SURVIVED = 3
    """Left play alive, as when it beat the player. Scored like a death."""
    UNUSED = 4
    """Fetched but never put into play. Closed without a score."""


class Result(IntEnum):
    WON = 1
    LOST = 2
    QUIT = 3
    """The player left, or reloaded a save. A loss, unless the game file says otherwise."""
    CANCELLED = 4
    """Never played, or cut short by the game. Counts as neither."""
    SCORED = 5
    """Neither won nor lost. It takes a score in [0, 1], which is a share of a win."""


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
    species: str = ""
    """What to report it under."""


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
    unknown_stat: str = ""
    """The stat that made the outcome invalid, if the species has none of that name."""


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


class Brief(TypedDict, total=False):
    """What a game may ask of one encounter. Levels are in [0, 1]."""

    content: str
    """The map, boss or mode. Its own difficulty is learned across players."""
    target_win_rate: float | None
    opponent_level: float | None
    """Fixes this level. The director still predicts and learns."""
    ally_level: float | None
    min_opponent_level: float | None
    max_opponent_level: float | None
    teammates: Sequence[str]
    """The others in the party: their ids, or tickets from them."""
    conditions: Mapping[str, float]
    """What the game knows beforehand, by the names in the game file."""


@dataclass(frozen=True, slots=True)
class Rung:
    """One step of a ladder."""

    index: int
    """From 0, the weakest."""
    rung_count: int
    name: str
    brain_id: str


@dataclass(frozen=True, slots=True)
class Encounter:
    id: str
    opponent_level: float
    ally_level: float
    win_chance: float
    knobs: Mapping[str, float]
    saturated: bool
    """The game's range is too narrow to reach the target for this player."""
    species_levels: Mapping[str, float] = field(default_factory=dict)
    """For each species, the `level` to spawn it at."""
    opponent_rung: Rung | None = None
    """Set if that axis has a ladder."""
    ally_rung: Rung | None = None
    arm: str = ""
    """Of the game's experiment, if it has one."""


@dataclass(frozen=True, slots=True)
class EncounterReceipt:
    status: Status
    message: str = ""


class Evolution(Protocol):
    """The calls that evolve one game's enemies. `Client` has them; so may a stand-in."""

    def spawn(
        self, species: str, population: str, *, count: int = 1, level: float | None = None
    ) -> list[Agent]: ...

    def report(
        self, species: str, population: str, outcomes: Sequence[Outcome]
    ) -> list[Receipt]: ...

    def get_population(self, species: str, population: str) -> Population: ...


class Director(Protocol):
    """The calls that steer one game's levels. `Client` has them; so may a stand-in."""

    def begin_encounter(self, player: str, **brief: Unpack[Brief]) -> Encounter: ...

    def end_encounter(
        self,
        player: str,
        encounter_id: str,
        result: Result,
        *,
        margin: float | None = None,
        assisted: bool = False,
        score: float | None = None,
    ) -> EncounterReceipt: ...
