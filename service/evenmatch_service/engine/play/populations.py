"""The use cases of evolution: spawn agents, report them, and look at a population."""

from __future__ import annotations

import math
import secrets
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import starmap
from typing import NamedTuple

import numpy as np

from evenmatch_service import ids
from evenmatch_service.engine import limits
from evenmatch_service.engine.events import AgentsReported, AgentsScored, AgentsSpawned, Events
from evenmatch_service.engine.games.served import Games
from evenmatch_service.engine.play.sharing import Sharing
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.evolution.agents import Agents
from evenmatch_service.evolution.config import EvolutionConfig
from evenmatch_service.evolution.outcomes import Outcome, Receipt
from evenmatch_service.evolution.population import (
    MAX_OPEN_AGENTS,
    Contribution,
    Population,
    Reported,
    Summary,
    not_issued,
)
from evenmatch_service.evolution.selection import Floats, Offspring
from evenmatch_service.evolution.waves.presence import Presence
from evenmatch_service.evolution.waves.scores import Tally
from evenmatch_service.game.definition import Species
from evenmatch_service.game.expression import Agent
from evenmatch_service.game.wording import show
from evenmatch_service.ids import Status
from evenmatch_service.records.registry import PLAYER, POPULATION
from evenmatch_service.store.contract import Key
from evenmatch_service.store.decisions import Answer, Clock, Record, Records

MAX_OPEN_IF_ANONYMOUS = 512
"""Anyone can make such a population. This is a game client's largest pool, and as many in play."""
_SPAWNS_PER_SAMPLE = 16

_Spawned = tuple[list[Agent], AgentsSpawned | None]
"""A repeat has no event."""
_Spawning = Callable[[Record[Population]], _Spawned | None]
"""A decision that answers None if there is no population yet."""


class PopulationName(NamedTuple):
    game: str
    species: str
    population: str

    @property
    def key(self) -> Key:
        return POPULATION.key(self.game, self.population, self.species)


