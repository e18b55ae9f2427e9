"""Plays one simulated player against any evolution, and scores the enemies that it bred."""

from __future__ import annotations

import heapq
from collections import Counter, deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evenmatch_client import Agent, Evolution, Fate, Outcome
from evenmatch_sim.players.adaptation.players import SPECIES, STAT, Bowl, Floats

CHECK_EVERY = 10
"""Deaths between looks at the living families, and at what random enemies would score now."""
RANDOM_SAMPLE_SIZE = 512


@dataclass(frozen=True)
class Sitting:
    score: float
    """The mean true fitness of all spawns, scaled so that random is 0 and the optimum is 1."""
    commonest_share: float
    """The share of the living that the commonest family had, on average."""
    fitness: Floats
    """The true fitness of each agent as it entered play."""


class _Enemy(NamedTuple):
    due: float
    serial: int
    agent: Agent
    genes: Floats
    level: float | None


def play(player: Bowl, evolution: Evolution, population: str) -> Sitting:
    """Replaces agents as they die, and reports only deaths. A player can be played once."""
    waiting: deque[tuple[Agent, float | None]] = deque()
    living: list[_Enemy] = []
    fitness: list[float] = []
    by_chance: list[float] = []
    shares: list[float] = []
    unreported: list[Outcome] = []
    random_genes = player.random_genes(RANDOM_SAMPLE_SIZE, player.rng)

    def fetch(count: int) -> None:
        level = player.next_level()
        agents = evolution.spawn(SPECIES, population, count=count, level=level)
        waiting.extend((agent, level) for agent in agents)

    def enter(now: int) -> None:
        if player.abandoned_count:
            evolution.spawn(SPECIES, population, count=player.abandoned_count)
        fetch(player.wave_size)
        for _ in range(player.wave_size):
            agent, level = waiting.popleft()
            genes = player.genes(agent)
            fitness.append(float(player.fitness(genes)))
            due = now + player.lifetime(fitness[-1])
            heapq.heappush(living, _Enemy(due, len(fitness), agent, genes, level))

    if player.pool_size:
        fetch(player.pool_size)
    for now in range(player.wave_size - player.alive_count, 1, player.wave_size):
        enter(now)
    for deaths in range(1, player.death_count + 1):
        if (deaths - 1) % CHECK_EVERY == 0:
            by_chance.append(float(player.fitness(random_genes).mean()))
            families = Counter(enemy.agent.family for enemy in living)
            shares.append(max(families.values()) / len(living))
        dead = heapq.heappop(living)
        stats = {STAT: player.report(float(player.fitness(dead.genes)), dead.level)}
        unreported.append(Outcome(dead.agent.id, Fate.DIED, stats))
        if deaths % player.report_size == 0:
            evolution.report(SPECIES, population, unreported)
            unreported = []
        player.meet(dead.genes, deaths)
        if deaths % player.wave_size == 0:
            enter(deaths)
    chance = np.mean(by_chance)
    score = (np.mean(fitness) - chance) / (1 - chance)
    return Sitting(float(score), float(np.mean(shares)), np.array(fitness))
