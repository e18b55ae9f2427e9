"""The chart of which types of predator are alive as a run of the arena goes on."""

from __future__ import annotations

from pathlib import Path

from matplotlib.figure import Figure

from evenmatch_sim.arena.history import History
from evenmatch_sim.experiments.chart_frame import DPI, INK, TYPE_COLOURS, Frame, type_label


def save_type_chart(history: History, path: Path, *, title: str | None = None) -> None:
    """Writes the chart in the format that the path's suffix names. It needs no display."""
    type_chart(history, title=title).savefig(path, dpi=DPI)


def type_chart(history: History, *, title: str | None = None, codes: bool = True) -> Figure:
    """Stacks each type's share of the living over the deaths, Attack below and Health above."""
    frame = Frame(history)
    shares = history.type_shares()
    frame.axes.stackplot(
        frame.deaths,
        [frame.smooth(share) for share in shares.values()],
        colors=[TYPE_COLOURS[family_type] for family_type in shares],
        labels=[type_label(family_type, codes=codes) for family_type in shares],
        linewidth=0,
    )
    frame.axes.plot(frame.deaths, frame.smooth(history.attack_share()), color=INK, linewidth=1.2)
    frame.axes.axhline(0.5, color=INK, linewidth=0.6, linestyle=":")
    frame.scale_as_shares()
    return frame.finish(title or "Which predators are alive", "Share of living predators")
