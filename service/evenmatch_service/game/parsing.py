"""Reads a game file's bytes, and explains each mistake in them."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from typing import TypeVar, get_args, get_origin

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from evenmatch_service.game.definition import NO_DIRECTOR, Game
from evenmatch_service.game.direction import Direction
from evenmatch_service.game.ladders import Ladder
from evenmatch_service.game.level_sheets import LevelSheet, read_level_sheet
from evenmatch_service.game.nesting import excess_in
from evenmatch_service.game.places import lines_of
from evenmatch_service.game.schema import MAX_KEYS, MAX_NAME_LENGTH, MistakeError, Table
from evenmatch_service.game.spreadsheets import SheetError
from evenmatch_service.game.template_files import TemplateFile
from evenmatch_service.game.wording import dotted, show, suggest

MAX_FILE_BYTES = 1 << 20
MAX_JSON_BYTES = 16 << 20
_MOST_MISTAKES = 20

Reader = Callable[[str], bytes]
_Parser = Callable[[bytes, str], object]
T = TypeVar("T", bound=Table)


class GameFileError(ValueError):
    """One line for each mistake, with the file, the key, what was found and what would be right."""

    def __init__(
        self, source: str, mistakes: Sequence[str], paths: Sequence[Sequence[str]] = ()
    ) -> None:
        super().__init__("\n".join(f"{source}: {mistake}" for mistake in mistakes))
        self.mistakes = list(mistakes)
        self.paths = list(paths)
        """The key of each mistake, unless the text could not be parsed."""

    def placed_in(self, text: str) -> list[tuple[int, str]]:
        """Each mistake with its line, or 0."""
        if self.paths:
            return list(zip(lines_of(text, self.paths), self.mistakes, strict=True))
        places = (re.search(r"\(at line (\d+)|(\(at end of document)", m) for m in self.mistakes)
        lines = (int(p[1] or text.count("\n") + 1) if p else 0 for p in places)
        return list(zip(lines, self.mistakes, strict=True))


def parse_game(data: bytes, source: str, read: Reader | None = None) -> Game:
    """Raises GameFileError. `read` gives the bytes of a file that the game names.

    The game that comes back holds those files' contents itself, and needs no file.
    """
    document = _parse_toml(data, source)

    @cache  # Many species may name one file.
    def load(file: str, parse: _Parser) -> object:
        return parse(_read_named(read, file), file)

    def include(table: object, path: list[str], parse: _Parser) -> None:
        if isinstance(table, dict) and isinstance(file := table.get(path[-1]), str):
            with _mistakes_under(source, path, file):
                table[path[-1]] = load(file, parse)

    all_species = document.get("species")
    if isinstance(all_species, dict) and len(all_species) <= MAX_KEYS:
        for name, species in all_species.items():
            include(species, ["species", name, "templates"], _parse_templates)
    include(document.get("director"), ["director", "knowledge"], _parse_json)
    for key in ("opponent_ladder", "ally_ladder"):
        include(document.get("director"), ["director", key], _parse_ladder)
    if not isinstance(sheet_file := document.get("contents"), str):
        return _validate(Game, document, source)
    # A sheet comes last, since its columns are the director's knobs.
    game = _validate(Game, document | {"contents": {}}, source)
    if game.director is None:
        raise GameFileError(source, [f"contents: {NO_DIRECTOR}"], [["contents"]])
    with _mistakes_under(source, ["contents"], sheet_file):
        sheet = _parse_sheet(_read_named(read, sheet_file), sheet_file, game.director)
    return game.model_copy(update={"contents": sheet})


def name_in(data: bytes, source: str) -> str:
    """What a game file calls its game, before the files that it names can be found, or ""."""
    name = _parse_toml(data, source).get("name")
    return name if isinstance(name, str) and len(name) <= MAX_NAME_LENGTH else ""


@contextmanager
def _mistakes_under(source: str, path: list[str], file: str) -> Iterator[None]:
    """Tells the mistakes of a named file as those of the key that names it."""
    try:
        yield
    except GameFileError as error:
        mistakes = [f"{dotted(path)}: {show(file)}: {each}" for each in error.mistakes]
        raise GameFileError(source, mistakes, [path] * len(mistakes)) from None


def _read_named(read: Reader | None, file: str) -> bytes:
    if read is None:
        raise GameFileError(file, ["no file can be read from here"])
    try:
        return read(file)
    except (OSError, ValueError) as error:
        raise GameFileError(file, [str(error)]) from None


def _parse_templates(data: bytes, source: str) -> object:
    return _validate(TemplateFile, _parse_toml(data, source), source).templates


def _parse_sheet(data: bytes, source: str, direction: Direction) -> LevelSheet:
    try:
        return read_level_sheet(data, direction.knobs)
    except SheetError as error:
        raise GameFileError(source, str(error).split("\n")[:_MOST_MISTAKES]) from None


def _parse_ladder(data: bytes, source: str) -> object:
    if not isinstance(document := _parse_json(data, source), dict):
        raise GameFileError(source, [f"found {show(document)}; expected a JSON object"])
    # Checked first, since the keys of another version may mean something else.
    if (version := document.get("format_version")) != 1:
        found = "missing" if version is None else f"found {show(version)}"
        raise GameFileError(source, [f"format_version: {found}; this release reads ladders of 1"])
    return _validate(Ladder, document, source)


def _parse_json(data: bytes, source: str) -> object:
    text = _text(data, source, MAX_JSON_BYTES, json.detect_encoding(data))  # As `json.loads` would.
    try:
        return json.loads(text)
    except ValueError as error:
        raise GameFileError(source, [f"is not valid JSON: {error}"]) from None


def _validate(table: type[T], document: dict[str, object], source: str) -> T:
    try:
        return table.model_validate(document)
    except ValidationError as error:
        first = error.errors(include_url=False)[:_MOST_MISTAKES]
        paths = dict(_explain(table, details) for details in first)
        raise GameFileError(source, list(paths), list(paths.values())) from None


def _parse_toml(data: bytes, source: str) -> dict[str, object]:
    text = _text(data, source, MAX_FILE_BYTES)
    try:
        return tomllib.loads(text)
    except ValueError as error:
        mistake = f"is not valid TOML: {error}"
    if place := re.search(r"\(at line (\d+), column \d+\)$", mistake):
        found = text.split("\n")[int(place[1]) - 1]
        mistake += f"; found {show(found.strip())}"
    raise GameFileError(source, [mistake])


def _text(data: bytes, source: str, byte_limit: int, encoding: str = "utf-8-sig") -> str:
    """Text that is safe to parse."""
    if len(data) > byte_limit:
        raise GameFileError(source, [f"is larger than the limit of {byte_limit:,} bytes"])
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        mistake = f"line {line} is not UTF-8 text; save the file with the UTF-8 encoding"
        raise GameFileError(source, [mistake]) from None
    if mistake := excess_in(text):
        raise GameFileError(source, [mistake])
    return text


def _explain(root: type[Table], error: ErrorDetails) -> tuple[str, list[str]]:
    """The mistake, and its key."""
    path = [part for part in error["loc"] if isinstance(part, str) and part != "[key]"]
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, MistakeError):
        path += cause.path
    table, field = _locate(root, path)
    if cause is not None:
        problem = str(cause)
    elif path[1:] and path[-1] == "contents" and str(error["input"]).endswith((".csv", ".tsv")):
        problem = "found under a heading; move it to the top of the file, above every heading"
    elif error["type"] == "extra_forbidden":
        problem = f"unknown key. {suggest(path[-1], table.model_fields)}"
    elif len(path) > 2 and path[-1] != field and path[-1] in table.model_fields:
        problem = f"found under {field}; move it up, under the heading [{dotted(path[:-2])}]"
    elif error["type"] == "model_type" and path[-1] != field and isinstance(error["input"], list):
        value = show(error["input"])
        problem = f"found {value}; expected a table, such as {{ range = {value} }}"
    else:
        found = "missing" if error["type"] == "missing" else f"found {show(error['input'])}"
        if error["type"] == "too_long":
            found = f"found {len(error['input'])} entries"
        problem = f"{found}; expected {table.model_fields[field].description}"
    if entries := _entries(error["loc"]):
        problem += f" (in {entries})"
    return f"{dotted(path)}: {problem}" if path else problem, path


def _entries(location: Sequence[str | int]) -> str:
    """A ladder has thousands of gates, which all have the same keys."""
    nouns = {"rungs": "rung", "gates": "gate"}
    steps = ((str(key), index) for key, index in pairwise(location) if isinstance(index, int))
    return ", ".join(f"{nouns[key]} {index + 1}" for key, index in steps if key in nouns)


def _locate(table: type[Table], path: Sequence[str]) -> tuple[type[Table], str]:
    """The innermost table on the path, and the key of it that the path takes."""
    while path and path[0] in table.model_fields:
        annotation = table.model_fields[path[0]].annotation
        inner = [a for a in get_args(annotation) if isinstance(a, type) and issubclass(a, Table)]
        # A table of named tables puts the user's name for one on the path too.
        rest = path[2:] if get_origin(annotation) in (dict, Mapping) else path[1:]
        if not (inner and rest):
            break
        table, path = inner[0], rest
    return table, path[0] if path else ""
