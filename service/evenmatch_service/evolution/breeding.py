"""Kernels that put families on the wheel and breed from it, both by Thompson sampling.

A guess is the best genome under one plausible version of the model. Guesses scatter where the model
is unsure, or where a gene makes no difference, and nowhere else.

The wheel has a seat for each row of `representatives`, `worth` and `idle`. `idle` counts spawns
since the family was last drawn, and is EMPTY for a seat that has never been taken. Randomness is a
pure function of `state`, a number below 2**STATE_BITS.
"""

from __future__ import annotations

import math
from typing import TypeAlias

import numpy as np
from numba import njit
from numpy.typing import NDArray

from evenmatch_kernels import kernel
from evenmatch_service.evolution.effects import LEAST_BEND
from evenmatch_service.evolution.terms import DOUBT, LEAN, MEAN, OPTIONS, SPAN, TERM, Effects, Plan
from evenmatch_service.game.genes import Genomes

Worth: TypeAlias = NDArray[np.float32]
Idle: TypeAlias = NDArray[np.int32]
Digests: TypeAlias = NDArray[np.int64]

EMPTY = -1
STATE_BITS = 62

GROWTH_RATE = 2e-5
"""The δ that a spawn adds to each other family. A worthless one is tried every 300 or so."""

# How many standard deviations a plausible model strays from the estimate. Full Thompson sampling,
# at 1, explores more than a few hundred deaths can repay.
NOMINEE_DARING = 0.6
CHILD_DARING = 0.5
BEND_DARING = 0.6
OPTION_DARING = 1.5

REACH = 0.85
"""How much of the way a child moves from its representative to a new guess."""
FURTHEST = 0.6
"""The limit of a guess's distance from the middle. Above 0.5, so that the ends can be reached."""
MOST_RETREATS = 8
"""A move that would leave the family is halved until it does not, and at last given up."""
PRICE_LIMIT = 256.0
PRICE_HALVINGS = 20

NOMINATION_WORTH = 0.1
NOMINATIONS_PER_DEATH = 3
"""Together these turn the wheel over in about three deaths, leaving a dozen families in play."""
MOST_NOMINATIONS = 24
BATCH_TURNOVER = 1.5
"""A batch's nominations share this much worth, so that the last few do not take it all."""
CROWDED_RETRIES = 24
CROWDED_DARING = 1.15
"""Small steps find the cheapest way out of a crowded family, and spare the weighty genes."""
OPEN_CLAIM = 0.02
"""The worth that open agents add to a family's claim on its seat."""


@njit(error_model="numpy")
def _next(state: int) -> int:
    """SplitMix64's mixer."""
    z = np.uint64(state) + np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(64 - STATE_BITS)))


@njit(error_model="numpy")
def _stray(effects: Effects, term: int, state: int) -> float:
    """A plausible error in one estimate. The sum of four uniform numbers is normal enough."""
    bits = _next(state + term + 1)
    total = (bits & 0x7FFF) + (bits >> 15 & 0x7FFF) + (bits >> 30 & 0x7FFF) + (bits >> 45 & 0x7FFF)
    return float(effects[DOUBT, term] * (total / 0x7FFF - 2) * math.sqrt(3))


@njit(error_model="numpy")
def _side(plan: Plan, genomes: Genomes, row: int, column: int) -> int:
    """What `Layout.family_keys` gives for the gene that starts at this column."""
    if plan[OPTIONS, column]:
        return int(genomes[row, column])
    if plan[SPAN, column] == 1:
        return 1 if genomes[row, column] > 0.5 else 0
    leader = 0
    for share in range(1, plan[SPAN, column]):
        if genomes[row, column + share] > genomes[row, column + leader]:
            leader = share
    return leader


@njit(error_model="numpy")
def _family(plan: Plan, genomes: Genomes, row: int) -> int:
    digest = 0
    for column in range(genomes.shape[1]):
        digest = _next(digest + _side(plan, genomes, row, column))
    return digest


@njit(error_model="numpy")
def _best_number(effects: Effects, term: int, price: float, daring: float, state: int) -> float:
    """The top of one plausible curve, when each unit of the number costs `price`."""
    mean_bend = effects[MEAN, term + 1]
    bend = max(mean_bend + daring * BEND_DARING * _stray(effects, term + 1, state), LEAST_BEND)
    slope = effects[MEAN, term] + effects[LEAN, term] * (bend - mean_bend)
    top = (slope + daring * _stray(effects, term, state) - price) / (2 * bend)
    # A far top is an extrapolation, so it is drawn in. Clipping alone would pile guesses on the
    # end of the range, where they can no longer show that they have overshot.
    top *= FURTHEST / math.sqrt(FURTHEST * FURTHEST + top * top)
    return float(min(max(0.5 + top, 0.0), 1.0))


