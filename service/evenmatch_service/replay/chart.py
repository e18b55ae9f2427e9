"""Draws calibration beside the learned curve, and the contents and effects if there are any."""

from __future__ import annotations

import textwrap
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from evenmatch_service.director.insight import newcomer_win_chances
from evenmatch_service.director.model import Model
from evenmatch_service.director.worth import Worth, subject
from evenmatch_service.game.wording import show
from evenmatch_service.replay.log import Log
from evenmatch_service.replay.prediction import ASSUMED_LEVEL
from evenmatch_service.replay.scoring import Z_95, Bin, RankedContent

_DPI = 150
_BLUE, _GREY, _INK = "#0072B2", "#999999", "#222222"
_STEP_COUNT = 20
"""Levels are rounded to this many steps, to tell which were played."""
_POINTS_PER_STEP = 10
_TALLEST_BAR = 0.15
_LONGEST_LABEL = 24


def replay_chart(
    log: Log,
    model: Model,
    bins: Sequence[Bin],
    contents: Sequence[RankedContent],
    worths: Sequence[Worth] = (),
) -> Figure:
    panel_count = 2 + bool(contents) + bool(worths)
    height = max(5.2, 1.5 + 0.35 * len(worths))
    figure = Figure(figsize=(4.8 * panel_count, height), layout="constrained")
    panels = [figure.add_subplot(1, panel_count, i + 1) for i in range(panel_count)]
    _draw_calibration(panels[0], bins, log.has_scores)
    _draw_curve(panels[1], log, model)
    if contents:
        _draw_contents(panels[2], contents)
    if worths:
        _draw_worths(panels[-1], log, worths)
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    for axes in panels[:2]:
        axes.set(xlim=(0, 1), ylim=(0, 1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.legend(loc="upper left", bbox_to_anchor=(0, -0.14), frameon=False)
    return figure


def save_chart(figure: Figure, file: Path) -> None:
    with warnings.catch_warnings():
        # A name that the font cannot draw still has its rank, as in the printed table.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(file, dpi=_DPI)


def _draw_calibration(axes: Axes, bins: Sequence[Bin], has_scores: bool) -> None:
    predicted = [b.predicted for b in bins]
    axes.plot([0, 1], [0, 1], color=_INK, linewidth=1, label="Perfect predictions")
    luck = [Z_95 * b.chance_sd for b in bins]
    label = "As far as luck would stray (95%)"
    axes.errorbar(predicted, predicted, luck, fmt="none", color=_GREY, capsize=3, label=label)
    label = "Scored rounds, in bins of 10 points"
    axes.plot(predicted, [b.won for b in bins], "o", color=_BLUE, clip_on=False, label=label)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    if has_scores:
        axes.set(xlabel="Predicted score", ylabel="Mean score")
    else:
        axes.set(xlabel="Predicted chance of a win", ylabel="Rounds won")
    axes.set_title("Calibration", loc="left", fontweight="bold")


def _draw_curve(axes: Axes, log: Log, model: Model) -> None:
    steps = np.rint(np.multiply(log.levels or [ASSUMED_LEVEL], _STEP_COUNT)).astype(int)
    counts = np.bincount(steps, minlength=_STEP_COUNT + 1)
    levels = np.linspace(0, 1, _STEP_COUNT * _POINTS_PER_STEP + 1)
    chances = np.array(newcomer_win_chances(model, levels))
    played = counts[np.rint(levels * _STEP_COUNT).astype(int)] > 0
    learned = np.where(played, chances, np.nan)
    axes.plot(
        levels, learned, color=_BLUE, linewidth=2.5, zorder=3, label="Levels that were played"
    )
    if not played.all():
        axes.plot(levels, chances, "--", color=_GREY, label="Guesswork: nobody played these levels")
    axes.bar(
        np.linspace(0, 1, _STEP_COUNT + 1),
        _TALLEST_BAR * counts / counts.max(),
        width=0.9 / _STEP_COUNT,
        color=_BLUE,
        alpha=0.2,
        label="Share of rounds at each level",
    )
    given = ["ordinary content"] * bool(log.contents) + ["a middling ally"] * bool(log.ally_levels)
    given += ["no teammates"] * bool(log.teammates)
    measure = "mean score" if log.has_scores else "chance of a win"
    axes.set(
        xlabel="Opponent level"
        + ("" if log.levels else f" (none logged; {ASSUMED_LEVEL} assumed)"),
        ylabel=f"A newcomer's {measure}" + f"\nwith {' and '.join(given)}" * bool(given),
    )
    axes.set_title("The learned curve", loc="left", fontweight="bold")


def _draw_contents(axes: Axes, contents: Sequence[RankedContent]) -> None:
    positions = range(len(contents))
    intervals = [Z_95 * c.sd for c in contents]
    axes.axvline(0, color=_INK, linewidth=1)
    axes.errorbar([c.difficulty for c in contents], positions, xerr=intervals, fmt="o", color=_BLUE)
    axes.set_yticks(positions, [_label(content) for content in contents], parse_math=False)
    axes.set(xlabel="Harder than ordinary, in logits (95%)", ylim=(len(contents) - 0.5, -0.5))
    axes.set_title("Hardest and easiest content", loc="left", fontweight="bold")


def _draw_worths(axes: Axes, log: Log, worths: Sequence[Worth]) -> None:
    positions, intervals = range(len(worths)), [Z_95 * w.sd for w in worths]
    axes.axvline(0, color=_INK, linewidth=1)
    axes.errorbar([w.level for w in worths], positions, xerr=intervals, fmt="o", color=_BLUE)
    labels = [textwrap.fill(subject(w, log.conditions), _LONGEST_LABEL) for w in worths]
    axes.set_yticks(positions, labels, parse_math=False)
    axes.set(xlabel="Worth, in opponent level (95%)", ylim=(len(worths) - 0.5, -0.5))
    axes.set_title("What helps players", loc="left", fontweight="bold")


def _label(content: RankedContent) -> str:
    name = content.name if content.name.isprintable() else show(content.name)
    return f"{content.rank}. {name[:_LONGEST_LABEL]}{'...' * (len(name) > _LONGEST_LABEL)}"
