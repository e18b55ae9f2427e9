"""Writes what a replay learned as a game's starting knowledge."""

from __future__ import annotations

import json
from pathlib import Path

from evenmatch_service.director.exchange import export_knowledge
from evenmatch_service.game.parsing import MAX_JSON_BYTES
from evenmatch_service.replay.errors import LogError
from evenmatch_service.replay.log import Log
from evenmatch_service.replay.prediction import Replayed


def write_knowledge(log: Log, replayed: Replayed, file: Path, force: bool) -> None:
    """Raises LogError if no game could load it, or OSError. Only `force` replaces a file."""
    # The service compares names exactly, so every spelling in the log gets an entry.
    spellings = log.content_spellings.items()
    contents = {spelling: replayed.contents[name] for spelling, name in spellings if name}
    exported = export_knowledge(replayed.model.knowledge, contents)
    data = (json.dumps(exported, ensure_ascii=False) + "\n").encode()
    if len(data) > MAX_JSON_BYTES:
        raise LogError(
            f"{file}: would be {len(data):,} bytes, and a game loads at most "
            f"{MAX_JSON_BYTES:,}. Use fewer contents, or shorter names."
        )
    with file.open("wb" if force else "xb") as opened:
        opened.write(data)
