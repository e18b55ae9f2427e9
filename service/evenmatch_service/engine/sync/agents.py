"""Counts the agents that a device has scored, and breeds its next ones, in one write a species."""

from __future__ import annotations

import math
import secrets
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from evenmatch_service.engine import limits
from evenmatch_service.engine.events import AgentsReported, AgentsScored, AgentsSpawned, Events
from evenmatch_service.engine.games.served import Games
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.engine.play.populations import PopulationName, Populations, sampled_odds
from evenmatch_service.engine.sync.ledger import (
    KEPT_AGENT_IDS,
    Sender,
    advance,
    has_mark,
    with_mark,
)
from evenmatch_service.engine.sync.request import MAX_POOLS, Notices, ScoredAgent
from evenmatch_service.engine.sync.together import together
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.evolution.agents import Agents
from evenmatch_service.evolution.outcomes import SCORED_FATES, Fate, Outcome, Receipt
from evenmatch_service.evolution.pools import Pool, Score, breed_pool, take_scores
from evenmatch_service.evolution.population import Population
from evenmatch_service.evolution.selection import Floats
from evenmatch_service.evolution.waves.presence import Presence
from evenmatch_service.game.definition import Species
from evenmatch_service.game.fitness import InvalidStatsError, Scorer
from evenmatch_service.game.wording import show, suggest
from evenmatch_service.ids import Status


class _Scored(NamedTuple):
    tag: int
    number: int
    mark: bytes
    fate: Fate
    score: Score


class _Exchanged(NamedTuple):
    tag: int
    counted: Sequence[_Scored]
    agents: Agents | None
    odds: Floats | None
    pool: Pool | None


