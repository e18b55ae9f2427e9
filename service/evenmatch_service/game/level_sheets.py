"""A level sheet: a CSV file with a row for each content. See docs/reference/game-file.md."""

from __future__ import annotations

import json
import math
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

from evenmatch_service.game.contents import CONTENT_NAME, ContentKnob, ContentPlan, is_content_name
from evenmatch_service.game.direction import Knob
from evenmatch_service.game.schema import MAX_MAGNITUDE
from evenmatch_service.game.sheet_columns import NAME, TARGET, Header, Meaning, Slot, find_header
from evenmatch_service.game.spreadsheets import (
    SheetError,
    Spreadsheet,
    check_is_no_workbook,
    is_empty,
    plain_name,
    readings,
)
from evenmatch_service.game.traits import can_be_whole
from evenmatch_service.game.wording import show

MAX_SHEET_BYTES = 8 << 20
MAX_SHEET_ROWS = 10_000
_LAST_ROW = 100_000
"""Blank rows do not count toward the limit, but take time to read."""

Rows = Mapping[int, Sequence[str]]
"""By their numbers. Each has a cell under every heading."""


@dataclass(frozen=True, eq=False)
class LevelSheet(Mapping[str, ContentPlan]):
    """Holds columns of bare numbers, which take far less time and memory than plans."""

    indices: dict[str, int]
    """By content, in the sheet's order. A row with no number, such as a title, is left out."""
    targets: Sequence[float]
    ranges: Mapping[str, tuple[Sequence[float], Sequence[float]]]
    """By knob, the numbers at level 0 and at level 1. Here and in `targets`, NaN is blank."""

    def __getitem__(self, content: str) -> ContentPlan:
        index = self.indices[plain_name(content)]
        knobs = {
            name: ContentKnob(range=[first[index], second[index]])
            for name, (first, second) in self.ranges.items()
            if not math.isnan(first[index])
        }
        target = self.targets[index]
        return ContentPlan(target_win_rate=None if math.isnan(target) else target, knobs=knobs)

    def __contains__(self, content: object) -> bool:
        return isinstance(content, str) and plain_name(content) in self.indices

    def __iter__(self) -> Iterator[str]:
        return iter(self.indices)

    def __len__(self) -> int:
        return len(self.indices)

    def target_of(self, content: str) -> float | None:
        """Far quicker than making the content's plan."""
        index = self.indices.get(plain_name(content))
        return None if index is None or math.isnan(self.targets[index]) else self.targets[index]

    def columns(self) -> list[object]:
        """All that it says, for JSON, however the file was spelled."""
        ranges = {name: list(map(list, self.ranges[name])) for name in sorted(self.ranges)}
        return [self.indices, list(self.targets), ranges]


def read_level_sheet(data: bytes, knobs: Mapping[str, Knob]) -> LevelSheet:
    """`knobs` are the director's. Raises SheetError, with each column's first mistake."""
    sheet = Spreadsheet(_decode(data))
    header = find_header(sheet, knobs)
    rows = _rows(sheet, header)
    marks, mistakes = _decimal_marks(header, rows), list[str]()
    indices = _names(header, rows, mistakes)
    column = partial(_column, header, rows, mistakes)
    is_percent = TARGET in header.columns and _says_percent(header.headings[header.columns[TARGET]])
    targets = column(TARGET, partial(_target, marks, is_percent))
    ranges = {}
    for name in dict.fromkeys(each.knob for each in header.columns if isinstance(each, Slot)):
        # Between commas, 1.125 is a fraction, unless the knob is whole and could mean 1125.
        usual = "." if header.delimiter == "," and not knobs[name].integer else ""
        read = partial(_knob_end, marks or usual)
        ranges[name] = column(Slot(name, 0), read), column(Slot(name, 1), read)
    mistakes = mistakes or [
        mistake
        for name, ends in ranges.items()
        for mistake in _complete(name, knobs[name], ends, header, rows)
    ]
    if mistakes:
        raise SheetError("\n".join(dict.fromkeys(mistakes)))
    columns = [targets, *(first for first, _ in ranges.values())]
    filled = {name: n for name, n in indices.items() if not all(math.isnan(c[n]) for c in columns)}
    return LevelSheet(filled, targets, ranges)


def _decode(data: bytes) -> str:
    check_is_no_workbook(data)
    if len(data) > MAX_SHEET_BYTES:
        raise SheetError(f"is larger than the limit of {MAX_SHEET_BYTES:,} bytes")
    try:
        return data.decode(json.detect_encoding(data))  # As for every file that a game names.
    except UnicodeDecodeError as error:
        line = len((data[: error.start] + b".").splitlines())
        raise SheetError(f'line {line} is not UTF-8 text. Save the file as "CSV UTF-8"') from None


