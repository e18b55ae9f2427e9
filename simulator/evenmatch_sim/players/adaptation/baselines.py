"""Stand-ins for the service that breed by well-known methods. Each serves one population."""

from __future__ import annotations

import importlib
from collections import deque
from collections.abc import Sequence

import numpy as np

from evenmatch_client import Agent, Fate, Outcome, Population, Receipt, Status
from evenmatch_sim.players.adaptation.players import CHOICE, STAT, Bowl, Floats


class RandomSearch:
    """Learns nothing. The other baselines replace its `_breed` and `_learn`.

    All of them work on numbers in [0, 1], where each option of a choice has an equal stretch.
    """

    def __init__(self, player: Bowl, seed: int) -> None:
        self._traits, self._options = player.traits, player.options
        self._width = len(self._traits) + bool(self._options)
        # A stream of its own: the player may have been given the same seed.
        self._rng = np.random.default_rng(seed).spawn(1)[0]
        self._open: dict[str, Floats] = {}
        self._spawn_count = self._scored_count = 0

    def spawn(
        self, species: str, population: str, *, count: int = 1, level: float | None = None
    ) -> list[Agent]:
        return [self._open_agent(self._breed()) for _ in range(count)]

    def report(self, species: str, population: str, outcomes: Sequence[Outcome]) -> list[Receipt]:
        return [self._record(outcome) for outcome in outcomes]

    def get_population(self, species: str, population: str) -> Population:
        return Population((), len(self._open), self._scored_count, 0.0)

    def _breed(self) -> Floats:
        return self._rng.random(self._width)

    def _learn(self, genome: Floats, fitness: float) -> None:
        pass

    def _open_agent(self, genome: Floats) -> Agent:
        traits = dict(zip(self._traits, genome.tolist(), strict=False))
        choices = {}
        if self._options:
            last = len(self._options) - 1
            choices[CHOICE] = self._options[min(int(genome[-1] * len(self._options)), last)]
        halves = ["H" if value > 0.5 else "L" for value in traits.values()]
        self._spawn_count += 1
        self._open[str(self._spawn_count)] = genome
        return Agent(str(self._spawn_count), "".join([*halves, *choices.values()]), traits, choices)

    def _record(self, outcome: Outcome) -> Receipt:
        if outcome.agent_id not in self._open:
            return Receipt(outcome.agent_id, Status.UNKNOWN_ID, "agent_id is not open", 0.0)
        fitness = outcome.stats.get(STAT, 0.0)
        if outcome.fate is not Fate.ALIVE:
            genome = self._open.pop(outcome.agent_id)
            if outcome.fate is not Fate.UNUSED:
                self._scored_count += 1
                self._learn(genome, fitness)
        return Receipt(outcome.agent_id, Status.RECORDED, "", fitness)


class GeneticAlgorithm(RandomSearch):
    """Steady state: tournaments among recent deaths, uniform crossover, Gaussian mutation."""

    RANDOM_DEATHS = 10
    WINDOW = 40
    TOURNAMENT_SIZE = 4
    MUTATION_SD = 0.06
    REDRAW_CHANCE = 0.03

    def __init__(self, player: Bowl, seed: int) -> None:
        super().__init__(player, seed)
        self._recent: deque[tuple[float, Floats]] = deque(maxlen=self.WINDOW)

    def _breed(self) -> Floats:
        if self._scored_count < self.RANDOM_DEATHS:
            return super()._breed()
        crossover, redraw, fresh = self._rng.random((3, self._width))
        child = np.where(crossover < 0.5, self._parent(), self._parent())
        number_count = len(self._traits)  # Options have no order, so a choice is only redrawn.
        child[:number_count] += self._rng.normal(0, self.MUTATION_SD, number_count)
        return np.where(redraw < self.REDRAW_CHANCE, fresh, child.clip(0, 1))

    def _parent(self) -> Floats:
        entrants = self._rng.integers(len(self._recent), size=self.TOURNAMENT_SIZE).tolist()
        return max((self._recent[i] for i in entrants), key=lambda death: death[0])[1]

    def _learn(self, genome: Floats, fitness: float) -> None:
        self._recent.append((fitness, genome))


class CmaEs(RandomSearch):
    """CMA-ES, told of every 20 deaths as one generation. Needs the `cmaes` package."""

    GENERATION_SIZE = 20
    FIRST_SD = 0.3

    def __init__(self, player: Bowl, seed: int) -> None:
        super().__init__(player, seed)
        self._optimiser = importlib.import_module("cmaes").CMA(
            mean=np.full(self._width, 0.5),
            sigma=self.FIRST_SD,
            bounds=np.tile([0.0, 1.0], (self._width, 1)),
            population_size=self.GENERATION_SIZE,
            seed=int(self._rng.integers(2**31)),
        )
        self._generation: list[tuple[Floats, float]] = []

    def _breed(self) -> Floats:
        return np.asarray(self._optimiser.ask(), float)

    def _learn(self, genome: Floats, fitness: float) -> None:
        self._generation.append((genome, -fitness))  # The package minimises.
        if len(self._generation) == self.GENERATION_SIZE:
            self._optimiser.tell(self._generation)
            self._generation = []
