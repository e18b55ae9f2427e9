"""Bots' careers as CSV, in the same form as the other experiments' files."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from evenmatch_lab.experiments.both_loops.careers import Career, attack_share, family_shares
from evenmatch_lab.experiments.csv_format import save_rows


def save_encounters(careers: Sequence[Career], path: Path) -> None:
    """A row for each encounter."""
    rows = [
        {
            **_identity(career),
            "encounter": index,
            "level": round(played.level, 4),
            "saturated": played.saturated,
            "won": played.won,
            "margin": round(played.margin, 4),
            "families": " ".join(played.families),
        }
        for career in careers
        for index, played in enumerate(career.encounters)
    ]
    save_rows(rows, path)


def save_careers(careers: Sequence[Career], path: Path) -> None:
    """A row for each career, with its figures after settling."""
    rows = [
        {
            **_identity(career),
            "settled_count": len(career.settled),
            "win_rate": round(career.win_rate, 4),
            "level": round(career.level, 4),
            "saturated_share": round(career.saturated_share, 4),
            "attack_share": round(attack_share([career]), 4),
            "commonest_family": next(iter(family_shares([career]))),
        }
        for career in careers
    ]
    save_rows(rows, path)


def _identity(career: Career) -> dict[str, object]:
    return {"seed": career.seed, **career.entrant._asdict()}
