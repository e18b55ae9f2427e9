"""The [director] table of a game file."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from evenmatch_service.game.ladders import Ladder
from evenmatch_service.game.schema import MistakeError, Name, Number, Table
from evenmatch_service.game.traits import Axis, between, check_can_be_whole, within
from evenmatch_service.game.wording import show

MAX_KNOBS = 64
MAX_CONDITIONS = 16
MAX_PACING = 256
MAX_HELP_AFTER = 1000

Rate = Annotated[float, Field(gt=0, lt=1)]
Level = Annotated[float, Field(ge=0, le=1)]
RATE = "a rate above 0 and below 1, such as 0.7"
_LEVEL = "a level from 0 to 1"
_LADDER = "the name of a ladder file, such as `evenmatch coevolve` writes"
_HELP_AFTER = f"a number of losses from 1 to {MAX_HELP_AFTER}, or false for no help"
NO_ALLY = "found an ally, but the game has none; expected ally = true under [director]"


def knob_value(ends: list[float], integer: bool, level: float) -> float:
    low, high = sorted(ends)
    if integer:
        low, high = float(math.ceil(low)), float(math.floor(high))
    return within(between(ends, level), (low, high), integer)


class Knob(Table):
    range: list[Number] = Field(
        min_length=2,
        max_length=2,
        description="the numbers at level 0 and level 1, within ±1e15, such as [3, 12]",
    )
    integer: bool = Field(False, description="true or false")
    follows: Axis = Field("opponent", description='"opponent" or "ally"')

    @model_validator(mode="after")
    def _can_be_whole(self) -> Self:
        check_can_be_whole(self.range, self.integer)
        return self

    def value(self, level: float) -> float:
        return knob_value(self.range, self.integer, level)


class Condition(Table):
    range: list[Number] = Field(
        min_length=2,
        max_length=2,
        description="two different numbers within ±1e15, such as [0, 100]",
    )
    compensate: float = Field(
        1.0, ge=0, le=1, description="the share of its effect to offset, from 0 to 1"
    )

    @model_validator(mode="after")
    def _can_vary(self) -> Self:
        if self.range[0] == self.range[1]:
            raise MistakeError("range", f"found {self.range}; expected two different numbers")
        return self

    def share(self, value: float) -> float:
        """The value's place in the range: 0 at or before the first number, 1 from the second."""
        first, second = self.range
        return min(max(0.0, (value - first) / (second - first)), 1.0)


