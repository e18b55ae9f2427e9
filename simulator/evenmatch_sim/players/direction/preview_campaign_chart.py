"""The chart of a campaign, a tutorial and a boss."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from evenmatch_sim.experiments.chart_frame import INK
from evenmatch_sim.players.direction.preview_campaign import (
    PLAYER_COUNT,
    CampaignPreview,
    authored_curve,
    chances_by_fight,
    mean_chance,
    shares_won_by_try,
    was_helped,
)
from evenmatch_sim.players.direction.preview_chart import save_figure, style_panel

# From Okabe and Ito's colour-blind-safe palette.
_DIRECTED, _COMPARED, _HELP = "#0072B2", "#D55E00", "#009E73"


def save_chart(
    played: CampaignPreview, path: Path, *, game: str, target: float, help_after: int | None
) -> None:
    figure = Figure(figsize=(9.6, 9.6), layout="constrained")
    grid = figure.add_gridspec(3, 2)
    places = grid[0, :], grid[1, 0], grid[1, 1], grid[2, 0], grid[2, 1]
    campaign, tries, helped, tutorial, boss = map(figure.add_subplot, places)
    stages = played.stages

    first_tries = [mean_chance(run[0] for run in runs) for runs in stages]
    _line(campaign, first_tries, "With the director", _DIRECTED, marker="o")
    _line(campaign, authored_curve(target), "Authored curve, around the target", INK)
    _line(campaign, played.without_director, "With no director", _COMPARED)
    _finish_chances(campaign, "The campaign: chance of winning a first try", "Stage", target)

    _line(tries, [fmean(map(len, runs)) for runs in stages], "Average", _DIRECTED)
    _line(tries, [max(map(len, runs)) for runs in stages], "Most", _DIRECTED, linestyle=":")
    _finish(tries, "Tries to win", "Stage")
    tries.set_ylim(bottom=0)
    tries.yaxis.set_major_locator(MaxNLocator(integer=True))

    shares = [fmean(was_helped(run, help_after) for run in runs) for runs in stages]
    helped.bar(range(1, len(shares) + 1), shares, color=_HELP)
    _finish(helped, "Players who were helped", "Stage")
    helped.set_ylim(0, max(0.1, 1.1 * max(shares)))
    helped.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))

    _line(tutorial, chances_by_fight(played.after_tutorial), "After a tutorial", _DIRECTED)
    _line(tutorial, chances_by_fight(played.without_tutorial), "With none", _COMPARED)
    _finish_chances(tutorial, "A tutorial: chance in the next fights", "Fight", target)

    shares = shares_won_by_try(played.boss)
    _line(boss, shares, "Have won", _DIRECTED, marker="o")
    if help_after and any(was_helped(run, help_after) for run in played.boss):
        boss.axvspan(help_after + 0.5, len(shares) + 0.5, color=_HELP, alpha=0.15, label="Help")
    _finish_shares(boss, "Stuck on a boss: players who have won", "Try")
    save_figure(figure, f'What {PLAYER_COUNT} simulated players meet in "{game}"', path)


def _line(axes: Axes, values: Sequence[float], label: str, colour: str, **style: Any) -> None:
    axes.plot(range(1, len(values) + 1), values, label=label, color=colour, markersize=4, **style)


def _finish_chances(axes: Axes, title: str, x_label: str, target: float) -> None:
    axes.axhline(target, color=INK, linestyle="--", linewidth=0.8, label="Target")
    _finish_shares(axes, title, x_label)


def _finish_shares(axes: Axes, title: str, x_label: str) -> None:
    axes.set_ylim(0, 1.02)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    _finish(axes, title, x_label)


def _finish(axes: Axes, title: str, x_label: str) -> None:
    style_panel(axes, title).set_xlabel(x_label)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    if axes.lines:
        axes.legend(edgecolor="none")
