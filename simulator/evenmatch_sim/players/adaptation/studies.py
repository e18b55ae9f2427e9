"""The measurements of the adaptation benchmark. Each takes a way to get an `Evolution`."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from evenmatch_client import Evolution
from evenmatch_sim.players.adaptation.players import (
    PITFALLS,
    PLAYERS,
    PREDECESSORS,
    Alike,
    Bowl,
    Unrelated,
)
from evenmatch_sim.players.adaptation.sitting import Sitting, play

EARLIER_PLAYER_COUNT = 8
FIRST_SPAWN_COUNT = 50


class Mean(NamedTuple):
    score: float
    commonest_share: float


def mean_sitting(
    kind: type[Bowl], seeds: Sequence[int], evolution_for: Callable[[Bowl, int], Evolution]
) -> Mean:
    """Plays each seed in turn, as a different player."""
    sittings = []
    for seed in seeds:
        player = kind(seed)
        sittings.append(play(player, evolution_for(player, seed), f"simulated-{seed}"))
    return Mean(*np.mean([(s.score, s.commonest_share) for s in sittings], axis=0).tolist())


def first_spawns(evolution: Evolution, seed: int, earlier_count: int) -> float:
    """The mean true fitness of a newcomer's first spawns, after players with similar tastes."""
    sitting = _newcomer(Alike, evolution, seed, earlier_count)
    return float(sitting.fitness[:FIRST_SPAWN_COUNT].mean())


def each_seed(
    study: str, seeds: Sequence[int], evolution_for: Callable[[Bowl, int], Evolution]
) -> list[Mean]:
    """Plays a kind of player, or a newcomer after others, in a new game for each seed.

    Studies that are many times longer than the bowl take only the first quarter of the seeds.
    """
    if study in PREDECESSORS or study == "horde":
        seeds = seeds[: math.ceil(len(seeds) / 4)]
    sittings = []
    for seed in seeds:
        if study in PREDECESSORS:
            evolution = evolution_for(Bowl(seed), seed)
            sittings.append(_newcomer(PREDECESSORS[study], evolution, seed, EARLIER_PLAYER_COUNT))
        else:
            player = (PLAYERS | PITFALLS)[study](seed)
            sittings.append(play(player, evolution_for(player, seed), f"simulated-{seed}"))
    return [Mean(sitting.score, sitting.commonest_share) for sitting in sittings]


def _newcomer(kind: type[Alike], evolution: Evolution, seed: int, earlier_count: int) -> Sitting:
    for number in range(1, earlier_count + 1):
        play(kind(seed, number), evolution, f"simulated-{seed}-{number}")
    newcomer = (Unrelated if kind is Unrelated else Alike)(seed, 0)
    newcomer.death_count = FIRST_SPAWN_COUNT
    return play(newcomer, evolution, f"simulated-{seed}")
