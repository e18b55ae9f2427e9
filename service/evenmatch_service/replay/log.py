"""Reads a log's encounters, and explains the first mistake in each of its columns."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

from evenmatch_service.game.direction import Condition
from evenmatch_service.game.spreadsheets import is_empty, plain_name
from evenmatch_service.game.wording import show, suggest
from evenmatch_service.replay import cells
from evenmatch_service.replay.errors import LogError
from evenmatch_service.replay.notes import notes_on
from evenmatch_service.replay.options import RANGE_OPTIONS
from evenmatch_service.replay.parties import Party, gather_parties
from evenmatch_service.replay.sheet import (
    MAX_FILE_BYTES,
    NUMBER_COLUMNS,
    Layout,
    Sheet,
    condition_column,
    read_sheet,
)

MAX_NAMES = {"player": 250_000, "content": 50_000}

_DECIMAL_MARKS = {"point": ".", "comma": ",", None: ".,"}


@dataclass(frozen=True)
class Log:
    """Each list has an entry for each encounter, in file order. Numbers are in [0, 1]."""

    rows: list[int]
    """As a spreadsheet numbers them."""
    players: list[str]
    """Of a party, the member in its first row."""
    won: list[float]
    """1 for a win, 0 for a loss, or a score."""
    levels: list[float] | None
    ally_levels: list[float] | None
    contents: list[str] | None
    """An empty name is ordinary content."""
    margins: list[float | None] | None
    notes: list[str]
    """What the user should know about how the file was read."""
    content_spellings: dict[str, str]
    """Each content as the file spells it, which is how the game will, with its name here."""
    teammates: list[tuple[str, ...]] | None = None
    conditions: Mapping[str, Condition] = field(default_factory=dict)
    """Those of the game that the log has."""
    condition_values: Mapping[str, list[float | None]] = field(default_factory=dict)
    """By name, in the game's own units. Of a party, the mean of its rows."""

    @property
    def parties(self) -> list[tuple[str, ...]]:
        """A player alone is a party of one."""
        teammates = self.teammates or [()] * len(self.players)
        return [(player, *others) for player, others in zip(self.players, teammates, strict=True)]

    @property
    def has_scores(self) -> bool:
        return any(0 < won < 1 for won in self.won)

    def index_of_player(self, player: str) -> int:
        """Of the player's first encounter. Raises LogError."""
        player, parties = plain_name(player), self.parties
        for index, members in enumerate(parties):
            if player in members:
                return index
        advice = suggest(player, dict.fromkeys(chain.from_iterable(parties)))
        raise LogError(f"--from-player: the log has no player {show(player)}. {advice}")

    def index_of_row(self, row: int) -> int:
        """Of the first encounter in that row of the spreadsheet, or below it. Raises LogError."""
        if not 1 <= row <= (last := self.rows[-1]):
            raise LogError(f"--from-row: found {row}; expected 1 to {last}, the log's last round")
        return bisect_left(self.rows, row)


def load_log(
    path: str | Path,
    *,
    headings: Mapping[str, str] | None = None,
    ranges: Mapping[str, tuple[float, float]] | None = None,
    decimal: Literal["point", "comma"] | None = None,
    ragged: bool = False,
    encoding: str = "utf-8",
    conditions: Mapping[str, Condition] = {},
) -> Log:
    """Reads a CSV file. `headings` and `ranges` are by column. Raises LogError or OSError."""
    _check_ranges(ranges or {})
    layout = Layout(encoding, headings or {}, ragged, conditions)
    with Path(path).open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    try:
        return read_log(read_sheet(data, layout), ranges or {}, _DECIMAL_MARKS[decimal], conditions)
    except LogError as error:
        mistakes = (f"{path}: {mistake}" for mistake in str(error).split("\n"))
        raise LogError("\n".join(mistakes)) from None


def read_log(
    sheet: Sheet,
    ranges: Mapping[str, tuple[float, float]],
    decimal_marks: str,
    conditions: Mapping[str, Condition] = {},
) -> Log:
    """Raises LogError. `ranges` has the numbers that stand for 0 and 1, by column."""
    for column in ranges:
        _check_range_applies(column, sheet)
    columns = _filled_columns(sheet, conditions)
    values = _read_columns(sheet, _readers(columns, ranges, decimal_marks, conditions))
    notes = notes_on(sheet, values, conditions)
    if "score" in values:
        values["won"] = _results(sheet, values)
    names = values.get("content")
    spellings = dict(zip(sheet.cells["content"], names, strict=True)) if names else {}
    rows, teammates = sheet.rows, None
    logged = {name: each for name, each in conditions.items() if condition_column(name) in values}
    if "match" in values or "teammates" in values:
        parties = gather_parties(sheet, values)
        _check_member_count(parties)
        rows = [rows[party.indices[0]] for party in parties]
        teammates = [party.members[1:] for party in parties]
        values = _by_party(values, parties, ["margin", *map(condition_column, logged)])
    optional = (values.get(column) for column in ("level", "ally_level", "content", "margin"))
    levels, ally_levels, contents, margins = optional
    return Log(
        *(rows, values["player"], values["won"], levels, ally_levels, contents, margins),
        *(notes, spellings, teammates, logged),
        {name: values[condition_column(name)] for name in logged},
    )


