"""A stand-in for the service that learns nothing: it draws every predator at random."""

from __future__ import annotations

import random
import tomllib
from collections.abc import Callable, Mapping, Sequence

from evenmatch_client import Agent, Outcome, Population, Receipt, Status
from evenmatch_sim.arena import GAME_FILE, SPECIES

DEFINITION = tomllib.loads(GAME_FILE.read_text(encoding="utf-8"))["species"][SPECIES]
PAIRS: list[list[str]] = DEFINITION["trade_offs"]
FREE = [name for name in DEFINITION["traits"] if not any(name in pair for pair in PAIRS)]
GENES = [first for first, _ in PAIRS] + FREE
"""A pair's gene is the share of its first trait."""


def uniform_genes(rng: random.Random) -> dict[str, float]:
    return {name: rng.random() for name in GENES}


def traits_of(genes: Mapping[str, float]) -> dict[str, float]:
    shares = {**genes, **{second: 1 - genes[first] for first, second in PAIRS}}
    ranges = {name: trait["range"] for name, trait in DEFINITION["traits"].items()}
    return {name: low + shares[name] * (high - low) for name, (low, high) in ranges.items()}


def family_of(genes: Mapping[str, float]) -> str:
    larger = (first if genes[first] >= 0.5 else second for first, second in PAIRS)
    halves = (name[:2].title() + ("H" if genes[name] > 0.5 else "L") for name in FREE)
    return f"Cor{''.join(name[:2].title() for name in larger)}NCor{''.join(halves)}"


def fitness_of(stats: Mapping[str, float]) -> float:
    return float(sum(DEFINITION["fitness"][name] * value for name, value in stats.items()))


class RandomEvolution:
    """Keeps all that it is asked and told, for a test to look at."""

    def __init__(
        self,
        seed: int,
        *,
        draw: Callable[[random.Random], Mapping[str, float]] = uniform_genes,
        status: Status = Status.RECORDED,
    ) -> None:
        self.spawns: list[list[Agent]] = []
        self.reports: list[list[Outcome]] = []
        self._random = random.Random(seed)
        self._draw = draw
        self._status = status

    def spawn(
        self, species: str, population: str, *, count: int = 1, level: float | None = None
    ) -> list[Agent]:
        agents = []
        for index in range(count):
            genes = self._draw(self._random)
            agent_id = f"{len(self.spawns)}-{index}"
            agents.append(Agent(agent_id, family_of(genes), traits_of(genes), {}))
        self.spawns.append(agents)
        return agents

    def report(self, species: str, population: str, outcomes: Sequence[Outcome]) -> list[Receipt]:
        self.reports.append(list(outcomes))
        return [
            Receipt(outcome.agent_id, self._status, "as scripted", fitness_of(outcome.stats))
            for outcome in outcomes
        ]

    def get_population(self, species: str, population: str) -> Population:
        raise NotImplementedError("the arena never asks")
