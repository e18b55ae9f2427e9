"""Reads the rows, names and numbers of a CSV file, as spreadsheets and people write them."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from evenmatch_service.game.wording import show

MAX_HEADER_ROW = 100
MAX_COLUMNS = 16_384

_DELIMITERS = ",;\t|"
_SEP_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t ]*(?:\r\n?|\n)', re.IGNORECASE)
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MOST_LISTED = 12
_NO_VALUE = {"", "-", "na", "n/a", "#n/a", "null", "none"}
_NUMBERS = {
    mark: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{other}'\u2019\s]\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][+-]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
"""By decimal mark. The other mark may group thousands."""
_GROUPING = {mark: re.compile(rf"[^\deE+\-{mark}]") for mark in _NUMBERS}
_INVISIBLE = re.compile("[\0\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
"""What comes with pasted or padded text. Not the joiners, which change how a word is written."""


class SheetError(ValueError):
    """A CSV file cannot be read. The message has one line for each mistake."""


class _QuotingError(SheetError):
    """What reading with the wrong delimiter may also give."""


class Spreadsheet:
    """Numbers its rows as a spreadsheet does: blank ones count, and a cell may hold many lines."""

    def __init__(self, text: str) -> None:
        self._delimiters = _DELIMITERS
        if sep := _SEP_LINE.match(text):  # Excel neither shows nor numbers this line.
            text, self._delimiters = text[sep.end() :], sep[1]
        self._lines = io.StringIO(text, newline="")

    def possible_headers(self) -> Iterator[tuple[str, int, list[str]]]:
        """The delimiter, number and cells of each row near the top, by each delimiter in turn."""
        for delimiter in self._delimiters:
            with suppress(_QuotingError):  # It may be the wrong delimiter.
                for row, cells in islice(self._rows(delimiter, strict=False), MAX_HEADER_ROW):
                    if any(cells):
                        yield delimiter, row, cells

    def rows_under(self, header_row: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
        return islice(self._rows(delimiter, strict=True), header_row, None)

    def _rows(self, delimiter: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
        self._lines.seek(0)
        reader = csv.reader(self._lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
        row = 0
        try:
            for row, cells in enumerate(reader, 1):
                if len(cells) > MAX_COLUMNS:
                    raise SheetError(f"row {row}: has more than the limit of {MAX_COLUMNS:,} cells")
                yield row, [cell.removeprefix("\ufeff").strip() for cell in cells]
        except csv.Error as error:
            if "limit" in str(error):
                problem = f"found a cell past the limit of {csv.field_size_limit():,} characters"
                raise _QuotingError(f"row {row + 1}: {problem}. Is a quote left open?") from None
            raise _QuotingError(
                f"row {row + 1}: found a quote that is left open, or has text after it; expected "
                'quotes round a whole cell, and "" for a quote inside it'
            ) from None


def check_is_no_workbook(data: bytes) -> None:
    if data.startswith(_WORKBOOK_STARTS):
        raise SheetError(
            "is a workbook or an archive; expected CSV. In the spreadsheet, choose Save As, "
            'then "CSV UTF-8"'
        )


def listing(names: Sequence[str]) -> str:
    return ", ".join(map(show, names[:_MOST_LISTED])) + ", ..." * (len(names) > _MOST_LISTED)


def plain_heading(heading: str) -> str:
    """Its letters and digits alone, in one case."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading).casefold())


def plain_name(name: str) -> str:
    """One spelling for all that look the same, whatever their spaces and encoding of accents."""
    if name.isascii() and name.isprintable():
        return name.strip()
    return unicodedata.normalize("NFC", re.sub(r"\s", " ", _INVISIBLE.sub("", name))).strip()


def is_empty(cell: str) -> bool:
    """For a column of numbers. In a column of names, "NA" is a name."""
    return cell.casefold() in _NO_VALUE


def readings(cell: str) -> dict[str, float]:
    """The cell's number by each decimal mark that it can be read with, less any percent sign."""
    digits = cell.removesuffix("%").rstrip().replace("−", "-")
    return {
        mark: float(_GROUPING[mark].sub("", digits).replace(",", "."))
        for mark, pattern in _NUMBERS.items()
        if pattern.fullmatch(digits)
    }
