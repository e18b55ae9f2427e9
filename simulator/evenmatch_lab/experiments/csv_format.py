"""The form of every experiment's CSV files: each row starts with the version of the format."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

FORMAT_VERSION = 1
"""Rises when a column is removed or changes its meaning."""


def save_rows(rows: Sequence[Mapping[str, object]], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["format_version", *rows[0]])
        writer.writerows([FORMAT_VERSION, *row.values()] for row in rows)
