"""Kernels that estimate what each gene is worth, by Bayesian regression on recent scores.

The fit is by backfitting: each gene in turn is fitted to what the others leave unexplained. It
starts from the last fit, so one pass for each death keeps up, and no matrix is ever formed.
`errors` arrives holding the scores, and is worked down to what the model cannot explain.
"""

from __future__ import annotations

import math

from numba import njit

from evenmatch_kernels import kernel
from evenmatch_service.evolution.recent import (
    CODE_MAX,
    KEPT,
    SEEN,
    TRUST,
    USUAL_CROWD,
    WAVE,
    Codes,
    Tally,
)
from evenmatch_service.evolution.selection import Floats
from evenmatch_service.evolution.terms import (
    DOUBT,
    LEAN,
    LEVEL_COLUMNS,
    MEAN,
    OPTIONS,
    PRIOR,
    RELEVANCE,
    TERM,
    Effects,
    Plan,
)

# How far each kind of term is expected to lie from its prior, at a relevance of 1.
SLOPE_SD = 1.0
BEND_SD = 1.1
OPTION_SD = 0.5
LEVEL_SD = 3.0

USUAL_BEND = 0.85
"""Fitness is expected to fall toward the ends of a range, and more so for a gene that matters."""
LEAST_BEND = 0.12
"""Keeps every curve a hill, so that it has one best point."""
NOISE_COUNT = 24.0
"""The noise is taken to be everything until about this many outcomes say otherwise."""

SETTLE_RATE = 0.024
"""How fast the prior follows the estimate. It keeps what outcomes taught after they have gone."""
SETTLE_SHARE = 0.86
"""Below 1, so that a belief that is no longer put to the test fades until it is.

More scores a little better against a steady player, but can miss a quiet change for 300 deaths.
"""
RELEVANCE_RATE = 0.04
SLOPE_RELEVANCE = 0.7
BEND_RELEVANCE = 0.15
LEAST_RELEVANCE = 0.18
"""A gene that has never mattered may start to."""
MOST_RELEVANCE = 4.0

ALARM = 3.6
"""Standard errors by which the latest outcomes must miss the model to show a change of habits."""
ALARM_PAD = 4.5
"""Makes short runs less alarming: one or two freak outcomes are not a change."""

TINY = 1e-9


@njit(error_model="numpy")
def _subtract(
    plan: Plan, codes: Codes, effects: Effects, column: int, times: float, errors: Floats
) -> None:
    """Takes one column's predicted effect from the errors, or puts it back if `times` is -1."""
    term = plan[TERM, column]
    if plan[OPTIONS, column]:
        for i in range(len(errors)):
            errors[i] -= times * effects[MEAN, term + codes[column, i]]
    elif term < plan[TERM, column + 1]:
        slope, bend = times * effects[MEAN, term], times * effects[MEAN, term + 1]
        for i in range(len(errors)):
            x = codes[column, i] * (1 / CODE_MAX) - 0.5
            errors[i] -= x * (slope - bend * x)


@njit(error_model="numpy")
def _usual_bend(effects: Effects, term: int) -> float:
    return USUAL_BEND * math.sqrt(effects[RELEVANCE, term] + LEAST_RELEVANCE)


@njit(error_model="numpy")
def _fit_number(
    plan: Plan,
    codes: Codes,
    effects: Effects,
    column: int,
    weights: Floats,
    errors: Floats,
    noise: float,
    firmness: float,
) -> None:
    """Solves the normal equations of a slope and a bend, beside a free constant."""
    n, x1, x2, x3, x4, e0, e1, e2 = TINY, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    for i in range(len(weights)):
        x, w, e = codes[column, i] * (1 / CODE_MAX) - 0.5, weights[i], errors[i]
        wx, wxx = w * x, w * x * x
        n, x1, x2, x3, x4 = n + w, x1 + wx, x2 + wxx, x3 + wxx * x, x4 + wxx * x * x
        e0, e1, e2 = e0 + w * e, e1 + wx * e, e2 + wxx * e
    term = plan[TERM, column]
    if column < len(codes) - LEVEL_COLUMNS:
        pull = firmness / (effects[RELEVANCE, term] + LEAST_RELEVANCE)
        slope_pull, bend_pull = pull / (SLOPE_SD * SLOPE_SD), pull / (BEND_SD * BEND_SD)
        prior_bend, least_bend = effects[PRIOR, term + 1] + _usual_bend(effects, term), LEAST_BEND
    else:
        slope_pull, bend_pull = 1 / (LEVEL_SD * LEVEL_SD), 1 / (BEND_SD * BEND_SD)
        prior_bend, least_bend = 0.0, -math.inf
    slope_precision = (x2 - x1 * x1 / n) / noise + slope_pull
    overlap = (x3 - x1 * x2 / n) / noise
    lean = overlap / slope_precision
    bend_precision = (x4 - x2 * x2 / n) / noise + bend_pull - lean * overlap
    for_slope = (e1 - x1 * e0 / n) / noise + slope_pull * effects[PRIOR, term]
    for_bend = (x2 * e0 / n - e2) / noise + bend_pull * prior_bend
    bend = max((for_bend + lean * for_slope) / bend_precision, least_bend)
    effects[MEAN, term] = for_slope / slope_precision + lean * bend
    effects[MEAN, term + 1] = bend
    effects[DOUBT, term] = 1 / math.sqrt(slope_precision)
    effects[DOUBT, term + 1] = 1 / math.sqrt(bend_precision)
    effects[LEAN, term] = lean


