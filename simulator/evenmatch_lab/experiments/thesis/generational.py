"""The thesis's generational GA (section 3.2.1), which breeds predators offline, with no service."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evenmatch_client import Agent
from evenmatch_sim.arena.rules import SMALL
from evenmatch_sim.arena.world import World

GENERATION_COUNT = 100
PARENT_SHARE = 1 / 3
CUT_COUNT = 2
"""The k of k-point crossover, which the thesis does not give."""
MUTATION_RATE = 0.01
"""For each gene. The thesis gives no rate, but says that late generations mutate only at times."""

Genes: TypeAlias = NDArray[np.float64]
"""Numbers in [0, 1]. The last axis runs over one predator's genes."""


class Genetics(Protocol):
    """What the game file decides. The caller supplies it, so that its rules are written once."""

    @property
    def gene_count(self) -> int: ...

    def express(self, genes: Genes) -> Sequence[Agent]:
        """One agent for each row."""

    def fitness(self, stats: Mapping[str, float]) -> float:
        """Never negative."""


class Generation(NamedTuple):
    agents: Sequence[Agent]
    fitness: NDArray[np.float64]


def evolve(genetics: Genetics, *, aggressive: bool, seed: Sequence[int]) -> Iterator[Generation]:
    """Starts from random genes, and gives each generation once all of it has died."""
    rng = np.random.default_rng(seed)
    world = World(SMALL, aggressive=aggressive, seed=int(rng.integers(2**63)))
    genes = rng.random((SMALL.predator_count, genetics.gene_count))
    for _ in range(GENERATION_COUNT):
        agents = genetics.express(genes)
        fitness = np.array([genetics.fitness(stats) for stats in _play_out(world, agents)])
        yield Generation(agents, fitness)
        parents = genes[pick_parents(fitness, rng)]
        genes = mutate(np.array([cross(first, second, rng) for first, second in parents]), rng)


def pick_parents(fitness: NDArray[np.float64], rng: np.random.Generator) -> NDArray[np.intp]:
    """Two indices for each child, drawn from the best third in proportion to fitness."""
    best = np.argsort(-fitness, kind="stable")[: max(round(len(fitness) * PARENT_SHARE), 1)]
    total = fitness[best].sum()
    return rng.choice(best, (len(fitness), 2), p=fitness[best] / total if total else None)


def cross(first: Genes, second: Genes, rng: np.random.Generator) -> Genes:
    """Cuts between genes at random, and takes the pieces from each parent in turn."""
    cuts = rng.choice(np.arange(1, len(first)), CUT_COUNT, replace=False)
    piece = np.searchsorted(np.sort(cuts), np.arange(len(first)), side="right")
    return np.where(piece % 2 == 0, first, second)


def mutate(genes: Genes, rng: np.random.Generator) -> Genes:
    """Boundary mutation: a gene that mutates goes to 0 or to 1."""
    mutates = rng.random(genes.shape) < MUTATION_RATE
    return np.where(mutates, rng.integers(2, size=genes.shape), genes)


def _play_out(world: World, agents: Sequence[Agent]) -> list[dict[str, float]]:
    """Each agent's stats at its death. The dead are not replaced."""
    for slot, agent in enumerate(agents):
        world.add(slot, agent.traits)
    stats: dict[int, dict[str, float]] = {}
    while len(stats) < len(agents):
        for slot in world.advance():
            stats[slot] = world.stats(slot)
            world.remove_body(slot)
    return [stats[slot] for slot in range(len(agents))]
