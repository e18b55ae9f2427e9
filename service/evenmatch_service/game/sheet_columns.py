"""Finds the header of a level sheet, and what each of its columns holds."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evenmatch_service.game.direction import Knob
from evenmatch_service.game.spreadsheets import (
    MAX_HEADER_ROW,
    SheetError,
    Spreadsheet,
    listing,
    plain_heading,
)
from evenmatch_service.game.wording import nearest, show

_NAME = re.compile(r"(content|level|stage|map|mission)(name|id|number|no)?|name|id")
_TARGET = re.compile(r"target|(target)?win(rate|chance)?(target)?(percent|pct)?")
_NOTES = re.compile(r"(designer|design)?(notes?|comments?|remarks?|description)\d*")
_UNDIRECTED = re.compile(r"min(imum)?|max(imum)?|low|high|from|to")
_ENDS = {"easy": 0, "easiest": 0, "hard": 1, "hardest": 1}
_TO_IGNORE = "To have a column ignored, begin its heading with #"


class Slot(NamedTuple):
    """One end of one knob's range."""

    knob: str
    level: int


NAME, TARGET = "content", "target_win_rate"
Meaning = str | Slot


class Header(NamedTuple):
    delimiter: str
    row: int
    headings: list[str]
    columns: dict[Meaning, int]
    """The index of each. A knob that is fixed has one column for both of its ends."""

    def place(self, row: int, index: int) -> str:
        return f"row {row}, column {_letters(index)}" + (
            f" ({show(self.headings[index])})" if any(self.headings[index : index + 1]) else ""
        )


def find_header(sheet: Spreadsheet, knobs: Mapping[str, Knob]) -> Header:
    """The first row that names the contents and a number of theirs. Raises SheetError."""
    spellings = _spellings(knobs)
    best: tuple[tuple[int, bool], Header] | None = None
    for delimiter, row, cells in sheet.possible_headers():
        kinds = {each == NAME for cell in set(cells) for each in _meanings(cell, spellings)}
        rank = len(kinds), len(cells) > 1
        if best is None or rank > best[0]:
            best = rank, Header(delimiter, row, cells, {})
        if len(kinds) == 2:
            break
    expected = (
        f"expected a header in the first {MAX_HEADER_ROW} rows, with a column {show(NAME)}, and "
        f"one such as {listing(_usual_headings(knobs)[1:4])}"
    )
    if best is None:
        raise SheetError(f"is empty; {expected}")
    (kind_count, _), header = best
    if kind_count:
        _fill_columns(header, knobs, spellings)
    if kind_count < 2:
        raise SheetError(f"row {header.row}: found {listing(header.headings)}; {expected}")
    return header


def _spellings(knobs: Mapping[str, Knob]) -> dict[str, list[Slot]]:
    """What each heading of a knob stands for: as it is named, and failing that, made plain."""
    exact: dict[str, list[Slot]] = {}
    for name, knob in knobs.items():
        for word, end in _ENDS.items():
            # A stronger ally makes an easier game.
            slot = Slot(name, 1 - end if knob.follows == "ally" else end)
            exact |= {f"{name}_{word}": [slot], f"{word}_{name}": [slot]}
    exact |= {name: [Slot(name, 0), Slot(name, 1)] for name in knobs}
    return {plain_heading(heading): slots for heading, slots in exact.items()} | exact


def _meanings(heading: str, spellings: Mapping[str, list[Slot]]) -> Sequence[Meaning]:
    plain = plain_heading(heading)
    if heading.startswith("#") or not heading:
        return []
    if _NAME.fullmatch(plain):
        return [NAME]
    if _TARGET.fullmatch(plain):
        return [TARGET]
    return spellings.get(heading) or spellings.get(re.sub("^knobs?", "", plain), [])


def _fill_columns(
    header: Header, knobs: Mapping[str, Knob], spellings: Mapping[str, list[Slot]]
) -> None:
    for index, heading in enumerate(header.headings):
        meanings, place = _meanings(heading, spellings), header.place(header.row, index)
        is_ignored = heading[:1] in ("", "#") or _NOTES.fullmatch(plain_heading(heading))
        if not (meanings or is_ignored):
            raise SheetError(f"{place}: unknown column. {_advice(heading, knobs)} {_TO_IGNORE}")
        for meaning in meanings:
            if (first := header.columns.setdefault(meaning, index)) != index:
                raise SheetError(
                    f"{place}: gives the same as column {_letters(first)} "
                    f"({show(header.headings[first])}); expected one of them. {_TO_IGNORE}"
                )


def _advice(heading: str, knobs: Mapping[str, Knob]) -> str:
    plain = plain_heading(heading)
    for name in knobs:
        if plain_heading(name) in plain and _UNDIRECTED.fullmatch(
            plain.replace(plain_heading(name), "", 1)
        ):
            pair = f"{show(f'{name}_easy')} and {show(f'{name}_hard')}"
            return f"It does not say which end is the easy one; expected {pair}."
    known = _usual_headings(knobs)
    guess = nearest(heading, [*known, "level", "target", "notes", *knobs])
    advice = f"Did you mean {show(guess)}?" if guess else f"Known: {listing(known)}."
    if plain.endswith(tuple(_ENDS)):
        advice += " A knob must also be under [director.knobs]."
    return advice


def _usual_headings(knobs: Mapping[str, Knob]) -> list[str]:
    return [NAME, TARGET, *(f"{name}_{end}" for name in knobs for end in ("easy", "hard"))]


def _letters(index: int) -> str:
    """As a spreadsheet heads the column: A to Z, then AA."""
    before, last = divmod(index, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)
