"""Drives `adaptive` selection directly, with genomes in and fitness out."""

import copy

import numpy as np

from evenmatch_service.evolution.adaptive.rule import Adaptive
from evenmatch_service.evolution.agents import ROW, Agents
from evenmatch_service.evolution.config import DEFAULT_CONFIG
from evenmatch_service.evolution.selection import Context
from evenmatch_service.game.genes import Layout

ARENA = Layout((("a", "b"), ("c", "d"), ("e", "f")), ("g", "h", "i", "j"), ())


def free_layout(trait_count):
    return Layout((), tuple(f"trait_{n}" for n in range(trait_count)), ())


class Breeder:
    def __init__(self, layout, seed=0, founders=None, prior=None, config=DEFAULT_CONFIG):
        self.config, self.spawn_count = config, 0
        self.layout, self.rng = layout, np.random.default_rng(seed)
        self.living = self.abandoned = Agents.none(layout.width)
        founders = self.living.genomes if founders is None else founders
        self.rule = Adaptive.create(self._context(), founders, seed, prior)

    def spawn(self, count, level=np.nan):
        self.living += self._breed(count, level)
        return self.living.genomes[-count:]

    def abandon(self, count):
        self.abandoned = (self.abandoned + self._breed(count, np.nan))[-1000:]

    def kill(self, count, fitness):
        """The oldest die."""
        dead, self.living = self.living[:count], self.living[count:]
        dead.rows["fitness"] = [fitness(genome) for genome in dead.genomes]
        self.rule.learn(self._context(), dead)

    def play(self, death_count, fitness, alive_count=20):
        for _ in range(death_count):
            self.spawn(max(alive_count - len(self.living), 0))
            self.kill(1, fitness)

    def sample(self, count, seed=0):
        """What would be bred next. Changes nothing."""
        return copy.deepcopy(self.rule).breed(self._context(), count, seed).genomes

    def roulette(self):
        return self.rule.roulette(self._context())

    def edit(self, layout):
        self.rule = self.rule.inherit(self._context()._replace(layout=layout), self.layout)
        self.living = Agents(self.living.rows, layout.inherit(self.living.genomes, self.layout))
        self.layout, self.abandoned = layout, Agents.none(layout.width)

    def _context(self):
        return Context(self.layout, self.config, self.abandoned + self.living, self.spawn_count)

    def _breed(self, count, level):
        rows = np.zeros(count, ROW)
        rows["serial"], rows["level"] = self.spawn_count + np.arange(count), level
        self.spawn_count += count
        seed = int(self.rng.integers(2**63))
        return Agents(rows, self.rule.breed(self._context(), count, seed).genomes)
