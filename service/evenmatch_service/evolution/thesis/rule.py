"""The delta-weighted family roulette as published (Pereira 2019, section 3.2.2)."""

from __future__ import annotations

import sys
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

from evenmatch_service.evolution.agents import Agents
from evenmatch_service.evolution.config import ThesisConfig
from evenmatch_service.evolution.selection import Context, Floats, Offspring, Prior, Roulette
from evenmatch_service.evolution.thesis import equations
from evenmatch_service.game.genes import FamilyKey, Genomes, Layout

MAX_FAMILIES = 128
"""Every family that the thesis's seven genes allow."""
STAND_IN_COUNT = 3
"""How many of a family's latest scores stand in for living members that have not reported."""
_SHRINK = 2.0**-12
"""Lets 4,096 of the largest doubles be added up."""


@dataclass
class Thesis:
    """Every array but the last has a row for each family."""

    representatives: Genomes
    best_fitness: Floats
    """The representative's fitness; −∞ while no member has a score."""
    latest_fitness: Floats
    """Shape (family_count, STAND_IN_COUNT), newest first; NaN where there is none yet."""
    delta: Floats
    spawned_last: NDArray[np.bool_]
    previous_total: Floats
    """One number: Ft at the previous spawn."""

    @classmethod
    def create(cls, context: Context, founders: Genomes, seed: int, prior: Prior | None) -> Self:
        layout = context.layout
        if not len(founders):
            rng = np.random.default_rng(seed)
            founders = layout.random_genomes(context.config.thesis.founder_count, rng)
        return cls._unscored(founders)._distinct(layout)

    def breed(self, context: Context, count: int, seed: int) -> Offspring:
        layout, config, open_agents, _ = context
        rng = np.random.default_rng(seed)
        keys = layout.family_keys(self.representatives)
        family = _find(layout.family_keys(open_agents.genomes), keys)
        fitness = open_agents.rows["fitness"]
        children = np.empty((count, layout.width), np.float32)
        drawn_at = np.empty(count, np.float32)
        for turn, child in enumerate(children):
            _, self.delta, odds, total, _ = self._turn(family, fitness)
            chosen = min(int(np.searchsorted(odds.cumsum(), rng.random(), "right")), len(odds) - 1)
            self.previous_total[0], drawn_at[turn] = total, odds[chosen]
            self.spawned_last = np.arange(len(keys)) == chosen
            reported = np.flatnonzero((family == chosen) & ~np.isnan(fitness))
            if len(reported):
                best = reported[fitness[reported].argmax()]
                self._challenge(chosen, open_agents.genomes[best], fitness[best])
            child[:] = mutate(layout, self.representatives[chosen], config.thesis, rng)
            (key,) = layout.family_keys(child[np.newaxis])
            if key not in keys:
                self._admit(child, key, keys, family)
            family, fitness = np.append(family, keys.index(key)), np.append(fitness, np.nan)
        return Offspring(children, drawn_at)

    def learn(self, context: Context, scored: Agents) -> None:
        layout, _, open_agents, _ = context
        keys = layout.family_keys(self.representatives)
        for key, genome, fitness in zip(
            layout.family_keys(scored.genomes), scored.genomes, scored.rows["fitness"], strict=True
        ):
            if key not in keys:
                self._admit(genome, key, keys, _find(layout.family_keys(open_agents.genomes), keys))
            row = keys.index(key)
            self._challenge(row, genome, fitness)
            self.latest_fitness[row] = [fitness, *self.latest_fitness[row, :-1]]

    def roulette(self, context: Context) -> Roulette:
        layout, _, open_agents, _ = context
        family = _find(
            layout.family_keys(open_agents.genomes), layout.family_keys(self.representatives)
        )
        fitness = open_agents.rows["fitness"]
        means, deltas, odds, _, rate = self._turn(family, fitness)
        representatives = self.representatives.copy()
        # A living member that beats its representative replaces it when the family is next drawn.
        for agent in np.argsort(-fitness, kind="stable")[::-1]:
            if family[agent] >= 0 and fitness[agent] > self.best_fitness[family[agent]]:
                representatives[family[agent]] = open_agents.genomes[agent]
        return Roulette(representatives, means, deltas, odds, rate)

    def inherit(self, context: Context, old: Layout) -> Self:
        heir = self._take(np.argsort(-self.best_fitness, kind="stable"))
        heir.representatives = context.layout.inherit(heir.representatives, old)
        return heir._distinct(context.layout)

    def _turn(
        self, family: NDArray[np.int64], fitness: Floats
    ) -> tuple[Floats, Floats, Floats, float, float]:
        """The next spawn's means, deltas and odds, with its Ft and GR."""
        size = len(self.delta)
        reported = (family >= 0) & ~np.isnan(fitness)
        living_count = np.bincount(family[family >= 0], minlength=size)
        reported_count = np.bincount(family[reported], minlength=size)
        closed, slot = np.nonzero(~np.isnan(self.latest_fitness))
        stand_ins = _means(closed, self.latest_fitness[closed, slot], size)
        if reported.any():
            # The thesis's own setting, where a family with no living members has a mean of 0.
            stand_ins[living_count == 0] = 0
        means = _means(family[reported], fitness[reported], size)
        means = np.where(reported_count > 0, means, stand_ins)
        counted = np.where(reported_count > 0, reported_count, living_count)
        total = float((means * _SHRINK * counted).sum()) / _SHRINK
        total = min(max(total, -sys.float_info.max), sys.float_info.max)
        rate = equations.growth_rate(total, float(self.previous_total[0]))
        last = int(self.spawned_last.argmax()) if self.spawned_last.any() else None
        deltas = equations.next_deltas(means, self.delta, rate, last)
        return means, deltas, equations.probabilities(means, deltas), total, rate

    def _challenge(self, row: int, genome: Genomes, fitness: float) -> None:
        if fitness > self.best_fitness[row]:
            self.representatives[row], self.best_fitness[row] = genome, fitness

    def _admit(
        self, genome: Genomes, key: FamilyKey, keys: list[FamilyKey], family: NDArray[np.int64]
    ) -> None:
        """Adds a new family, keeping the caller's `keys` and `family` in step with the table."""
        newcomer = self._unscored(genome[np.newaxis])
        if len(keys) < MAX_FAMILIES:
            keys.append(key)
            for name in _FAMILY_ARRAYS:
                setattr(self, name, np.concatenate((getattr(self, name), getattr(newcomer, name))))
            return
        # The weakest extinct family makes room; failing that, the weakest of all.
        is_alive = np.isin(np.arange(len(keys)), family)
        row = np.lexsort((self.best_fitness, is_alive, self.spawned_last))[0]
        keys[row] = key
        family[family == row] = -1
        for name in _FAMILY_ARRAYS:
            getattr(self, name)[row] = getattr(newcomer, name)[0]

    @classmethod
    def _unscored(cls, genomes: Genomes) -> Self:
        count = len(genomes)
        return cls(
            representatives=genomes.copy(),
            best_fitness=np.full(count, -np.inf),
            latest_fitness=np.full((count, STAND_IN_COUNT), np.nan),
            delta=np.zeros(count),
            spawned_last=np.zeros(count, np.bool_),
            previous_total=np.zeros(1),
        )

    def _take(self, rows: NDArray[np.intp]) -> Self:
        arrays = {name: getattr(self, name)[rows] for name in _FAMILY_ARRAYS}
        return type(self)(**arrays, previous_total=self.previous_total.copy())

    def _distinct(self, layout: Layout) -> Self:
        """The first row of each family."""
        first_rows: dict[FamilyKey, int] = {}
        for row, key in enumerate(layout.family_keys(self.representatives)):
            first_rows.setdefault(key, row)
        return self._take(np.array(list(first_rows.values())[:MAX_FAMILIES]))


