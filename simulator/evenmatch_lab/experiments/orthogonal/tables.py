"""`evenmatch experiment orthogonal`, and its tables."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from operator import call
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evenmatch_service.cli.terminal import file_errors, out, print_table, progress_bar

if TYPE_CHECKING:
    from evenmatch_sim.experiments.orthogonal.axes import Axes, Design, Mix
    from evenmatch_sim.experiments.orthogonal.careers import Fixed
    from evenmatch_sim.experiments.orthogonal.conditions import Table
    from evenmatch_sim.experiments.orthogonal.estimates import Estimate
    from evenmatch_sim.experiments.orthogonal.study import Study
    from evenmatch_sim.experiments.orthogonal.trials import Name, T


def orthogonal(
    games: Annotated[
        int,
        typer.Option(min=1, max=10_000, help="For each skill and mix. The other parts follow it."),
    ] = 25,
    encounters: Annotated[
        int, typer.Option(min=4, max=10_000, help="How many each player has under the director.")
    ] = 160,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same results.")] = 1,
    folder: Annotated[
        Path, typer.Option("--out", file_okay=False, metavar="DIR", help="For CSV and the chart.")
    ] = Path("evenmatch-results"),
) -> None:
    """Simulated players meet mixes of an evolved predator and evolved allies."""
    from evenmatch_service.cli.game_files import read_game
    from evenmatch_service.local import LocalClient
    from evenmatch_sim.experiments.chart_frame import DPI
    from evenmatch_sim.experiments.orthogonal.chart import study_chart
    from evenmatch_sim.experiments.orthogonal.study import play_study, save_study
    from evenmatch_sim.swarm.browser_game import GAME_FILE

    game, stem = read_game(GAME_FILE), f"orthogonal-seed{seed}"
    assert game.director
    with file_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        study = play_study(
            _run_on_threads,
            partial(LocalClient, game),
            game.director.target_win_rate,
            game_count=games,
            encounter_count=encounters,
            seed=seed,
        )
        _print_survival(study.conditions)
        _print_allies(study.conditions)
        _print_designs(study.axes)
        _print_director(study)
        _print_fixed(study.fixed)
        save_study(study, folder, stem)
        study_chart(study).savefig(folder / f"{stem}.png", dpi=DPI)
    out.print("\nEach ± is a 95% confidence interval.")
    out.print(f"The CSV files and the chart are in {folder / stem}*")


def _run_on_threads(label: str, jobs: Mapping[Name, Callable[[], T]]) -> dict[Name, T]:
    """The kernels release the GIL, and threads compile them once where processes would each."""
    results = {}
    with ThreadPoolExecutor(os.cpu_count()) as pool, progress_bar(label, len(jobs)) as advance_to:
        for name, result in zip(jobs, pool.map(call, jobs.values()), strict=True):
            results[name] = result
            advance_to(len(results))
    return results


def _print_survival(table: Table) -> None:
    from evenmatch_sim.experiments.orthogonal.conditions import EVERYONE, PAPER_ORDER, against_paper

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
    from evenmatch_sim.experiments.orthogonal.conditions import EVERYONE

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
    from evenmatch_sim.experiments.orthogonal.careers import during, spells
    from evenmatch_sim.swarm.players import SKILLS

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
    from evenmatch_sim.swarm.players import SKILLS

    def row(mix: Mix, note: str) -> list[str]:
        return [f"{mix}, {note}", *(_show(fixed.win_rates[mix, skill], 2) for skill in SKILLS)]

    rows = [row(fixed.best, "the best"), *(row(mix, "a corner") for mix in fixed.corners)]
    print_table(["Wins at a fixed mix", *SKILLS], rows)


def _show(estimate: Estimate, digit_count: int) -> str:
    return f"{estimate.mean:.{digit_count}f} ± {estimate.radius:.{digit_count}f}"
