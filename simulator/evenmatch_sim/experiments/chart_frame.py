"""What every chart of a run of the arena shares: deaths along the bottom, and the prey on top."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from evenmatch_sim.arena.family_types import FamilyType
from evenmatch_sim.arena.history import History
from evenmatch_sim.experiments.series import Series, moving_mean

DPI = 150
INK = "#222222"
# From Okabe and Ito's colour-blind-safe palette: warm for Attack, cool for Health.
TYPE_COLOURS = {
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
_SMOOTHING_SHARE = 0.04
"""The width of the moving average, as a share of the run."""


class Frame:
    """Draw on `axes` against `deaths`, from the bottom of the legend upward, then `finish`."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._figure = Figure(figsize=(9.6, 4.8), layout="constrained")
        self.axes = self._figure.add_subplot()
        self.deaths = np.arange(history.death_count)
        self.window = max(int(history.death_count * _SMOOTHING_SHARE), 1)

    def smooth(self, values: Series) -> Series:
        """A moving average that looks back, so that no change shows before its cause."""
        return moving_mean(values, self.window - 1, 0)

    def scale_as_shares(self) -> None:
        self.axes.set(ylim=(0, 1), yticks=np.linspace(0, 1, 5))
        self.axes.yaxis.set_major_formatter(PercentFormatter(1))

    def finish(self, title: str, y_label: str, *, legend_spacing: float = 1.6) -> Figure:
        axes = self.axes
        _mark_prey(axes, self._history)
        axes.set_title(title, loc="left", fontweight="bold", pad=26)
        smoothing = f" (mean of the last {self.window:,})" if self.window > 1 else ""
        axes.set(xlabel=f"Predator deaths{smoothing}", ylabel=y_label, xlim=(0, len(self.deaths)))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.spines[["top", "right"]].set_visible(False)
        # Reversed, so that the legend reads in the order of a stack.
        axes.legend(
            loc="center left",
            bbox_to_anchor=(1, 0.5),
            reverse=True,
            frameon=False,
            labelspacing=legend_spacing,
        )
        return self._figure


def type_label(family_type: FamilyType, *, codes: bool = True) -> str:
    return _LABELS[family_type] + (f" ({family_type})" if codes else "")


def _mark_prey(axes: Axes, history: History) -> None:
    """Names the prey above each part of the run, and shades the time in which they changed."""
    scenario, swap, end = history.scenario, history.swap_death, history.death_count
    parts = [(0, end, scenario.starts_aggressive)]
    if swap is not None:
        parts = [(0, swap, scenario.starts_aggressive), (swap, end, scenario.ends_aggressive)]
        swap_end = end if history.swap_end_death is None else history.swap_end_death
        axes.axvspan(swap, swap_end, color=INK, alpha=0.2, linewidth=0, label="Prey are changing")
        axes.axvline(swap, ymax=1.07, color=INK, linestyle="--", linewidth=1.2, clip_on=False)
    for start, stop, aggressive in parts:
        axes.text(
            (start + stop) / 2,
            1.02,
            "Prey fight back" if aggressive else "Prey flee",
            transform=axes.get_xaxis_transform(),
            horizontalalignment="center",
            verticalalignment="bottom",
            fontsize=11,
            color=INK,
        )
