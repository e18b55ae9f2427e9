"""The measurements of the adaptation benchmark. Each takes a way to get an `Evolution`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from evenmatch_client import Evolution
from evenmatch_sim.players.adaptation.players import Alike, Bowl
from evenmatch_sim.players.adaptation.sitting import play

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
    for number in range(1, earlier_count + 1):
        play(Alike(seed, number), evolution, f"simulated-{seed}-{number}")
    newcomer = Alike(seed, 0)
    newcomer.death_count = FIRST_SPAWN_COUNT
    sitting = play(newcomer, evolution, f"simulated-{seed}")
    return float(sitting.fitness[:FIRST_SPAWN_COUNT].mean())
