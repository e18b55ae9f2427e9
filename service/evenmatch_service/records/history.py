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
DETAIL_ROW = np.dtype(
    [
        *[("score", "<f2"), ("counted_as", "<f2"), ("party_size", "u1"), ("is_hosted", "?")],
        *[("number", "<u4"), ("delay_s", "<u4")],
    ]
)
_NO_DETAILS = (math.nan, math.nan, 1, True, 0, 0)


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
    is_hosted: bool
    number: int
    """Its place among those that the player has begun, from 1. It is 0 from format 2."""
    delay_s: int
    """If a device played it, `ended_at` is when it began, and it arrived so much later."""
    steps: bytes
    arm: str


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
    details: Annotated[bytearray, shape(DETAIL_ROW, "details")] = bytearray()
    steps: list[bytes] = []
    arms: list[str] = []
    """Each of these three has one for each row, or none."""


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
    rows, details = (
        bytearray(np.array(list(map(attrgetter(*row.names or ()), kept)), row).tobytes())
        for row in (ENCOUNTER_ROW, DETAIL_ROW)
    )
    contents = [each.content[:_LONGEST_CONTENT] for each in kept]
    steps, arms = [each.steps for each in kept], [each.arm for each in kept]
    return StoredPlayerHistory(
        history.tag, rows, contents, details, steps, arms if any(arms) else []
    )


def to_player_history(stored: StoredPlayerHistory) -> PlayerHistory:
    fields, count = unpack(stored), len(stored.contents)
    columns = (
        fields["rows"].tolist(),
        stored.contents,
        fields["details"].tolist() or [_NO_DETAILS] * count,
        stored.steps or [b""] * count,
        stored.arms or [""] * count,
    )
    encounters = [
        PastEncounter._make((*row, content, *details, steps, arm))
        for row, content, details, steps, arm in zip(*columns, strict=True)
    ]
    return PlayerHistory(stored.tag, encounters)


def from_population_history(history: History) -> StoredPopulationHistory:
    return pack(StoredPopulationHistory, history, layout=from_layout(history.layout))


def to_population_history(stored: StoredPopulationHistory) -> History:
    layout, presence = to_layout(stored.layout), Presence(*stored.presence)
    history = History(**unpack(stored, layout=layout, presence=presence))
    history.closed_rows()  # Fails unless they are whole.
    return history
