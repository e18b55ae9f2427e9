"""The study's chart: the four conditions, the allies, the distinct mixes and the director."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import PercentFormatter

from evenmatch_lab.experiments.orthogonal.careers import settled
from evenmatch_lab.experiments.orthogonal.conditions import EVERYONE, PAPER_ORDER
from evenmatch_lab.experiments.orthogonal.estimates import Estimate
from evenmatch_lab.experiments.orthogonal.study import Study
from evenmatch_sim.experiments.chart_frame import INK
from evenmatch_sim.swarm.players import SKILLS
from evenmatch_sim.swarm.rounds import ALLY_COUNT, STEP_COUNT, STEPS_PER_S

# From Okabe and Ito's colour-blind-safe palette.
_SKILL_MARKS = (("#D55E00", "v"), ("#E69F00", "s"), ("#009E73", "D"), ("#0072B2", "^"))
_ACCENT, _GREY = "#0072B2", "#999999"
_ROUND_S = STEP_COUNT // STEPS_PER_S
_CONDITION_LABELS = [f"{one.predator} predator\n{one.swarm} swarm" for one in PAPER_ORDER]


def study_chart(study: Study) -> Figure:
    figure = Figure(figsize=(10.4, 8), layout=ConstrainedLayoutEngine(hspace=0.06, wspace=0.04))
    panels = (
        ("Survival, in the paper's order from longest", _draw_survival),
        ("The allies, with the player and without", _draw_allies),
        ("Distinct difficulties", _draw_designs),
        ("Wins under the director, once settled", _draw_director),
    )
    for axes, (title, draw) in zip(figure.subplots(2, 2).flat, panels, strict=True):
        draw(axes, study)
        axes.set_title(title, loc="left", pad=10)
        axes.spines[["top", "right"]].set_visible(False)
    title = "Simulated players in the swarm game, with 95% confidence intervals"
    figure.suptitle(title, x=0.01, horizontalalignment="left", fontweight="bold")
    return figure


def _draw_survival(axes: Axes, study: Study) -> None:
    for skill, (colour, marker) in zip(SKILLS, _SKILL_MARKS, strict=True):
        survival = (figures.survival_s for figures in study.conditions[skill].values())
        _plot(axes, survival, 0, color=colour, marker=marker, linestyle="-", label=skill.title())
    _label(axes, _CONDITION_LABELS)
    axes.set(ylim=(0, _ROUND_S * 1.03), ylabel="Mean survival (s)")
    axes.legend(loc="lower right", frameon=False, reverse=True)


def _draw_allies(axes: Axes, study: Study) -> None:
    everyone = study.conditions[EVERYONE].values()
    _plot(axes, (one.allies_without for one in everyone), -0.1, color=_GREY, label="Without")
    with_player = (one.allies_with for one in everyone)
    _plot(axes, with_player, 0.1, color=_ACCENT, marker="s", label="With the player")
    _label(axes, _CONDITION_LABELS)
    axes.set(ylim=(0, None), ylabel=f"Allies alive at {_ROUND_S} s, of {ALLY_COUNT}")
    axes.legend(loc="lower left", frameon=False)


def _draw_designs(axes: Axes, study: Study) -> None:
    designs = study.axes.designs
    for place, design in enumerate(designs):
        surveyed = [study.axes.survey[mix].mean for mix in design.mixes]
        label = None if place else "Every mix, in the survey"
        axes.plot([place - 0.15] * len(surveyed), surveyed, "_", color=_GREY, label=label)
        means, radii = zip(*(study.axes.check[mix] for mix in design.distinct), strict=True)
        label = None if place else "Distinct, on fresh games"
        axes.errorbar([place] * len(means), means, radii, fmt=".", color=_ACCENT, label=label)
    _label(axes, [f"{design.name}\n{len(design.distinct)} distinct" for design in designs])
    lowest = min(one.mean for one in study.axes.survey.values())
    axes.set(ylim=(0.7 * lowest, _ROUND_S * 1.02), ylabel="Mean survival of all skills (s)")
    axes.legend(loc="lower right", frameon=False)


def _draw_director(axes: Axes, study: Study) -> None:
    fixed = study.fixed
    corners = [[fixed.win_rates[mix, skill].mean for mix in fixed.corners] for skill in SKILLS]
    lows, highs = [*map(min, corners)], [*map(max, corners)]
    places, label = range(len(SKILLS)), "The ladders' four corners"
    axes.vlines(places, lows, highs, color=_GREY, alpha=0.25, linewidth=36, label=label)
    axes.axhline(study.target, color=INK, linewidth=0.8, linestyle=":", label="Target")
    best = (fixed.win_rates[fixed.best, skill] for skill in SKILLS)
    _plot(axes, best, -0.08, color="#D55E00", marker="s", label="The best fixed mix")
    directed = (settled(study.careers, skill).win_rate for skill in SKILLS)
    _plot(axes, directed, 0.08, color=_ACCENT, label="The director")
    _label(axes, [skill.title() for skill in SKILLS])
    axes.set(ylim=(0, 1.03), ylabel="Win rate")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    legend = axes.legend(loc="lower right", frameon=False, reverse=True, fontsize=9)
    legend.get_lines()[-1].set_linewidth(8)


def _plot(axes: Axes, estimates: Iterable[Estimate], shift: float, **style: Any) -> None:
    means, radii = zip(*estimates, strict=True)
    places = [place + shift for place in range(len(means))]
    axes.errorbar(places, means, radii, **{"marker": "o", "linestyle": "", **style})


def _label(axes: Axes, labels: Sequence[str]) -> None:
    axes.set_xticks(range(len(labels)), labels, fontsize=9)
    axes.set_xlim(-0.5, len(labels) - 0.5)
