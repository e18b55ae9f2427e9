"""Reads and writes a client's saved state, without ever failing the game."""

from __future__ import annotations

from collections.abc import Mapping

from evenmatch_client.game import version_1
from evenmatch_client.game.documents import Document, number, parse, text, write
from evenmatch_client.game.log import Log
from evenmatch_client.game.storage import Storage

FORMAT_VERSION = 2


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
            self._last_text = self._storage.load() or ""
        except OSError as error:
            return self._leave_alone(f"cannot be read ({error})")
        state = parse(self._last_text)
        if not (version := number(state, "format_version")):
            if self._last_text:
                self._log.once("load", "the saved state is damaged, so it starts afresh.")
            return {}
        if version > FORMAT_VERSION:
            return self._leave_alone("is from a newer release")
        if text(state, "game") != self._game:
            return self._leave_alone("is another game's")
        return version_1.state(state, has_fallback) if version == 1 else state

    def save(self, state: Document, written: Mapping[str, str]) -> None:
        body = write({"format_version": FORMAT_VERSION, "game": self._game} | state, written)
        if self._may_save and body != self._last_text:
            try:
                self._storage.save(body)
                self._last_text = body
            except OSError as error:
                self._log.once("save", f"the state cannot be saved ({error}).")

    def _leave_alone(self, problem: str) -> Document:
        self._may_save = False
        self._log.once("load", f"the saved state {problem}, so nothing is saved in this run.")
        return {}
