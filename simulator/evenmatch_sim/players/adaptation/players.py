"""Simulated players. Each has a true fitness, at most 1, that it reports with noise.

Genes are arrays whose last axis has a number in [0, 1] for each trait, then the index of the
option if the player's game has a choice.
"""

from __future__ import annotations

import heapq
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from evenmatch_client import Agent

Floats: TypeAlias = NDArray[np.float64]

SPECIES = "enemy"
STAT = "score"
CHOICE = "element"

BOWL_WEIGHTS = (4, 3, 2, 1, 1, 0.3, 0.1)
MEAN_REPORT = 20
GAMMA_SHAPE = 4
"""Gives the noise a coefficient of variation of 0.5."""


class Bowl:
    """Fitness falls off around one best genome, whose three weightiest genes flip half-way.

    Every other player is this one with a single thing changed.
    """

    weights: tuple[float, ...] = BOWL_WEIGHTS
    options: tuple[str, ...] = ()
    alive_count = 20
    death_count = 800
    pool_size = 0
    """How many agents the game fetches ahead of need."""
    wave_size = 1
    """How many agents must die before they are replaced, in one call."""
    report_size = 1
    """How many deaths are reported in one call."""
    abandoned_count = 0
    """How many agents are spawned with each wave, and never reported."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.weight = self.rng.permutation(np.array(self.weights, float))
        self.by_weight = np.argsort(-self.weight, kind="stable")
        near_zero = self.rng.uniform(0.05, 0.3, len(self.weights))
        self.best = np.where(self.rng.random(len(self.weights)) < 0.5, near_zero, 1 - near_zero)
        self.traits = tuple(f"gene_{i}" for i in range(len(self.weights)))

    def game(self, selection: str, sharing: bool) -> str:
        """The game file that this player plays, as TOML."""
        lines = ['name = "bench"', f"[species.{SPECIES}]", f'selection = "{selection}"']
        lines += [f"sharing = {str(sharing).lower()}", f"[species.{SPECIES}.traits]"]
        lines += [f"{trait} = {{ range = [0, 1] }}" for trait in self.traits]
        if self.options:
            quoted = ", ".join(f'"{option}"' for option in self.options)
            lines.append(f"{CHOICE} = {{ choices = [{quoted}] }}")
        return "\n".join([*lines, f"[species.{SPECIES}.fitness]", f"{STAT} = 1", ""])

    def genes(self, agent: Agent) -> Floats:
        numbers = [agent.traits[trait] for trait in self.traits]
        if self.options:
            numbers.append(self.options.index(agent.choices[CHOICE]))
        return np.array(numbers, float)

    def random_genes(self, count: int, rng: np.random.Generator) -> Floats:
        numbers = rng.random((count, len(self.traits)))
        if not self.options:
            return numbers
        return np.column_stack((numbers, rng.integers(len(self.options), size=count)))

    def fitness(self, genes: Floats) -> Floats:
        """The true fitness of one genome, or of each row of many."""
        return self.closeness(genes, self.best)

    def closeness(self, genes: Floats, point: Floats) -> Floats:
        result: Floats = np.exp(-((genes - point) ** 2 @ self.weight))
        return result

    def report(self, fitness: float, level: float | None) -> float:
        return MEAN_REPORT * fitness * self.rng.gamma(GAMMA_SHAPE, 1 / GAMMA_SHAPE)

    def lifetime(self, fitness: float) -> float:
        """In spawns, give or take: the agent that is due soonest dies next."""
        return self.alive_count * self.rng.uniform(0.4, 1.6)

    def next_level(self) -> float | None:
        return None

    def meet(self, genes: Floats, deaths: int) -> None:
        """Reacts to the agent that has just died, which brings the count to `deaths`."""
        if deaths == self.death_count // 2:
            self.change_habits()

    def change_habits(self) -> None:
        weightiest = self.by_weight[:3]
        self.best[weightiest] = 1 - self.best[weightiest]


class Combination(Bowl):
    """Two pairs of genes must agree, or disagree: alone, neither half of one is better."""

    def fitness(self, genes: Floats) -> Floats:
        first, second, third, fourth, fifth = self.by_weight[:5]
        lean = (genes - 0.5) * np.sign(self.best - 0.5)
        pairs = 4 * (lean[..., first] * lean[..., second] - 0.25)
        pairs += 3 * (lean[..., third] * lean[..., fourth] - 0.25)
        result: Floats = np.exp(pairs - (genes[..., fifth] - self.best[fifth]) ** 2)
        return result

    def change_habits(self) -> None:
        one_of_each_pair = self.by_weight[[0, 2]]
        self.best[one_of_each_pair] = 1 - self.best[one_of_each_pair]


class TwoPeaks(Bowl):
    """A second, lower peak lies opposite the first. Both move half-way."""

    LOWER_PEAK = 0.7

    def fitness(self, genes: Floats) -> Floats:
        lower = self.LOWER_PEAK * self.closeness(genes, 1 - self.best)
        return np.maximum(self.closeness(genes, self.best), lower)

    def change_habits(self) -> None:
        # Flipping the three weightiest genes would do little more than swap the peaks.
        moved = self.by_weight[[0, 3, 4]]
        self.best[moved] = 1 - self.best[moved]


class Adapts(Bowl):
    """Learns to counter what they meet: the best genome moves to the opposite of recent enemies."""

    LEARNING_RATE = 0.01

    def meet(self, genes: Floats, deaths: int) -> None:
        self.best += self.LEARNING_RATE * (1 - genes - self.best)


class TwentyGenes(Bowl):
    """Thirteen more genes, which hardly matter."""

    weights = BOWL_WEIGHTS + (0.02,) * 13


class RareKills(Bowl):
    """Reports a count of kills. It is zero for nine random agents in ten, and most perfect ones."""

    BEST_KILL_RATE = 0.5

    def report(self, fitness: float, level: float | None) -> float:
        return float(self.rng.poisson(self.BEST_KILL_RATE * fitness))


class WanderingLevel(Bowl):
    """The level takes a random walk, and reports are 9 times larger at level 1 than at 0."""

    level = 0.5

    def next_level(self) -> float:
        self.level = min(max(self.level + self.rng.normal(0, 0.1), 0.0), 1.0)
        return self.level

    def report(self, fitness: float, level: float | None) -> float:
        return float(super().report(fitness, level) * 9 ** (level or 0))


class Pool(Bowl):
    """The game keeps 16 agents ready, and tops them up singly."""

    pool_size = 16


class StrongReportLast(Bowl):
    """The fitter an agent is, the longer it lives before it reports."""

    def lifetime(self, fitness: float) -> float:
        return super().lifetime(fitness) * (1 + 4 * fitness)


class Horde(Bowl):
    alive_count = 300
    death_count = 12_000


class FiveChoices(Bowl):
    """The bowl, with a choice of element. The player's weakness among them changes half-way."""

    options: tuple[str, ...] = ("fire", "ice", "shock", "poison", "stone")
    FACTORS = (1.0, 0.6, 0.4, 0.3, 0.2)

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        # Dealt by name, so that a seed is the same player however the options are listed.
        by_name = dict(zip(sorted(self.options), self.rng.permutation(self.FACTORS), strict=True))
        self.factor = np.array([by_name[option] for option in self.options])

    def fitness(self, genes: Floats) -> Floats:
        result: Floats = super().fitness(genes[..., :-1]) * self.factor[genes[..., -1].astype(int)]
        return result

    def change_habits(self) -> None:
        super().change_habits()
        mirror = dict(zip(self.FACTORS, reversed(self.FACTORS), strict=True))
        self.factor = np.array([mirror[factor] for factor in self.factor])


