"""Times the swarm world's kernels."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from statistics import fmean
from typing import NamedTuple, TypeAlias

from evenmatch_sim.markov.network import Brain
from evenmatch_sim.swarm import fast, rules
from evenmatch_sim.swarm.plain import Field, Tally, new_field

Kernel: TypeAlias = Callable[[Field, Brain, Brain, int], Tally]
Pairs: TypeAlias = Sequence[tuple[Brain, Brain]]
"""Predators and swarms, which take turns at the seeds."""


class Timing(NamedTuple):
    tallies: list[Tally]
    duration_s: float

    @property
    def step_ns(self) -> float:
        """For each living agent's step."""
        steps = sum(tally.prey_steps + rules.STEP_COUNT for tally in self.tallies)
        return self.duration_s * 1e9 / steps

    @property
    def density(self) -> float:
        return fmean(tally.density for tally in self.tallies)


def time_one_core(kernel: Kernel, pairs: Pairs, seeds: Sequence[int]) -> Timing:
    """In CPU time, which other programs disturb least. Setting up each game is counted."""
    _play(kernel, pairs[0], 0)  # Compiling is not.
    start_s = time.process_time()
    tallies = [_play(kernel, pair, seed) for pair, seed in zip(cycle(pairs), seeds)]
    return Timing(tallies, time.process_time() - start_s)


def time_threads(pairs: Pairs, seeds: Sequence[int], thread_count: int) -> Timing:
    """The fast kernel by the wall clock, with a task for each game, as in evolution."""
    _play(fast.play, pairs[0], 0)
    with ThreadPoolExecutor(thread_count) as pool:
        start_s = time.perf_counter()
        tallies = list(pool.map(_play, cycle([fast.play]), cycle(pairs), seeds))
        return Timing(tallies, time.perf_counter() - start_s)


def _play(kernel: Kernel, pair: tuple[Brain, Brain], seed: int) -> Tally:
    return kernel(new_field(seed), *pair, rules.STEP_COUNT)
