"""What the user should know about how a log was read, though it is no mistake."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

from evenmatch_service.game.direction import Condition
from evenmatch_service.game.spreadsheets import listing, plain_heading
from evenmatch_service.game.wording import show
from evenmatch_service.replay.sheet import Sheet, condition_column

_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d+")
_PARTY_HEADINGS = {
    "match": (r"(match|party|squad)(id)?", "If rows that share a {} are one party's round"),
    "teammates": (r"teammates?(ids?)?", "If {} lists the others in a player's party"),
}


def notes_on(
    sheet: Sheet, values: Mapping[str, list[Any]], conditions: Mapping[str, Condition]
) -> list[str]:
    """`values` has what the cells mean, for each column that was used."""
    notes = [*_unused_notes(sheet, values), *_rounding_notes(sheet)]
    for column in ("player", "content"):
        notes += _lookalike_notes(column, sheet.rows, values.get(column, []))
    for name, condition in conditions.items():
        column = condition_column(name)
        notes += _condition_notes(column, condition, sheet.rows, values.get(column, []))
    return notes


def _unused_notes(sheet: Sheet, values: Mapping[str, object]) -> Iterator[str]:
    if ignored := sheet.ignored + [column for column in sheet.cells if column not in values]:
        yield f"Columns not used: {listing(ignored)}"
    if "score" in sheet.cells and "score" not in values:
        yield "Every row has a result in won. To replay the scores instead, give --column won="
    for column, (pattern, case) in _PARTY_HEADINGS.items():
        likely = [each for each in sheet.ignored if re.fullmatch(pattern, plain_heading(each))]
        if likely and "match" not in values and column not in values:
            choice = f"{column}={likely[0]}"
            choice = choice if likely[0].isidentifier() else show(choice)
            yield f"{case.format(show(likely[0]))}, give --column {choice}"


def _rounding_notes(sheet: Sheet) -> Iterator[str]:
    for column, plural in (("player", "players"), ("match", "matches")):
        if rounded := next(filter(_ROUNDED_ID.fullmatch, sheet.cells.get(column, ())), None):
            row = sheet.rows[sheet.cells[column].index(rounded)]
            yield (
                f"Row {row} has the {column} {show(rounded)}. A spreadsheet seems to have rounded "
                f"long ids, which merges {plural}. Export them as text."
            )


def _condition_notes(
    column: str, condition: Condition, rows: list[int], values: list[float | None]
) -> Iterator[str]:
    if not values:
        yield (
            f"The log has no values of the condition {column}. If it has another heading, "
            f"give --column {column}=HEADING"
        )
    low, high = sorted(condition.range)
    if past := [i for i, x in enumerate(values) if x is not None and not low <= x <= high]:
        yield (
            f"Row {rows[past[0]]} has {column} at {values[past[0]]:g}, past the game's range of "
            f"{low:g} to {high:g}. Such values count as the nearer end ({len(past):,} in all)."
        )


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
