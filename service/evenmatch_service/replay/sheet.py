"""Finds the table in a CSV file as spreadsheets save it, and gives its columns as text."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from evenmatch_service.game.spreadsheets import (
    MAX_HEADER_ROW,
    SheetError,
    Spreadsheet,
    check_is_no_workbook,
    listing,
    plain_heading,
)
from evenmatch_service.game.wording import show, suggest
from evenmatch_service.replay.errors import LogError

MAX_FILE_BYTES = 128 << 20
MAX_ROWS = 1_000_000
NUMBER_COLUMNS = ("level", "ally_level", "margin", "score")
PARTY_COLUMNS = ("match", "teammates")
"""Read only when the user names them: a match may as well be a count, or hold both sides."""
COLUMNS = ("player", "won", "content", *NUMBER_COLUMNS, *PARTY_COLUMNS)

_STAND_INS = {"won": "score", "level": "content"}
_ALIASES = {"opponentlevel": "level"}
_PLAYER_HEADING = re.compile(r"(player|user|account)(id|name)?|uid")
_NEEDED = "player, won or score, and level or content"


@dataclass(frozen=True)
class Layout:
    """What the user has said about a file, where it could be read in more than one way."""

    encoding: str = "utf-8"
    headings: Mapping[str, str] = field(default_factory=dict)
    """By column. `NAME#2` is the second heading of that name, and "" leaves the column out."""
    ragged: bool = False
    conditions: Collection[str] = ()
    """The names of the game's."""

    @property
    def columns(self) -> list[str]:
        return [*COLUMNS, *map(condition_column, self.conditions)]

    def __post_init__(self) -> None:
        for column in self.headings:
            if column not in self.columns:
                advice = suggest(column, self.columns)
                raise LogError(f"--column: {show(column)} is no column of a log. {advice}")


@dataclass(frozen=True)
class Sheet:
    rows: list[int]
    """The number that a spreadsheet shows beside each row that has an encounter."""
    cells: dict[str, list[str]]
    """For each of the layout's columns that the file has, a cell for each of `rows`."""
    ignored: list[str]
    """The other headings."""


def condition_column(name: str) -> str:
    return f"conditions.{name}" if name in COLUMNS else name


def read_sheet(data: bytes, layout: Layout) -> Sheet:
    """Raises LogError."""
    try:
        return _read(Spreadsheet(_decode(data, layout.encoding)), layout)
    except SheetError as error:
        raise LogError(str(error)) from None


def _read(spreadsheet: Spreadsheet, layout: Layout) -> Sheet:
    delimiter, header_row, header = _find_header(spreadsheet, layout)
    indices = _indices(header_row, header, layout)
    ignored = [cell for index, cell in enumerate(header) if cell and index not in indices.values()]
    sheet = Sheet([], {column: [] for column in indices}, ignored)
    last_heading = max(index for index, cell in enumerate(header) if cell)
    # An unquoted 0,5 between commas is two cells.
    numbers = [c for c in NUMBER_COLUMNS if c != "score" or "won" not in indices]
    numbers += map(condition_column, layout.conditions)
    splittable = [indices[c] for c in numbers if c in indices and delimiter == ","]
    for row, cells in spreadsheet.rows_under(header_row, delimiter):
        if row > header_row + MAX_ROWS:
            raise LogError(f"has more than the limit of {MAX_ROWS:,} rows; replay a part of it")
        if not any(cells) or cells == header:  # Exports that were joined repeat their header.
            continue
        if len(cells) != len(header) and not layout.ragged:
            _check_width(row, cells, len(header), last_heading, splittable)
        sheet.rows.append(row)
        for column, index in indices.items():
            sheet.cells[column].append(cells[index] if index < len(cells) else "")
    if not sheet.rows:
        raise LogError(f"found nothing under the header in row {header_row}; expected rounds")
    return sheet


def _decode(data: bytes, encoding: str) -> str:
    check_is_no_workbook(data)
    if len(data) > MAX_FILE_BYTES:
        raise LogError(f"is larger than the limit of {MAX_FILE_BYTES:,} bytes; replay a part of it")
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = len((data[: error.start] + b".").splitlines())
        raise LogError(
            f'line {line} is not {encoding} text. Save the file as "CSV UTF-8", or name its '
            "encoding, such as --encoding cp1252 or --encoding utf-16"
        ) from None
    except (LookupError, ValueError):
        raise LogError(
            f"--encoding: found {show(encoding)}; expected a name such as cp1252 or utf-16"
        ) from None


