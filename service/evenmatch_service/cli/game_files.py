"""Reads the game files that a command names."""

from collections.abc import Sequence
from pathlib import Path

from evenmatch_service.cli.terminal import fail, file_errors
from evenmatch_service.engine.games.sources import Definition, define_file
from evenmatch_service.game.definition import Game
from evenmatch_service.game.parsing import GameFileError
from evenmatch_service.game.wording import show


def read_definition(path: Path) -> Definition:
    """Ends the command with an explanation if the file is not a valid game."""
    try:
        with file_errors(path):
            return define_file(path)
    except GameFileError as error:
        fail(error)


def read_game(path: Path) -> Game:
    return read_definition(path).game


def read_definitions(paths: Sequence[Path]) -> list[Definition]:
    definitions = [read_definition(path) for path in paths]
    first_paths: dict[str, Path] = {}
    for (game, *_), path in zip(definitions, paths, strict=True):
        if game.name in first_paths:
            fail(f"{path}: name: found {show(game.name)}, which {first_paths[game.name]} also uses")
        first_paths[game.name] = path
    return definitions
