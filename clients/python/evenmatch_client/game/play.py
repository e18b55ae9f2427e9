"""The game as the device runs it: the open encounter, the agents in play, and what they teach."""

from __future__ import annotations

import secrets
from collections.abc import Callable

from evenmatch_client.game import version_1, waves
from evenmatch_client.game.agent import Agent
from evenmatch_client.game.chance import MODULUS, Chance
from evenmatch_client.game.director import Director, sets_opponent_level, span_of
from evenmatch_client.game.documents import Document, finite
from evenmatch_client.game.encounter import Encounter, fractions
from evenmatch_client.game.log import Log, quote
from evenmatch_client.game.outbox import Outbox
from evenmatch_client.game.plan import Plan, Source, value_of
from evenmatch_client.game.population import MOST_POOLS, Population
from evenmatch_client.game.settings import Settings
from evenmatch_client.model import Fate, Result

MOST_IN_PLAY = 1024
MOST_SUSPENDED = 2048
_PLAYED_FIELDS = ("id", "brief", "beganAtS", "opponentLevel", "allyLevel", "source")


class Play:
    """It is one player's. It sends nothing itself, and so works the same with no service."""

    def __init__(
        self, settings: Settings, plan: Plan, saved: Document, clock: Callable[[], float], log: Log
    ) -> None:
        self.plan = plan
        self._clock = clock
        self._log = log
        self._chance = Chance(settings.seed or secrets.randbelow(MODULUS))
        self.outbox = Outbox(saved, clock, log, bool(settings.url))
        self.director = Director(plan, saved)
        listed = saved.child("populations")
        self.populations = {name: Population(listed.child(name)) for name in listed}
        for species in settings.species or list(plan.species)[:MOST_POOLS]:
            self.population(species).wanted_count = 1
        self._suspended = saved.child("suspended")
        """The ids that are in the game's saves, and whether each has counted since."""
        self.encounter: Encounter | None = None
        self.agents: dict[str, Agent] = {}
        self.restore(saved)

    def saved(self) -> Document:
        """All but what is kept as JSON."""
        return Document(
            device=self.outbox.device,
            lastNumber=self.outbox.last_number,
            populations={name: each.saved() for name, each in self.populations.items()},
            suspended=self._suspended,
            **self.director.saved(),
            **self._in_play(),
        )

    def population(self, species: str) -> Population:
        if species not in self.populations:
            self.populations[species] = Population(Document())
        return self.populations[species]

    def begin(self, brief: Document, quoted: Document) -> None:
        """At the service's levels if it has quoted any, and otherwise at the device's."""
        levels = quoted or self.director.choose(brief)
        opponent, ally = levels.number("opponentLevel"), levels.number("allyLevel")
        low, high = (0.0, 1.0) if quoted else span_of(brief)
        if step := self.plan.nearest("opponent", opponent, low, high):
            opponent = step.level
        if step := self.plan.nearest("ally", ally):
            ally = step.level
        source = Source.SERVICE if quoted else self.plan.source
        document = levels | {
            "id": self.outbox.new_id(),
            "brief": brief,
            "beganAtS": self._clock(),
            "opponentLevel": opponent,
            "allyLevel": ally,
            "source": source if self.plan.director else Source.NONE,
            "arm": self.plan.rules.text("arm"),
            "knobs": self.director.knobs(brief.text("content"), opponent, ally),
        }
        self.encounter = Encounter(document, self.plan, self._log)

    def count(self, result: Result, measure: float | None, assisted: bool = False) -> bool:
        """Closes the encounter alone, with its score or margin. False if it is cancelled."""
        encounter, self.encounter = self.encounter, None
        played = Document(fractions({"score" if result is Result.SCORED else "margin": measure}))
        if not isinstance(result, Result) or (result is Result.SCORED and not played):
            message = "a result must be a Result, and a score a number, so this one is cancelled."
            self._log.once("result", message)
            return False
        if not encounter or result is Result.CANCELLED:
            return False
        if encounter.source is not Source.NONE and self._counts(encounter.id):
            played |= {key: encounter.document.get(key) for key in _PLAYED_FIELDS}
            played |= {"result": f"RESULT_{result.name}"} | ({"assisted": True} if assisted else {})
            self.director.learn(played)
            self.outbox.add("encounter", played)
        return True

    def abandon(self) -> None:
        """An open encounter is a quit, unless a save holds it."""
        if self.encounter:
            is_held = self.encounter.id in self._suspended
            self.clear(self.count(Result.CANCELLED if is_held else Result.QUIT, None))

    def next_agent(self, species: str, levels: Document | None = None) -> Agent:
        rules = self.plan.species.get(species)
        document = Document(species=species, genome={})
        if not rules:
            if self.plan.rules:
                self._log.lacks("the game", "species", species, self.plan.species)
            return Agent(document, self._log)
        axis = "allyLevel" if rules.text("follows") == "ally" else "opponentLevel"
        population, level = self.population(species), finite((levels or self._levels()).get(axis))
        source = Source.SERVICE if population.pool else self.plan.source
        if row := version_1.nearest_row(rules, level or 0.0):
            genome, traits = version_1.agent(row, population.spawn_count)
        else:
            genome = population.next_genome(rules, self._share_of(rules), self._chance)
            traits = _express(rules, genome.child("genes"), level)
        population.spawn_count += 1
        population.wanted_count += 1
        document |= {"genome": {"id": self.outbox.new_id()} | genome, "traits": traits}
        document |= {"source": source, "level": level, "serial": population.spawn_count}
        agent = Agent(document, self._log)
        self.agents[agent.id] = agent
        if len(self.agents) > MOST_IN_PLAY:
            del self.agents[next(iter(self.agents))]
        return agent

    def next_wave(self, budget: float) -> list[Agent]:
        step = self.plan.rules.number("priceStep") or 1.0
        steps, offers = (finite(budget) or 0.0) / step + 1e-6, []
        for name, rules in self.plan.species.items():
            if 1 <= (price := rules.number("price")) <= steps:
                most = max(rules.number("maxShare"), 1e-6)
                offers.append(waves.Offer(name, int(price), most, self.population(name)))
        if not offers or steps >= (waves.LARGEST_WAVE + 1) * min(o.price for o in offers):
            message = f"a wave's budget must buy 1 to {waves.LARGEST_WAVE} of the cheapest species"
            self._log.once("budget", f"{message} that has a cost, so this wave is empty.")
            return []
        lean = self.director.evolution_share if self.plan.adapts else 0.0
        levels = self._levels()
        return [self.next_agent(name, levels) for name in waves.spend(offers, int(steps), lean)]

    def report(self, agent: Agent, fate: Fate) -> None:
        if self.agents.pop(agent.id, None) is None or fate is Fate.UNUSED:
            return
        if "genes" not in agent.genome or not self._counts(agent.id):
            return
        rules = self.plan.species.get(agent.species, Document())
        population, weights = self.population(agent.species), rules.child("fitness")
        for name in agent.stats:
            if name not in weights and not self.outbox.has_service:  # Or its rules may be newer.
                self._log.lacks(f"species {quote(agent.species)}", "stat", name, weights)
        if self._share_of(rules) == 1.0:  # Or near-authored agents would undo what was learned.
            population.learn(rules, agent.genome, agent.stats)
        event = Document(
            species=agent.species,
            genome=agent.genome,
            fate=f"FATE_{fate.name}",
            stats=agent.stats,
            age=max(population.spawn_count - int(agent.serial), 0),
            spawnCount=population.spawn_count,
        )
        if agent.id in self._suspended:  # Another device may load that save, and score it again.
            event["isSaved"] = True
        self.outbox.add("agent", event if agent.level is None else event | {"level": agent.level})

    def clear(self, are_scored: bool) -> None:
        """Of the survivors. One with no stats never met the player, which says nothing of it."""
        for agent in list(self.agents.values()):
            self.report(agent, Fate.SURVIVED if are_scored and agent.stats else Fate.UNUSED)

    def suspend(self) -> Document:
        for key in [*self.agents, *([self.encounter.id] if self.encounter else [])]:
            self._suspended.setdefault(key, False)
        self._suspended = Document(list(self._suspended.items())[-MOST_SUSPENDED:])
        return self._in_play()

    def _in_play(self) -> Document:
        agents = [agent.saved() for agent in self.agents.values()]
        return Document(encounter=self.encounter.document if self.encounter else {}, agents=agents)

    def restore(self, saved: Document) -> None:
        document = saved.child("encounter")
        self.encounter = Encounter(document, self.plan, self._log) if document else None
        agents = (Agent(each, self._log) for each in saved.children("agents")[:MOST_IN_PLAY])
        self.agents = {agent.id: agent for agent in agents}

    def _counts(self, key: str) -> bool:
        """False for an encounter or agent that has counted before, and was loaded again."""
        has_counted = self._suspended.get(key, False)
        if key in self._suspended:
            self._suspended[key] = True
        return not has_counted

    def _share_of(self, species: Document) -> float:
        """How far its agents are bred from the authored ones."""
        if not self.plan.adapts:
            return 0.0
        return 1.0 if species.text("follows") == "ally" else self.director.evolution_share

    def _levels(self) -> Document:
        """Those at which agents are made. With none, their traits are unscaled."""
        met = self.encounter
        if met and (self.plan.director or sets_opponent_level(met.brief)):
            return met.document
        return self.director.choose(Document()) if self.plan.director else Document()


def _express(species: Document, genes: Document, level: float | None) -> dict[str, float]:
    return {
        trait.text("name"): value_of(trait, genes.number(trait.text("name"), 0.5), level)
        for trait in species.children("traits")
        if not trait.texts("choices")
    }