def _find_header(sheet: Spreadsheet, layout: Layout) -> tuple[str, int, list[str]]:
    """The delimiter, number and cells of the first row that names the columns which are needed."""
    candidates, columns, headings = [], layout.columns, layout.headings
    for delimiter, row, cells in sheet.possible_headers():
        found = _matches(cells, layout)
        missing = [c for c in columns if c not in found and _is_needed(c, found, headings)]
        if not missing:
            return delimiter, row, cells
        rank = (len(missing), len(cells) < 2, row, -len(cells))
        candidates.append((rank, row, missing[0], cells))
    if not candidates:
        raise LogError(f"found no header; expected a row that names {_NEEDED}")
    _, row, column, cells = min(candidates)
    if wanted := headings.get(column):
        raise LogError(f"row {row}: found {listing(cells)}; expected {show(wanted)}, from --column")
    advice = f"If {column} has another heading, give --column {column}=HEADING"
    likely = [cell for cell in cells if _PLAYER_HEADING.fullmatch(_plain(cell))]
    if column == "player" and likely:
        choice = f"player={likely[0]}"
        choice = choice if likely[0].isidentifier() else show(choice)
        advice = f"If {show(likely[0])} is the player, give --column {choice}"
    raise LogError(
        f"row {row}: found {listing(cells)}; expected a header that names {_NEEDED}, within "
        f"{MAX_HEADER_ROW} rows. {advice}"
    )


def _is_needed(column: str, found: Mapping[str, object], headings: Mapping[str, str]) -> bool:
    if column == "player" or headings.get(column):
        return True
    return column in _STAND_INS and _STAND_INS[column] not in found


def _matches(cells: Sequence[str], layout: Layout) -> dict[str, list[int]]:
    """The indices that each column could have. An index that the user gave to one is no other's."""
    indices: dict[str, list[int]] = {}
    for index, cell in enumerate(cells):
        indices.setdefault(_plain(cell), []).append(index)
    found = {}
    for column, heading in layout.headings.items():
        if nth := re.fullmatch(r"(.+)#([1-9]\d{0,5})", heading):
            found[column] = indices.get(_plain(nth[1]), [])[int(nth[2]) - 1 : int(nth[2])]
        else:
            found[column] = indices.get(_plain(heading), []) if heading else []
    taken = {index for chosen in found.values() for index in chosen}
    for column in layout.columns:
        free = [i for i in indices.get(_plain(column), []) if i not in taken]
        found.setdefault(column, [] if column in PARTY_COLUMNS else free)
    if found["won"] and len(found["score"]) > 1 and "score" not in layout.headings:
        found["score"] = []  # Such as each side's points.
    return {column: found[column] for column in layout.columns if found[column]}


def _plain(heading: str) -> str:
    plain = plain_heading(heading)
    return _ALIASES.get(plain, plain)


def _indices(row: int, header: Sequence[str], layout: Layout) -> dict[str, int]:
    found = _matches(header, layout)
    for column, indices in found.items():
        if len(indices) > 1:
            name = layout.headings.get(column, column)
            raise LogError(
                f"row {row}: found {len(indices)} columns for {column}, "
                f"{listing([header[index] for index in indices])}; expected one. Choose with "
                f"--column {show(f'{column}={name}#1')} or --column {show(f'{column}={name}#2')}"
            )
    return {column: indices[0] for column, indices in found.items()}


def _check_width(
    row: int, cells: Sequence[str], width: int, last_heading: int, splittable: Sequence[int]
) -> None:
    """Allows only empty cells, or cells with no heading, to be extra or missing at the end."""
    problem = f"row {row}: found {len(cells)} cell{'s' * (len(cells) != 1)}, {listing(cells)}"
    problem += f"; expected {width}, as in the header."
    if len(cells) < width:
        if len(cells) <= last_heading:
            raise LogError(f"{problem} If the missing ones are the last, and empty, give --ragged")
    elif any(cells[width:]) or any(
        re.fullmatch(r"\d+,\d+ ?%?", f"{cells[index]},{cells[index + 1]}") for index in splittable
    ):
        raise LogError(
            f'{problem} A cell that holds the delimiter needs quotes, as in "0,5". '
            "If the extra ones are the last, and can be ignored, give --ragged"
        )
