"""What a game file may say. A field's description is what a mistake is told to expect."""

from __future__ import annotations

import math
from collections import Counter
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from evenmatch_service.game.genes import Layout
from evenmatch_service.game.wording import show, suggest

MAX_SPECIES = 256
MAX_TRAITS = 64
MAX_OPTIONS = 32
MAX_STATS = 128
MAX_NAME_LENGTH = 64
MAX_MAGNITUDE = 1e15
"""Whole numbers this large are still exact as doubles, and no product of two can overflow."""


class MistakeError(ValueError):
    """A mistake in a key below the table that is being checked."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def _check_name(name: str) -> str:
    if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable() and name == name.strip()):
        raise ValueError(
            f"found the name {show(name)}; expected 1 to {MAX_NAME_LENGTH} printable characters, "
            "with no space at either end"
        )
    return name


Name = Annotated[str, AfterValidator(_check_name)]
Number = Annotated[float, Field(ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]
Multiplier = Annotated[float, Field(ge=0, le=MAX_MAGNITUDE)]


class Table(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False)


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
        elif self.unscaled_bounds[0] > self.unscaled_bounds[1]:
            raise MistakeError(
                "range", f"found {self.range} for an integer; expected a whole number in the range"
            )
        elif self.scaled_bounds[0] > self.scaled_bounds[1]:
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
        low, high = self.unscaled_bounds if level is None else self.scaled_bounds
        if level is not None:
            value *= between(self.scale, level)
        # Clamp last: rounding can also leave the bounds.
        return float(min(max(round(value) if self.integer else value, low), high))


class Species(Table):
    traits: dict[Name, Trait] = Field(
        min_length=1,
        max_length=MAX_TRAITS,
        description=f"a table of 1 to {MAX_TRAITS} traits, such as health = {{ range = [1, 9] }}",
    )
    fitness: dict[Name, float] = Field(
        min_length=1,
        max_length=MAX_STATS,
        description=f"a finite weight for each of 1 to {MAX_STATS} stats, such as kills = 50",
    )
    trade_offs: list[Annotated[list[str], Field(min_length=2)]] = Field(
        [], description='groups of two or more traits, such as [["health", "attack"]]'
    )
    selection: Literal["thesis"] = Field("thesis", description='"thesis"')

    @model_validator(mode="after")
    def _trades_each_number_at_most_once(self) -> Self:
        seen = set()
        for name in (name for group in self.trade_offs for name in group):
            if name not in self.traits:
                problem = f", which is not a trait of this species. {suggest(name, self.traits)}"
            elif self.traits[name].choices:
                problem = ", which has choices; expected only traits with a range"
            elif name in seen:
                problem = " twice; expected each trait in one trade-off at most"
            else:
                seen.add(name)
                continue
            raise MistakeError("trade_offs", f"found {show(name)}{problem}")
        return self

    @cached_property
    def layout(self) -> Layout:
        traded = {name for group in self.trade_offs for name in group}
        traits = self.traits.items()
        return Layout(
            trade_offs=tuple(map(tuple, self.trade_offs)),
            free=tuple(name for name, trait in traits if trait.range and name not in traded),
            choices=tuple((name, tuple(trait.choices)) for name, trait in traits if trait.choices),
        )


class Game(Table):
    name: Name = Field(description='the name that calls use, such as "forest"')
    species: dict[Name, Species] = Field(
        min_length=1,
        max_length=MAX_SPECIES,
        description=f"1 to {MAX_SPECIES} species, such as a table [species.wolf]",
    )
