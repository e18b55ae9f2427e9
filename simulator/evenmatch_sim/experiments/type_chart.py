"""The chart of which types of predator are alive as a run of the arena goes on."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter
from numpy.typing import NDArray

from evenmatch_sim.arena.family_types import FamilyType
from evenmatch_sim.arena.history import History

# From Okabe and Ito's colour-blind-safe palette: warm for Attack, cool for Health.
_COLOURS = {
    FamilyType.ATK_T: "#D55E00",
    FamilyType.ATK: "#F0B95B",
    FamilyType.DEF: "#9AD2F2",
    FamilyType.DEF_T: "#0072B2",
}
_LABELS = {
    FamilyType.ATK_T: "Attack: hits hard,\nburns energy slowly",
    FamilyType.ATK: "Attack: hits hard,\nstores more energy",
    FamilyType.DEF: "Health: takes hits,\nburns energy slowly",
    FamilyType.DEF_T: "Health: takes hits,\nstores more energy",
}
_INK = "#222222"
_SMOOTHING_SHARE = 0.04
"""The width of the moving average, as a share of the run."""


def save_type_chart(history: History, path: Path, *, title: str | None = None) -> None:
    """Writes the chart in the format that the path's suffix names. It needs no display."""
    type_chart(history, title=title).savefig(path, dpi=150)


def type_chart(history: History, *, title: str | None = None) -> Figure:
    """Stacks each type's share of the living over the deaths, Attack below and Health above."""
    figure = Figure(figsize=(9.6, 4.8), layout="constrained")
    axes = figure.add_subplot()
    half_window = int(history.death_count * _SMOOTHING_SHARE / 2)
    deaths = np.arange(history.death_count)
    shares = history.type_shares()
    axes.stackplot(
        deaths,
        [_smooth(share, half_window) for share in shares.values()],
        colors=[_COLOURS[family_type] for family_type in shares],
        labels=[f"{_LABELS[family_type]} ({family_type})" for family_type in shares],
        linewidth=0,
    )
    axes.plot(deaths, _smooth(history.attack_share(), half_window), color=_INK, linewidth=1.2)
    axes.axhline(0.5, color=_INK, linewidth=0.6, linestyle=":")
    _mark_prey(axes, history)

    axes.set_title(title or "Which predators are alive", loc="left", fontweight="bold", pad=26)
    smoothing = f" (moving average of {2 * half_window + 1:,})" if half_window else ""
    axes.set_xlabel(f"Predator deaths{smoothing}")
    axes.set_ylabel("Share of living predators")
    axes.set(xlim=(0, history.death_count), ylim=(0, 1), yticks=np.linspace(0, 1, 5))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    # Reversed, so that the legend reads in the order of the stack.
    axes.legend(
        loc="center left", bbox_to_anchor=(1, 0.5), reverse=True, frameon=False, labelspacing=1.6
    )
    return figure


def _mark_prey(axes: Axes, history: History) -> None:
    """Names the prey above each part of the run, and shades the time in which they changed."""
    scenario, swap, end = history.scenario, history.swap_death, history.death_count
    parts = [(0, end, scenario.starts_aggressive)]
    if swap is not None:
        parts = [(0, swap, scenario.starts_aggressive), (swap, end, scenario.ends_aggressive)]
        swap_end = end if history.swap_end_death is None else history.swap_end_death
        axes.axvspan(swap, swap_end, color=_INK, alpha=0.2, linewidth=0, label="Prey are changing")
        axes.axvline(swap, ymax=1.07, color=_INK, linestyle="--", linewidth=1.2, clip_on=False)
    for start, stop, aggressive in parts:
        axes.text(
            (start + stop) / 2,
            1.02,
            "Prey fight back" if aggressive else "Prey flee",
            horizontalalignment="center",
            verticalalignment="bottom",
            fontsize=11,
            color=_INK,
        )


def _smooth(values: NDArray[np.float64], half_window: int) -> NDArray[np.float64]:
    """A centred moving average. It narrows at the ends, so that shares still add up to 1."""
    totals = np.concatenate([[0.0], np.cumsum(values)])
    index = np.arange(len(values))
    start = np.maximum(index - half_window, 0)
    stop = np.minimum(index + half_window + 1, len(values))
    smoothed: NDArray[np.float64] = (totals[stop] - totals[start]) / (stop - start)
    return smoothed