def _readers(
    columns: Sequence[str],
    ranges: Mapping[str, tuple[float, float]],
    decimal_marks: str,
    conditions: Mapping[str, Condition],
) -> dict[str, Callable[[str], object]]:
    readers: dict[str, Callable[[str], object]] = {
        "player": cells.read_required_name,
        "won": cells.read_optional_result if "score" in columns else cells.read_result,
        "content": cells.read_name if "level" in columns else cells.read_required_name,
        "match": cells.read_match,
        "teammates": cells.read_names,
    }
    for column in NUMBER_COLUMNS:
        scale = cells.Scale(column, ranges.get(column), decimal_marks)
        is_optional = column == "margin" or (column == "score" and "won" in columns)
        readers[column] = scale.read_optional if is_optional else scale.read
    for name, condition in conditions.items():
        readers[condition_column(name)] = partial(cells.read_condition, condition, decimal_marks)
    return {column: readers[column] for column in columns}


def _read_columns(
    sheet: Sheet, readers: Mapping[str, Callable[[str], object]]
) -> dict[str, list[Any]]:
    values, mistakes = {}, []
    for column, read in readers.items():
        try:
            values[column] = _read_column(sheet, column, read)
        except LogError as error:
            mistakes.append(str(error))
    if "score" in readers and "won" in readers and "score" not in values:
        row = next(r for r, c in zip(sheet.rows, sheet.cells["won"], strict=True) if is_empty(c))
        mistakes.append(f"row {row}, column won: found no result, which is why score is read")
    if mistakes:
        raise LogError("\n".join(mistakes))
    return values


def _results(sheet: Sheet, values: Mapping[str, list[Any]]) -> list[float]:
    """A row's score stands in where it has no other result."""
    pairs = zip(values.get("won", values["score"]), values["score"], strict=True)
    results = [score if won is None else won for won, score in pairs]
    if None in results:
        row = sheet.rows[results.index(None)]
        raise LogError(f"row {row}, column won: found no result; expected one here, or a score")
    return results


def _check_member_count(parties: Sequence[Party]) -> None:
    if len({name for party in parties for name in party.members}) > (limit := MAX_NAMES["player"]):
        raise LogError(f"column teammates: expected at most {limit:,} different players in a log")


def _by_party(
    values: Mapping[str, list[Any]], parties: Sequence[Party], averaged: Sequence[str]
) -> dict[str, list[Any]]:
    """The first row speaks for a party, except in the columns where members may differ."""

    def of(party: Party, column: str) -> object:
        given = [value for i in party.indices if (value := values[column][i]) is not None]
        if not given:
            return None
        return fmean(given) if column in averaged and len(set(given)) > 1 else given[0]

    return {column: [of(party, column) for party in parties] for column in values}


def _check_ranges(ranges: Mapping[str, tuple[float, float]]) -> None:
    for column, (low, high) in ranges.items():
        if column not in NUMBER_COLUMNS:
            advice = suggest(column, NUMBER_COLUMNS)
            raise LogError(f"ranges: {show(column)} is no column of numbers. {advice}")
        if low == high or not math.isfinite(high - low):
            raise LogError(
                f"{RANGE_OPTIONS[column]}: found {low:g} and {high:g}; "
                "expected two different, finite numbers"
            )


def _filled_columns(sheet: Sheet, conditions: Mapping[str, Condition]) -> list[str]:
    """Leaves out a column with nothing in it, if the log can do without."""
    columns = list(sheet.cells)
    for column, other in (("content", "level"), ("level", "content")):
        if column in columns and other in columns and not any(sheet.cells[column]):
            columns.remove(column)
    for column in ("ally_level", "margin", *map(condition_column, conditions)):
        if column in columns and all(map(is_empty, sheet.cells[column])):
            columns.remove(column)
    # Beside a result in every row, a score may be anything, such as points.
    if "score" in columns and "won" in columns and not any(map(is_empty, sheet.cells["won"])):
        columns.remove("score")
    return columns


def _check_range_applies(column: str, sheet: Sheet) -> None:
    option = RANGE_OPTIONS[column]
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
