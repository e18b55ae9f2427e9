"""Kernels for the window of recent outcomes. Fitness is only ever compared, so its scale is lost.

The window is newest first. `codes` has a row for each column of a `Design`, and `fitness` is one
row; both have a column for each outcome.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from evenmatch_kernels import kernel
from evenmatch_service.evolution.adaptive.terms import CODE_MAX, OPTIONS, TINY, Codes, Design
from evenmatch_service.evolution.config import PackedConfig
from evenmatch_service.evolution.selection import Floats
from evenmatch_service.game.genes import Genomes


@kernel(error_model="numpy")
def prepend(
    design: Design,
    old_codes: Codes,
    old_fitness: Floats,
    rows: NDArray[np.void],
    genomes: Genomes,
    max_size: int,
) -> tuple[Codes, Floats]:
    """The window with these scored agents, which are oldest first, at its front."""
    count, width = genomes.shape
    size = min(count + len(old_fitness), max_size)
    codes, fitness = np.empty((len(old_codes), size), np.uint8), np.empty(size)
    for age in range(min(count, size)):
        row, genome = rows[count - 1 - age], genomes[count - 1 - age]
        fitness[age] = row["fitness"]
        for column in range(width):
            steps = 1 if design[OPTIONS, column] else CODE_MAX
            codes[column, age] = int(genome[column] * steps + 0.5)
        unset = math.isnan(row["level"])
        codes[width, age] = int((0.5 if unset else row["level"]) * CODE_MAX)
        codes[width + 1, age] = CODE_MAX * unset
    for age in range(size - count):
        fitness[count + age] = old_fitness[age]
    for column in range(len(codes)):
        source, target = old_codes[column], codes[column, count:]
        for age in range(len(target)):
            target[age] = source[age]
    return codes, fitness


@kernel(error_model="numpy")
def rank_scores(fitness: Floats, order: NDArray[np.intp], packed: PackedConfig) -> Floats:
    """Standardised ranks, in which ties share their mean. `order` sorts `fitness`."""
    config = packed[0]
    size, start, total, squares = len(fitness), 0, 0.0, 0.0
    scores = np.empty(size)
    for stop in range(1, size + 1):
        if stop == size or fitness[order[stop]] > fitness[order[start]]:
            rank = (start + stop) / size - 1
            score = rank * (1 + config.tail_stretch * rank * rank)
            for tied in range(start, stop):
                scores[order[tied]] = score
                total, squares = total + score, squares + score * score
            start = stop
    mean = total / max(size, 1)
    scale = 1 / math.sqrt(squares / max(size, 1) - mean * mean + TINY)
    for age in range(size):
        scores[age] = (scores[age] - mean) * scale
    return scores
