"""What every table of a user's file has in common.

A field's description is what a mistake in it is told to expect.
"""

from __future__ import annotations

import unicodedata
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from evenmatch_service.game.wording import show

MAX_NAME_LENGTH = 64
MAX_KEYS = 1000
MAX_MAGNITUDE = 1e15
"""Whole numbers this large are still exact as doubles, and no product of two can overflow."""


class MistakeError(ValueError):
    """A mistake in a key below the table that is being checked."""

    def __init__(self, key: str | tuple[str, ...], message: str) -> None:
        super().__init__(message)
        self.path = (key,) if isinstance(key, str) else key


def _check_name(name: str) -> str:
    # Not `isprintable`, which refuses the joiners that Persian and emoji are written with.
    has_controls = any(unicodedata.category(character) == "Cc" for character in name)
    if has_controls or not 0 < len(name) <= MAX_NAME_LENGTH or name != name.strip():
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

    @model_validator(mode="before")
    @classmethod
    def _is_small_enough_to_check(cls, table: object) -> object:
        """pydantic makes an error of every wrong entry before it counts a table's entries."""
        if isinstance(table, dict):
            if len(table) > MAX_KEYS:
                raise ValueError(f"found {len(table)} keys; expected {', '.join(cls.model_fields)}")
            for key, field in cls.model_fields.items():
                if isinstance(entries := table.get(key), dict | list) and len(entries) > MAX_KEYS:
                    message = f"found {len(entries)} entries; expected {field.description}"
                    raise MistakeError(key, message)
        return table
