"""What a species' populations have learned in common, as a warm start for the next one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from evenmatch_service.evolution.adaptive.terms import curvature_terms, gene_term_count, match_terms
from evenmatch_service.evolution.config import EvolutionConfig
from evenmatch_service.evolution.selection import Prior
from evenmatch_service.game.genes import Layout

MAX_POPULATIONS = 32
_MAX_COEFFICIENT = 20.0


def contribution_is_due(scored_before: int, scored_after: int, config: EvolutionConfig) -> bool:
    """Whether a population whose scored count has just risen should share what it has learned."""
    early = any(scored_before < count <= scored_after for count in config.early_contributions)
    interval = config.contribution_interval
    return early or scored_before // interval < scored_after // interval


@dataclass
class Shared:
    """A row for each of the populations that were heard from last, oldest first.

    However much a population reports, it has one row, and rows are only combined by medians.
    """

    tags: NDArray[np.uint64]
    contribution_counts: NDArray[np.uint8]
    coefficients: NDArray[np.float16]

    @classmethod
    def empty(cls, layout: Layout) -> Self:
        coefficients = np.zeros((0, gene_term_count(layout)), np.float16)
        return cls(np.zeros(0, np.uint64), np.zeros(0, np.uint8), coefficients)

    def add(self, tag: int, coefficients: NDArray[np.float32], config: EvolutionConfig) -> None:
        """Takes in `Adaptive.coefficients` of the same layout. `tag` is in [0, 2**64)."""
        own = self.tags == np.uint64(tag)
        count = int(self.contribution_counts[own].sum())
        row = coefficients.clip(-_MAX_COEFFICIENT, _MAX_COEFFICIENT)
        if count >= config.free_contributions:
            last = self.coefficients[own][0].astype(np.float32)
            if last @ row < config.min_cosine * np.linalg.norm(last) * np.linalg.norm(row):
                row = last
        others = np.flatnonzero(~own)[1 - MAX_POPULATIONS :]
        count = min(count + 1, config.free_contributions)
        self.tags = np.append(self.tags[others], np.uint64(tag))
        self.contribution_counts = np.append(self.contribution_counts[others], np.uint8(count))
        self.coefficients = np.vstack((self.coefficients[others], row.astype(np.float16)))

    def prior(self, layout: Layout, config: EvolutionConfig) -> Prior | None:
        """None while earlier populations are too few, or disagree."""
        count = len(self.tags)
        if count < config.min_populations:
            return None
        coefficients = self.coefficients.astype(np.float32)
        # All curvatures have the same sign, so those would always seem to agree.
        slopes = np.delete(coefficients, curvature_terms(layout), axis=1)
        by_chance = config.chance_agreement + config.small_sample_agreement / count
        confidence = min((_agreement(slopes) - by_chance) / config.agreement_ramp, 1.0)
        return Prior(np.median(coefficients, axis=0), confidence) if confidence > 0 else None

    def inherit(self, layout: Layout, old: Layout) -> Self:
        """What was learned under the `old` layout, carried over by trait name."""
        coefficients = np.zeros((len(self.tags), gene_term_count(layout)), np.float16)
        new_terms, old_terms, signs = match_terms(layout, old)
        coefficients[:, new_terms] = signs * self.coefficients[:, old_terms]
        # Rows know nothing of new traits, so they are opened to whatever comes next.
        return type(self)(self.tags.copy(), np.ones_like(self.contribution_counts), coefficients)


def _agreement(slopes: NDArray[np.float32]) -> float:
    """The cosine that most rows reach with most others. Two equal camps do not agree."""
    directions = slopes / (np.linalg.norm(slopes, axis=1, keepdims=True) + 1e-6)
    cosines = np.sort(np.einsum("it,jt->ij", directions, directions), axis=1)
    # The last of each row is its cosine with itself.
    with_others = np.quantile(cosines[:, :-1], 0.5, axis=1, method="lower")
    return float(np.quantile(with_others, 0.5, method="lower"))
