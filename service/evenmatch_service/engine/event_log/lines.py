"""The lines of an event file. A new field or type keeps the version. Other changes raise it.

Nothing is left out for being a default, so a reader that guesses columns finds them in any line.
"""

from __future__ import annotations

from datetime import datetime

from msgspec import Struct

VERSION = 1


class Line(Struct, tag_field="type", gc=False):
    version: int
    id: str
    time: datetime
    write_time: datetime
    game: str


class EncounterLine(Line):
    """Each member of a party has their own."""

    player: str
    player_tag: str
    experiment: str
    arm: str
    host_arm: str
    is_mixed: bool
    encounter: str
    number: int
    party: str
    party_size: int
    is_host: bool
    content: str
    conditions: dict[str, float]
    opponent_level: float
    ally_level: float | None
    target_win_rate: float
    win_chance: float


class BegunLine(EncounterLine, tag="encounter_begun"):
    pass


class PresumedLostLine(EncounterLine, tag="encounter_presumed_lost"):
    pass


class EndedLine(EncounterLine, tag="encounter_ended"):
    encounter_id: str
    result: str
    score: float | None
    margin: float | None
    assisted: bool
    counted_as: float | None


class AgentScoredLine(Line, tag="agent_scored"):
    species: str
    population: str
    agent_id: str
    level: float | None
    fate: str
    fitness: float
    traits: dict[str, float]
    choices: dict[str, str]


class PlayerEnteredLine(Line, tag="player_entered"):
    player: str
    player_tag: str
    experiment: str
    arm: str


class PlayerResetLine(Line, tag="player_reset"):
    player: str


class PlayerDeletedLine(Line, tag="player_deleted"):
    player: str
