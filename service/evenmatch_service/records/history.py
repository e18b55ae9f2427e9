"""The recent past of a player and of a population, for the console. No call waits for them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from operator import attrgetter
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct

from evenmatch_service.evolution.history import History, closed_row
from evenmatch_service.evolution.waves.presence import Presence
from evenmatch_service.records.arrays import pack, shape, unpack
from evenmatch_service.records.evolution import StoredLayout, from_layout, to_layout
from evenmatch_service.records.fields import Count, Time

KEPT_ENCOUNTERS = 40
_LONGEST_CONTENT = 40
ENCOUNTER_ROW = np.dtype(
    [
        *[("ended_at", "<i8"), ("result", "u1"), ("assisted", "?"), ("counted", "?")],
        *[("opponent_level", "<f2"), ("ally_level", "<f2"), ("win_chance", "<f2")],
        *[("target", "<f2"), ("skill_mean", "<f2"), ("skill_sd", "<f2")],
    ]
)
SCORE_ROW = np.dtype([("score", "<f2"), ("counted_as", "<f2"), ("party_size", "u1")])
_NO_SCORES = (math.nan, math.nan, 1)


class PastEncounter(NamedTuple):
    """An encounter that has ended. Its numbers keep three digits."""

    ended_at: int
    result: int
    assisted: bool
    counted: bool
    opponent_level: float
    ally_level: float
    """NaN in a game without an ally."""
    win_chance: float
    target: float
    skill_mean: float
    skill_sd: float
    content: str
    score: float
    """As the game reported it. NaN for any other result."""
    counted_as: float
    """A share of a win. NaN if it did not count, or comes from format 2."""
    party_size: int


@dataclass
class PlayerHistory:
    tag: int
    """The player's. A player who was reset has another, and this is then not theirs."""
    encounters: list[PastEncounter]
    """Oldest first."""


class StoredPlayerHistory(Struct):
    tag: int
    rows: Annotated[bytearray, shape(ENCOUNTER_ROW, "encounters")]
    contents: list[str]
    score_rows: Annotated[bytearray, shape(SCORE_ROW, "scores")] = bytearray()
    """One for each row, or none."""


class StoredPopulationHistory(Struct):
    """The fields are those of `evolution.history.History`."""

    tag: int
    layout: StoredLayout
    period_length: Count
    families: list[bytes]
    counts: bytes
    latest: bytes
    closed: Annotated[bytes, Meta(description=f"rows such as {closed_row(1).descr}")]
    downhill: list[str] | None = None
    presence: tuple[float, Time] = (0.0, 0)


def from_player_history(history: PlayerHistory) -> StoredPlayerHistory:
    kept = history.encounters[-KEPT_ENCOUNTERS:]
    rows, score_rows = (
        bytearray(np.array(list(map(attrgetter(*row.names or ()), kept)), row).tobytes())
        for row in (ENCOUNTER_ROW, SCORE_ROW)
    )
    contents = [each.content[:_LONGEST_CONTENT] for each in kept]
    return StoredPlayerHistory(history.tag, rows, contents, score_rows)


def to_player_history(stored: StoredPlayerHistory) -> PlayerHistory:
    fields = unpack(stored)
    scores = fields["score_rows"].tolist() or [_NO_SCORES] * len(stored.contents)
    parts = zip(fields["rows"].tolist(), stored.contents, scores, strict=True)
    encounters = [PastEncounter._make((*row, name, *rest)) for row, name, rest in parts]
    return PlayerHistory(stored.tag, encounters)


def from_population_history(history: History) -> StoredPopulationHistory:
    return pack(StoredPopulationHistory, history, layout=from_layout(history.layout))


def to_population_history(stored: StoredPopulationHistory) -> History:
    layout, presence = to_layout(stored.layout), Presence(*stored.presence)
    history = History(**unpack(stored, layout=layout, presence=presence))
    history.closed_rows()  # Fails unless they are whole.
    return history
