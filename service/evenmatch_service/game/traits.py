"""A trait: the numbers or options that it can take."""

from __future__ import annotations

import math
from collections import Counter
from fractions import Fraction
from functools import cached_property
from typing import Literal, Self

from pydantic import Field, model_validator

from evenmatch_service.game.schema import MistakeError, Multiplier, Name, Number, Table
from evenmatch_service.game.wording import show

MAX_TRAITS = 64
MAX_OPTIONS = 32

Axis = Literal["opponent", "ally"]


def between(ends: list[float], share: float) -> float:
    """The point that lies `share` of the way from the first end to the second."""
    return ends[0] * (1 - share) + ends[1] * share


def bounds(ends: list[float], multipliers: list[float], integer: bool) -> tuple[float, float]:
    """The least and greatest product, rounded inward for integers."""
    # Decimal arithmetic, as the designer would do it: in binary, 30 * 0.1 rounds up to 4.
    products = [Fraction(str(end)) * Fraction(str(by)) for end in ends for by in multipliers]
    if integer:
        return float(math.ceil(min(products))), float(math.floor(max(products)))
    return float(min(products)), float(max(products))


def within(value: float, bounds: tuple[float, float], integer: bool) -> float:
    # Clamp last: rounding can also leave the bounds.
    value, (low, high) = float(round(value)) if integer else value, bounds
    return low if value < low else high if value > high else value


def can_be_whole(ends: list[float]) -> bool:
    return math.ceil(min(ends)) <= max(ends)


def check_can_be_whole(ends: list[float], integer: bool) -> None:
    if integer and not can_be_whole(ends):
        message = f"found {ends} for an integer; expected a whole number in the range"
        raise MistakeError("range", message)


class Trait(Table):
    range: list[Number] | None = Field(
        None, min_length=2, max_length=2, description="two numbers within ±1e15, such as [40, 200]"
    )
    integer: bool = Field(False, description="true or false")
    scale: list[Multiplier] = Field(
        [1.0, 1.0],
        min_length=2,
        max_length=2,
        description="the multipliers at level 0 and level 1, from 0 to 1e15, such as [0.5, 1.5]",
    )
    choices: list[Name] | None = Field(
        None,
        min_length=2,
        max_length=MAX_OPTIONS,
        description=f'2 to {MAX_OPTIONS} names, such as ["fire", "ice"]',
    )

    @model_validator(mode="after")
    def _is_a_number_or_a_choice(self) -> Self:
        if self.choices is not None:
            if others := sorted(self.model_fields_set - {"choices"}):
                raise MistakeError(
                    others[0], f"found {others[0]} beside choices; expected choices alone"
                )
            option, count = Counter(self.choices).most_common(1)[0]
            if count > 1:
                raise MistakeError("choices", f"found {show(option)} twice; expected each once")
        elif self.range is None:
            raise ValueError(
                'found no range or choices; expected range = [40, 200] or choices = ["fire", "ice"]'
            )
        else:
            check_can_be_whole(self.range, self.integer)
        if self.range and self.scaled_bounds[0] > self.scaled_bounds[1]:
            raise MistakeError(
                "scale", f"found {self.scale}; expected a whole number in the range times the scale"
            )
        return self

    @cached_property
    def unscaled_bounds(self) -> tuple[float, float]:
        assert self.range is not None
        return bounds(self.range, [1.0], self.integer)

    @cached_property
    def scaled_bounds(self) -> tuple[float, float]:
        assert self.range is not None
        return bounds(self.range, self.scale, self.integer)

    def value(self, gene: float, level: float | None) -> float:
        """A number trait in the game's own units. No level means unscaled."""
        assert self.range is not None
        value = between(self.range, gene)
        if level is None:
            return within(value, self.unscaled_bounds, self.integer)
        return within(value * between(self.scale, level), self.scaled_bounds, self.integer)