def _rows(sheet: Spreadsheet, header: Header) -> Rows:
    """Those that have a name or a number."""
    rows: dict[int, list[str]] = {}
    headings, lengths = header.headings, {}
    margin = next(index for index, heading in enumerate(headings) if heading)
    for row, cells in sheet.rows_under(header.row, header.delimiter):
        if row > _LAST_ROW:
            raise SheetError(f"row {row}: is past the limit of {_LAST_ROW:,} rows, blank or not")
        if not any(cells) or cells == headings:  # Sheets that were joined repeat their header.
            continue
        for index, cell in enumerate(cells[margin:], margin):
            if cell and (index >= len(headings) or not headings[index]):
                raise _stray(header, row, index, f"found {show(cell)} under no heading")
        padded = cells + [""] * (len(headings) - len(cells))
        if any(padded[index] for index in header.columns.values()):
            rows[row], lengths[row] = padded, len(cells)
        if len(rows) > MAX_SHEET_ROWS:
            raise SheetError(f"row {row}: is past the limit of {MAX_SHEET_ROWS:,} contents")
    if not rows:
        raise SheetError(f"found nothing under the header in row {header.row}; expected contents")
    # An unquoted 1,5 is two cells, and pushes a blank one off the end.
    width = max(len(headings), min(lengths.values()))
    for row, length in lengths.items():
        if length > width and header.delimiter == ",":
            raise _stray(header, row, width, f"found {length} cells in a sheet of {width} columns")
    return rows


def _stray(header: Header, row: int, index: int, found: str) -> SheetError:
    return SheetError(
        f"{header.place(row, index)}: {found}; expected a heading over each cell, such as notes. "
        f'A cell that holds the delimiter needs quotes, as in "0{header.delimiter}5"'
    )


def _names(header: Header, rows: Rows, mistakes: list[str]) -> dict[str, int]:
    column, numbers = header.columns[NAME], list(rows)
    indices: dict[str, int] = {}
    for index, (row, cells) in enumerate(rows.items()):
        name = plain_name(cells[column])
        if not is_content_name(name):
            problem = f"found {show(name) if name else 'an empty cell'}; expected {CONTENT_NAME}"
        elif (first := indices.setdefault(name, index)) != index:
            problem = f"found {show(name)}, as in row {numbers[first]}; expected each content once"
        elif row == numbers[-1] and name.casefold() in ("total", "totals", "grand total"):
            problem = (
                f"found {show(name)} in the last row; expected a content. Delete a row of sums"
            )
        else:
            continue
        mistakes.append(f"{header.place(row, column)}: {problem}")
        break
    return indices


def _column(
    header: Header, rows: Rows, mistakes: list[str], meaning: Meaning, read: Callable[[str], float]
) -> array[float]:
    numbers, read = array("d", [math.nan]) * len(rows), cache(read)
    if (column := header.columns.get(meaning)) is None:
        return numbers
    for index, (row, cells) in enumerate(rows.items()):
        try:
            if not is_empty(cells[column]):
                numbers[index] = read(cells[column])
        except ValueError as error:
            mistakes.append(f"{header.place(row, column)}: found {show(cells[column])}; {error}")
            break
    return numbers


def _decimal_marks(header: Header, rows: Rows) -> str:
    """Those of the sheet's numbers that can be read in only one way, such as 0.3."""
    indices = [index for meaning, index in header.columns.items() if meaning != NAME]
    marks = ""
    for cell in {cells[index] for cells in rows.values() for index in indices}:
        for mark in ".,":
            if mark not in marks and mark in cell and list(readings(cell)) == [mark]:
                marks += mark
    return marks


def _number(marks: str, cell: str) -> float | None:
    """As a spreadsheet holds it, so that 30% is 0.3. None if it is no number.

    `marks` settle a cell that has two readings.
    """
    by_mark = readings(cell)
    likely = {by_mark[mark] for mark in marks if mark in by_mark}
    numbers = sorted(likely or set(by_mark.values()), key=abs)
    if len(numbers) > 1:
        first, second = (f"{number:.15g}" for number in numbers)
        raise ValueError(f"it could be {first} or {second}. Write {numbers[0]:.4f} or {second}")
    if not numbers:
        return None
    return float(f"{numbers[0] / 100:.15g}") if cell.endswith("%") else numbers[0]


def _says_percent(heading: str) -> bool:
    return any(word in heading.casefold() for word in ("%", "percent", "pct"))


def _target(marks: str, is_percent: bool, cell: str) -> float:
    rate = _number(marks, cell)
    if is_percent and rate is not None and not cell.endswith("%"):
        if 0 < rate <= 1:
            raise ValueError(f"it could be {rate:g}% or {rate * 100:g}%. Write the % sign")
        rate = _number(marks, f"{cell}%")
    if rate is None or not 0 < rate < 1:
        raise ValueError("expected a rate above 0 and below 1, such as 0.3 or 30%")
    return rate


def _knob_end(marks: str, cell: str) -> float:
    number = _number(marks, cell)
    if number is None or abs(number) > MAX_MAGNITUDE:
        raise ValueError("expected one number within ±1e15, or a blank for the game's own")
    return number


def _complete(
    name: str, knob: Knob, ends: tuple[array[float], array[float]], header: Header, rows: Rows
) -> list[str]:
    """Gives a range with one blank end the game's own there. Returns the first mistake."""
    first, second = ends
    for index, row in enumerate(rows):
        blanks = math.isnan(first[index]), math.isnan(second[index])
        if all(blanks):
            continue
        if any(blanks):
            level = blanks.index(True)
            ends[level][index] = knob.range[level]
        if knob.integer and not can_be_whole([first[index], second[index]]):
            place = header.place(row, header.columns[Slot(name, blanks.index(False))])
            found = f"found {first[index]:.15g} to {second[index]:.15g} for an integer"
            return [f"{place}: {found}; expected a whole number in the range"]
    return []
