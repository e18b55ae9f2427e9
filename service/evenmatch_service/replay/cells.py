"""What one cell of a log means. Each reader raises ValueError, saying what would be right."""

from __future__ import annotations

import re
from dataclasses import dataclass

from evenmatch_service.engine.limits import MAX_ID_BYTES
from evenmatch_service.game.spreadsheets import is_empty, plain_name, readings

# A spreadsheet saves TRUE and FALSE in its user's language.
_WINS = "1|true|t|yes|y|win|won|w|wahr|vrai|verdadero|verdadeiro|vero|waar"
_LOSSES = "0|false|f|no|n|loss|lost|lose|l|falsch|faux|falso|onwaar"
_RESULTS = dict.fromkeys(_WINS.split("|"), True) | dict.fromkeys(_LOSSES.split("|"), False)
_NO_NAME = re.compile(r"\d[.,]\d|%$|^#|^-?(nan|inf|infinity)$", re.IGNORECASE)
"""A fraction, or a calculation that failed."""
RANGE_OPTIONS = {"level": "--level-range", "ally_level": "--ally-range", "margin": "--margin-range"}


def read_name(cell: str) -> str:
    if len(cell.encode()) > MAX_ID_BYTES:
        raise ValueError(f"expected at most {MAX_ID_BYTES} bytes of UTF-8")
    return plain_name(cell)


def read_required_name(cell: str) -> str:
    if not (name := read_name(cell)):
        raise ValueError("expected a name or an id in every row")
    return name


def read_result(cell: str) -> bool:
    result = _RESULTS.get(re.sub(r"(?<=^[01])[.,]0*$", "", cell.casefold()))
    if result is None:
        raise ValueError("expected 1 or 0, TRUE or FALSE, yes or no, or win or loss")
    return result


@dataclass(frozen=True)
class Scale:
    """Reads one column's numbers as fractions."""

    column: str
    ends: tuple[float, float] | None
    """The numbers, as the cells show them, that stand for 0 and 1. So 50 and 150 suit "80%"."""
    decimal_marks: str

    def read(self, cell: str) -> float:
        low, high = self.ends or (0, 100 if cell.endswith("%") else 1)
        numbers = {n for mark, n in readings(cell).items() if mark in self.decimal_marks}
        fitting = sorted(n for n in numbers if min(low, high) <= n <= max(low, high))
        if len(fitting) > 1:
            raise ValueError(
                f"it could be {fitting[0]:g} or {fitting[1]:g}. "
                "Give --decimal point or --decimal comma"
            )
        if not fitting:
            raise ValueError(self._expectation(cell, numbers))
        return (fitting[0] - low) / (high - low)

    def read_optional(self, cell: str) -> float | None:
        return None if is_empty(cell) else self.read(cell)

    def _expectation(self, cell: str, numbers: set[float]) -> str:
        option = RANGE_OPTIONS[self.column]
        if self.ends:
            return f"expected a number from {self.ends[0]:g} to {self.ends[1]:g}, as {option} says"
        expected = "expected a number from 0 to 1, or from 0% to 100%"
        if self.column == "margin" and numbers and max(numbers) < 0:
            return f"{expected}: how decisive the round was, with no sign for a loss"
        if numbers:
            expected += f". For another scale, give {option} LOW HIGH"
        if self.column == "level" and not is_empty(cell) and not _NO_NAME.search(cell):
            expected += ". If these name stages, not strengths, give --column content=level"
        return expected
