"""Kernels for a ring of recent outcomes. Fitness is only ever compared, so its scale is lost.

`codes` has a row for each column of a `Plan` and a byte for each slot. `ranks` holds how many of
the kept outcomes a slot's beats, less how many beat it.
"""

from __future__ import annotations

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from evenmatch_kernels import kernel
from evenmatch_service.evolution.selection import Floats
from evenmatch_service.evolution.terms import OPTIONS, Plan
from evenmatch_service.game.genes import Genomes

Codes: TypeAlias = NDArray[np.uint8]
Ranks: TypeAlias = NDArray[np.int16]

Tally: TypeAlias = NDArray[np.float64]
"""A population's running numbers:

SEEN        how many outcomes have entered the ring; the next goes to slot SEEN % size
KEPT        how many of the newest still count
CROWD       how many deaths a typical agent lives through, which is how many are in play
PACE        spawns for each scored death; above 1 when agents are abandoned or unused
LAST_SPAWN  the spawn count at the latest death
STREAK      deaths since the latest spawn
WAVE        the longest streak of late
TRUST       how much firmer than usual the prior is, thanks to founders or earlier players
"""
SEEN, KEPT, CROWD, PACE, LAST_SPAWN, STREAK, WAVE, TRUST = range(8)
TALLY_SIZE = 8

CODE_MAX = 255
USUAL_CROWD = 20.0
"""The constants suit this many in play, or fewer. Larger crowds stretch some of them."""
CROWD_STEP = 1.03
"""Recognises a horde of 300 within 100 deaths."""
PACE_RATE = 0.01
WAVE_FADE = 0.998
TRUST_FADE = 0.97
"""Borrowed certainty lasts about 30 deaths, by when a population has evidence of its own."""
TAIL = 1.8
"""Stretches the extreme ranks, much as normal scores do."""
LEAST_SPREAD = 0.15
"""Keeps a lone kill among zeros from counting as many standard deviations."""


@kernel(error_model="numpy")
def forget(fitness: Floats, ranks: Ranks, tally: Tally, keep: int) -> None:
    """Drops all but the newest `keep` outcomes."""
    while tally[KEPT] > keep:
        oldest = fitness[int(tally[SEEN] - tally[KEPT]) % len(fitness)]
        tally[KEPT] -= 1
        for i in range(len(fitness)):
            ranks[i] -= (fitness[i] > oldest) - (fitness[i] < oldest)


@kernel(error_model="numpy")
def remember(
    plan: Plan,
    codes: Codes,
    fitness: Floats,
    ranks: Ranks,
    tally: Tally,
    rows: NDArray[np.void],
    genomes: Genomes,
    spawn_count: int,
) -> None:
    """Adds scored agents to the ring, and updates the tally."""
    size, width = len(fitness), genomes.shape[1]
    pace = (spawn_count - tally[LAST_SPAWN]) / len(rows) if tally[SEEN] else 1.0
    if spawn_count > tally[LAST_SPAWN]:
        tally[LAST_SPAWN], tally[STREAK] = spawn_count, 0
    for agent in range(len(rows)):
        row = rows[agent]
        forget(fitness, ranks, tally, size - 1)
        slot = i = int(tally[SEEN]) % size
        fitness[slot], ranks[slot] = row["fitness"], 0
        for _ in range(int(tally[KEPT])):
            i = i - 1 if i else size - 1
            order = (fitness[slot] > fitness[i]) - (fitness[slot] < fitness[i])
            ranks[slot] += order
            ranks[i] -= order
        for column in range(width):
            steps = 1 if plan[OPTIONS, column] else CODE_MAX
            codes[column, slot] = int(genomes[agent, column] * steps + 0.5)
        unset = math.isnan(row["level"])
        codes[width, slot] = int((0.5 if unset else row["level"]) * CODE_MAX)
        codes[width + 1, slot] = CODE_MAX * unset
        tally[SEEN] += 1
        tally[KEPT] += 1
        tally[STREAK] += 1
        tally[WAVE] = max(tally[WAVE] * WAVE_FADE, tally[STREAK])
        tally[TRUST] *= TRUST_FADE
        tally[PACE] += PACE_RATE * (pace - tally[PACE])
        # A running median of ages: a few stragglers, however old, are not a horde.
        age = max((spawn_count - row["serial"]) / max(tally[PACE], 1.0), float(len(rows)))
        step = CROWD_STEP if age > tally[CROWD] else 1 / CROWD_STEP
        tally[CROWD] = max(tally[CROWD] * step, USUAL_CROWD)


@kernel(error_model="numpy")
def score(ranks: Ranks, tally: Tally, memory: float, weights: Floats, scores: Floats) -> None:
    """Fills in each slot's standardised score, and a weight that fades over `memory` deaths."""
    size, kept = len(ranks), int(tally[KEPT])
    i, weight = int(tally[SEEN]) % size, 1.0
    total = squares = 0.0
    for age in range(size):
        i = i - 1 if i else size - 1
        weights[i] = scores[i] = 0.0
        if age < kept:
            rank = ranks[i] / kept
            weights[i], scores[i] = weight, rank * (1 + TAIL * rank * rank)
            weight *= 1 - 1 / memory
            total += scores[i]
            squares += scores[i] * scores[i]
    mean = total / max(kept, 1)
    scale = 1 / math.sqrt(squares / max(kept, 1) - mean * mean + LEAST_SPREAD * LEAST_SPREAD)
    for i in range(size):
        scores[i] = (scores[i] - mean) * scale