@njit(error_model="numpy")
def _guess(
    plan: Plan, effects: Effects, genomes: Genomes, row: int, daring: float, state: int
) -> None:
    """Fills a row with the best genome under one plausible version of the model."""
    for column in range(genomes.shape[1]):
        span, first = plan[SPAN, column], plan[TERM, column]
        if plan[OPTIONS, column]:
            best = -math.inf
            for term in range(first, plan[TERM, column + 1]):
                value = effects[MEAN, term] + daring * OPTION_DARING * _stray(effects, term, state)
                if value > best:
                    best, genomes[row, column] = value, term - first
        elif span > 2:
            # Bisects for the price at which the shares just use up their budget.
            price, step, total = 0.0, PRICE_LIMIT, 0.0
            for _ in range(PRICE_HALVINGS):
                total, step = 0.0, step / 2
                for i in range(span):
                    share = _best_number(effects, first + 2 * i, price, daring, state) + 1e-6
                    genomes[row, column + i] = share
                    total += genomes[row, column + i]
                price += step if total > 1 else -step
            for i in range(span):
                genomes[row, column + i] /= total
        elif span:
            genomes[row, column] = _best_number(effects, first, 0.0, daring, state)
            if span == 2:
                genomes[row, column + 1] = 1 - genomes[row, column]


@njit(error_model="numpy")
def _adopt(
    plan: Plan, parents: Genomes, seat: int, children: Genomes, row: int, reach: float
) -> None:
    """Replaces a guess with the parent moved toward it, but never out of the parent's family."""
    for column in range(children.shape[1]):
        side, step = _side(plan, parents, seat, column), 0.0 if plan[OPTIONS, column] else reach
        for retreat in range(MOST_RETREATS + 1):
            for i in range(column, column + plan[SPAN, column]):
                children[row, i] = parents[seat, i] + step * (children[row, i] - parents[seat, i])
            if _side(plan, children, row, column) == side:
                break
            step = 0.5 if retreat + 1 < MOST_RETREATS else 0.0


@kernel(error_model="numpy")
def breed(
    plan: Plan,
    effects: Effects,
    representatives: Genomes,
    worth: Worth,
    idle: Idle,
    children: Genomes,
    odds: Worth,
    firmness: float,
    state: int,
) -> None:
    """Turns the wheel once for each row of `children`, and fills in that and its odds."""
    for row in range(len(children)):
        state = _next(state)
        total = 0.0
        for seat in range(len(worth)):
            if idle[seat] != EMPTY:
                total += worth[seat] + GROWTH_RATE * idle[seat]
        ball, drawn = total * state / (1 << STATE_BITS), 0
        for seat in range(len(worth)):
            if idle[seat] != EMPTY:
                if ball >= 0:
                    drawn = seat
                    odds[row] = (worth[seat] + GROWTH_RATE * idle[seat]) / total
                ball -= worth[seat] + GROWTH_RATE * idle[seat]
                idle[seat] += 1
        idle[drawn] = 0
        _guess(plan, effects, children, row, CHILD_DARING, state)
        _adopt(plan, representatives, drawn, children, row, REACH / firmness)


@kernel(error_model="numpy")
def survey(
    plan: Plan,
    representatives: Genomes,
    idle: Idle,
    open_rows: NDArray[np.void],
    open_genomes: Genomes,
    oldest_serial: int,
    families: Digests,
    claims: Worth,
) -> None:
    """Fills in each seat's family, and its claim on the seat apart from worth."""
    for seat in range(len(idle)):
        taken = idle[seat] != EMPTY
        families[seat] = _family(plan, representatives, seat) if taken else EMPTY
        claims[seat] = 0.0 if taken else -1.0
    for row in range(len(open_rows)):
        if open_rows[row]["serial"] >= oldest_serial:
            family = _family(plan, open_genomes, row)
            for seat in range(len(idle)):
                if families[seat] == family:
                    claims[seat] = OPEN_CLAIM


@njit(error_model="numpy")
def _seat_for(family: int, families: Digests, claims: Worth, worth: Worth) -> int:
    """The family's own seat, or else the one with the weakest claim."""
    weakest = 0
    for seat in range(len(worth)):
        if families[seat] == family:
            return seat
        if worth[seat] + claims[seat] < worth[weakest] + claims[weakest]:
            weakest = seat
    return weakest


@kernel(error_model="numpy")
def nominate(
    plan: Plan,
    effects: Effects,
    representatives: Genomes,
    worth: Worth,
    idle: Idle,
    families: Digests,
    claims: Worth,
    nominee: Genomes,
    death_count: int,
    crowded: float,
    firmness: float,
    state: int,
) -> int:
    """Gives the families of a few guesses a share of all worth. Returns the next state.

    A family whose worth has reached `crowded` is passed over for a bolder guess.
    """
    count = min(death_count * NOMINATIONS_PER_DEATH, MOST_NOMINATIONS)
    share = min(NOMINATION_WORTH / firmness, BATCH_TURNOVER / count)
    for _ in range(count):
        daring, family, seat = NOMINEE_DARING, 0, 0
        for _ in range(CROWDED_RETRIES):
            state = _next(state)
            _guess(plan, effects, nominee, 0, daring, state)
            family = _family(plan, nominee, 0)
            seat = _seat_for(family, families, claims, worth)
            if families[seat] != family or worth[seat] < crowded:
                break
            daring *= CROWDED_DARING
        if families[seat] != family:
            families[seat], claims[seat], worth[seat], idle[seat] = family, 0.0, 0.0, 0
        for column in range(nominee.shape[1]):
            representatives[seat, column] = nominee[0, column]
        total = 0.0
        for other in range(len(worth)):
            worth[other] = worth[other] * (1 - share) + share * (other == seat)
            total += worth[other]
        for other in range(len(worth)):
            worth[other] /= total
    return state
