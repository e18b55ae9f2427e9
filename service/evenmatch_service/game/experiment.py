"""The [experiment] table of a game file."""

from __future__ import annotations

import math
from typing import Any, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from evenmatch_service.game.direction import Direction, Knob
from evenmatch_service.game.schema import MistakeError, Name, Table
from evenmatch_service.game.traits import check_can_be_whole
from evenmatch_service.game.wording import dotted, flattened, show, suggest

MAX_ARMS = 16
LEAST_SHARE = 0.0001
_OF_THE_WHOLE_GAME = ("ally", "knowledge", "opponent_ladder", "ally_ladder")


class Arm(Direction):
    """A share of the players, and the keys of [director] that differ for them."""

    share: float = Field(ge=0, le=1, description="a share of the players from 0 to 1, such as 0.1")

    @model_validator(mode="before")
    @classmethod
    def _overrides_only_what_can_differ(cls, table: object) -> object:
        for key in _OF_THE_WHOLE_GAME:
            if isinstance(table, dict) and key in table:
                raise MistakeError(key, "found in an arm; expected it under [director], for all")
        return table

    @model_validator(mode="after")
    def _can_be_dealt(self) -> Self:
        if 0 < self.share < LEAST_SHARE:
            raise MistakeError("share", f"found {self.share}; expected 0, or at least 0.0001")
        return self

    @model_serializer(mode="wrap")
    def _with_what_is_given(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """An override is one even at the key's default, which a dump may leave out."""
        given = {key: self.__dict__[key] for key in sorted(self.model_fields_set)}
        return {**given, **dump(self)}

    @property
    def overrides(self) -> str:
        """A line for each key, such as `target_win_rate = 0.8`."""
        given = flattened(self.model_dump(exclude_unset=True))
        return "\n".join(f"{dotted(key)} = {value}" for key, value in given if key != ("share",))

    def check_agreement(self) -> None:
        """An arm is whole only once it is applied."""

    def applied_to(self, usual: Direction) -> Direction:
        """Raises MistakeError."""
        changes = {key: self.__dict__[key] for key in self.model_fields_set - {"share"}}
        for key in changes.keys() & {"knobs", "conditions"}:
            changes[key] = _overridden(key, getattr(usual, key), changes[key])
        direction = usual.model_copy(update=changes)
        direction.check_agreement()
        if "target_win_rate" in changes and direction.pacing:
            message = "has no effect beside pacing; give this arm its own pacing, or pacing = []"
            raise MistakeError("target_win_rate", message)
        for name, condition in direction.conditions.items():
            if condition.range != (usual_range := usual.conditions[name].range):
                message = f"found {condition.range}; expected {usual_range}, as for all players"
                raise MistakeError(("conditions", name, "range"), message)
        return direction


class Experiment(Table):
    name: Name = Field(description='a name, such as "launch"')
    arms: dict[Name, Arm] = Field(
        min_length=2,
        max_length=MAX_ARMS,
        description=f"2 to {MAX_ARMS} arms, such as control = {{ share = 0.1, adapt = false }}",
    )

    @model_validator(mode="after")
    def _shares_add_up(self) -> Self:
        total = math.fsum(self.shares.values())
        if not math.isclose(total, 1, abs_tol=LEAST_SHARE / 2):
            terms = " + ".join(f"{share:g}" for share in self.shares.values())
            message = f"the shares add up to {total:g} ({terms}); expected them to add up to 1"
            raise MistakeError("arms", message)
        return self

    @property
    def shares(self) -> dict[str, float]:
        """The control's comes first."""
        return {name: self.arms[name].share for name in (self.control, *self.arms)}

    @property
    def control(self) -> str:
        """The arm that the others are compared with."""
        named = [name for name in self.arms if name.lower() == "control"]
        as_authored = [name for name, arm in self.arms.items() if not arm.adapt]
        return next(iter(named or as_authored or self.arms))


def _overridden(key: str, usual: dict[str, Table], own: dict[str, Table]) -> dict[str, Table]:
    """A build knows one set of knobs and conditions, so an arm can change them but add none."""
    merged = dict(usual)
    for name, table in own.items():
        if name not in usual:
            message = f"found {show(name)}, which is not in [director]. {suggest(name, usual)}"
            raise MistakeError((key, name), message)
        changes = {field: getattr(table, field) for field in table.model_fields_set}
        merged[name] = usual[name].model_copy(update=changes)
        if isinstance(knob := merged[name], Knob):
            try:
                check_can_be_whole(knob.range, knob.integer)
            except MistakeError as error:
                raise MistakeError((key, name, *error.path), str(error)) from None
    return merged