@njit(error_model="numpy")
def _fit_choice(
    plan: Plan,
    codes: Codes,
    effects: Effects,
    column: int,
    weights: Floats,
    errors: Floats,
    noise: float,
    firmness: float,
) -> None:
    """Shrinks each option's mean error toward its prior, beside a free constant."""
    first, stop = plan[TERM, column], plan[TERM, column + 1]
    pull = noise * firmness / (OPTION_SD * OPTION_SD)
    # Until the last loop, MEAN holds each option's total surprise and DOUBT its total weight.
    for term in range(first, stop):
        effects[MEAN, term] = effects[DOUBT, term] = 0.0
    for i in range(len(weights)):
        term = first + codes[column, i]
        effects[MEAN, term] += weights[i] * (errors[i] - effects[PRIOR, term])
        effects[DOUBT, term] += weights[i]
    constant, evidence = 0.0, TINY
    for term in range(first, stop):
        constant += effects[MEAN, term] / (effects[DOUBT, term] + pull)
        evidence += effects[DOUBT, term] / (effects[DOUBT, term] + pull)
    for term in range(first, stop):
        weight = effects[DOUBT, term]
        surprise = effects[MEAN, term] - weight * constant / evidence
        effects[MEAN, term] = effects[PRIOR, term] + surprise / (weight + pull)
        effects[DOUBT, term] = math.sqrt(noise / (weight + pull))


@njit(error_model="numpy")
def _since_change(tally: Tally, weights: Floats, errors: Floats, noise: float) -> int:
    """The length of the latest run whose mean error stands out most; 0 if none is alarming."""
    size, kept, mean = len(errors), int(tally[KEPT]), 0.0
    for i in range(size):
        if weights[i]:
            mean += errors[i] / kept
    # In a large wave the weak all report first, which makes long runs that mean nothing.
    worst = ALARM * ALARM * noise * max(1.0, tally[WAVE] / USUAL_CROWD)
    i, run, since = int(tally[SEEN]) % size, 0.0, 0
    for count in range(1, kept // 2):
        i = i - 1 if i else size - 1
        run += errors[i] - mean
        surprise = run * run * kept / ((count + ALARM_PAD) * (kept - count))
        if surprise > worst:
            worst, since = surprise, count
    return since


@kernel(error_model="numpy")
def refit(
    plan: Plan,
    codes: Codes,
    effects: Effects,
    tally: Tally,
    weights: Floats,
    errors: Floats,
    pass_count: int,
) -> int:
    """Updates the estimates. Returns how many outcomes ago the player changed habits, or 0."""
    for column in range(len(codes)):
        _subtract(plan, codes, effects, column, 1.0, errors)
    n, total, squares = TINY, 0.0, 0.0
    for i in range(len(weights)):
        n += weights[i]
        total += weights[i] * errors[i]
        squares += weights[i] * errors[i] * errors[i]
    noise = (squares - total * total / n + NOISE_COUNT) / (n + NOISE_COUNT)
    since_change = _since_change(tally, weights, errors, noise)
    firmness = 1 + tally[TRUST]
    for _ in range(pass_count):
        for column in range(len(codes)):
            _subtract(plan, codes, effects, column, -1.0, errors)
            if plan[OPTIONS, column]:
                _fit_choice(plan, codes, effects, column, weights, errors, noise, firmness)
            elif plan[TERM, column] < plan[TERM, column + 1]:
                _fit_number(plan, codes, effects, column, weights, errors, noise, firmness)
            _subtract(plan, codes, effects, column, 1.0, errors)
    return since_change


@kernel(error_model="numpy")
def settle(plan: Plan, effects: Effects, steps: float) -> None:
    """Moves the genes' priors and relevance toward the estimates; all the way at infinity."""
    rate = 1 - math.exp(-steps * SETTLE_RATE)
    relevance_rate = 1 - math.exp(-steps * RELEVANCE_RATE)
    for column in range(plan.shape[1] - 1 - LEVEL_COLUMNS):
        first = plan[TERM, column]
        for term in range(first, plan[TERM, column + 1]):
            estimate = float(effects[MEAN, term])
            if term > first and not plan[OPTIONS, column]:
                slope = effects[MEAN, first]
                size = SLOPE_RELEVANCE * slope * slope + BEND_RELEVANCE * estimate * estimate
                change = min(size, MOST_RELEVANCE) - effects[RELEVANCE, first]
                effects[RELEVANCE, first] += relevance_rate * change
                estimate -= _usual_bend(effects, first)  # A bend's prior is kept as the excess.
            effects[PRIOR, term] += rate * (SETTLE_SHARE * estimate - effects[PRIOR, term])
