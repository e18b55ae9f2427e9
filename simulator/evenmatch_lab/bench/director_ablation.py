"""Runs and prints `evenmatch bench director --ablate`: what each mechanism is worth."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from evenmatch_lab.bench.director import STUDIES, measure_director
from evenmatch_lab.bench.playthroughs import measure_playthrough
from evenmatch_lab.workers import run_all
from evenmatch_service.cli.terminal import out, print_table
from evenmatch_service.director.config import DEFAULT_CONFIG, DirectorConfig, Jumps, Prior

_NEVER = -30.0
"""As log-odds."""
_NO_JUMPS = Jumps(chance=0.0, logits=1.0, sd=0.0)


def _fixed_at(value: float) -> Prior:
    return Prior(value, 1e-4, value - 1.0, value + 1.0)


class Ablation(NamedTuple):
    changes: dict[str, Any]
    """To the config, which turn the mechanism off."""
    case: str
    """A game of the benchmark, whose figure is the error, or a playthrough."""
    figure: int = 0


ABLATIONS = {
    "Offsets": Ablation({"log_offset_sd": _fixed_at(math.log(0.01))}, "Two modes", 1),
    "Sure wins": Ablation({"sure_win_log_odds": _NEVER}, "Grinding", 1),
    "Tutorials": Ablation({"tutorial_log_odds": 0.0}, "A tutorial"),
    "Sure losses": Ablation({"sure_loss_log_odds": _NEVER}, "A broken level"),
    "Neighbours": Ablation({"neighbour_variance": 0.0}, "A campaign in order"),
    "Blame for drift": Ablation({"young_precision": 1e-6}, "A campaign in order"),
    "Shortfall": Ablation({"shortfall_logits": 0.0}, "A launch"),
    "Content jumps": Ablation({"content_jumps": _NO_JUMPS}, "A patched boss"),
    "Prompt folding": Ablation({"due_share": math.inf, "due_residual": math.inf}, "A mature game"),
    "Help": Ablation({"help_rate": 0.0}, "Stuck on a boss", 1),
    "Practice": Ablation({"practice_gain": _fixed_at(0.0)}, "Improving"),
    "Margins": Ablation({"margin_budget": 0.0, "margin_trust": _fixed_at(0.0)}, "Margins"),
    "Ally's weight": Ablation({"ally_weight": _fixed_at(0.4)}, "Ally 1.5"),
    "Breaks": Ablation({"shortest_break_s": math.inf}, "Back after a break"),
    "Quit discount": Ablation({"quit_discount": 1.0}, "Sandbagging"),
    "Giving way": Ablation({"evolution_steps": (0.0, 0.0)}, "At the floor"),
}


def run(seeds: range) -> None:
    out.print(f"Simulated players, seeds {seeds[0]} to {seeds[-1]}.")
    jobs = {
        (name, is_on): partial(_measure, ablation, config, seeds)
        for name, ablation in ABLATIONS.items()
        for is_on, config in ((True, DEFAULT_CONFIG), (False, without(ablation)))
    }
    figures = run_all("Ablation", jobs)
    rows = []
    for name, ablation in ABLATIONS.items():
        (label, on), (_, off) = figures[name, True], figures[name, False]
        rows.append([name, f"{ablation.case}: {label}", f"{on:.3f}", f"{off:.3f}"])
    print_table(("Mechanism", "Figure", "With", "Without"), rows)


def without(ablation: Ablation) -> DirectorConfig:
    return replace(DEFAULT_CONFIG, **ablation.changes)


def _measure(ablation: Ablation, config: DirectorConfig, seeds: range) -> tuple[str, float]:
    if ablation.case in STUDIES:
        return "error", measure_director(STUDIES[ablation.case], seeds, config).error
    figure = measure_playthrough(ablation.case, seeds, config)[ablation.figure]
    return figure.name, figure.value
