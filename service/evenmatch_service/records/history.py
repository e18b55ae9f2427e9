"""The recent past of a player and of a population, for the console. No call waits for them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct

from evenmatch_service.evolution.history import History, closed_row
from evenmatch_service.records.arrays import pack, shape, unpack
from evenmatch_service.records.evolution import StoredLayout, from_layout, to_layout
from evenmatch_service.records.fields import Count

KEPT_ENCOUNTERS = 40
_LONGEST_CONTENT = 40
ENCOUNTER_ROW = np.dtype(
    [
        *[("ended_at", "<i8"), ("result", "u1"), ("assisted", "?"), ("counted", "?")],
        *[("opponent_level", "<f2"), ("ally_level", "<f2"), ("win_chance", "<f2")],
        *[("target", "<f2"), ("skill_mean", "<f2"), ("skill_sd", "<f2")],
    ]
)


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


class StoredPopulationHistory(Struct):
    """The fields are those of `evolution.history.History`."""

    tag: int
    layout: StoredLayout
    period_length: Count
    families: list[bytes]
    counts: bytes
    latest: bytes
    closed: Annotated[bytes, Meta(description=f"rows such as {closed_row(1).descr}")]


def from_player_history(history: PlayerHistory) -> StoredPlayerHistory:
    kept = history.encounters[-KEPT_ENCOUNTERS:]
    rows = np.array([each[:-1] for each in kept], ENCOUNTER_ROW)
    contents = [each.content[:_LONGEST_CONTENT] for each in kept]
    return StoredPlayerHistory(history.tag, bytearray(rows.tobytes()), contents)


def to_player_history(stored: StoredPlayerHistory) -> PlayerHistory:
    rows = zip(unpack(stored)["rows"].tolist(), stored.contents, strict=True)
    return PlayerHistory(stored.tag, [PastEncounter._make((*row, name)) for row, name in rows])


def from_population_history(history: History) -> StoredPopulationHistory:
    return pack(StoredPopulationHistory, history, layout=from_layout(history.layout))


def to_population_history(stored: StoredPopulationHistory) -> History:
    history = History(**unpack(stored, layout=to_layout(stored.layout)))
    history.closed_rows()  # Fails unless they are whole.
    return history