class Direction(Table):
    adapt: bool = Field(True, description="true or false")
    target_win_rate: Rate = Field(0.7, description=RATE)
    pacing: list[Rate] = Field(
        [],
        max_length=MAX_PACING,
        description=f"up to {MAX_PACING} rates above 0 and below 1, such as [0.9, 0.7, 0.5]",
    )
    make_up: bool = Field(False, description="true or false")
    ally: bool = Field(False, description="true or false")
    default_level: Level = Field(0.5, description=_LEVEL)
    content: Literal["preserve", "equalise"] = Field(
        "preserve", description='"preserve" or "equalise"'
    )
    help_after: int | Literal[False] = Field(3, description=_HELP_AFTER)
    quits: Literal["loss", "ignore"] = Field("loss", description='"loss" or "ignore"')
    assisted_wins: Literal["loss", "ignore", "win"] = Field(
        "loss", description='"loss", "ignore" or "win"'
    )
    min_opponent_level: Level = Field(0.0, description=_LEVEL)
    max_opponent_level: Level = Field(1.0, description=_LEVEL)
    max_step: Annotated[float, Field(gt=0, le=1)] | None = Field(
        None, description="a change of level above 0 and at most 1, such as 0.1"
    )
    opponent_level: Level | None = Field(None, description=_LEVEL)
    ally_level: Level | None = Field(None, description=_LEVEL)
    # The parser puts the contents of the next three files here, in place of their names.
    knowledge: dict[str, object] | None = Field(
        None, description="the name of a file that `evenmatch replay` wrote"
    )
    opponent_ladder: Ladder | None = Field(None, description=_LADDER)
    ally_ladder: Ladder | None = Field(None, description=_LADDER)
    knobs: dict[Name, Knob] = Field(
        {},
        max_length=MAX_KNOBS,
        description=f"up to {MAX_KNOBS} knobs, such as wolf_count = {{ range = [3, 12] }}",
    )
    conditions: dict[Name, Condition] = Field(
        {},
        max_length=MAX_CONDITIONS,
        description=f"up to {MAX_CONDITIONS} conditions, such as gear = {{ range = [0, 100] }}",
    )

    @field_validator("help_after", mode="before")
    @classmethod
    def _is_a_count_or_false(cls, value: object) -> object:
        """Checked here, since a union would take 0 for false, and report a mistake twice."""
        if value is not False and not (type(value) is int and 1 <= value <= MAX_HELP_AFTER):
            raise ValueError(f"found {show(value)}; expected {_HELP_AFTER}")
        return value

    @model_validator(mode="after")
    def _agrees_with_itself(self) -> Self:
        self.check_agreement()
        return self

    def check_agreement(self) -> None:
        """Raises MistakeError."""
        if self.min_opponent_level > self.max_opponent_level:
            raise MistakeError(
                "min_opponent_level",
                f"found {self.min_opponent_level}; expected at most max_opponent_level, "
                f"{self.max_opponent_level}",
            )
        if self.ally_level is not None and not self.ally:
            raise MistakeError("ally_level", NO_ALLY)
        if self.ally_ladder and not self.ally:
            raise MistakeError("ally_ladder", NO_ALLY)
        low, high = self.min_opponent_level, self.max_opponent_level
        if self.opponent_ladder and not any(low <= x <= high for x in self.opponent_ladder.levels):
            message = f"has no rung from min_opponent_level, {low}, to max_opponent_level, {high}"
            raise MistakeError("opponent_ladder", message)
        for name, knob in self.knobs.items():
            if knob.follows == "ally" and not self.ally:
                raise MistakeError(("knobs", name, "follows"), NO_ALLY)

    @property
    def steers(self) -> bool:
        """Whether any level is the director's to choose."""
        is_ally_free = self.ally and self.ally_level is None
        return self.adapt and (self.opponent_level is None or is_ally_free)

    @property
    def ladders(self) -> dict[str, Ladder]:
        """By axis."""
        attached = {"opponent": self.opponent_ladder, "ally": self.ally_ladder}
        return {axis: ladder for axis, ladder in attached.items() if ladder}

    @property
    def authored_levels(self) -> dict[str, float]:
        """By axis. What the game fixes or narrows is part of how it was authored."""
        narrowed = min(max(self.default_level, self.min_opponent_level), self.max_opponent_level)
        return {
            "opponent": narrowed if self.opponent_level is None else self.opponent_level,
            "ally": self.default_level if self.ally_level is None else self.ally_level,
        }

    @property
    def targets(self) -> list[float]:
        """Those that a player gets in turn."""
        return self.pacing or [self.target_win_rate]

    def held_at(self, target: float) -> Direction:
        """For a content with a target of its own."""
        changes = {"target_win_rate": target, "pacing": [], "content": "equalise"}
        return self.model_copy(update=changes | {"help_after": self.help_after_at(target) or False})

    @property
    def makes_up(self) -> bool:
        """Play as authored leaves nothing to make up for when the game starts to adapt."""
        return self.make_up and self.adapt

    def help_after_at(self, target: float) -> int:
        """Under a lower target, help waits for a run of losses that is as rare. 0 is never."""
        longer = math.log1p(-self.target_win_rate) / math.log1p(-target)
        return round(min(self.help_after * max(longer, 1.0), MAX_HELP_AFTER))

    def shares_of(self, conditions: Mapping[str, float]) -> dict[str, float]:
        """An edit may have removed a condition since its value was given."""
        known = self.conditions
        return {name: known[name].share(x) for name, x in conditions.items() if name in known}

    @property
    def mean_target(self) -> float:
        return sum(self.pacing) / len(self.pacing) if self.pacing else self.target_win_rate

    def target(self, encounter_count: int) -> float:
        """For a player who has had this many encounters counted."""
        return (
            self.pacing[encounter_count % len(self.pacing)] if self.pacing else self.target_win_rate
        )

    def knob_values(self, opponent_level: float, ally_level: float) -> dict[str, float]:
        levels = {"opponent": opponent_level, "ally": ally_level}
        return {name: knob.value(levels[knob.follows]) for name, knob in self.knobs.items()}
