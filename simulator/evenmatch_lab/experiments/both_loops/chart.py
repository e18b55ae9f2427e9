"""The chart of bots' win rates with the director and without, their levels, and what they bred."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from evenmatch_lab.experiments.both_loops.careers import (
    TARGET_WIN_RATE,
    Career,
    directed,
    family_shares,
    type_shares,
)
from evenmatch_lab.experiments.predator_words import predator_words
from evenmatch_sim.arena.bot_loop import AUTHORED_LEVEL
from evenmatch_sim.arena.bots import Style
from evenmatch_sim.experiments.chart_frame import INK, TYPE_COLOURS, type_label
from evenmatch_sim.experiments.series import moving_mean

# The rest of Okabe and Ito's palette, since the predators' types have the warm and the cool.
_SKILL_LINES = {"weak": ("#CC79A7", "--"), "average": (INK, "-"), "strong": ("#009E73", "-.")}
_STYLE_LABELS = {Style.FIGHTER: "A bot that fights", Style.RUNNER: "A bot that runs"}
_SMOOTHING_SHARE = 0.2
"""The width of the moving average of wins, as a share of the career."""


def both_loops_chart(careers: Sequence[Career], *, codes: bool = True) -> Figure:
    """`careers` are of one seed. The lines are the fighters', and the bars are for each style."""
    figure = Figure(figsize=(9.6, 7.6), layout=ConstrainedLayoutEngine(hspace=0.06))
    (both, alone), (levels, bred) = figure.subplots(2, 2)
    steered = directed(careers, Style.FIGHTER)
    unsteered = [c for c in careers if c.entrant.style is Style.FIGHTER and not c.entrant.directed]
    _draw_wins(both, steered, "Evolution and the director")
    _draw_wins(alone, unsteered, "Evolution alone")
    both.legend(loc="lower right", frameon=False, reverse=True, handlelength=3)
    _draw_levels(levels, steered)
    _draw_types(bred, careers, codes)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    title = "Simulated players of three skills, against predators that evolve"
    figure.suptitle(title, x=0.01, horizontalalignment="left", fontweight="bold")
    return figure


def _draw_wins(axes: Axes, careers: Sequence[Career], title: str) -> None:
    half_window = int(len(careers[0].encounters) * _SMOOTHING_SHARE / 2)
    for career in careers:
        wins = np.array([played.won for played in career.encounters], float)
        _draw_line(axes, career, moving_mean(wins, half_window, half_window).tolist())
    _mark(axes, TARGET_WIN_RATE, "Target")
    axes.set_title(title, loc="left", pad=10)
    axes.set(xlabel=f"Encounters (moving average of {2 * half_window + 1:,})", ylabel="Win rate")
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _draw_levels(axes: Axes, careers: Sequence[Career]) -> None:
    for career in careers:
        _draw_line(axes, career, [played.level for played in career.encounters])
    _mark(axes, AUTHORED_LEVEL, "As\nauthored")
    axes.set_title("The levels that the director chose", loc="left", pad=10)
    axes.set(xlabel="Encounters", ylabel="Level: more and stronger predators")


def _draw_line(axes: Axes, career: Career, values: Sequence[float]) -> None:
    colour, dashes = _SKILL_LINES[career.entrant.skill]
    label = f"{career.entrant.skill.title()} {career.entrant.style}"
    axes.plot(values, color=colour, linestyle=dashes, linewidth=1.6, label=label, clip_on=False)
    axes.set(xlim=(0, len(values)), ylim=(0, 1))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


def _mark(axes: Axes, height: float, label: str) -> None:
    axes.axhline(height, color=INK, linewidth=0.8, linestyle=":")
    transform = axes.get_yaxis_transform()
    axes.text(1.01, height, label, transform=transform, verticalalignment="center", fontsize=9)


def _draw_types(axes: Axes, careers: Sequence[Career], codes: bool) -> None:
    for row, style in enumerate(Style):
        group, left = directed(careers, style), 0.0
        for kind, share in type_shares(group).items():
            label = None if row else type_label(kind, codes=codes)
            axes.barh(-row, share, 0.45, left, color=TYPE_COLOURS[kind], label=label)
            left += share
        shares = family_shares(group)
        caption = f"Commonest family: {next(iter(shares))}" if codes else predator_words(shares)
        axes.text(0.01, 0.44 - row, _STYLE_LABELS[style], fontweight="bold")
        axes.text(0.01, 0.29 - row, caption, fontsize=8.5, in_layout=False, wrap=True)
    axes.set_title("What each style bred", loc="left", pad=10)
    axes.set(xlim=(0, 1), ylim=(-2.2, 0.62), yticks=[], xlabel="Share of the predators that it met")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.spines["left"].set_visible(False)
    axes.legend(
        loc="lower left", ncols=2, frameon=False, fontsize=7.5, columnspacing=1, borderpad=0
    )
