"""Kernels that put families on the roulette and breed from it, both by Thompson sampling.

A sampled optimum is the best genome under one draw from the model's posterior. These scatter where
the model is unsure, or where a gene makes no difference, and nowhere else.

Randomness is a pure function of `state`, a number below 2**STATE_BITS.
"""

from __future__ import annotations

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from evenmatch_kernels import kernel
from evenmatch_service.evolution.adaptive.terms import MEAN, OPTIONS, SD, SPAN, TERM, Design, Model
from evenmatch_service.evolution.config import EvolutionConfig, PackedConfig
from evenmatch_service.game.genes import Genomes

EMPTY = -1
"""The `idle` of a slot that has never been taken. Slots are taken in order."""
STATE_BITS = 62
_MAX_PRICE, _PRICE_HALVINGS, _STEP_HALVINGS = 256.0, 20, 8


@njit(error_model="numpy")
def _next(state: int) -> int:
    """SplitMix64's mixer."""
    z = np.uint64(state) + np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(64 - STATE_BITS)))


@njit(error_model="numpy")
def _draw(model: Model, term: int, exploration: float, state: int) -> float:
    """One term, from its posterior. The sum of four uniform numbers is normal enough."""
    bits = _next(state + term + 1)
    total = (bits & 0x7FFF) + (bits >> 15 & 0x7FFF) + (bits >> 30 & 0x7FFF) + (bits >> 45 & 0x7FFF)
    normal = (total / 0x7FFF - 2) * math.sqrt(3)
    return float(model[MEAN, term] + exploration * model[SD, term] * normal)


@njit(error_model="numpy")
def _gene_key(design: Design, genome: Genomes, column: int) -> int:
    """What `Layout.family_keys` gives for the gene that starts at this column."""
    if design[OPTIONS, column]:
        return int(genome[column])
    if design[SPAN, column] == 1:
        return 1 if genome[column] > 0.5 else 0
    largest = 0
    for share in range(1, design[SPAN, column]):
        if genome[column + share] > genome[column + largest]:
            largest = share
    return largest


@njit(error_model="numpy")
def _slot_for(
    design: Design, representatives: Genomes, idle: NDArray[np.int32], genome: Genomes
) -> int:
    """The slot of the genome's family, or -1."""
    for slot, representative in enumerate(representatives):
        for column in range(len(genome)):
            if _gene_key(design, representative, column) != _gene_key(design, genome, column):
                break
        else:
            return -1 if idle[slot] == EMPTY else slot
    return -1


@njit(error_model="numpy")
def _best_number(
    model: Model, term: int, price: float, exploration: float, state: int, config: EvolutionConfig
) -> float:
    """The top of one sampled curve, when each unit of the number costs `price`."""
    slope = _draw(model, term, exploration, state) - price
    curvature = _draw(model, term + 1, exploration * config.curvature_exploration, state)
    top = slope / (2 * max(curvature, config.min_curvature))
    # A far top is an extrapolation, so it is shrunk. Clipping alone would pile samples on the end
    # of the range, where they can no longer show that they have overshot.
    top /= math.sqrt(1 + (top / config.max_offset) ** 2)
    return float(min(max(0.5 + top, 0.0), 1.0))


@njit(error_model="numpy")
def _sample_optimum(
    design: Design, model: Model, out: Genomes, scale: float, state: int, config: EvolutionConfig
) -> None:
    """Fills in one genome. `scale` is the exploration."""
    for column in range(len(out)):
        span, first = design[SPAN, column], design[TERM, column]
        if design[OPTIONS, column]:
            best = -math.inf
            for option in range(design[OPTIONS, column]):
                value = _draw(model, first + option, scale, state)
                if value > best:
                    best, out[column] = value, option
        elif span > 2:
            # Bisects for the price at which the shares just use up their budget.
            price, step, total = 0.0, _MAX_PRICE, 0.0
            for _ in range(_PRICE_HALVINGS):
                total, step = 0.0, step / 2
                for i in range(span):
                    share = _best_number(model, first + 2 * i, price, scale, state, config)
                    out[column + i] = share + 1e-6
                    total += out[column + i]
                price += step if total > 1 else -step
            for i in range(span):
                out[column + i] /= total
        elif span:
            out[column] = _best_number(model, first, 0.0, scale, state, config)
            if span == 2:
                out[column + 1] = 1 - out[column]


@njit(error_model="numpy")
def _mutate_toward(design: Design, parent: Genomes, target: Genomes, full_step: float) -> None:
    """Replaces the target with the parent moved toward it, but never out of the parent's family."""
    for column in range(len(target)):
        key, step = _gene_key(design, parent, column), 0.0 if design[OPTIONS, column] else full_step
        for halving in range(_STEP_HALVINGS + 1):
            for i in range(column, column + design[SPAN, column]):
                target[i] = parent[i] + step * (target[i] - parent[i])
            if _gene_key(design, target, column) == key:
                break
            step = 0.5 if halving + 1 < _STEP_HALVINGS else 0.0


@kernel(error_model="numpy")
def breed(
    design: Design,
    model: Model,
    representatives: Genomes,
    weights: NDArray[np.float32],
    idle: NDArray[np.int32],
    children: Genomes,
    odds: NDArray[np.float32],
    step: float,
    state: int,
    packed: PackedConfig,
) -> None:
    """Turns the roulette once for each row of `children`, and fills in that and its odds."""
    config = packed[0]
    for row, child in enumerate(children):
        state, total, taken = _next(state), 0.0, 0
        while taken < len(idle) and idle[taken] != EMPTY:
            total += weights[taken] + config.growth_rate * idle[taken]
            taken += 1
        remaining, drawn = total * state / (1 << STATE_BITS), 0
        for slot in range(taken):
            share = weights[slot] + config.growth_rate * idle[slot]
            if remaining >= 0:
                drawn, odds[row] = slot, share / total
            remaining -= share
            idle[slot] += 1
        idle[drawn] = 0
        _sample_optimum(design, model, child, config.child_exploration, state, config)
        _mutate_toward(design, representatives[drawn], child, step)


@kernel(error_model="numpy")
def add_candidates(
    design: Design,
    model: Model,
    representatives: Genomes,
    weights: NDArray[np.float32],
    idle: NDArray[np.int32],
    count: int,
    share: float,
    weight_cap: float,
    state: int,
    packed: PackedConfig,
) -> int:
    """Gives the families of `count` sampled optima a `share` of all weight each.

    A family at the cap is passed over for a bolder sample. Returns the next state.
    """
    config = packed[0]
    candidate = np.empty(representatives.shape[1], np.float32)
    for _ in range(count):
        exploration, slot = config.candidate_exploration, -1
        for _ in range(config.cap_retries):
            state = _next(state)
            _sample_optimum(design, model, candidate, exploration, state, config)
            slot = _slot_for(design, representatives, idle, candidate)
            if slot < 0 or weights[slot] < weight_cap:
                break
            exploration *= config.retry_exploration
        if slot < 0:  # A new family takes the first empty slot, or else the lightest.
            slot = 0
            for other in range(len(weights)):
                if idle[slot] != EMPTY and (idle[other] == EMPTY or weights[other] < weights[slot]):
                    slot = other
            weights[slot], idle[slot] = 0.0, 0
        for column, value in enumerate(candidate):
            representatives[slot, column] = value
        total = 0.0
        for other in range(len(weights)):
            weights[other] = weights[other] * (1 - share) + share * (other == slot)
            total += weights[other]
        for other in range(len(weights)):
            weights[other] /= total
    return state
