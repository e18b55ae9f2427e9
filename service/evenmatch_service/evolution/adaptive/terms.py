"""The terms of the model behind `adaptive` selection, and where each is kept in its arrays.

The model predicts an agent's rank as a sum over its genes. A number x, measured from the middle of
its range, adds `slope * x - curvature * x**2`: two terms. A choice adds one term for each option.

Changing one of these indices changes the stored format.
"""

from __future__ import annotations

from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from evenmatch_service.evolution.config import EvolutionConfig
from evenmatch_service.game.genes import Genomes, Layout

Design: TypeAlias = NDArray[np.int16]
"""A layout in a form that kernels can read. Shape (3, width + LEVEL_COLUMNS + 1), with the rows:

SPAN     how many columns the gene that starts here has; 0 for a trade-off's later shares
OPTIONS  how many options the column has; 0 for a number
TERM     the column's first term; its last is just before the next column's first
"""
SPAN, OPTIONS, TERM = range(3)

Model: TypeAlias = NDArray[np.float32]
"""What is believed of each term, in standard deviations of rank. Shape (4, term_count), with rows:

MEAN       the estimate
SD         its standard deviation; for a slope, once the curvature is known
PRIOR      what the estimate would be without recent outcomes; for a curvature, less the usual one
RELEVANCE  for a slope, how much its gene has mattered of late, which scales the prior's variance
"""
MEAN, SD, PRIOR, RELEVANCE = range(4)

Codes: TypeAlias = NDArray[np.uint8]
"""An option's index, or a number in [0, 1] times CODE_MAX."""
CODE_MAX = 255
TINY = 1e-9

LEVEL_COLUMNS = 2
"""After the genome come the level and whether it was unset, so that genes get no credit for it."""


@lru_cache(maxsize=1024)
def design_of(layout: Layout) -> Design:
    design = np.zeros((3, layout.width + LEVEL_COLUMNS + 1), np.int16)
    design[SPAN] = 1
    design[OPTIONS, layout.choice_columns] = layout.option_counts
    term_counts = np.maximum(design[OPTIONS, :-1], 2)
    for group in layout.trade_off_columns:
        design[SPAN, group] = 0
        design[SPAN, group.start] = group.stop - group.start
        if group.stop - group.start == 2:
            term_counts[group.start + 1] = 0  # The second of a pair only mirrors the first.
    design[TERM, 1:] = term_counts.cumsum()
    return design


def gene_term_count(layout: Layout) -> int:
    """The genes' terms come first, then the level's."""
    return int(design_of(layout)[TERM, layout.width])


def curvature_terms(layout: Layout) -> list[int]:
    return [term for (_, kind), term in _named_terms(layout).items() if kind == 1]


def initial_model(layout: Layout, config: EvolutionConfig) -> Model:
    model = np.zeros((RELEVANCE + 1, design_of(layout)[TERM, -1]), np.float32)
    # Among many genes, few are likely to matter.
    share = min(1, config.usual_gene_count / layout.gene_count)
    model[RELEVANCE] = config.initial_relevance * share
    return model


def favouring(layout: Layout, genomes: Genomes, config: EvolutionConfig) -> NDArray[np.float32]:
    """Coefficients of the genes' terms under which genomes like these are best."""
    design, terms = design_of(layout), np.zeros(gene_term_count(layout), np.float32)
    for column, values in enumerate(genomes.T):
        first, stop = design[TERM, column : column + 2]
        if design[OPTIONS, column]:
            shares = np.bincount(values.astype(int), minlength=stop - first) / len(values)
            terms[first:stop] = config.founder_option_effect * (shares - shares.mean())
        elif first < stop:
            terms[first:stop] = config.founder_curvature * np.array([2 * values.mean() - 1, 1])
    return terms


def inherit_codes(codes: Codes, layout: Layout, old: Layout) -> Codes:
    steps, old_steps = (
        np.where(design_of(each)[OPTIONS, : each.width], 1, CODE_MAX) for each in (layout, old)
    )
    genomes = layout.inherit((codes[: old.width].T / old_steps).astype(np.float32), old)
    genes = np.rint(genomes * steps).astype(np.uint8).T
    return np.ascontiguousarray(np.vstack((genes, codes[old.width :])))


def match_terms(
    layout: Layout, old: Layout
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
    """The genes' terms that outlive an edit: their new indices, old indices, and signs."""
    before = {name: (term, 1) for name, term in _named_terms(old).items()}
    for group in old.trade_offs:
        if len(group) == 2:
            before[group[1], 0] = before[group[0], 0][0], -1
            before[group[1], 1] = before[group[0], 1]
    kept = [(term, *before[name]) for name, term in _named_terms(layout).items() if name in before]
    new_terms, old_terms, signs = np.array(kept, np.intp).reshape(-1, 3).T
    return new_terms, old_terms, signs


def _named_terms(layout: Layout) -> dict[tuple[str, str | int], int]:
    """Each term by trait and option, or by trait and 0 for a slope and 1 for a curvature."""
    starts, options = design_of(layout)[TERM].tolist(), dict(layout.choices)
    return {
        (trait, options[trait][i] if trait in options else i): start + i
        for trait, start, stop in zip(layout.columns, starts, starts[1:], strict=False)
        for i in range(stop - start)
    }
