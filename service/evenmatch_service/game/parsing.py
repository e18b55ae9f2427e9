"""Reads a game file's bytes, and explains each mistake in them."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Sequence
from typing import get_args, get_origin

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from evenmatch_service.game.definition import Game, MistakeError, Table
from evenmatch_service.game.wording import show, suggest

MAX_FILE_BYTES = 1 << 20
_MOST_MISTAKES = 20


class GameFileError(ValueError):
    """One line for each mistake, with the file, the key, what was found and what would be right."""

    def __init__(self, source: str, mistakes: Sequence[str]) -> None:
        super().__init__("\n".join(f"{source}: {mistake}" for mistake in mistakes))


def parse_game(data: bytes, source: str) -> Game:
    """Raises GameFileError, whose lines begin with `source`."""
    document = _parse_toml(data, source)
    try:
        return Game.model_validate(document)
    except ValidationError as error:
        mistakes = dict.fromkeys(map(_explain, error.errors()[:_MOST_MISTAKES]))
        raise GameFileError(source, list(mistakes)) from None


def _parse_toml(data: bytes, source: str) -> dict[str, object]:
    if len(data) > MAX_FILE_BYTES:
        raise GameFileError(source, [f"is larger than the limit of {MAX_FILE_BYTES:,} bytes"])
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        mistake = f"line {line} is not UTF-8 text; save the file with the UTF-8 encoding"
    except ValueError as error:
        mistake = f"is not valid TOML: {error}"
        if place := re.search(r"at line (\d+)", str(error)):
            found = data.decode("utf-8-sig").split("\n")[int(place[1]) - 1]
            mistake += f"; found {show(found.strip())}"
    except RecursionError:
        mistake = "nests its arrays or tables too deeply"
    raise GameFileError(source, [mistake])


def _explain(error: ErrorDetails) -> str:
    path = [part for part in error["loc"] if isinstance(part, str) and part != "[key]"]
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, MistakeError):
        path.append(cause.key)
    key = ".".join(part if re.fullmatch(r"[\w-]{1,64}", part) else show(part) for part in path)
    table, field = _locate(path)
    if cause is not None:
        problem = str(cause)
    elif error["type"] == "extra_forbidden":
        problem = f"unknown key. {suggest(path[-1], table.model_fields)}"
    else:
        found = "missing" if error["type"] == "missing" else f"found {show(error['input'])}"
        if error["type"] == "too_long":
            found = f"found {len(error['input'])} entries"
        problem = f"{found}; expected {table.model_fields[field].description}"
    return f"{key}: {problem}" if key else problem


def _locate(path: Sequence[str]) -> tuple[type[Table], str]:
    """The innermost table on the path, and the key of it that the path takes."""
    table: type[Table] = Game
    while path and path[0] in table.model_fields:
        annotation = table.model_fields[path[0]].annotation
        inner = [a for a in get_args(annotation) if isinstance(a, type) and issubclass(a, Table)]
        # A table of named tables puts the user's name for one on the path too.
        rest = path[2:] if get_origin(annotation) is dict else path[1:]
        if not (inner and rest):
            break
        table, path = inner[0], rest
    return table, path[0] if path else ""
