"""Answers a designer's questions about one population. It changes nothing."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from evenmatch_service import ids
from evenmatch_service.evolution.editions import editions_since, unedited_traits
from evenmatch_service.evolution.history import History
from evenmatch_service.evolution.outcomes import Fate
from evenmatch_service.evolution.population import Population
from evenmatch_service.game.definition import Species
from evenmatch_service.game.descriptions import Positions
from evenmatch_service.game.expression import Agent, express
from evenmatch_service.game.family_names import family_name
from evenmatch_service.game.genes import Genomes


class Shares(NamedTuple):
    last_spawn: int
    """How many agents the population had spawned by the period's end."""
    spawn_count: int
    counts: dict[str, int]
    """By family. Rare families are left out."""


class Account(NamedTuple):
    """None is a number that is not known, or does not apply."""

    agent: Agent
    serial: int
    fate: Fate
    """ALIVE while it is open."""
    level: float | None
    odds: float | None
    fitness: float | None
    positions: Positions
    """Like the agent's values, they leave out the traits that have been edited since."""
    may_be_from_device: bool
    """The service did not breed it, and a device plays this population."""


def family_shares(population: Population, history: History) -> list[Shares]:
    layout = population.layout
    periods = history.periods()
    last_spawn = population.spawn_count - sum(period.spawn_count for period in periods)
    return [
        Shares(
            last_spawn := last_spawn + period.spawn_count,
            period.spawn_count,
            {family_name(layout, key): count for key, count in period.counts.items()},
        )
        for period in periods
    ]


def account_of(
    population: Population, history: History, species: Species, agent_id: str
) -> Account | None:
    """None unless the agent is open, or among the last that were closed with a score."""
    open_agents, closed = population.open_agents, history.closed_rows()
    if (number := ids.recognise(population.secret, agent_id)) is None:
        nonce = ids.nonce_for(agent_id)  # A device may have bred it.
        if not (serials := closed["serial"][closed["nonce"] == nonce].tolist()):
            return None
        number = serials[-1], nonce
    serial, nonce = number
    for rows, genomes in ((open_agents.rows, open_agents.genomes), (closed, closed["genome"])):
        for row in np.flatnonzero((rows["serial"] == serial % 2**32) & (rows["nonce"] == nonce)):
            fate = Fate(rows[row]["fate"]) if rows is closed else Fate.ALIVE
            genome = genomes[row : row + 1]
            return _account(population, species, agent_id, serial, fate, rows[row], genome)
    return None


def _account(
    population: Population,
    species: Species,
    agent_id: str,
    serial: int,
    fate: Fate,
    row: np.void,
    genome: Genomes,
) -> Account:
    level, odds, fitness = (_known(row[name]) for name in ("level", "odds", "fitness"))
    may_be_from_device = odds is None and bool(population.last_numbers)
    # A device may have made it long before it was counted, under any edition.
    editions = editions_since(population.editions, 0 if may_be_from_device else serial)
    known = unedited_traits(editions, species)
    (today,) = express(species, genome, [agent_id], level)
    agent = today._replace(
        family=today.family if len(editions) == 1 else "",
        traits={name: value for name, value in today.traits.items() if name in known},
        choices={name: option for name, option in today.choices.items() if name in known},
    )
    positions = {f: place for f, place in species.layout.totals(genome).items() if f.trait in known}
    return Account(agent, serial, fate, level, odds, fitness, positions, may_be_from_device)


def recent_agent_ids(population: Population, history: History, most_open: int) -> list[str]:
    """Newest first."""
    closed = history.closed_rows()
    numbers = [
        number
        for rows in (population.open_agents.rows[-most_open:], closed)
        for number in zip(rows["serial"].tolist(), rows["nonce"].tolist(), strict=True)
    ]
    return [ids.issue(population.secret, *number) for number in sorted(numbers, reverse=True)]


def _known(value: float) -> float | None:
    return None if math.isnan(value) else float(value)
