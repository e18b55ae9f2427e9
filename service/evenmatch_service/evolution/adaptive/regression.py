"""Kernels that estimate each gene's effect, by Bayesian regression on the window's rank scores.

The fit is by backfitting: each gene in turn is fitted to what the others leave unexplained. It
starts from the last fit, so one pass for each death keeps up, and no matrix is ever formed.
Helpers take one column's `codes`, and its `terms`: a slice of the model.
"""

from __future__ import annotations

import math

import numpy as np
from numba import njit

from evenmatch_kernels import kernel
from evenmatch_service.evolution.adaptive.terms import (
    CODE_MAX,
    LEVEL_COLUMNS,
    MEAN,
    OPTIONS,
    PRIOR,
    RELEVANCE,
    SD,
    TERM,
    TINY,
    Codes,
    Design,
    Model,
)
from evenmatch_service.evolution.config import EvolutionConfig, PackedConfig
from evenmatch_service.evolution.selection import Floats


@njit(error_model="numpy")
def _subtract(codes: Codes, terms: Model, option_count: int, times: float, errors: Floats) -> None:
    """Takes one column's predicted effect from the errors, or puts it back if `times` is -1."""
    if option_count:
        for i in range(len(errors)):
            errors[i] -= times * terms[MEAN, codes[i]]
    elif terms.shape[1]:
        slope, curvature = times * terms[MEAN, 0], times * terms[MEAN, 1]
        for i in range(len(errors)):
            x = codes[i] * (1 / CODE_MAX) - 0.5
            errors[i] -= x * (slope - curvature * x)


@njit(error_model="numpy")
def _fit_number(
    codes: Codes,
    terms: Model,
    weights: Floats,
    errors: Floats,
    prior_strength: float,
    is_level: bool,
    config: EvolutionConfig,
) -> None:
    """Solves the normal equations of a slope and a curvature, beside a free constant."""
    n, x1, x2, x3, x4, e0, e1, e2 = TINY, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    for i in range(len(weights)):
        x, w, e = codes[i] * (1 / CODE_MAX) - 0.5, weights[i], errors[i]
        wx, wxx = w * x, w * x * x
        n, x1, x2, x3, x4 = n + w, x1 + wx, x2 + wxx, x3 + wxx * x, x4 + wxx * x * x
        e0, e1, e2 = e0 + w * e, e1 + wx * e, e2 + wxx * e
    if is_level:
        slope_ridge = curvature_ridge = 1 / config.level_sd**2
        prior_curvature, min_curvature = 0.0, -math.inf
    else:
        relevance = terms[RELEVANCE, 0] + config.min_relevance
        slope_ridge = prior_strength / (relevance * config.slope_sd**2)
        curvature_ridge = prior_strength / (relevance * config.curvature_sd**2)
        prior_curvature = terms[PRIOR, 1] + config.prior_curvature * math.sqrt(relevance)
        min_curvature = config.min_curvature
    slope_precision = x2 - x1 * x1 / n + slope_ridge
    covariance = x3 - x1 * x2 / n
    coupling = covariance / slope_precision
    curvature_precision = x4 - x2 * x2 / n + curvature_ridge - coupling * covariance
    for_slope = e1 - x1 * e0 / n + slope_ridge * terms[PRIOR, 0]
    for_curvature = x2 * e0 / n - e2 + curvature_ridge * prior_curvature
    curvature = max((for_curvature + coupling * for_slope) / curvature_precision, min_curvature)
    terms[MEAN, 0], terms[MEAN, 1] = for_slope / slope_precision + coupling * curvature, curvature
    terms[SD, 0], terms[SD, 1] = 1 / math.sqrt(slope_precision), 1 / math.sqrt(curvature_precision)


