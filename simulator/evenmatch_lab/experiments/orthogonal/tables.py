"""Prints the study's tables."""

from __future__ import annotations

from evenmatch_lab.experiments.orthogonal.axes import Axes, Design, Mix
from evenmatch_lab.experiments.orthogonal.careers import Fixed, during, spells
from evenmatch_lab.experiments.orthogonal.conditions import (
    EVERYONE,
    PAPER_ORDER,
    Table,
    against_paper,
)
from evenmatch_lab.experiments.orthogonal.estimates import Estimate
from evenmatch_lab.experiments.orthogonal.study import Study
from evenmatch_service.cli.terminal import out, print_table
from evenmatch_sim.swarm.players import SKILLS


def print_study(study: Study) -> None:
    _print_survival(study.conditions)
    _print_allies(study.conditions)
    _print_designs(study.axes)
    _print_director(study)
    _print_fixed(study.fixed)


def _print_survival(table: Table) -> None:
    print_table(
        ["Survival (s)", *map(str, PAPER_ORDER)],
        ([skill, *(_show(f.survival_s, 1) for f in row.values())] for skill, row in table.items()),
    )
    survival = {condition: figures.survival_s for condition, figures in table[EVERYONE].items()}
    ours = sorted(survival, key=survival.__getitem__, reverse=True)
    opposite, unclear = against_paper(survival)
    out.print("Conditions are predator/swarm. Longest survival first:")
    out.print(f"  The paper's people:    {', '.join(map(str, PAPER_ORDER))}")
    out.print(f"  All simulated players: {', '.join(map(str, ours))}")
    out.print(f"  Against the paper:     {'; '.join(opposite) or 'none'}")
    out.print(f"  Too close to tell:     {'; '.join(unclear) or 'none'}")
    print_table(
        ["Win rate", *map(str, PAPER_ORDER)],
        ([skill, *(_show(f.win_rate, 2) for f in row.values())] for skill, row in table.items()),
    )


def _print_allies(table: Table) -> None:
    print_table(
        ["Allies alive at the end", "Without the player", "With", "Change"],
        (
            [
                str(condition),
                *(_show(n, 1) for n in (f.allies_without, f.allies_with, f.ally_change)),
            ]
            for condition, f in table[EVERYONE].items()
        ),
    )
    out.print("Both play the full time from the same starts, even if the player is caught.")


def _print_designs(axes: Axes) -> None:
    def row(design: Design) -> list[str]:
        ends = (f"{_show(axes.check[mix], 1)} at {mix}" for mix in (design.hardest, design.easiest))
        return [design.name, str(len(design.mixes)), str(len(design.distinct)), *ends]

    print_table(
        ["Design", "Mixes", "Distinct", "Hardest (s)", "Easiest (s)"], map(row, axes.designs)
    )
    out.print(
        "Mixes are predator/swarm, in rungs from 0. One axis alone has the other at its best."
    )
    out.print("Distinct mixes all differ in mean survival at the 5% level, on fresh games.")


def _print_director(study: Study) -> None:
    parts = spells(len(study.careers[0]["novice"]))

    def row(skill: str) -> list[str]:
        *_, last = figures = [during(study.careers, skill, part) for part in parts]
        rates = (_show(one.win_rate, 2) for one in figures)
        rungs = f"{last.predator_rung:.1f}/{last.swarm_rung:.1f}"
        return [skill, *rates, f"{last.saturated_share:.0%}", rungs]

    spans = (f"{part.start + 1} to {part.stop}" for part in parts)
    print_table(["Directed", *spans, "Saturated", "Rungs"], map(row, SKILLS))
    out.print(
        f"The target is {study.target}. Win rates are by encounter, over {len(study.careers)} new "
        "services. The last two columns are for the last span."
    )


def _print_fixed(fixed: Fixed) -> None:
    def row(mix: Mix, note: str) -> list[str]:
        return [f"{mix}, {note}", *(_show(fixed.win_rates[mix, skill], 2) for skill in SKILLS)]

    rows = [row(fixed.best, "the best"), *(row(mix, "a corner") for mix in fixed.corners)]
    print_table(["Wins at a fixed mix", *SKILLS], rows)


def _show(estimate: Estimate, digit_count: int) -> str:
    return f"{estimate.mean:.{digit_count}f} ± {estimate.radius:.{digit_count}f}"
