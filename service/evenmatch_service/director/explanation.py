"""Why an encounter had its opponent level: each cause, in order, with what it added.

It is written down while the level is chosen, as the level after each cause that moved it. That
takes three bytes a cause, and keeps three digits.
"""

from __future__ import annotations

import struct
from collections.abc import Container
from enum import IntEnum

from evenmatch_service.director.context import Party
from evenmatch_service.director.curve import Curve
from evenmatch_service.director.levels import Span
from evenmatch_service.director.maths import clip
from evenmatch_service.director.model import Model

_STEP = struct.Struct("<Be")
_FARTHEST = 99.0
_ROUNDING = 1e-9


class Cause(IntEnum):
    """The numbers are stored, and are the API's. `explanation.proto` says what each means."""

    SKILL = 1
    PARTY = 2
    CONDITIONS = 3
    TARGET = 4
    ARM_TARGET = 5
    PACING = 6
    CONTENT_TARGET = 7
    REQUEST_TARGET = 8
    CONTENT = 9
    CONTENT_MIX = 10
    SHORTFALL = 11
    HELP = 12
    ALLY = 13
    FLOOR = 14
    CEILING = 15
    REQUEST_FLOOR = 16
    REQUEST_CEILING = 17
    PIN = 18
    REQUEST_LEVEL = 19
    FIXED_LEVEL = 20
    OFF_SWITCH = 21
    AS_AUTHORED = 22
    ARM_AS_AUTHORED = 23
    MAX_STEP = 24
    RETRY = 25
    RUNG = 26
    OFFLINE = 27
    EARLIER_PLAN = 28
    SURPLUS = 29


class Steps:
    """Follows a level as it is worked out. Until a limit applies, it may be outside [0, 1]."""

    __slots__ = ("_curve", "level", "packed")

    def __init__(self, curve: Curve, skill: float) -> None:
        self._curve = curve
        self.packed = b""
        self.set(Cause.SKILL, level_at(skill, curve))

    def set(self, cause: Cause, level: float) -> None:
        """For a cause that is worth naming even if it adds nothing."""
        self.level = level
        self.packed += _STEP.pack(cause, level)

    def move(self, cause: Cause, level: float) -> None:
        if abs(level - self.level) > _ROUNDING:
            self.set(cause, level)

    def move_threat(self, cause: Cause, threat: float) -> None:
        self.move(cause, level_at(threat, self._curve))

    def limit(self, span: Span, floor: Cause, ceiling: Cause) -> None:
        if self.level < span.low:
            self.move(floor, span.low)
        elif self.level > span.high:
            self.move(ceiling, span.high)

    def add_played(self, level: float, is_offline: bool) -> None:
        """For an encounter that a device has played already."""
        if is_offline:
            self.set(Cause.OFFLINE, level)
        else:
            self.move(Cause.EARLIER_PLAN, level)


def level_at(threat: float, curve: Curve) -> float:
    """It goes on past 0 and 1, for a threat that is beyond the game's range."""
    if 0.0 < threat < 1.0:
        return curve.opponent_level_for(threat)
    return clip(threat, -_FARTHEST, _FARTHEST)


def add_context(
    steps: Steps, party: Party, conditions: Container[str], hold: float, model: Model
) -> None:
    """Goes on from the host's own skill, to the strength that the level is to match."""
    features = {name: value for name, value in party.features.items() if name in conditions}
    strength = party.odds.strength + hold
    if len(party.members) > 1:
        steps.set(Cause.PARTY, level_at(strength - model.effects.total(features), model.curve))
    steps.move_threat(Cause.CONDITIONS, strength - party.odds.felt / model.slope)


def for_teammate(hosts: bytes, skill: float, curve: Curve) -> bytes:
    """It starts from the teammate's own skill, and the party's part makes up the difference."""
    return Steps(curve, skill).packed + hosts[_STEP.size :] if hosts else b""


def levels_in(packed: bytes) -> list[tuple[int, float]]:
    """The level after each step. A newer replica may have written a cause that is new."""
    return list(_STEP.iter_unpack(packed))


def parts_of(packed: bytes, level: float) -> dict[int, float]:
    """What each cause added. `level` is the one that was played, which the last step rounds."""
    parts: dict[int, float] = {}
    before, steps = 0.0, levels_in(packed)
    for cause, after in steps:
        exact = level if after == steps[-1][1] else after
        # The rungs may move a level twice: into the span that they allow, and onto one of them.
        parts[cause] = parts.pop(cause, 0.0) + exact - before
        before = exact
    return parts