_FAMILY_ARRAYS = [field.name for field in fields(Thesis)][:-1]


def mutate(
    layout: Layout, genome: Genomes, config: ThesisConfig, rng: np.random.Generator
) -> Genomes:
    """Boundary mutation: a free trait goes to an end, and a trade-off all to one of its traits.

    Options have no ends, so a choice is drawn again.
    """
    child = genome.copy()
    rate = min(config.mutation_rate, 1 / layout.gene_count)
    for gene in np.flatnonzero(rng.random(layout.gene_count) < rate):
        columns = np.flatnonzero(layout.gene_of_column == gene)
        if len(columns) > 1:
            child[columns] = columns == rng.choice(columns)
        elif (choice := columns[0] - layout.choice_columns.start) >= 0:
            child[columns] = rng.integers(layout.option_counts[choice])
        else:
            child[columns] = rng.integers(2)
    return child


def _find(keys: list[FamilyKey], table: list[FamilyKey]) -> NDArray[np.int64]:
    """The row of each key in the table, or -1."""
    rows = {key: row for row, key in enumerate(table)}
    return np.array([rows.get(key, -1) for key in keys], np.int64)


def _means(rows: NDArray[np.int64], values: Floats, size: int) -> Floats:
    """The mean of the values in each row, or 0. It cannot overflow."""
    counts = np.bincount(rows, minlength=size)
    # Summing first keeps equal means exactly tied; a power of two scales without rounding.
    scaled = np.bincount(rows, values * _SHRINK, minlength=size) / np.maximum(counts, 1)
    limit = sys.float_info.max * _SHRINK
    result: Floats = scaled.clip(-limit, limit) / _SHRINK
    return result
