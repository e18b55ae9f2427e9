"""The constants that tune evolution. They are for experiments, and are not a game's settings.

Sweep one with `dataclasses.replace(DEFAULT_CONFIG, ...)`, which compiles nothing again. To measure
a new mechanism, give it a constant that turns it off, and add that to the ablation's `MECHANISMS`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TypeAlias, cast

import numpy as np


@dataclass(frozen=True)
class ThesisConfig:
    founder_count: int = 20
    """Random individuals to start from without templates: the thesis's first generation."""
    mutation_rate: float = 0.1
    """For each gene, unless that would mutate more than one gene of a child on average."""
    stale_turnovers: int = 4
    min_stale_spawns: int = 16
    """Progress goes stale, or an agent left by a player who quit would sway the odds for ever."""


@dataclass(frozen=True)
class EvolutionConfig:
    """All but the first two are for `adaptive` selection. Rates and decays are for each death."""

    thesis: ThesisConfig = ThesisConfig()
    least_learning_share: float = 0.5
    """Under either selection, nothing is learned while evolution gives way further than this."""

    # The window of recent outcomes.
    window_step: int = 128
    max_window: int = 512
    memory: float = 110.0
    """Deaths over which an outcome's weight in the fit falls to 1/e."""
    tail_stretch: float = 1.8
    """Stretches the extreme ranks, much as normal scores do."""
    usual_gene_count: int = 7
    usual_in_play: float = 20.0
    gene_exponent: float = 0.6
    in_play_exponent: float = 0.35
    """More genes or agents than usual lengthen the window and the memory, by these powers."""
    in_play_step: float = 1.03
    """Recognises a horde of 300 within 100 deaths."""
    pace_rate: float = 0.01
    """How fast the estimate of spawns for each death moves."""

    # The regression. Each `_sd` is that of a kind of term's prior.
    slope_sd: float = 1.0
    curvature_sd: float = 1.1
    option_sd: float = 0.5
    level_sd: float = 3.0
    prior_curvature: float = 0.85
    """Fitness is expected to fall toward a range's ends, and more so for a gene that matters."""
    min_curvature: float = 0.12
    """Keeps every curve concave, so that it has one best point."""
    noise_prior_count: float = 24.0
    """The noise is taken to be everything until about this many outcomes say otherwise."""
    max_passes: int = 6
    """Of backfitting after a batch or a change, when the last fit is a poor start."""
    prior_rate: float = 0.024
    """How fast the prior follows the estimate. It keeps what outcomes taught after they go."""
    prior_shrinkage: float = 0.86
    """Below 1, so that a belief that is no longer put to the test fades until it is."""
    initial_relevance: float = 0.7
    relevance_rate: float = 0.04
    slope_relevance: float = 0.7
    curvature_relevance: float = 0.15
    """A gene's relevance follows its squared slope and curvature, with these weights."""
    min_relevance: float = 0.18
    max_relevance: float = 4.0

    # Change detection.
    change_threshold: float = 3.6
    """Standard errors by which the latest outcomes must miss the model."""
    change_padding: float = 4.5
    """Discounts short runs: one or two freak outcomes are not a change."""
    usual_wave: float = 20.0
    wave_decay: float = 0.998
    """More deaths than usual between two spawns raise the threshold, until that is forgotten."""

    # Thompson sampling. Exploration scales the posterior's standard deviation: at 1, it explores
    # more than a few hundred deaths can repay.
    candidate_exploration: float = 0.6
    child_exploration: float = 0.5
    curvature_exploration: float = 0.6
    """A further factor, for curvatures."""
    max_offset: float = 0.6
    """Of a sampled optimum from the middle of its range. Above 0.5, so that it reaches the ends."""
    mutation_step: float = 0.85
    """How much of the way a child moves from its representative to a sampled optimum."""

    # The roulette.
    growth_rate: float = 2e-5
    """The δ that a spawn adds to each other family. One of no weight is tried every 300 or so."""
    candidate_weight: float = 0.1
    candidates_per_death: int = 3
    """Together these renew the roulette in about three deaths, leaving a dozen families in play."""
    weight_cap: float = 0.4
    """No family gains weight past this, so the player never faces just one kind of enemy."""
    few_families: int = 5
    weight_cap_among_few: float = 0.8
    """With fewer possible families, the usual cap would leave little room to prefer one."""
    cap_retries: int = 24
    retry_exploration: float = 1.15
    """Small steps find the cheapest way out of a capped family, and spare the genes that matter."""

    # Warm starts. A strength is added to the prior's usual strength of 1.
    shared_strength: float = 1.0
    """More gains a typical newcomer little, and holds back one who is unlike earlier players."""
    founder_strength: float = 2.0
    strength_decay: float = 0.97
    founder_curvature: float = 1.5
    founder_option_effect: float = 0.5
    """Founders are read as gentle curves around their mean, which a few dozen deaths overturn."""

    # Sharing between populations.
    early_contributions: tuple[int, ...] = (25, 50)
    contribution_interval: int = 100
    """In scores."""
    free_contributions: int = 3
    min_cosine: float = 0.7
    """Later contributions must be this like the last: a newcomer resembles how others began."""
    min_populations: int = 4
    """Among three, one could side with either of two that disagree, and so decide the median."""
    chance_agreement: float = 0.2
    small_sample_agreement: float = 1.2
    """Unrelated players rarely agree by more than the first, plus the second over their number."""
    agreement_ramp: float = 0.2
    """Confidence is full this far above what chance gives."""

    @cached_property
    def packed(self) -> PackedConfig:
        values = tuple(getattr(self, name) for name, _ in _NUMBERS)
        return cast(PackedConfig, np.array([values], _NUMBERS))


PackedConfig: TypeAlias = Sequence[EvolutionConfig]
"""The numbers, for kernels, as an array of one record. A bare record is 20 times slower to pass."""

_NUMBERS = [(f.name, f.type) for f in fields(EvolutionConfig) if f.type in ("int", "float")]
DEFAULT_CONFIG = EvolutionConfig()
