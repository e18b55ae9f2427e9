"""Writes what a replay learned as a game's starting knowledge."""

from __future__ import annotations

import json
from pathlib import Path

import tomli_w

from evenmatch_service.cli.logs.prediction import Replayed
from evenmatch_service.cli.logs.rounds import Log
from evenmatch_service.cli.terminal import fail, file_errors, out
from evenmatch_service.director.exchange import export_knowledge
from evenmatch_service.game.parsing import MAX_JSON_BYTES


def write_knowledge(log: Log, replayed: Replayed, file: Path, force: bool) -> None:
    # The service compares names exactly, so every spelling in the log gets an entry.
    spellings = log.content_spellings.items()
    contents = {spelling: replayed.contents[name] for spelling, name in spellings if name}
    exported = export_knowledge(replayed.knowledge, contents)
    data = (json.dumps(exported, ensure_ascii=False) + "\n").encode()
    if len(data) > MAX_JSON_BYTES:
        fail(
            f"{file}: would be {len(data):,} bytes, and a game loads at most "
            f"{MAX_JSON_BYTES:,}. Use fewer contents, or shorter names."
        )
    with file_errors(file), file.open("wb" if force else "xb") as opened:
        opened.write(data)
    out.print(f"Wrote the starting knowledge to {file}")
    out.print("Keep it beside your game file, and add this line there, under [director]:\n")
    out.print(f"    {tomli_w.dumps({'knowledge': file.name}).rstrip()}")