class Populations:
    """Each method raises RefusalError, and then has changed nothing."""

    def __init__(
        self,
        games: Games,
        records: Records,
        events: Events,
        seed: int,
        clock: Clock,
        config: EvolutionConfig,
    ) -> None:
        self._events = events
        self._clock = clock
        self._config = config
        self._games = games
        self._records = records
        self._seed = seed

    async def spawn(
        self, name: PopulationName, count: int = 1, level: float | None = None, request_id: str = ""
    ) -> list[Agent]:
        species = self._species(name)
        limits.check_count("count", count, limits.MAX_SPAWN_COUNT)
        limits.check_fraction("level", level)
        evolves = await self.evolves(name.game, name.population)
        decide = self._spawning(name, species, count or 1, level, request_id, evolves)
        spawned = await self._records.decide(name.key, POPULATION, decide)
        agents, event = spawned or await self._create(name, decide)
        if event:
            self._events.publish(event)
        return agents

    async def spawn_wave(
        self,
        counts: Mapping[PopulationName, int],
        level: float | None,
        request_id: str,
        evolves: bool,
    ) -> list[Agent]:
        """If the store fails, some species may have spawned. A repeat spawns the others."""
        decisions = {
            name: self._spawning(
                name, self._species(name), count, level, request_id, evolves, in_wave=True
            )
            for name, count in counts.items()
        }

        async def finish(name: PopulationName, decided: Awaitable[_Spawned | None]) -> list[Agent]:
            agents, event = await decided or await self._create(name, decisions[name])
            if event:
                self._events.publish(event)
            return agents

        handed = [(n, self._records.decide(n.key, POPULATION, d)) for n, d in decisions.items()]
        return [agent for part in await _all_of(starmap(finish, handed)) for agent in part]

    async def evolves(self, game: str, population: str) -> bool:
        """A player's own population follows their arm. One that players share follows the game."""
        usual = self._games.evolves(game)
        if usual == self._games.evolves(game, self._games.arm_of(game, population)):
            return usual
        key = PLAYER.key(game, population)
        is_player = ids.is_anonymous(population) or await self._records.peek(key, PLAYER, bool)
        return usual != is_player

    async def tallies(self, names: Iterable[PopulationName]) -> list[Tally]:
        def read(population: Population | None) -> Tally:
            return population.tally() if population else Tally()

        return await _all_of([self._records.peek(name.key, POPULATION, read) for name in names])

    async def report(self, name: PopulationName, outcomes: Sequence[Outcome]) -> list[Receipt]:
        """Agents stay reportable after an edit has removed their species."""
        species = self._games.game(name.game).species.get(name.species)
        limits.check_id("species", name.species)
        limits.check_id("population", name.population)
        limits.check_count("outcomes", len(outcomes), limits.MAX_OUTCOMES)
        learns = await self.evolves(name.game, name.population)

        def decide(record: Record[Population]) -> tuple[Reported, int, Contribution | None]:
            if (population := record.state) is None:
                self._species(name)  # Refuses a name that never was a species.
                return Reported(list(map(not_issued, outcomes))), 0, None
            if species:
                population.follow(species, self._config)
            scored_before = population.scored_count
            reported = population.report(species, outcomes, learns=learns)
            if any(receipt.status is Status.RECORDED for receipt in reported.receipts):
                self._save(record, population)
            return reported, population.tag, population.contribution(scored_before)

        reported, tag, contribution = await self._records.decide(name.key, POPULATION, decide)
        receipts, scored, fates, agent_ids = reported
        self._events.publish(AgentsReported(*name, outcomes, receipts))
        if species and scored:
            self._events.publish(
                AgentsScored(
                    *name, tag, species.layout, scored, fates, agent_ids, agent_ids, species
                )
            )
        if contribution and species and species.shares:
            self._sharing(name, species).contribute(contribution)
        return receipts

    async def change(
        self, name: PopulationName, species: Species, change: Callable[[Population], Answer | None]
    ) -> Answer | None:
        """Creates the population if need be. `change` answers None if it has changed nothing."""

        def decide(record: Record[Population]) -> tuple[Answer | None, Contribution | None] | None:
            if (population := record.state) is None:
                return None
            population.follow(species, self._config)
            scored_before = population.scored_count
            if (answer := change(population)) is not None:
                self._save(record, population)
            return answer, population.contribution(scored_before)

        changed = await self._records.decide(name.key, POPULATION, decide)
        answer, contribution = changed or await self._create(name, decide)
        if contribution and species.shares:
            self._sharing(name, species).contribute(contribution)
        return answer

    async def set_evolution_share(self, game: str, player: str, share: float) -> None:
        """For the opponents that evolve against this player alone. It raises nothing.

        A copy in each population spares every Spawn a look at the player's record. If the store
        fails, the player's next encounter tries again.
        """

        def decide(record: Record[Population]) -> None:
            if record.state and record.state.evolution_share != share:
                record.state.evolution_share = share
                record.save(record.state)

        all_species = self._games.game(game).species.items()
        keys = [POPULATION.key(game, player, n) for n, s in all_species if s.follows == "opponent"]
        with suppress(RefusalError):
            # All are handed over before any is awaited, so that they share one batch.
            for decided in [self._records.decide(key, POPULATION, decide) for key in keys]:
                with suppress(RefusalError):
                    await decided

    async def summary(self, name: PopulationName) -> Summary:
        """A population that has never spawned is empty."""
        species = self._species(name)

        def decide(record: Record[Population]) -> Summary:
            if (population := record.state) is None:
                return Summary()
            population.follow(species, self._config)
            return population.summary(species, name.species)

        return await self._records.decide(name.key, POPULATION, decide)

    def _spawning(
        self,
        name: PopulationName,
        species: Species,
        count: int,
        level: float | None,
        request_id: str,
        evolves: bool,
        *,
        in_wave: bool = False,
    ) -> _Spawning:
        request = limits.request_digest(request_id)
        seed = self.seed_of(name)
        cap = MAX_OPEN_IF_ANONYMOUS if ids.is_anonymous(name.population) else MAX_OPEN_AGENTS
        has_director = self._games.game(name.game).director is not None

        def decide(record: Record[Population]) -> _Spawned | None:
            if (population := record.state) is None:
                return None
            population.follow(species, self._config)
            if request and (earlier := population.spawned_for(request)):
                _check_same_arguments(earlier, count, level, request_id)
                if len(earlier) == count:
                    return population.express(species, earlier, level, name.species), None
            if evolves:
                if not has_director:  # An edit has removed it, and nothing else would undo this.
                    population.evolution_share = 1.0
                offspring = population.give_way(species, population.breed(count, seed), seed)
            else:
                no_odds = np.full(count, np.nan, np.float32)
                offspring = Offspring(species.defaults(population.spawn_count, count), no_odds)
            expired_count = max(len(population.open_agents) + count - cap, 0)
            nonce = secrets.randbits(32)
            agents = population.open(species, offspring, level, request, nonce, cap, name.species)
            if in_wave:
                population.recent_count, population.recent_total = 0, 0.0
            self._save(record, population)
            odds = sampled_odds(population, count) if evolves else None
            presence = Presence(count, population.active_at) if in_wave else Presence()
            tag, layout, genomes = population.tag, species.layout, offspring.genomes
            return agents, AgentsSpawned(
                *name, tag, layout, genomes, evolves, expired_count, odds, species, presence
            )

        return decide

    async def _create(
        self, name: PopulationName, decide: Callable[[Record[Population]], Answer | None]
    ) -> Answer:
        """Only a population's first spawn needs to know what the others share."""
        species, seed = self._species(name), self.seed_of(name)
        prior = await self._sharing(name, species).prior() if species.shares else None

        def create_and_decide(record: Record[Population]) -> Answer:
            if record.state is None:
                secret = secrets.token_bytes(ids.SECRET_BYTES)
                record.save(Population.create(species, secret, seed, prior, self._config))
            spawned = decide(record)
            assert spawned
            return spawned

        return await self._records.decide(name.key, POPULATION, create_and_decide)

    def seed_of(self, name: PopulationName) -> int:
        return ids.digest(self._seed, *name)

    def _save(self, record: Record[Population], population: Population) -> None:
        population.active_at = int(self._clock())
        record.save(population)

    def _species(self, name: PopulationName) -> Species:
        species = self._games.species(name.game, name.species)
        limits.check_id("population", name.population)
        return species

    def _sharing(self, name: PopulationName, species: Species) -> Sharing:
        anonymous = ids.is_anonymous(name.population)
        return Sharing(
            self._records, name.game, name.species, species.layout, anonymous, self._config
        )


def sampled_odds(population: Population, count: int) -> Floats | None:
    """Of its families, if the `count` latest spawns have made a sample due."""
    is_due = population.spawn_count % _SPAWNS_PER_SAMPLE < count
    return population.roulette().probability if is_due else None


def never_spawned(name: PopulationName) -> RefusalError:
    message = f"population {show(name.population)} has not spawned {show(name.species)}"
    return RefusalError(Reason.RECORD_NOT_FOUND, message)


async def _all_of(pending: Iterable[Awaitable[Answer]]) -> list[Answer]:
    """Awaits every one before it raises a refusal. Unlike `gather`, it needs no event loop."""
    answers, refusals = [], []
    for each in pending:
        try:
            answers.append(await each)
        except RefusalError as refusal:
            refusals.append(refusal)
    if refusals:
        raise refusals[0]
    return answers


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
