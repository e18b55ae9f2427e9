"""A ladder file: brains in order of measured strength. docs/reference/ladders.md describes it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from evenmatch_service.game.schema import MistakeError, Name, Table

STATE_BITS = 32
MAX_RUNGS = 64
MAX_GATES = 256
MAX_WIRES = 4
MAX_WEIGHT = 65535

Wires = Annotated[
    list[Annotated[int, Field(ge=0, lt=STATE_BITS)]], Field(min_length=1, max_length=MAX_WIRES)
]
_WIRES = f"1 to {MAX_WIRES} bit numbers from 0 to {STATE_BITS - 1}"


class Gate(Table):
    inputs: Wires = Field(description=_WIRES)
    outputs: Wires = Field(description=_WIRES)
    weights: list[Annotated[int, Field(ge=0, le=MAX_WEIGHT)]] = Field(
        max_length=1 << 2 * MAX_WIRES, description=f"whole numbers from 0 to {MAX_WEIGHT}"
    )

    @model_validator(mode="after")
    def _has_a_whole_table(self) -> Self:
        rows, columns = 1 << len(self.inputs), 1 << len(self.outputs)
        if len(self.weights) != rows * columns:
            message = f"found {len(self.weights)}; expected {rows} rows of {columns}, in one list"
            raise MistakeError("weights", message)
        if not all(any(self.weights[n : n + columns]) for n in range(0, rows * columns, columns)):
            raise MistakeError("weights", "found a row of zeros; expected a weight in each row")
        return self


class Rung(Table):
    name: Name = Field(description='a name for people, such as "generation 900"')
    level: float = Field(ge=0, le=1, description="a level from 0 to 1")
    skip_chance: float = Field(0.0, ge=0, le=1, description="a chance from 0 to 1")
    # One wrong gate is told for each rung, or a ladder could make millions of mistakes.
    gates: list[Gate] = Field(
        max_length=MAX_GATES, fail_fast=True, description=f"up to {MAX_GATES} gates"
    )
    generation: int | None = Field(None, ge=0, description="a whole number")
    strength: float | None = Field(None, description="a number")


@dataclass(frozen=True)
class Place:
    """What an encounter says of its rung."""

    index: int
    rung_count: int
    name: str
    brain_id: str


class Ladder(Table):
    format_version: Literal[1] = Field(description="1, the only version that this release reads")
    made_by: str = Field("", description="the command that made it")
    sensor_count: int = Field(ge=0, le=STATE_BITS, description=f"0 to {STATE_BITS} bits")
    motor_count: int = Field(ge=1, le=16, description="1 to 16 bits")
    rungs: list[Rung] = Field(
        min_length=1, max_length=MAX_RUNGS, description=f"1 to {MAX_RUNGS} rungs"
    )

    @model_validator(mode="after")
    def _agrees_with_itself(self) -> Self:
        if self.sensor_count + self.motor_count > STATE_BITS:
            message = f"found {self.motor_count}; expected at most {STATE_BITS} with sensor_count"
            raise MistakeError("motor_count", message)
        for below, above in pairwise(self.levels):
            if above <= below:
                message = f"found level {above} after {below}; expected each above the one before"
                raise MistakeError("rungs", message)
        return self

    @cached_property
    def levels(self) -> tuple[float, ...]:
        return tuple(rung.level for rung in self.rungs)

    @cached_property
    def brain_ids(self) -> tuple[str, ...]:
        """Each depends only on how its brain behaves, so a client may keep a brain for ever."""
        shape = f"{self.sensor_count} {self.motor_count} "
        texts = (shape + r.model_dump_json(include={"skip_chance", "gates"}) for r in self.rungs)
        return tuple(sha256(text.encode()).hexdigest()[:24] for text in texts)

    def place(self, level: float) -> Place:
        """Of the nearest rung. Of two that are as near, the lower."""
        index = min(range(len(self.rungs)), key=lambda n: abs(self.levels[n] - level))
        return Place(index, len(self.rungs), self.rungs[index].name, self.brain_ids[index])
