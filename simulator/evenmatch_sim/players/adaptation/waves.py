"""Simulated players who meet waves, and what a game would do for a mix without Evenmatch."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from statistics import fmean
from typing import NamedTuple, Protocol

from evenmatch_client import Agent, Fate, Outcome, Receipt

WAVE_COUNT = 20
"""Before the player changes, and again after."""
JUDGED_COUNT = 5
"""The last waves of each half, over which the best species' share is taken."""
MAX_SHARE = 0.6
STAT = "score"

Noise = Callable[[Random, float], float]
"""Draws one score with this mean."""


def _mild(rng: Random, mean: float) -> float:
    return mean * rng.gauss(1, 0.3)


def _wild(rng: Random, mean: float) -> float:
    return mean * rng.expovariate(1)


def _rare(rng: Random, mean: float) -> float:
    return rng.random() < 0.08 * mean


@dataclass(frozen=True)
class Horde:
    """One species is twice as good for its cost as the rest, and later another is."""

    costs: Sequence[float] = (1, 2, 3, 5)
    budget: float = 30
    noise: Noise = _mild
    worths: tuple[float, float] = (2, 1)
    """Fitness for each unit of cost: of the best species, and of the others."""
    level_effect: float = 0
    """Each wave has a random level. At 1, it scales fitness by anything from 0 to 2."""

    @property
    def named_costs(self) -> dict[str, float]:
        return {f"species_{n}": cost for n, cost in enumerate(self.costs)}

    def game(self) -> str:
        return 'name = "horde"\n' + "".join(
            f"[species.{name}]\ncost = {cost}\nfitness.{STAT} = 1\ntraits.size.range = [0, 1]\n"
            for name, cost in self.named_costs.items()
        )


HORDES = {
    "Four species": Horde(),
    "Very noisy scores": Horde(noise=_wild),
    "Kills, mostly zero": Horde(budget=40, noise=_rare),
    "Negative fitness": Horde(worths=(-1, -2)),
    "Random levels": Horde(level_effect=0.9),
    "A budget of 12": Horde((1, 2, 4, 8), 12),
    "A budget of 250": Horde(budget=250, noise=_wild),
    "Costs like 1.37": Horde((1.37, 2.91, 4.53, 7.19), 40),
    "Two species": Horde((1, 3), 12),
    "Eight species": Horde((1, 1, 2, 2, 3, 4, 5, 8), 40),
    "Eight, very noisy": Horde((1, 1, 2, 2, 3, 4, 5, 8), 40, _wild),
}


class Spawner(Protocol):
    def spawn_wave(self, population: str, budget: float, *, level: float) -> list[Agent]: ...

    def report(
        self, species: str, population: str, outcomes: Sequence[Outcome]
    ) -> list[Receipt]: ...


class Played(NamedTuple):
    first: float
    second: float
    """The best species' share of the budget, as each half ended."""
    most: float
    least: float
    """The largest and smallest share that any species had over a half."""
    spent: float


def play(horde: Horde, spawner: Spawner, seed: int) -> Played:
    rng, costs, population = Random(seed), horde.named_costs, f"simulated-{seed}"
    best_shares, shares = [], []
    for best in rng.sample(list(costs), 2):
        waves = []
        for _ in range(WAVE_COUNT):
            level = rng.random()
            agents = spawner.spawn_wave(population, horde.budget, level=level)
            for species, cost in costs.items():
                mean = cost * horde.worths[species != best]
                mean *= 1 + horde.level_effect * (2 * level - 1)
                ids = [agent.id for agent in agents if agent.species == species]
                outcomes = [Outcome(i, Fate.DIED, {STAT: horde.noise(rng, mean)}) for i in ids]
                spawner.report(species, population, outcomes)
            counts = Counter(agent.species for agent in agents)
            waves.append({name: counts[name] * cost / horde.budget for name, cost in costs.items()})
        best_shares.append(fmean(wave[best] for wave in waves[-JUDGED_COUNT:]))
        shares += [fmean(wave[name] for wave in waves) for name in costs]
    return Played(best_shares[0], best_shares[1], max(shares), min(shares), sum(shares) / 2)


class EvenMix:
    """Buys whichever species has had least spent on it, until nothing more fits."""

    def __init__(self, costs: Mapping[str, float], seed: int) -> None:
        self._costs, self._rng = costs, Random(f"mix {seed}")
        self._spent = dict.fromkeys(costs, 0.0)

    def spawn_wave(self, population: str, budget: float, *, level: float) -> list[Agent]:
        wave = self._lead(budget)
        budget -= sum(self._costs[name] for name in wave)
        while fitting := [name for name, cost in self._costs.items() if cost <= budget]:
            wave.append(self._next(fitting))
            budget -= self._costs[wave[-1]]
        return [Agent("", "", {}, {}, name) for name in wave]

    def report(self, species: str, population: str, outcomes: Sequence[Outcome]) -> list[Receipt]:
        return []

    def _lead(self, budget: float) -> list[str]:
        return []

    def _next(self, fitting: Sequence[str]) -> str:
        name = min(fitting, key=self._spent.__getitem__)
        self._spent[name] += self._costs[name]
        return name


class Bandit(EvenMix):
    """Gives the best species by a moving average its `max_share`, and the rest out at random."""

    def __init__(self, costs: Mapping[str, float], seed: int) -> None:
        super().__init__(costs, seed)
        self._worths: dict[str, float] = {}
        self._leader = ""

    def report(self, species: str, population: str, outcomes: Sequence[Outcome]) -> list[Receipt]:
        if outcomes:
            worth = fmean(outcome.stats[STAT] for outcome in outcomes) / self._costs[species]
            self._worths[species] = 0.7 * self._worths.get(species, worth) + 0.3 * worth
        return []

    def _lead(self, budget: float) -> list[str]:
        self._leader = max(self._costs, key=lambda name: self._worths.get(name, float("inf")))
        return [self._leader] * max(int(MAX_SHARE * budget / self._costs[self._leader]), 1)

    def _next(self, fitting: Sequence[str]) -> str:
        others = [name for name in fitting if name != self._leader] or fitting
        return self._rng.choices(others, [1 / self._costs[name] for name in others])[0]
