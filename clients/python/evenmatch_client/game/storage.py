"""Where a client keeps what must outlast the process."""

from __future__ import annotations

from pathlib import Path
from typing import Protocol


class Storage(Protocol):
    """One text, for one game and player. Either method may raise OSError."""

    def load(self) -> str | None:
        """Empty or None if nothing was ever saved."""

    def save(self, text: str) -> None:
        """Replaces it whole, or not at all."""


class FileStorage:
    def __init__(self, path: str | Path) -> None:
        self._path = Path(path).absolute()

    def load(self) -> str:
        return self._path.read_text("utf-8", errors="replace") if self._path.exists() else ""

    def save(self, text: str) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = self._path.with_name(f"{self._path.name}.new")
        unfinished.touch(0o600)  # It holds the player's key.
        unfinished.write_text(text, "utf-8")
        unfinished.replace(self._path)