class FiveChoicesReordered(FiveChoices):
    options = ("poison", "fire", "stone", "shock", "ice")


class Waves(Bowl):
    """A hundred agents enter together and score by how long they last, so the weak report first."""

    alive_count = wave_size = 100

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._lifetimes: list[float] = []

    def lifetime(self, fitness: float) -> float:
        lifetime = super().report(fitness, None)
        heapq.heappush(self._lifetimes, lifetime)
        return lifetime

    def report(self, fitness: float, level: float | None) -> float:
        return heapq.heappop(self._lifetimes)


class Batches(Bowl):
    """Two hundred agents enter together, and are reported in one call."""

    alive_count = wave_size = report_size = 200
    death_count = 1600


class Templates(Bowl):
    """A short sitting, in a game whose designer has guessed roughly what works."""

    death_count = 100

    def game(self, selection: str, sharing: bool) -> str:
        lines = []
        for genes in self.rng.normal(self.best, 0.15, (3, len(self.best))).clip(0, 1):
            lines.append(f"[[species.{SPECIES}.templates]]")
            lines += [f"{trait} = {gene}" for trait, gene in zip(self.traits, genes, strict=True)]
        return super().game(selection, sharing) + "\n".join(lines)

    def change_habits(self) -> None:
        pass


class Abandons(Bowl):
    """Four agents in five are never reported."""

    abandoned_count = 4


class Alike(Bowl):
    """One of a game's players, whose best genes lie around the same point and never flip."""

    SPREAD = 0.1
    death_count = 300

    def __init__(self, seed: int, number: int) -> None:
        super().__init__(seed)
        self.rng = np.random.default_rng((seed, number, 1))
        self.best = self.rng.normal(self.best, self.SPREAD).clip(0, 1)

    def change_habits(self) -> None:
        pass


class AlikeBriefly(Alike):
    death_count = 60


class AlikeAtFirst(Alike):
    """Changes habits half-way, as the bowl does."""

    death_count = 700
    change_habits = Bowl.change_habits


class Unrelated(Alike):
    def __init__(self, seed: int, number: int) -> None:
        super().__init__(seed, number)
        self.best = np.where(self.rng.random(len(self.best)) < 0.5, self.best, 1 - self.best)


PLAYERS: dict[str, type[Bowl]] = {
    "bowl": Bowl,
    "combination": Combination,
    "two-peaks": TwoPeaks,
    "adapts": Adapts,
    "20-genes": TwentyGenes,
    "rare-kills": RareKills,
    "wandering-level": WanderingLevel,
    "pool": Pool,
    "strong-last": StrongReportLast,
    "horde": Horde,
    "choices": FiveChoices,
    "reordered": FiveChoicesReordered,
}

PITFALLS: dict[str, type[Bowl]] = {
    "waves": Waves,
    "batches": Batches,
    "templates": Templates,
    "abandons": Abandons,
}
"""Players that only the ablation needs, since some mechanisms exist for them alone."""

PREDECESSORS: dict[str, type[Alike]] = {
    "after-alike": Alike,
    "after-brief": AlikeBriefly,
    "after-changed": AlikeAtFirst,
    "after-unrelated": Unrelated,
}
"""Those who played before a newcomer, in the ablation of sharing."""
