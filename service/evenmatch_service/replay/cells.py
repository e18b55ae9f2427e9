"""What one cell of a log means. Each reader raises ValueError, saying what would be right."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

from evenmatch_service.engine.limits import MAX_ID_BYTES
from evenmatch_service.game.direction import Condition
from evenmatch_service.game.spreadsheets import is_empty, plain_name, readings
from evenmatch_service.replay.options import RANGE_OPTIONS

# A spreadsheet saves TRUE and FALSE in its user's language.
_TRUE = ["true", "t", "yes", "y", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"]
_FALSE = ["false", "f", "no", "n", "falsch", "faux", "falso", "onwaar"]
_TRUTHS = dict.fromkeys(_TRUE, 1.0) | dict.fromkeys(_FALSE, 0.0)
_RESULTS = (
    _TRUTHS
    | dict.fromkeys(["1", "win", "won", "w"], 1.0)
    | dict.fromkeys(["0", "loss", "lost", "lose", "l"], 0.0)
    | dict.fromkeys(["draw", "drawn", "drew", "d", "tie", "tied"], 0.5)
)
_NO_NAME = re.compile(r"\d[.,]\d|%$|^#|^-?(nan|inf|infinity)$", re.IGNORECASE)
"""A fraction, or a calculation that failed."""


def read_name(cell: str) -> str:
    if len(cell.encode()) > MAX_ID_BYTES:
        raise ValueError(f"expected at most {MAX_ID_BYTES} bytes of UTF-8")
    return plain_name(cell)


def read_required_name(cell: str) -> str:
    if not (name := read_name(cell)):
        raise ValueError("expected a name or an id in every row")
    return name


def read_match(cell: str) -> str:
    """Empty for a player alone."""
    return "" if is_empty(cell) else read_name(cell)


def read_names(cell: str) -> tuple[str, ...]:
    """Of a list such as `ann; bo`, or one as JSON or a database writes it."""
    if is_empty(cell):
        return ()
    if cell[0] + cell[-1] in ("[]", "{}"):
        cell = re.sub("[\"']", "", cell[1:-1])
    return tuple(filter(None, map(read_name, re.split("[,;|]", cell))))


def read_result(cell: str) -> float:
    if re.fullmatch(r"0?[.,]50*", cell):
        return 0.5
    result = _RESULTS.get(re.sub(r"(?<=^[01])[.,]0*$", "", cell.casefold()))
    if result is None:
        raise ValueError(
            "expected 1 or 0, TRUE or FALSE, yes or no, or win, loss or draw. Any other share "
            "of a win goes in a column named score"
        )
    return result


def read_optional_result(cell: str) -> float | None:
    return None if is_empty(cell) else read_result(cell)


def read_condition(condition: Condition, decimal_marks: str, cell: str) -> float | None:
    """In the game's own units. It may be past the range, as it may in a call."""
    if is_empty(cell):
        return None
    if cell.casefold() in _TRUTHS:
        return _TRUTHS[cell.casefold()]
    low, high = sorted(condition.range)
    numbers = {n for mark, n in readings(cell).items() if mark in decimal_marks}
    if cell.endswith("%"):
        if low != 0 or high not in (1, 100):
            raise ValueError(f"expected a number such as {high:g}, with no percent sign")
        numbers = {n / 100 * high for n in numbers}
    fitting = sorted([n for n in numbers if low <= n <= high] or filter(math.isfinite, numbers))
    _check_is_one_number(fitting)
    if not fitting:
        raise ValueError(f"expected a number such as {high:g}, or an empty cell")
    return fitting[0]


def _check_is_one_number(numbers: list[float]) -> None:
    if len(numbers) > 1:
        raise ValueError(
            f"it could be {numbers[0]:g} or {numbers[1]:g}. Give --decimal point or --decimal comma"
        )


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
        _check_is_one_number(fitting)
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
        if self.column == "score":
            expected += ". If the result is in another column, give --column won=HEADING"
        if self.column == "level" and not is_empty(cell) and not _NO_NAME.search(cell):
            expected += ". If these name stages, not strengths, give --column content=level"
        return expected
