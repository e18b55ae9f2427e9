"""Checks what a game asks of an encounter."""

from __future__ import annotations

import math

from evenmatch_service.director.encounter import Brief
from evenmatch_service.engine import limits
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.game.direction import Direction
from evenmatch_service.game.wording import show, suggest

LEVEL_FIELDS = ("opponent_level", "ally_level", "min_opponent_level", "max_opponent_level")


def check_brief(brief: Brief, direction: Direction) -> None:
    limits.check_id("content", brief.content, required=False)
    if brief.target_win_rate is not None and not 0 < brief.target_win_rate < 1:
        message = f"target_win_rate must be above 0 and below 1, got {brief.target_win_rate}"
        raise RefusalError(Reason.FIELD_INVALID, message)
    for field in LEVEL_FIELDS:
        if (level := getattr(brief, field)) is not None:
            limits.check_fraction(field, level)
    low, high = brief.min_opponent_level, brief.max_opponent_level
    if low is not None and high is not None and low > high:
        message = f"min_opponent_level, {low}, must not be above max_opponent_level, {high}"
        raise RefusalError(Reason.FIELD_INVALID, message)
    for name, value in brief.conditions.items():
        if name not in direction.conditions:
            hint = direction.conditions and suggest(name, direction.conditions)
            message = f"conditions has {show(name)}, which is not under [director.conditions]."
            raise RefusalError(Reason.FIELD_INVALID, f"{message} {hint}" if hint else message)
        if not math.isfinite(value):
            message = f"conditions has {show(name)} at {value}; it must be a finite number"
            raise RefusalError(Reason.FIELD_INVALID, message)


def check_same_arguments(first: Brief, again: Brief, same_roster: bool, request_id: str) -> None:
    """`first` is as it was stored, with no teammates."""
    for field, was, now in zip(Brief._fields, first, again, strict=True):
        if not (same_roster if field == "teammates" else was == now):
            raise RefusalError(
                Reason.REQUEST_ID_REUSED,
                f"request_id {show(request_id)} was first used with a different value of {field}; "
                "use a new id for a new call",
            )
