"""The chart of a preview: levels, knobs and the chance of a win, round by round."""

from __future__ import annotations

import textwrap
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from evenmatch_sim.experiments.chart_frame import DPI, INK
from evenmatch_sim.players.direction.preview import NAMES, Previews, Round

MOST_KNOBS = 4
# From Okabe and Ito's colour-blind-safe palette.
_COLOURS = dict(zip(NAMES, ("#0072B2", "#009E73", "#D55E00"), strict=True))
_WIDTHS = dict(zip(NAMES, (2.4, 1.7, 1.0), strict=True))
"""Each line is thinner than the one beneath it, so that all show where they agree."""
_LEVEL_LIMITS = (-0.04, 1.04)


def save_chart(
    previews: Previews, path: Path, *, game: str, has_ally: bool, default_level: float
) -> None:
    """Writes a PNG, with the first `MOST_KNOBS` knobs."""
    rounds = previews[NAMES[0]]
    levels: dict[str, Callable[[Round], float]] = {
        "Opponent level": lambda played: played.encounter.opponent_level
    }
    if has_ally:
        levels["Ally level"] = lambda played: played.encounter.ally_level
    knobs = list(rounds[0].encounter.knobs)[:MOST_KNOBS]
    heights = [2.0] * (len(levels) + 1) + [1.3] * len(knobs)
    figure = Figure(figsize=(9.6, 1.2 + sum(heights)), layout="constrained")
    panels = iter(figure.subplots(len(heights), sharex=True, height_ratios=heights))

    for title, read in levels.items():
        axes = _draw(next(panels), previews, title, read)
        authored = axes.axhline(default_level, color=INK, linestyle=":", label="default_level")
        axes.set_ylim(_LEVEL_LIMITS)
    axes = _draw(next(panels), previews, "True chance of a win", lambda played: played.true_chance)
    targets = [played.target for played in rounds]
    axes.stairs(targets, _edges(len(rounds)), baseline=None, color=INK, ls="--", label="Target")
    axes.set_ylim(_LEVEL_LIMITS)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    handles = [*axes.get_legend_handles_labels()[0], authored]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles), frameon=False)
    for knob in knobs:
        axes = _draw(next(panels), previews, f"Knob: {knob}", partial(_knob, knob))
        if all(_knob(knob, played) % 1 == 0 for player in previews.values() for played in player):
            axes.yaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))

    axes.set(xlabel="Round", xlim=(0.5, len(rounds) + 0.5))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    save_figure(figure, f'What three simulated players meet in "{game}"', path)


def save_figure(figure: Figure, title: str, path: Path) -> None:
    figure.suptitle(textwrap.fill(title, 70), fontweight="bold", parse_math=False)
    with warnings.catch_warnings():
        # A name in a script that the font lacks is drawn as boxes, and the rest is still of use.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(path, dpi=DPI)


def _knob(name: str, played: Round) -> float:
    return played.encounter.knobs[name]


def _edges(round_count: int) -> list[float]:
    return [number + 0.5 for number in range(round_count + 1)]


def _draw(axes: Axes, previews: Previews, title: str, read: Callable[[Round], float]) -> Axes:
    for name, rounds in previews.items():
        values, edges = [read(played) for played in rounds], _edges(len(rounds))
        axes.stairs(
            values, edges, baseline=None, color=_COLOURS[name], label=name, lw=_WIDTHS[name]
        )
    return style_panel(axes, title)


def style_panel(axes: Axes, title: str) -> Axes:
    axes.set_title(title, loc="left", fontsize=11, parse_math=False)
    axes.grid(axis="y", linewidth=0.4)
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    return axes
