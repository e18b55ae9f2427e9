"""What a species' populations have learned in common, as a head start for the next one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from evenmatch_service.evolution.adaptive import Prior
from evenmatch_service.evolution.terms import bend_terms, gene_term_count, match_terms, plan_of
from evenmatch_service.game.genes import Layout

SLOT_COUNT = 32

EARLY_FOLDS = (25, 50)
FOLD_EVERY = 100
FOLD_RATE = 0.5
"""How far a row moves toward a new summary. The first few rest on few deaths, so they must fade."""
OPENING_FOLDS = 3
SAME_HABITS = 0.7
"""After the opening folds, a summary is left out unless it has this cosine with its row.

A newcomer resembles how other players began, not what they changed to.
"""
TERM_LIMIT = 20.0

FEWEST_POPULATIONS = 4
"""Among three, one could side with either of two that disagree, and so decide the median."""
CHANCE_AGREEMENT = 0.2
SMALL_SAMPLE_AGREEMENT = 1.2
"""Unrelated players rarely agree by more than the first, plus the second over their number."""
AGREEMENT_RAMP = 0.2
"""Confidence is full this far above what chance gives."""


def fold_is_due(scored_before: int, scored_after: int) -> bool:
    """Whether a population whose scored count has just risen should fold its summary in."""
    early = any(scored_before < count <= scored_after for count in EARLY_FOLDS)
    return early or scored_before // FOLD_EVERY < scored_after // FOLD_EVERY


@dataclass
class Shared:
    """A row for each of the populations that were heard from last, oldest first.

    However much a population reports, it has one row, and rows are only combined by medians.
    """

    tags: NDArray[np.uint64]
    fold_counts: NDArray[np.uint8]
    summaries: NDArray[np.float16]

    @classmethod
    def empty(cls, layout: Layout) -> Self:
        summaries = np.zeros((0, gene_term_count(plan_of(layout))), np.float16)
        return cls(np.zeros(0, np.uint64), np.zeros(0, np.uint8), summaries)

    def fold(self, tag: int, summary: NDArray[np.float32]) -> None:
        """Takes in an `Adaptive.summary` of the same layout. `tag` is in [0, 2**64)."""
        own = self.tags == np.uint64(tag)
        count = int(self.fold_counts[own].sum())
        summary = summary.clip(-TERM_LIMIT, TERM_LIMIT)
        row = self.summaries[own][0].astype(np.float32) if count else summary
        same_habits = row @ summary >= SAME_HABITS * np.linalg.norm(row) * np.linalg.norm(summary)
        if count < OPENING_FOLDS or same_habits:
            row = row + FOLD_RATE * (summary - row)
        count = min(count + 1, OPENING_FOLDS)
        self.tags = np.append(self.tags[~own], np.uint64(tag))[-SLOT_COUNT:]
        self.fold_counts = np.append(self.fold_counts[~own], np.uint8(count))[-SLOT_COUNT:]
        self.summaries = np.vstack((self.summaries[~own], row.astype(np.float16)))[-SLOT_COUNT:]

    def prior(self, layout: Layout) -> Prior | None:
        """For `Adaptive.found`. None while earlier populations are too few, or disagree."""
        count = len(self.tags)
        if count < FEWEST_POPULATIONS:
            return None
        summaries = self.summaries.astype(np.float32)
        # Every population has bends of the same sign, so those would always seem to agree.
        tastes = np.delete(summaries, bend_terms(plan_of(layout)), axis=1)
        by_chance = CHANCE_AGREEMENT + SMALL_SAMPLE_AGREEMENT / count
        confidence = min((_agreement(tastes) - by_chance) / AGREEMENT_RAMP, 1.0)
        return Prior(np.median(summaries, axis=0), confidence) if confidence > 0 else None

    def inherit(self, layout: Layout, old: Layout) -> Self:
        """What was learned under the `old` layout, carried over by trait name."""
        summaries = np.zeros((len(self.tags), gene_term_count(plan_of(layout))), np.float16)
        new_terms, old_terms, signs = match_terms(layout, old)
        summaries[:, new_terms] = signs * self.summaries[:, old_terms]
        # Rows know nothing of new traits, so they are opened to whatever comes next.
        return type(self)(self.tags.copy(), np.ones_like(self.fold_counts), summaries)


def _agreement(tastes: NDArray[np.float32]) -> float:
    """The cosine that most rows reach with most others. Two equal camps do not agree."""
    directions = tastes / (np.linalg.norm(tastes, axis=1, keepdims=True) + 1e-6)
    cosines = np.sort(np.einsum("it,jt->ij", directions, directions), axis=1)
    # The last of each row is its cosine with itself.
    with_others = np.quantile(cosines[:, :-1], 0.5, axis=1, method="lower")
    return float(np.quantile(with_others, 0.5, method="lower"))
