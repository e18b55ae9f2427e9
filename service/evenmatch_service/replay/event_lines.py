"""Reads the lines of event files that tell how encounters ended, and passes over all others."""

from __future__ import annotations

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from evenmatch_service.engine import limits
from evenmatch_service.engine.event_log.lines import VERSION
from evenmatch_service.errors import RefusalError
from evenmatch_service.replay.errors import LogError

MAX_LINE_BYTES = 1 << 20
PRESUMED_LOST = "encounter_presumed_lost"

_Fraction = Annotated[float, Meta(ge=0, le=1)]
_Time = Annotated[datetime, Meta(tz=True)]


class Ending(Struct, gc=False):
    """What replay needs of an `EndedLine` or a `PresumedLostLine`."""

    type: str
    time: _Time
    write_time: _Time
    game: str
    player: str
    encounter: str
    opponent_level: _Fraction
    party: str = ""
    is_host: bool = True
    content: str = ""
    conditions: dict[str, float] = {}
    ally_level: _Fraction | None = None
    result: Literal["won", "lost", "quit", "cancelled", "scored"] | None = None
    margin: _Fraction | None = None
    assisted: bool = False
    counted_as: _Fraction | None = None


class _Head(Struct, gc=False):
    type: str = ""
    version: int = VERSION


_read_head = msgspec.json.Decoder(_Head).decode
_read_ending = msgspec.json.Decoder(Ending).decode


def endings_in(file: Path, on_torn: Callable[[Path], object]) -> Iterator[Ending]:
    """Raises LogError or OSError. A last line may be torn, or still being written."""
    with file.open("rb") as opened:
        for number, line in enumerate(iter(partial(opened.readline, MAX_LINE_BYTES), b""), 1):
            try:
                if ending := _ending_in(line.removeprefix(BOM_UTF8)):
                    yield ending
            except (msgspec.ValidationError, RefusalError, LogError) as error:
                raise LogError(f"{file}: line {number}: {error}") from None
            except (ValueError, msgspec.DecodeError, RecursionError) as error:
                if line.endswith(b"\n") or len(line) == MAX_LINE_BYTES:
                    expected = "one JSON object a line, in UTF-8, as `serve --events` writes them"
                    raise LogError(f"{file}: line {number}: expected {expected}. {error}") from None
                on_torn(file)
                return


def _ending_in(line: bytes) -> Ending | None:
    if not line.strip():
        return None
    head = _read_head(line)
    if head.version > VERSION:
        raise LogError(
            f"found format version {head.version}; this release reads up to {VERSION}. "
            "Use the release of Evenmatch that wrote it, or a later one"
        )
    if head.type not in ("encounter_ended", PRESUMED_LOST):
        return None
    ending = _read_ending(line)
    limits.check_id("player", ending.player)
    limits.check_id("content", ending.content, required=False)
    if ending.result is None and ending.type != PRESUMED_LOST:
        raise LogError("found no result; expected one in each line of type encounter_ended")
    return ending
