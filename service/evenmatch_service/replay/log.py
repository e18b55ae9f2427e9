"""Reads a log's encounters, and explains the first mistake in each of its columns."""

from __future__ import annotations

import math
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from evenmatch_service.game.spreadsheets import is_empty, listing, plain_name
from evenmatch_service.game.wording import show, suggest
from evenmatch_service.replay import cells
from evenmatch_service.replay.errors import LogError
from evenmatch_service.replay.sheet import (
    MAX_FILE_BYTES,
    NUMBER_COLUMNS,
    Layout,
    Sheet,
    read_sheet,
)

MAX_NAMES = {"player": 250_000, "content": 50_000}

_DECIMAL_MARKS = {"point": ".", "comma": ",", None: ".,"}
_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d+")


@dataclass(frozen=True)
class Log:
    """Each list has an entry for each encounter, in file order. Numbers are in [0, 1]."""

    rows: list[int]
    """As a spreadsheet numbers them."""
    players: list[str]
    won: list[bool]
    levels: list[float] | None
    ally_levels: list[float] | None
    contents: list[str] | None
    """An empty name is ordinary content."""
    margins: list[float | None] | None
    notes: list[str]
    """What the user should know about how the file was read."""
    content_spellings: dict[str, str]
    """Each content as the file spells it, which is how the game will, with its name here."""

    def index_of_player(self, player: str) -> int:
        """Of the player's first encounter. Raises LogError."""
        player = plain_name(player)
        if player not in self.players:
            advice = suggest(player, dict.fromkeys(self.players))
            raise LogError(f"--from-player: the log has no player {show(player)}. {advice}")
        return self.players.index(player)

    def index_of_row(self, row: int) -> int:
        """Of the first encounter in that row of the spreadsheet, or below it. Raises LogError."""
        if not 1 <= row <= (last := self.rows[-1]):
            raise LogError(f"--from-row: found {row}; expected 1 to {last}, the log's last row")
        return bisect_left(self.rows, row)


def load_log(
    path: str | Path,
    *,
    headings: Mapping[str, str] | None = None,
    ranges: Mapping[str, tuple[float, float]] | None = None,
    decimal: Literal["point", "comma"] | None = None,
    ragged: bool = False,
    encoding: str = "utf-8",
) -> Log:
    """Reads a CSV file. `headings` and `ranges` are by column. Raises LogError or OSError."""
    _check_ranges(ranges or {})
    layout = Layout(encoding, headings or {}, ragged)
    with Path(path).open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    try:
        return read_log(read_sheet(data, layout), ranges or {}, _DECIMAL_MARKS[decimal])
    except LogError as error:
        mistakes = (f"{path}: {mistake}" for mistake in str(error).split("\n"))
        raise LogError("\n".join(mistakes)) from None


def read_log(sheet: Sheet, ranges: Mapping[str, tuple[float, float]], decimal_marks: str) -> Log:
    """Raises LogError. `ranges` has the numbers that stand for 0 and 1, by column."""
    columns = _filled_columns(sheet)
    readers: dict[str, Callable[[str], object]] = {
        "player": cells.read_required_name,
        "won": cells.read_result,
        "content": cells.read_name if "level" in columns else cells.read_required_name,
    }
    for column in NUMBER_COLUMNS:
        scale = cells.Scale(column, ranges.get(column), decimal_marks)
        readers[column] = scale.read_optional if column == "margin" else scale.read
    for column in ranges:
        _check_range_applies(column, sheet)
    values: dict[str, list[Any]] = {}
    mistakes = []
    for column in columns:
        try:
            values[column] = _read_column(sheet, column, readers[column])
        except LogError as error:
            mistakes.append(str(error))
    if mistakes:
        raise LogError("\n".join(mistakes))
    optional = (values.get(column) for column in ("level", "ally_level", "content", "margin"))
    levels, ally_levels, contents, margins = optional
    players, won, notes = values["player"], values["won"], _notes(sheet, columns)
    for column in MAX_NAMES:
        notes += _lookalike_notes(column, sheet.rows, values.get(column, []))
    spellings = dict(zip(sheet.cells["content"], contents, strict=True)) if contents else {}
    return Log(sheet.rows, players, won, levels, ally_levels, contents, margins, notes, spellings)


def _check_ranges(ranges: Mapping[str, tuple[float, float]]) -> None:
    for column, (low, high) in ranges.items():
        if column not in NUMBER_COLUMNS:
            advice = suggest(column, NUMBER_COLUMNS)
            raise LogError(f"ranges: {show(column)} is no column of numbers. {advice}")
        if low == high or not math.isfinite(high - low):
            raise LogError(
                f"{cells.RANGE_OPTIONS[column]}: found {low:g} and {high:g}; "
                "expected two different, finite numbers"
            )


def _filled_columns(sheet: Sheet) -> list[str]:
    """Leaves out a column with nothing in it, if the log can do without."""
    columns = list(sheet.cells)
    for column, other in (("content", "level"), ("level", "content")):
        if column in columns and other in columns and not any(sheet.cells[column]):
            columns.remove(column)
    for column in ("ally_level", "margin"):
        if column in columns and all(map(is_empty, sheet.cells[column])):
            columns.remove(column)
    return columns


def _check_range_applies(column: str, sheet: Sheet) -> None:
    option = cells.RANGE_OPTIONS[column]
    if column not in sheet.cells:
        raise LogError(f"found no {column} column for {option}; leave the option out")
    firsts: dict[bool, str] = {}
    for row, cell in zip(sheet.rows, sheet.cells[column], strict=True):
        if cell.endswith("%") not in firsts and not is_empty(cell):
            firsts[cell.endswith("%")] = f"{show(cell)} in row {row}"
    if len(firsts) > 1:
        raise LogError(
            f"column {column}: found {' and '.join(firsts.values())}; with {option}, expected "
            "percentages in every row or in none"
        )


def _read_column(sheet: Sheet, column: str, read: Callable[[str], object]) -> list[object]:
    known: dict[str, object] = {}
    limit = MAX_NAMES.get(column, len(sheet.rows))
    for row, cell in zip(sheet.rows, sheet.cells[column], strict=True):
        if cell not in known:
            try:
                if len(known) == limit:
                    raise ValueError(f"expected at most {limit:,} different ones in a log")
                known[cell] = read(cell)
            except ValueError as error:
                found = show(cell) if cell else "an empty cell"
                raise LogError(f"row {row}, column {column}: found {found}; {error}") from None
    return [known[cell] for cell in sheet.cells[column]]


def _notes(sheet: Sheet, columns: list[str]) -> list[str]:
    notes = []
    if ignored := sheet.ignored + [column for column in sheet.cells if column not in columns]:
        notes.append(f"Columns not used: {listing(ignored)}")
    if rounded := next(filter(_ROUNDED_ID.fullmatch, sheet.cells["player"]), None):
        row = sheet.rows[sheet.cells["player"].index(rounded)]
        notes.append(
            f"Row {row} has the player {show(rounded)}. A spreadsheet seems to have rounded long "
            "ids, which merges players. Export them as text."
        )
    return notes


def _lookalike_notes(column: str, rows: list[int], names: list[str]) -> list[str]:
    """These stay apart, since ids such as base64 may differ only by case."""
    firsts: dict[str, str] = {}
    for name in dict.fromkeys(names):
        folded = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
        if (first := firsts.setdefault(folded, name)) != name:
            both = (f"{show(each)} in row {rows[names.index(each)]}" for each in (first, name))
            return [
                f"{' and '.join(both)} differ only by case, spacing or width, and count as two "
                f"{column}s, as do any others like them. If they are one, spell them alike."
            ]
    return []
