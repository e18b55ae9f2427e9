"""The whole study, and its CSV files."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from evenmatch_client import Director
from evenmatch_lab.experiments.csv_format import save_rows
from evenmatch_lab.experiments.orthogonal.axes import Axes, compare_axes
from evenmatch_lab.experiments.orthogonal.careers import Careers, Fixed, play_careers, play_fixed
from evenmatch_lab.experiments.orthogonal.conditions import Table, play_conditions
from evenmatch_lab.experiments.orthogonal.estimates import Estimate
from evenmatch_lab.experiments.orthogonal.trials import RunAll

FIXED_FACTOR = 8
"""How many times the survey's games each skill plays under a condition or a fixed mix."""

Row = dict[str, object]


class Study(NamedTuple):
    target: float
    conditions: Table
    axes: Axes
    careers: Careers
    fixed: Fixed


def play_study(
    run_all: RunAll,
    new_service: Callable[[int], Director],
    target: float,
    *,
    game_count: int,
    encounter_count: int,
    seed: int,
) -> Study:
    conditions = play_conditions(run_all, FIXED_FACTOR * game_count, seed)
    axes = compare_axes(run_all, game_count, seed)
    careers = play_careers(run_all, new_service, encounter_count, seed)
    fixed = play_fixed(run_all, axes, target, FIXED_FACTOR * game_count, seed)
    return Study(target, conditions, axes, careers, fixed)


def save_study(study: Study, folder: Path, stem: str) -> None:
    for suffix, rows in (
        ("conditions", _condition_rows),
        ("mixes", _mix_rows),
        ("encounters", _encounter_rows),
        ("fixed", _fixed_rows),
    ):
        save_rows(list(rows(study)), folder / f"{stem}-{suffix}.csv")


def _condition_rows(study: Study) -> Iterator[Row]:
    for skill, conditions in study.conditions.items():
        for condition, figures in conditions.items():
            yield {"skill": skill, **condition._asdict(), **_columns(**figures._asdict())}


def _mix_rows(study: Study) -> Iterator[Row]:
    axes = study.axes
    for mix, surveyed in axes.survey.items():
        yield {
            **mix._asdict(),
            "survey_win_rate": round(axes.win_rates[mix], 4),
            **_columns(survey_survival_s=surveyed, fresh_survival_s=axes.check.get(mix)),
            "distinct_in": "; ".join(d.name for d in axes.designs if mix in d.distinct),
        }


def _encounter_rows(study: Study) -> Iterator[Row]:
    for service, players in enumerate(study.careers):
        for skill, turns in players.items():
            for index, turn in enumerate(turns):
                yield {
                    "service": service,
                    "skill": skill,
                    "encounter": index,
                    **turn.mix._asdict(),
                    "win_chance": round(turn.win_chance, 4),
                    "saturated": turn.saturated,
                    "won": turn.played.won,
                    "survival_s": round(turn.played.survival_s, 2),
                    "margin": turn.played.margin and round(turn.played.margin, 4),
                }


def _fixed_rows(study: Study) -> Iterator[Row]:
    for (mix, skill), rate in study.fixed.win_rates.items():
        is_best = mix == study.fixed.best
        yield {**mix._asdict(), "is_best": is_best, "skill": skill, **_columns(win_rate=rate)}


def _columns(**estimates: Estimate | None) -> Row:
    """What was not measured is left blank."""
    row: Row = {}
    for name, one in estimates.items():
        row[name] = one and round(one.mean, 4)
        row[f"{name}_ci95"] = one and round(one.radius, 4)
    return row
