"""Reads and writes a client's saved state, without ever failing the game."""

from __future__ import annotations

from collections.abc import Mapping

from evenmatch_client.game import version_1
from evenmatch_client.game.documents import Document, parse, write
from evenmatch_client.game.log import Log, quote
from evenmatch_client.game.storage import Storage

FORMAT_VERSION = 2
"""Of the saved state and of the fallback file."""
_DAMAGED = "is damaged"


def problem_with(file: Document, game: str) -> str:
    """Empty if it can be used."""
    version, name = file.number("format_version"), file.text("game")
    if not 0 < version <= FORMAT_VERSION:
        return "is in the format of a newer release" if version else _DAMAGED
    return "" if name == game else f"is for game {quote(name)}, not {quote(game)}"


class Saving:
    def __init__(self, storage: Storage, game: str, log: Log) -> None:
        self._storage = storage
        self._game = game
        self._log = log
        self._last_text = ""
        self._may_save = True

    def load(self, has_fallback: bool) -> Document:
        """What cannot be read just now, or by this release, is not overwritten."""
        try:
            state = parse(body := self._storage.load() or "")
            if not (problem := body and problem_with(state, self._game)):
                is_old = state.get("format_version") == 1
                return version_1.state(state, has_fallback) if is_old else state
        except OSError as error:
            problem = f"cannot be read ({error})"
        self._may_save = problem == _DAMAGED
        outcome = "it starts afresh" if self._may_save else "nothing is saved in this run"
        self._log.once("load", f"the saved state {problem}, so {outcome}.")
        return Document()

    def save(self, state: Document, written: Mapping[str, str]) -> None:
        body = write({"format_version": FORMAT_VERSION, "game": self._game} | state, written)
        if self._may_save and body != self._last_text:
            try:
                self._storage.save(body)
                self._last_text = body
            except OSError as error:
                self._log.once("save", f"the state cannot be saved ({error}).")
