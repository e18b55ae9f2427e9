"""Runs and prints `evenmatch bench adaptation --ablate`: what each mechanism is worth."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from evenmatch_lab.bench.adaptation import check_names, local_client
from evenmatch_lab.workers import run_all
from evenmatch_service.cli.terminal import out, print_table
from evenmatch_service.evolution.config import DEFAULT_CONFIG, EvolutionConfig
from evenmatch_sim.players.adaptation import studies

MECHANISMS: dict[str, tuple[dict[str, Any], tuple[str, ...]]] = {
    "Change detection": ({"change_threshold": math.inf}, ("bowl",)),
    "Allowing for waves": ({"usual_wave": math.inf}, ("waves",)),
    "A prior that learns": ({"prior_rate": 0}, ("bowl",)),
    "Expected curvature": ({"prior_curvature": 0}, ("adapts",)),
    "Gene relevance": ({"relevance_rate": 0}, ("20-genes",)),
    "Terms for the level": ({"level_sd": 1e-6}, ("wandering-level",)),
    "Fading outcomes": ({"memory": math.inf}, ("combination",)),
    "Stretched ranks": ({"tail_stretch": 0}, ("two-peaks",)),
    "Extra passes": ({"max_passes": 1}, ("batches",)),
    "Memory for genes": ({"gene_exponent": 0}, ("20-genes",)),
    "Memory for hordes": ({"in_play_exponent": 0}, ("horde",)),
    "Allowing for pace": ({"pace_rate": 0}, ("abandons",)),
    "Sampled curvature": ({"curvature_exploration": 0}, ("combination",)),
    "Shrunken optima": ({"max_offset": math.inf}, ("bowl",)),
    "Mutation": ({"mutation_step": 0}, ("batches",)),
    "The weight cap": ({"weight_cap": 1}, ("bowl", "adapts")),
    "δ": ({"growth_rate": 0}, ("bowl",)),
    "Templates as a prior": ({"founder_curvature": 0, "founder_strength": 0}, ("templates",)),
    "A firmer shared prior": ({"shared_strength": 0}, ("after-alike",)),
    "Early contributions": ({"early_contributions": ()}, ("after-brief",)),
    "Ignoring new habits": ({"min_cosine": -1}, ("after-changed",)),
    "Requiring agreement": ({"chance_agreement": -math.inf}, ("after-unrelated",)),
}
"""The constants that turn each off, and the studies that it is meant to help."""


def run(seeds: range, only: Sequence[str]) -> None:
    known = list(dict.fromkeys(study for _, names in MECHANISMS.values() for study in names))
    check_names(only, known)
    cases = [
        (name, study, replace(DEFAULT_CONFIG, **off))
        for name, (off, names) in MECHANISMS.items()
        for study in names
        if study in (only or known)
    ]
    jobs = {
        (study, config): partial(measure, study, config, seeds)
        for _, study, without in cases
        for config in (DEFAULT_CONFIG, without)
    }
    results = run_all("Mechanisms", jobs)
    rows = [
        [name, study, *compare(results[study, DEFAULT_CONFIG], results[study, without])]
        for name, study, without in cases
    ]
    out.print(f"Simulated players, seeds {seeds[0]} to {seeds[-1]}; fewer for the longest studies.")
    print_table(["Mechanism", "Study", "Seeds", "Gain", "Top family"], rows, folds=False)
    out.print("\nGain is the score with a mechanism less the score without, on the same players,")
    out.print("± its standard error. Top family is the change in the commonest one's share.")


def measure(study: str, config: EvolutionConfig, seeds: range) -> list[studies.Mean]:
    return studies.each_seed(study, seeds, partial(local_client, config=config))


def compare(with_it: list[studies.Mean], without: list[studies.Mean]) -> list[str]:
    gains, shares = np.subtract(with_it, without).T
    error = f" ± {gains.std(ddof=1) / math.sqrt(len(gains)):.3f}" if len(gains) > 1 else ""
    return [str(len(gains)), f"{gains.mean():+z.3f}{error}", f"{shares.mean():+z.0%}"]
