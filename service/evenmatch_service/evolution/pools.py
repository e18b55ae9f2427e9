"""Genomes that are handed to a device, and come back with a score. None is open in between.

So a population learns of a spawn only with its score, and learns as well from a genome that the
device bred itself.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from evenmatch_service import ids
from evenmatch_service.evolution.agents import ROW, Agents
from evenmatch_service.evolution.population import MAX_OPEN_AGENTS, Population
from evenmatch_service.game.definition import Species
from evenmatch_service.game.genes import Genomes

_ODDS_STEPS = 0xFFFF
"""Nothing is kept of a genome, so the low half of its id's nonce holds its family's odds."""


class Pool(NamedTuple):
    ids: list[str]
    genomes: Genomes
    fittest: Genomes
    """The same, before they gave way toward the authored ones."""


class Score(NamedTuple):
    id: str
    genes: Mapping[str, float]
    choices: Mapping[str, str]
    level: float | None
    fitness: float
    age: int
    """How many more were put into play while it lived."""
    spawn_count: int
    """How many its device had put into play by then, or 0."""


def breed_pool(population: Population, species: Species, count: int, seed: int, nonce: int) -> Pool:
    """`nonce` is 16 random bits."""
    seed = ids.digest(seed, population.pool_count)
    population.pool_count += 1
    population.pool_end = max(population.pool_end, population.spawn_count + count)
    offspring = population.breed(count, seed)
    steps = (offspring.odds.clip(0, 1) * _ODDS_STEPS).round().astype(int).tolist()
    genome_ids = [
        ids.issue(population.secret, serial, nonce << 16 | odds)
        for serial, odds in enumerate(steps, population.spawn_count)
    ]
    genomes = population.give_way(species, offspring, seed).genomes
    return Pool(genome_ids, genomes, offspring.genomes)


def take_scores(
    population: Population, species: Species, scores: Sequence[Score], *, learns: bool
) -> Agents:
    """Returns them as a history keeps them."""
    rows = []
    for turn, score in enumerate(scores, population.spawn_count):
        number = ids.recognise(population.secret, score.id)
        odds = (number[1] & _ODDS_STEPS) / _ODDS_STEPS if number else math.nan
        serial, nonce = number or (turn, ids.nonce_for(score.id))
        level = math.nan if score.level is None else score.level
        rows.append((serial, 0, level, score.fitness, 0, nonce, 0, 1, odds))
    genomes = species.layout.from_names([(score.genes, score.choices) for score in scores])
    agents = Agents(np.array(rows, ROW), genomes)

    ages = [min(max(score.age, 0), MAX_OPEN_AGENTS) for score in scores]
    for batch in _batches(ages, population.config.usual_in_play):
        _count_spawns(population, scores[batch])
        # Selection reads an agent's age from its serial.
        aged = Agents(agents.rows[batch].copy(), genomes[batch])
        aged.rows["serial"] = population.spawn_count - 1 - np.array(ages[batch])
        if learns:
            population.learn(species, aged)
    return agents


def _count_spawns(population: Population, scores: Sequence[Score]) -> None:
    """By the device's count, unless that is missing or cannot follow the last, as another's."""
    latest, last = max(scores[-1].spawn_count, 0), population.device_spawn_count
    follows = latest and 0 <= latest - last <= MAX_OPEN_AGENTS
    population.spawn_count += latest - last if follows else len(scores)
    population.device_spawn_count = latest


def _batches(ages: Sequence[int], usual_in_play: float) -> Iterator[slice]:
    """Each has as many as were in play together, or a long outbox would pass for a horde."""
    start, in_play = 0, usual_in_play
    for stop, age in enumerate(ages, 1):
        in_play = max(in_play, age + 1)
        if stop - start >= in_play or stop == len(ages):
            yield slice(start, stop)
            start, in_play = stop, usual_in_play
