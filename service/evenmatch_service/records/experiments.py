"""The records of an experiment's participants.

The player's own record has the truth. A copy of it is a row in one of the experiment's buckets, so
that a readout loads a fixed number of records. A row holds totals, so it can be written twice.
"""

from __future__ import annotations

import struct
from typing import Annotated

from msgspec import Meta, Struct

from evenmatch_service.experiment.participation import ROW, Participation

BUCKET_COUNT = 4096
_ROW = struct.Struct("<qIBHIIIdB")


class Bucket(Struct):
    rows: dict[int, Annotated[bytes, Meta(min_length=ROW.itemsize, max_length=ROW.itemsize)]] = {}
    """By the participation's id."""

    def keep_later(self, row_id: int, row: bytes) -> bool:
        """Says whether the row was later than the one here. A player's first entry stands.

        One who enters again, after another experiment, must not drop out of those they came with.
        """
        here = self.rows.get(row_id)
        if is_later := here is None or _progress(row) > _progress(here):
            self.rows[row_id] = row
        return is_later


def _progress(row: bytes) -> tuple[int, list[float]]:
    entered_at, *totals = _ROW.unpack(row)
    return -entered_at, totals


def row_of(participation: Participation) -> bytes:
    return _ROW.pack(*participation[2:])


def bucket_name(experiment: str, row_id: int) -> str:
    return f"{row_id % BUCKET_COUNT} {experiment}"
