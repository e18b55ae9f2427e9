"""The use cases of evolution: spawn agents, report them, and look at a population."""

from __future__ import annotations

import math
import secrets
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evenmatch_service import ids
from evenmatch_service.app import limits
from evenmatch_service.app.errors import Reason, RefusalError
from evenmatch_service.app.games import Games
from evenmatch_service.app.records import Clock, Codec, Record, Records
from evenmatch_service.app.sharing import Sharing
from evenmatch_service.evolution.agents import Agents
from evenmatch_service.evolution.outcomes import Outcome, Receipt
from evenmatch_service.evolution.population import (
    MAX_OPEN_AGENTS,
    Census,
    Contribution,
    Population,
    not_issued,
)
from evenmatch_service.evolution.selection import Brood, Floats
from evenmatch_service.game.definition import Species
from evenmatch_service.game.expression import Agent
from evenmatch_service.game.genes import Genomes, Layout
from evenmatch_service.game.wording import show
from evenmatch_service.ids import Status
from evenmatch_service.store.contract import Key
from evenmatch_service.store.evolution_format import decode_population, encode_population

POPULATION = Codec(encode_population, decode_population)
MAX_OPEN_IF_ANONYMOUS = 512
"""Anyone can make such a population. This is a game client's largest pool, and as many in play."""
_SPAWNS_PER_SAMPLE = 16


class PopulationName(NamedTuple):
    game: str
    species: str
    population: str

    @property
    def key(self) -> Key:
        return Key(self.game, self.population, "population", self.species)


class Bred(NamedTuple):
    layout: Layout
    genomes: Genomes
    odds: Floats | None
    """Of the population's families, now and then: they cost too much to work out each time."""


class Spawned(NamedTuple):
    agents: list[Agent]
    is_repeat: bool = False
    expired_count: int = 0
    """Older agents that these pushed past the cap."""
    bred: Bred | None = None
    """None for a repeat, and for the designer's defaults."""


class Populations:
    """Each method raises RefusalError, and then has changed nothing."""

    def __init__(self, games: Games, records: Records, seed: int, clock: Clock = time.time) -> None:
        self._clock = clock
        self._games = games
        self._records = records
        self._seed = seed

    async def spawn(
        self, name: PopulationName, count: int = 1, level: float | None = None, request_id: str = ""
    ) -> Spawned:
        species = self._species(name)
        limits.check_count("count", count, limits.MAX_SPAWN_COUNT)
        limits.check_fraction("level", level)
        count = count or 1
        request = limits.request_digest(request_id)
        seed = ids.digest(self._seed, *name)
        cap = MAX_OPEN_IF_ANONYMOUS if ids.is_anonymous(name.population) else MAX_OPEN_AGENTS
        use_defaults = not self._games.evolves(name.game)

        def spawn_in(record: Record[Population], population: Population) -> Spawned:
            population.follow(species)
            if request and (earlier := population.spawned_for(request)):
                _check_same_arguments(earlier, count, level, request_id)
                if len(earlier) == count:
                    return Spawned(population.express(species, earlier, level), is_repeat=True)
            uncapped_count = len(population.open_agents) + count
            if use_defaults:
                no_odds = np.full(count, np.nan, np.float32)
                brood = Brood(species.defaults(population.spawn_count, count), no_odds)
            else:
                brood = population.breed(count, seed)
            agents = population.open(species, brood, level, request, secrets.randbits(32), cap)
            self._save(record, population)
            expired_count = uncapped_count - len(population.open_agents)
            if use_defaults:
                return Spawned(agents, False, expired_count)
            is_sampled = population.spawn_count % _SPAWNS_PER_SAMPLE < count
            odds = population.wheel().probability if is_sampled else None
            return Spawned(
                agents, False, expired_count, Bred(population.layout, brood.genomes, odds)
            )

        if spawned := await self._records.decide(
            name.key, POPULATION, lambda record: record.state and spawn_in(record, record.state)
        ):
            return spawned

        # Only a population's first spawn needs to know what the others share.
        prior = await self._sharing(name, species).prior() if species.shares else None

        def found_and_spawn(record: Record[Population]) -> Spawned:
            secret = secrets.token_bytes(ids.SECRET_BYTES)
            return spawn_in(record, record.state or Population.found(species, secret, seed, prior))

        return await self._records.decide(name.key, POPULATION, found_and_spawn)

    async def report(self, name: PopulationName, outcomes: Sequence[Outcome]) -> list[Receipt]:
        """Agents stay reportable after an edit has removed their species."""
        species = self._games.game(name.game).species.get(name.species)
        limits.check_id("species", name.species)
        limits.check_id("population", name.population)
        learns = self._games.evolves(name.game)

        def decide(record: Record[Population]) -> tuple[list[Receipt], Contribution | None]:
            if (population := record.state) is None:
                self._species(name)  # Refuses a name that never was a species.
                return list(map(not_issued, outcomes)), None
            if species:
                population.follow(species)
            scored_before = population.scored_count
            receipts = population.report(species, outcomes, learns=learns)
            if any(receipt.status is Status.RECORDED for receipt in receipts):
                self._save(record, population)
            return receipts, population.contribution(scored_before)

        receipts, contribution = await self._records.decide(name.key, POPULATION, decide)
        if contribution and species and species.shares:
            self._sharing(name, species).contribute(contribution)
        return receipts

    async def census(self, name: PopulationName) -> Census:
        """A population that has never spawned is empty."""
        species = self._species(name)

        def decide(record: Record[Population]) -> Census:
            if (population := record.state) is None:
                return Census()
            population.follow(species)
            return population.census(species)

        return await self._records.decide(name.key, POPULATION, decide)

    def _save(self, record: Record[Population], population: Population) -> None:
        population.active_at = int(self._clock())
        record.save(population)

    def _species(self, name: PopulationName) -> Species:
        species = self._games.species(name.game, name.species)
        limits.check_id("population", name.population)
        return species

    def _sharing(self, name: PopulationName, species: Species) -> Sharing:
        anonymous = ids.is_anonymous(name.population)
        return Sharing(self._records, name.game, name.species, species.layout, anonymous)


def never_spawned(name: PopulationName) -> RefusalError:
    message = f"population {show(name.population)} has not spawned {show(name.species)}"
    return RefusalError(Reason.RECORD_NOT_FOUND, message)


def _check_same_arguments(
    earlier: Agents, count: int, level: float | None, request_id: str
) -> None:
    first = earlier.rows[0]
    first_level = None if math.isnan(first["level"]) else float(first["level"])
    if (first["batch_size"], first_level) != (count, level):
        raise RefusalError(
            Reason.REQUEST_ID_REUSED,
            f"request_id {show(request_id)} was first used with count {first['batch_size']} and "
            f"level {'unset' if first_level is None else first_level}; use a new id for a new call",
        )
