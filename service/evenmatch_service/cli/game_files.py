"""Reads the game files that a command names."""

from collections.abc import Sequence
from pathlib import Path

from evenmatch_service.cli.terminal import fail, file_errors
from evenmatch_service.game.definition import Game
from evenmatch_service.game.parsing import MAX_KNOWLEDGE_BYTES, GameFileError, parse_game
from evenmatch_service.game.wording import show


def read_game(path: Path) -> Game:
    """Ends the command with an explanation if the file is not a valid game."""
    try:
        with file_errors(path):
            game = parse_game(_read(path), str(path), lambda name: _read(path.parent / name))
    except GameFileError as error:
        fail(error)
    if game.director and game.director.knowledge is not None:
        from evenmatch_service.director.exchange import StartingKnowledge  # Loads numba.

        try:
            StartingKnowledge(game.director.knowledge)
        except ValueError as error:
            fail(f"{path}: director.knowledge: {error}")
    return game


def read_games(paths: Sequence[Path]) -> list[Game]:
    games = [read_game(path) for path in paths]
    first_paths: dict[str, Path] = {}
    for game, path in zip(games, paths, strict=True):
        if game.name in first_paths:
            fail(f"{path}: name: found {show(game.name)}, which {first_paths[game.name]} also uses")
        first_paths[game.name] = path
    return games


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_KNOWLEDGE_BYTES + 1)  # Just past the largest limit of any file.