class ScoredAgents:
    """For one call."""

    def __init__(
        self,
        games: Games,
        populations: Populations,
        events: Events,
        name: PlayerName,
        device: str,
        notices: Notices,
        time: int,
    ) -> None:
        self._time = time
        self._game = games.game(name.game)
        self._evolves = games.evolves(name.game, games.arm_of(*name))
        self._populations = populations
        self._events = events
        self._name = name
        self._sender = Sender(name.player, device)
        self._tag_of = cache(self._sender.tag_of)
        self._notices = notices

    async def exchange(
        self, agents: Sequence[ScoredAgent], counts: Mapping[str, int], evolution_share: float
    ) -> dict[str, Pool]:
        """The pools, by species. There are none while the game plays as authored."""
        scored: defaultdict[str, list[_Scored]] = defaultdict(list)
        for agent in agents:
            if (species := self._species(agent.species)) and (good := self._score(agent, species)):
                scored[agent.species].append(good)
        counts = self._checked_counts(counts)
        names = list(dict.fromkeys((*scored, *counts)))
        pools = await together(
            self._exchange(n, scored[n], counts.get(n, 0), evolution_share) for n in names
        )
        return {name: pool for name, pool in zip(names, pools, strict=True) if pool}

    def _species(self, name: str) -> Species | None:
        known = self._game.species
        if name not in known and self._notices.has_room_for(topic := f"species {show(name)}"):
            problem = f"is not in game {show(self._game.name)}. {suggest(name, known)}"
            self._notices.add(topic, f"{topic} {problem}")
        return known.get(name)

    def _checked_counts(self, counts: Mapping[str, int]) -> dict[str, int]:
        known = {name: count for name, count in counts.items() if self._species(name)}
        most = limits.MAX_SPAWN_COUNT
        if len(known) > MAX_POOLS or not all(0 <= count <= most for count in known.values()):
            limit = f"0 to {most} genomes for each of {MAX_POOLS} species"
            self._notices.add("genome_counts", f"genome_counts was cut to the limit of {limit}")
        wanted = [(name, min(count, most)) for name, count in known.items() if count > 0]
        return dict(wanted[:MAX_POOLS]) if self._evolves else {}

    def _score(self, agent: ScoredAgent, species: Species) -> _Scored | None:
        stats = []
        for stat, value in agent.stats.items():
            if stat in species.fitness:
                stats.append((stat, value))
            elif self._notices.has_room_for(topic := f"stat {show(stat)} of {show(agent.species)}"):
                problem = (
                    f"is not in the game file, and was left out. {suggest(stat, species.fitness)}"
                )
                self._notices.add(topic, f"{topic} {problem}")
        try:
            fate, fitness = _checked_fate(agent, species), Scorer(species).fitness(stats)
        except (RefusalError, InvalidStatsError) as error:
            topic = f"agent of {show(agent.species)}: {str(error).partition(' ')[0]}"
            self._notices.add(topic, f"an agent of {show(agent.species)} was not counted: {error}")
            receipt = Receipt(agent.id, Status.INVALID, str(error))
            name = self._population_name(agent.species)
            self._events.publish(AgentsReported(*name, [Outcome(agent.id, agent.fate)], [receipt]))
            return None
        genome = agent.id, agent.genes, agent.choices
        score = Score(*genome, agent.level, fitness, agent.age, agent.spawn_count)
        mark = self._sender.mark_of(agent.id) if agent.is_saved else b""
        return _Scored(self._tag_of(agent.run), agent.number, mark, fate, score)

    async def _exchange(
        self, species_name: str, scored: Sequence[_Scored], count: int, evolution_share: float
    ) -> Pool | None:
        name, species = self._population_name(species_name), self._game.species[species_name]
        seed, nonce = self._populations.seed_of(name), secrets.randbits(16)

        def change(population: Population) -> _Exchanged | None:
            agents = odds = None
            if new := [each for each in scored if _enter(each, population)]:
                scores = [each.score for each in new]
                agents = take_scores(population, species, scores, learns=self._evolves)
                odds = sampled_odds(population, len(new)) if self._evolves else None
            elif not count:
                return None
            population.evolution_share = evolution_share if species.follows == "opponent" else 1.0
            pool = breed_pool(population, species, count, seed, nonce) if count else None
            return _Exchanged(population.tag, new, agents, odds, pool)

        loss = f"agents of {show(species_name)} were neither counted nor bred"
        with self._notices.instead_of_refusal(f"population of {show(species_name)}", loss):
            if exchanged := await self._populations.change(name, species, change):
                self._publish(name, species, exchanged)
                return exchanged.pool
        return None

    def _publish(self, name: PopulationName, species: Species, exchanged: _Exchanged) -> None:
        """A genome counts as spawned once it is known to have been played."""
        tag, counted, agents, odds, _ = exchanged
        if agents is None:
            return
        layout, publish = species.layout, self._events.publish
        outcomes = [Outcome(score.id, fate) for *_, fate, score in counted]
        receipts = [Receipt(score.id, Status.RECORDED, "", score.fitness) for *_, score in counted]
        # A device makes its own waves, and does not say which agents were in one.
        presence = Presence(len(agents), self._time) if species.cost else Presence()
        genomes, evolves = agents.genomes, self._evolves
        publish(AgentsSpawned(*name, tag, layout, genomes, evolves, 0, odds, species, presence))
        publish(AgentsReported(*name, outcomes, receipts))
        fates, agent_ids = [each.fate for each in counted], [each.score.id for each in counted]
        keys = [f"{each.tag:08x}-{each.number}" for each in counted]
        publish(AgentsScored(*name, tag, layout, agents, fates, agent_ids, keys, species))

    def _population_name(self, species: str) -> PopulationName:
        return PopulationName(self._name.game, species, self._name.player)


def _enter(scored: _Scored, population: Population) -> bool:
    """Notes an agent as counted, unless it has been already."""
    last_numbers, marks = population.last_numbers, population.agent_marks
    if scored.number <= last_numbers.get(scored.tag, -1) or has_mark(marks, scored.mark):
        return False
    advance(last_numbers, scored.tag, scored.number)
    population.agent_marks = with_mark(marks, scored.mark, KEPT_AGENT_IDS)
    return True


def _checked_fate(agent: ScoredAgent, species: Species) -> Fate:
    limits.check_fraction("level", agent.level)
    if agent.fate is None or agent.fate not in SCORED_FATES:
        problem = "fate must be FATE_DIED or FATE_SURVIVED"
    elif not all(map(math.isfinite, agent.genes.values())):
        problem = "genes must be finite numbers"
    elif species.traits.keys().isdisjoint((*agent.genes, *agent.choices)):
        problem = "genome has none of the species' traits"
    else:
        return agent.fate
    raise RefusalError(Reason.FIELD_INVALID, problem)
