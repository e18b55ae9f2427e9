"""Finds the table in a CSV file as spreadsheets save it, and gives its columns as text."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from evenmatch_service.game.wording import show, suggest
from evenmatch_service.replay.errors import LogError

MAX_FILE_BYTES = 128 << 20
MAX_ROWS = 1_000_000
MAX_HEADER_ROW = 100
MAX_COLUMNS = 16_384
NUMBER_COLUMNS = ("level", "ally_level", "margin")
COLUMNS = ("player", "won", "content", *NUMBER_COLUMNS)

_DELIMITERS = ",;\t|"
_SEP_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t ]*(?:\r\n?|\n)', re.IGNORECASE)
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ALIASES = {"opponentlevel": "level"}
_PLAYER_HEADING = re.compile(r"(player|user|account)(id|name)?|uid")
_NEEDED = "player, won, and level or content"
_MOST_LISTED = 12


class _QuotingError(LogError):
    """What reading with the wrong delimiter may also give."""


@dataclass(frozen=True)
class Layout:
    """What the user has said about a file, where it could be read in more than one way."""

    encoding: str = "utf-8"
    headings: Mapping[str, str] = field(default_factory=dict)
    """By column. `NAME#2` is the second heading of that name, and "" leaves the column out."""
    ragged: bool = False

    def __post_init__(self) -> None:
        for column in self.headings:
            if column not in COLUMNS:
                advice = suggest(column, COLUMNS)
                raise LogError(f"--column: {show(column)} is no column of a log. {advice}")


@dataclass(frozen=True)
class Sheet:
    rows: list[int]
    """The number that a spreadsheet shows beside each row that has an encounter."""
    cells: dict[str, list[str]]
    """For each of `COLUMNS` that the file has, a cell for each of `rows`."""
    ignored: list[str]
    """The other headings."""


def read_sheet(data: bytes, layout: Layout) -> Sheet:
    """Raises LogError."""
    text = _decode(data, layout.encoding)
    delimiters = _DELIMITERS
    if sep := _SEP_LINE.match(text):  # Excel neither shows nor numbers this line.
        text, delimiters = text[sep.end() :], sep[1]
    lines = io.StringIO(text, newline="")
    delimiter, header_row, header = _find_header(lines, delimiters, layout.headings)
    indices = _indices(header_row, header, layout.headings)
    ignored = [cell for index, cell in enumerate(header) if cell and index not in indices.values()]
    sheet = Sheet([], {column: [] for column in indices}, ignored)
    last_heading = max(index for index, cell in enumerate(header) if cell)
    # An unquoted 0,5 between commas is two cells.
    splittable = [indices[c] for c in NUMBER_COLUMNS if c in indices and delimiter == ","]
    for row, cells in islice(_rows(lines, delimiter, strict=True), header_row, None):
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


def listing(names: Sequence[str]) -> str:
    return ", ".join(map(show, names[:_MOST_LISTED])) + ", ..." * (len(names) > _MOST_LISTED)


def _decode(data: bytes, encoding: str) -> str:
    if data.startswith(_WORKBOOK_STARTS):
        raise LogError(
            "is a workbook or an archive; expected CSV. In the spreadsheet, choose Save As, "
            'then "CSV UTF-8"'
        )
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


def _rows(lines: io.StringIO, delimiter: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """From the top. A blank line is a row, and a cell of several lines is in one row."""
    lines.seek(0)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    row = 0
    try:
        for row, cells in enumerate(reader, 1):
            if len(cells) > MAX_COLUMNS:
                raise LogError(f"row {row}: has more than the limit of {MAX_COLUMNS:,} cells")
            yield row, [cell.removeprefix("\ufeff").strip() for cell in cells]
    except csv.Error as error:
        if "limit" in str(error):
            problem = f"found a cell past the limit of {csv.field_size_limit():,} characters"
            raise _QuotingError(f"row {row + 1}: {problem}. Is a quote left open?") from None
        raise _QuotingError(
            f"row {row + 1}: found a quote that is left open, or has text after it; expected "
            'quotes round a whole cell, and "" for a quote inside it'
        ) from None


def _find_header(
    lines: io.StringIO, delimiters: str, headings: Mapping[str, str]
) -> tuple[str, int, list[str]]:
    """The delimiter, number and cells of the first row that names the columns which are needed."""
    candidates = []
    for delimiter in delimiters:
        with suppress(_QuotingError):  # It may be the wrong delimiter.
            for row, cells in islice(_rows(lines, delimiter, strict=False), MAX_HEADER_ROW):
                found = _matches(cells, headings)
                missing = [c for c in COLUMNS if c not in found and _is_needed(c, found, headings)]
                if not missing:
                    return delimiter, row, cells
                if any(cells):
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
    if column in ("player", "won") or headings.get(column):
        return True
    return column == "level" and "content" not in found


def _matches(cells: Sequence[str], headings: Mapping[str, str]) -> dict[str, list[int]]:
    """The indices that each column could have. An index that the user gave to one is no other's."""
    indices: dict[str, list[int]] = {}
    for index, cell in enumerate(cells):
        indices.setdefault(_plain(cell), []).append(index)
    found = {}
    for column, heading in headings.items():
        if nth := re.fullmatch(r"(.+)#([1-9]\d{0,5})", heading):
            found[column] = indices.get(_plain(nth[1]), [])[int(nth[2]) - 1 : int(nth[2])]
        else:
            found[column] = indices.get(_plain(heading), []) if heading else []
    taken = {index for chosen in found.values() for index in chosen}
    for column in COLUMNS:
        found.setdefault(column, [i for i in indices.get(_plain(column), []) if i not in taken])
    return {column: found[column] for column in COLUMNS if found[column]}


def _plain(heading: str) -> str:
    plain = re.sub(r"[\W_]+", "", heading.casefold())
    return _ALIASES.get(plain, plain)


def _indices(row: int, header: Sequence[str], headings: Mapping[str, str]) -> dict[str, int]:
    found = _matches(header, headings)
    for column, indices in found.items():
        if len(indices) > 1:
            name = headings.get(column, column)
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
