"""The charts of what each type of predator scores, counted when it dies."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from evenmatch_sim.arena.family_types import FamilyType
from evenmatch_sim.arena.history import History
from evenmatch_sim.experiments.chart_frame import TYPE_COLOURS, Frame, type_label
from evenmatch_sim.experiments.series import Series, scores_by_type

_LEAST_SCORES = 10
"""A mean of fewer deaths is mostly luck, so the line breaks. A short run makes do with fewer."""


def mean_fitness_chart(history: History, *, title: str) -> Figure:
    frame = Frame(history)
    least = min(_LEAST_SCORES, frame.window / 10)
    lines = {}
    for family_type, scores in scores_by_type(history).items():
        scored = frame.smooth(np.isfinite(scores).astype(float))
        scored[(scored * frame.window).round() < least] = np.nan
        lines[family_type] = frame.smooth(np.nan_to_num(scores)) / scored
    return _draw(frame, lines, title, "Mean fitness at death")


def total_fitness_chart(history: History, *, title: str) -> Figure:
    frame = Frame(history)
    lines = {
        family_type: 100 * frame.smooth(np.nan_to_num(scores))
        for family_type, scores in scores_by_type(history).items()
    }
    return _draw(frame, lines, title, "Total fitness in 100 deaths")


def _draw(frame: Frame, lines: Mapping[FamilyType, Series], title: str, y_label: str) -> Figure:
    for family_type, line in lines.items():
        colour, label = TYPE_COLOURS[family_type], type_label(family_type)
        frame.axes.plot(frame.deaths, line, color=colour, label=label, linewidth=1.6)
    frame.axes.set_ylim(bottom=0)
    frame.axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    frame.axes.grid(axis="y", linewidth=0.4)
    return frame.finish(title, y_label)
