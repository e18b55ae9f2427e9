"""Gathers the rows of a log into encounters: the rows of one match are one party's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from evenmatch_service.engine.limits import MAX_PARTY_SIZE
from evenmatch_service.game.spreadsheets import is_empty
from evenmatch_service.game.wording import show
from evenmatch_service.replay.errors import LogError
from evenmatch_service.replay.sheet import Sheet

_SHARED_COLUMNS = ("won", "level", "ally_level", "content")

Values = Mapping[str, Sequence[Any]]
"""What each row's cell means, by column."""


class Party(NamedTuple):
    indices: list[int]
    """Of its rows, among the sheet's."""
    members: tuple[str, ...]
    """The player of its first row comes first."""


def gather_parties(sheet: Sheet, values: Values) -> list[Party]:
    """In the order of their first rows. Raises LogError."""
    groups: dict[str | int, list[int]] = {}
    for index, match in enumerate(values.get("match") or [""] * len(sheet.rows)):
        groups.setdefault(match or index, []).append(index)
    return [Party(indices, _members(sheet, values, indices)) for indices in groups.values()]


def _members(sheet: Sheet, values: Values, indices: list[int]) -> tuple[str, ...]:
    rows: dict[str, int] = {}
    members: dict[str, None] = {}
    for index in indices:
        row, player = sheet.rows[index], values["player"][index]
        if player in rows:
            raise LogError(
                f"row {row}, column player: found {show(player)}, as in row {rows[player]} of the "
                "same match; expected one row for each member. Give each round an id of its own"
            )
        rows[player] = row
        _check_agreement(sheet, values, index, indices[0])
        teammates = values["teammates"][index] if "teammates" in values else ()
        members |= dict.fromkeys((player, *teammates))
        if len(members) > MAX_PARTY_SIZE:
            raise LogError(
                f"row {row}, column {'teammates' if teammates else 'match'}: found a party of "
                f"{len(members)} by this row; expected at most {MAX_PARTY_SIZE}"
            )
    return tuple(members)


def _check_agreement(sheet: Sheet, values: Values, index: int, first: int) -> None:
    for column in _SHARED_COLUMNS:
        if column in values and values[column][index] != values[column][first]:
            (heading, found), (_, expected) = (_cell(sheet, column, i) for i in (index, first))
            raise LogError(
                f"row {sheet.rows[index]}, column {heading}: found {show(found)}; expected "
                f"{show(expected)}, as in row {sheet.rows[first]} of the same match, "
                f"{show(values['match'][index])}. Rows that share a match are on one side, in one "
                "round"
            )


def _cell(sheet: Sheet, column: str, index: int) -> tuple[str, str]:
    """Also the column that it is in, since a result may be a score."""
    if column == "won" and (column not in sheet.cells or is_empty(sheet.cells[column][index])):
        column = "score"
    return column, sheet.cells[column][index]
