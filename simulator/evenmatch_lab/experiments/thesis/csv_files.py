"""Runs of the arena as CSV."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evenmatch_lab.experiments.csv_format import save_rows
from evenmatch_lab.experiments.thesis.summary import Summary
from evenmatch_sim.arena.history import History
from evenmatch_sim.experiments.series import spawned


def save_deaths(history: History, path: Path) -> None:
    """A row for each death."""
    families = np.array(history.families)
    columns: dict[str, NDArray[np.generic]] = {
        "death": np.arange(history.death_count),
        "time_s": history.time_s,
        "aggressive_prey_count": history.aggressive_prey_count,
        "spawned_family": families[spawned(history)],
        "dead_family": families[history.dead],
        "dead_fitness": history.fitness.round(3),
    }
    for family_type, share in history.type_shares().items():
        columns[f"{family_type}_count"] = (share * history.size.predator_count).round().astype(int)
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    save_rows([dict(zip(columns, row, strict=True)) for row in rows], path)


def save_summaries(
    summaries: Sequence[Summary], settings: Mapping[str, object], path: Path
) -> None:
    """A row for each run, with the `settings` that all of them share. None is left blank."""
    rows = []
    for summary in summaries:
        row = {**settings, **summary._asdict()}
        del row["halves"]
        for order, half in zip(("first", "second"), summary.halves, strict=True):
            for name, value in half._asdict().items():
                row[f"{order}_{name}"] = round(value, 4) if isinstance(value, float) else value
        rows.append(row)
    save_rows(rows, path)
