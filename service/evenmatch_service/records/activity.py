"""The record of what a game, or one of its species, has lately been doing."""

from __future__ import annotations

from enum import IntEnum

from msgspec import Struct

from evenmatch_service.records.fields import Time


class Standing(IntEnum):
    IN_RANGE = 0
    TOO_HARD = 1
    TOO_EASY = 2


class Period(Struct):
    started_at: float
    ended_at: float
    count: int
    """Of encounters, or of agents."""
    totals: dict[str, float]
    targets: int = 0
    """A digest of the game's targets while its encounters were played. 0 if that is not known."""
    ranges: dict[str, list[float]] = {}
    """Of a species' traits, as they were then."""


class Activity(Struct):
    """Everything in it is oldest first."""

    started_at: float
    periods: list[Period] = []
    standings: dict[int, Standing] = {}
    """Of the latest players, each under a random tag."""
    contents: dict[str, tuple[int, float]] = {}
    """How often each was played and won under format 2. The campaign's counts go on from these."""
    deleted_tags: list[int] = []
    """Of the latest players to be deleted, of whom a replica may still have news."""
    skill_changes: dict[int, int] = {}
    """For those of the latest players who have played long: hundredths since their early skill."""
    presence: tuple[float, Time] = (0.0, 0)
    """A species' `Presence` in the waves of populations that evolve."""


def option_key(trait: str, option: str) -> str:
    """No name has a line break."""
    return f"{trait}\n{option}"
