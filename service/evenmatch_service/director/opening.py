"""A call to begin an encounter, and what the designer's settings make of it."""

from __future__ import annotations

from typing import NamedTuple, TypeVar

from evenmatch_service.director.encounter import Brief
from evenmatch_service.director.explanation import Cause
from evenmatch_service.director.maths import clip
from evenmatch_service.game.direction import Direction

T = TypeVar("T")
Levels = tuple[float | None, float | None]
"""An opponent level and an ally level, either of which may be unset."""
NO_LEVELS: Levels = (None, None)


class Played(NamedTuple):
    """The levels of an encounter that a device has played already."""

    opponent_level: float
    ally_level: float
    is_offline: bool
    """The device chose them itself."""


class Opening(NamedTuple):
    direction: Direction
    """With the arm's keys, and the content's own target."""
    brief: Brief
    request: int
    nonce: int
    now: float
    use_defaults: bool = False
    roster: int = 0
    played: Played | None = None
    """They stand in for those chosen."""
    usual: Direction | None = None
    """The game's own [director], if that is not `direction`."""
    has_content_target: bool = False
    arm: str = ""

    @property
    def adapts(self) -> bool:
        return self.direction.adapt and not self.use_defaults

    def targets(self, encounter_count: int) -> list[tuple[Cause, float]]:
        """The game's target, and then each that replaces it. The last one holds."""
        direction = self.direction
        targets = [(Cause.TARGET, (self.usual or direction).mean_target)]
        if self.brief.target_win_rate is not None:
            return [*targets, (Cause.REQUEST_TARGET, self.brief.target_win_rate)]
        if self.usual:
            cause = Cause.CONTENT_TARGET if self.has_content_target else Cause.ARM_TARGET
            targets.append((cause, direction.mean_target))
        if direction.pacing:
            targets.append((Cause.PACING, direction.target(encounter_count)))
        return targets

    def fixed_opponent(self, pin: float | None) -> tuple[Cause, float] | None:
        """The level that takes the place of the director's, if any does."""
        direction, brief = self.direction, self.brief
        if pin is not None and not self.use_defaults:
            return Cause.PIN, pin
        if brief.opponent_level is not None:
            return Cause.REQUEST_LEVEL, brief.opponent_level
        if direction.opponent_level is not None:
            return Cause.FIXED_LEVEL, direction.opponent_level
        if self.adapts:
            return None
        # What the game itself narrows is part of how it was authored, so that stays.
        floor, ceiling = (
            either(brief.min_opponent_level, 0.0),
            either(brief.max_opponent_level, 1.0),
        )
        level = clip(direction.default_level, floor, ceiling)
        level = clip(level, direction.min_opponent_level, direction.max_opponent_level)
        if self.use_defaults:
            return Cause.OFF_SWITCH, level
        is_arms_doing = self.usual and self.usual.adapt
        return Cause.ARM_AS_AUTHORED if is_arms_doing else Cause.AS_AUTHORED, level

    def imposed_ally(self, pin: float | None) -> float | None:
        """The level that takes the place of the director's, or of the game file's."""
        direction = self.direction
        level = self.brief.ally_level if self.use_defaults else either(pin, self.brief.ally_level)
        if self.adapts:
            return level
        return either(level, either(direction.ally_level, direction.default_level))


def either(asked: float | None, otherwise: T) -> float | T:
    return otherwise if asked is None else asked
