"""The terms of the model behind `adaptive` selection, and where each is kept in its arrays.

The model predicts an agent's rank as a sum over its genes. A number x, measured from the middle of
its range, adds `slope * x - bend * x**2`: two terms. A choice adds one term for each option.

Changing one of these indices changes the stored format.
"""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from evenmatch_service.game.genes import Layout

Plan: TypeAlias = NDArray[np.int16]
"""A layout in a form that kernels can read. Shape (3, width + LEVEL_COLUMNS + 1), with the rows:

SPAN     how many columns the gene that starts here has; 0 for a trade-off's later shares
OPTIONS  how many options the column has; 0 for a number
TERM     the column's first term; its last is just before the next column's first
"""
SPAN, OPTIONS, TERM = range(3)

Effects: TypeAlias = NDArray[np.float32]
"""What is believed of each term, in standard deviations of rank. Shape (5, term_count), with rows:

MEAN       the estimate
DOUBT      its standard deviation; for a slope, once the bend is known
PRIOR      what the estimate would be without recent outcomes
LEAN       for a slope, how far it moves when the bend moves by 1
RELEVANCE  for a slope, how much its gene has mattered of late; about 1 for a weighty gene
"""
MEAN, DOUBT, PRIOR, LEAN, RELEVANCE = range(5)

LEVEL_COLUMNS = 2
"""After the genome come the level and whether it was unset, so that genes get no credit for it."""


def plan_of(layout: Layout) -> Plan:
    plan = np.zeros((3, layout.width + LEVEL_COLUMNS + 1), np.int16)
    plan[SPAN] = 1
    plan[OPTIONS, layout.choice_columns] = layout.option_counts
    term_counts = np.maximum(plan[OPTIONS, :-1], 2)
    for group in layout.trade_off_columns:
        plan[SPAN, group] = 0
        plan[SPAN, group.start] = group.stop - group.start
        if group.stop - group.start == 2:
            term_counts[group.start + 1] = 0  # The second of a pair only mirrors the first.
    plan[TERM, 1:] = term_counts.cumsum()
    return plan


def gene_term_count(plan: Plan) -> int:
    """The genes' terms come first, then the level's."""
    return int(plan[TERM, -1 - LEVEL_COLUMNS])


def bend_terms(plan: Plan) -> NDArray[np.int16]:
    """The index of every gene's bend."""
    genes = plan[:, : -1 - LEVEL_COLUMNS]
    has_terms = np.diff(plan[TERM])[:-LEVEL_COLUMNS] > 0
    result: NDArray[np.int16] = genes[TERM, has_terms & (genes[OPTIONS] == 0)] + 1
    return result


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
    """Each term by trait and option, or by trait and 0 for a slope and 1 for a bend."""
    starts, options = plan_of(layout)[TERM].tolist(), dict(layout.choices)
    return {
        (trait, options[trait][i] if trait in options else i): start + i
        for trait, start, stop in zip(layout.columns, starts, starts[1:], strict=False)
        for i in range(stop - start)
    }
