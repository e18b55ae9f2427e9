"""A population's recent past, for people to look at. Selection never reads it.

It is written far more often than read, so it is kept as bytes that only grow at the end.
"""

from __future__ import annotations

import struct
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenmatch_service.evolution.agents import Agents
from evenmatch_service.evolution.outcomes import Fate
from evenmatch_service.evolution.waves.presence import Presence
from evenmatch_service.game.definition import Species
from evenmatch_service.game.genes import FamilyKey, Layout

CLOSED_AGENTS = 32
PERIOD_COUNT = 24
NAMED_FAMILIES = 44
"""The commonest. The rest count as others."""
_FIRST_PERIOD, _LONGEST_PERIOD = 6, 96
"""In spawns. Periods double until they are this long, and then the oldest is dropped."""


class Period(NamedTuple):
    spawn_count: int
    counts: dict[FamilyKey, int]


_CLOSED = struct.Struct("<IIdeBf")
"""The start of a `closed_row`. For the usual one agent, it is far quicker than numpy."""


def closed_row(width: int) -> np.dtype[np.void]:
    numbers = [("nonce", "<u4"), ("serial", "<u4"), ("level", "<f8"), ("odds", "<f2")]
    return np.dtype([*numbers, ("fate", "u1"), ("fitness", "<f4"), ("genome", "<f4", (width,))])


@dataclass
class History:
    tag: int
    """The population's. A population that was reset has another, and this is then not its own."""
    layout: Layout
    period_length: int = _FIRST_PERIOD
    families: list[FamilyKey] = field(default_factory=list)
    counts: bytes = b""
    """A row for each whole period, oldest first, with a byte for each of `families`."""
    latest: bytes = b""
    """The family keys of the spawns since then."""
    closed: bytes = b""
    """Rows of `closed_row`, oldest first."""
    downhill: list[str] | None = None
    """The traits whose range runs from high to low. None if that is not known."""
    presence: Presence = field(default_factory=Presence)
    """In this population's waves."""

    def spawned(self, keys: list[FamilyKey]) -> None:
        self.latest += b"".join(keys)
        while len(self.latest) >= self.period_length * self.layout.gene_count:
            self._end_period()

    def close(self, agents: Agents, fates: Sequence[Fate]) -> None:
        rows = [
            _CLOSED.pack(nonce, serial % 2**32, level, odds, fate, min(max(fitness, -3e38), 3e38))
            + genome.tobytes()
            for (serial, _, level, fitness, _, nonce, _, _, odds), genome, fate in zip(
                agents.rows.tolist(), agents.genomes, fates, strict=True
            )
        ]
        self.closed = b"".join((self.closed, *rows))[-CLOSED_AGENTS * len(rows[0]) :]

    def closed_rows(self) -> NDArray[np.void]:
        return np.frombuffer(self.closed, closed_row(self.layout.width))

    def periods(self) -> list[Period]:
        """Oldest first. The last may be short."""
        periods = self._whole_periods()
        if latest := _split(self.latest, self.layout.gene_count):
            periods.append(Period(len(latest), Counter(latest)))
        return periods

    def follow(self, species: Species) -> None:
        """Shares start again after an edit that changes what a family's name means."""
        layout = species.layout
        downhill = sorted(name for name, (first, last) in species.ranges.items() if first > last)
        is_same = layout == self.layout and self.downhill in (None, downhill)
        self.downhill = downhill
        if is_same:
            return
        before = self.closed_rows()
        rows = np.empty(len(before), closed_row(layout.width))
        for name in ("nonce", "serial", "level", "odds", "fate", "fitness"):
            rows[name] = before[name]
        rows["genome"] = layout.inherit(before["genome"], self.layout)
        self.layout, self.closed, self.period_length = layout, rows.tobytes(), _FIRST_PERIOD
        self.families, self.counts, self.latest = [], b"", b""

    def _whole_periods(self) -> list[Period]:
        rows = _split(self.counts, len(self.families)) if self.families else []
        return [
            Period(self.period_length, {k: n for k, n in zip(self.families, row, strict=True) if n})
            for row in rows
        ]

    def _end_period(self) -> None:
        size = self.period_length * self.layout.gene_count
        keys, self.latest = _split(self.latest[:size], self.layout.gene_count), self.latest[size:]
        newest = Counter(keys)
        families = list(dict.fromkeys((*self.families, *newest)))
        height, width = len(self.counts) // max(len(self.families), 1), len(self.families)
        counts = np.zeros((height + 1, len(families)), int)
        counts[:-1, :width] = np.frombuffer(self.counts, np.uint8).reshape(height, width)
        counts[-1] = [newest[key] for key in families]
        if len(counts) == PERIOD_COUNT and self.period_length < _LONGEST_PERIOD:
            counts, self.period_length = counts[::2] + counts[1::2], 2 * self.period_length
        counts = counts[-PERIOD_COUNT:]
        # By its best period too, or a family that has just taken over would never get a name.
        merit = counts.mean(axis=0) + counts.max(axis=0) + counts[-1]
        kept = np.sort(np.argsort(-merit, kind="stable")[:NAMED_FAMILIES])
        self.families = [families[column] for column in kept]
        self.counts = counts[:, kept].astype(np.uint8).tobytes()


def _split(data: bytes, size: int) -> list[bytes]:
    return [data[start : start + size] for start in range(0, len(data), size)]