@njit(error_model="numpy")
def _fit_choice(codes: Codes, terms: Model, weights: Floats, errors: Floats, ridge: float) -> None:
    """Shrinks each option's mean error toward its prior, beside a free constant."""
    # Until the last loop, MEAN holds each option's total error and SD its precision.
    for option in range(terms.shape[1]):
        terms[MEAN, option], terms[SD, option] = 0.0, ridge
    for i in range(len(weights)):
        terms[MEAN, codes[i]] += weights[i] * (errors[i] - terms[PRIOR, codes[i]])
        terms[SD, codes[i]] += weights[i]
    constant, evidence = 0.0, TINY
    for option in range(terms.shape[1]):
        constant += terms[MEAN, option] / terms[SD, option]
        evidence += 1 - ridge / terms[SD, option]
    for option in range(terms.shape[1]):
        precision = terms[SD, option]
        error = terms[MEAN, option] - (precision - ridge) * constant / evidence
        terms[MEAN, option] = terms[PRIOR, option] + error / precision
        terms[SD, option] = 1 / math.sqrt(precision)


@njit(error_model="numpy")
def _since_change(errors: Floats, noise: float, config: EvolutionConfig) -> int:
    """The length of the latest run whose mean error stands out most; 0 if none does enough."""
    size, mean = len(errors), 0.0
    for error in errors:
        mean += error / size
    worst, run, since = config.change_threshold**2 * noise, 0.0, 0
    for count in range(1, size // 2):
        run += errors[count - 1] - mean
        surprise = run * run * size / ((count + config.change_padding) * (size - count))
        if surprise > worst:
            worst, since = surprise, count
    return since


@kernel(error_model="numpy")
def refit(
    design: Design,
    codes: Codes,
    model: Model,
    prior_strength: float,
    wave: float,
    errors: Floats,
    memory: float,
    pass_count: int,
    packed: PackedConfig,
) -> int:
    """Updates the estimates. Returns how many outcomes ago the player changed habits, or 0.

    `errors` arrives holding the scores, and is worked down to what the model cannot explain.
    """
    config = packed[0]
    for column in range(len(codes)):
        terms = model[:, design[TERM, column] : design[TERM, column + 1]]
        _subtract(codes[column], terms, design[OPTIONS, column], 1.0, errors)
    weights, weight = np.empty(len(errors)), 1.0
    n, total, squares = TINY, 0.0, 0.0
    for i, error in enumerate(errors):
        n, total, squares = n + weight, total + weight * error, squares + weight * error * error
        weights[i], weight = weight, weight * (1 - 1 / memory)
    unexplained = squares - total * total / n
    noise = (unexplained + config.noise_prior_count) / (n + config.noise_prior_count)
    for i in range(len(weights)):
        weights[i] /= noise
    # In a large wave the weak all report first, which makes long runs that mean nothing.
    since_change = _since_change(errors, noise * max(1.0, wave / config.usual_wave), config)
    for _ in range(pass_count):
        for column in range(len(codes)):
            terms = model[:, design[TERM, column] : design[TERM, column + 1]]
            _subtract(codes[column], terms, design[OPTIONS, column], -1.0, errors)
            if design[OPTIONS, column]:
                ridge = prior_strength / config.option_sd**2
                _fit_choice(codes[column], terms, weights, errors, ridge)
            elif terms.shape[1]:
                is_level = column >= len(codes) - LEVEL_COLUMNS
                _fit_number(codes[column], terms, weights, errors, prior_strength, is_level, config)
            _subtract(codes[column], terms, design[OPTIONS, column], 1.0, errors)
    return since_change


@kernel(error_model="numpy")
def update_prior(design: Design, model: Model, steps: float, packed: PackedConfig) -> None:
    """Moves the genes' priors and relevance toward the estimates."""
    config = packed[0]
    rate = 1 - math.exp(-steps * config.prior_rate)
    relevance_rate = 1 - math.exp(-steps * config.relevance_rate)
    for column in range(design.shape[1] - 1 - LEVEL_COLUMNS):
        first = design[TERM, column]
        for term in range(first, design[TERM, column + 1]):
            estimate = float(model[MEAN, term])
            if term > first and not design[OPTIONS, column]:
                size = config.slope_relevance * model[MEAN, first] ** 2
                size = min(size + config.curvature_relevance * estimate**2, config.max_relevance)
                model[RELEVANCE, first] += relevance_rate * (size - model[RELEVANCE, first])
                relevance = model[RELEVANCE, first] + config.min_relevance
                estimate -= config.prior_curvature * math.sqrt(relevance)
            model[PRIOR, term] += rate * (config.prior_shrinkage * estimate - model[PRIOR, term])
