"""Finds the line of a key in a TOML text, which tomllib does not keep."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator, Sequence

from evenmatch_service.game.nesting import MAX_DEPTH

_PART = r"""(?:[\w-]+|"(?:[^"\\]|\\.)*"|'[^']*')"""
_KEY = rf"{_PART}(?:\s*\.\s*{_PART}){{0,{MAX_DEPTH - 1}}}"
_LINE = re.compile(rf"\ufeff?\s*(?:\[\[?\s*(?P<table>{_KEY})\s*\]|(?P<key>{_KEY})\s*=)")
_LONGEST_KEY = 1000


def lines_of(text: str, paths: Sequence[Sequence[str]]) -> list[int]:
    """For each path, the first line, from 1, that names the most of it, or else 0."""
    wanted = {tuple(path[:length]) for path in paths for length in range(1, len(path) + 1)}
    first_lines: dict[tuple[str, ...], int] = {}
    for number, path in _paths(text):
        for length in range(1, len(path) + 1):
            if path[:length] not in wanted:
                break
            first_lines.setdefault(path[:length], number)

    def line_of(path: Sequence[str]) -> int:
        starts = (tuple(path[:length]) for length in range(len(path), 0, -1))
        return next((first_lines[start] for start in starts if start in first_lines), 0)

    return list(map(line_of, paths))


def _paths(text: str) -> Iterator[tuple[int, tuple[str, ...]]]:
    table: tuple[str, ...] = ()
    for number, line in enumerate(text.split("\n"), 1):
        if match := _LINE.match(line[:_LONGEST_KEY]):
            if match["table"]:
                yield number, (table := _parts(match["table"]))
            else:
                yield number, table + _parts(match["key"])


def _parts(key: str) -> tuple[str, ...]:
    parts = []
    try:
        value: object = tomllib.loads(f"{key} = 0")
    except ValueError:
        return ()
    while isinstance(value, dict):
        ((name, value),) = value.items()
        parts.append(name)
    return tuple(parts)
