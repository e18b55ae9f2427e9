"""One species' families for one player, and the agents that are open among them."""

from __future__ import annotations

import copy
import math
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenmatch_service import ids
from evenmatch_service.evolution.adaptive.rule import Adaptive
from evenmatch_service.evolution.adaptive.sharing import contribution_is_due
from evenmatch_service.evolution.agents import ROW, Agents
from evenmatch_service.evolution.config import DEFAULT_CONFIG, EvolutionConfig
from evenmatch_service.evolution.editions import KEPT_EDITIONS, Edition
from evenmatch_service.evolution.outcomes import SCORED_FATES, Fate, Outcome, Receipt
from evenmatch_service.evolution.selection import Context, Offspring, Prior, Roulette, Selection
from evenmatch_service.evolution.thesis.rule import Thesis
from evenmatch_service.evolution.waves.scores import Tally, bounded
from evenmatch_service.game.definition import Species
from evenmatch_service.game.expression import Agent, express
from evenmatch_service.game.fitness import InvalidStatsError, Scorer
from evenmatch_service.game.genes import Layout
from evenmatch_service.ids import Status

MAX_OPEN_AGENTS = 1024
_FAMILIES_HANDED_ON = 8
"""To a new selection rule, as its founders."""
_LEAST_ODDS_HANDED_ON = 0.25
"""As a share of the likeliest family's."""

SELECTIONS: dict[str, type[Selection]] = {"adaptive": Adaptive, "thesis": Thesis}


class Family(NamedTuple):
    representative: Agent
    open_count: int
    mean_fitness: float = 0.0
    delta: float = 0.0
    probability: float = 0.0


class Summary(NamedTuple):
    """A population as the next spawn will see it, likeliest family first."""

    families: Sequence[Family] = ()
    open_count: int = 0
    scored_count: int = 0
    growth_rate: float = 0.0


class Reported(NamedTuple):
    receipts: list[Receipt]
    scored: Agents | None = None
    """Those that were closed with a score, if any were."""
    fates: Sequence[Fate] = ()
    agent_ids: Sequence[str] = ()
    """These two are of those."""


class Contribution(NamedTuple):
    """What a population shares with others. The tag is random, so it names no player."""

    tag: int
    coefficients: NDArray[np.float32]


@dataclass
class Population:
    secret: bytes
    """Tags the ids issued here. A population that is made again under its old name has another."""
    layout: Layout
    selection: Selection
    open_agents: Agents
    """The open agents, oldest first."""
    spawn_count: int = 0
    scored_count: int = 0
    active_at: int = 0
    """When it was last played, in Unix time; 0 if that is not known."""
    frozen_with: Agents | None = None
    """While it is frozen, the agents that were open then, since a rule's odds may rest on them."""
    evolution_share: float = 1.0
    """How far agents are bred from the authored ones, at 0, toward the fittest, at 1."""
    recent_count: int = 0
    recent_total: float = 0.0
    """If the species has a cost: its scores since it was last in a wave, and their sum."""
    pool_count: int = 0
    """How many times it has bred for a device."""
    pool_end: int = 0
    """No genome that was handed to a device has this serial, or a later one."""
    device_spawn_count: int = 0
    """How many agents a device last said that it had put into play."""
    last_numbers: dict[int, int] = field(default_factory=dict)
    """By device: the last of its events that was counted."""
    agent_marks: bytes = b""
    """Of the latest agents that were scored after being put in a save."""
    editions: list[Edition] = field(default_factory=list)
    """Of the traits, oldest first."""
    config: EvolutionConfig = DEFAULT_CONFIG
    """Not stored: `follow` sets it."""

    @classmethod
    def create(
        cls,
        species: Species,
        secret: bytes,
        seed: int,
        prior: Prior | None = None,
        config: EvolutionConfig = DEFAULT_CONFIG,
    ) -> Population:
        """Starts from the species' templates, and from what other populations share, if any."""
        context = Context(species.layout, config, Agents.none(species.layout.width), 0)
        selection = SELECTIONS[species.selection].create(context, species.founders(), seed, prior)
        return cls(secret, species.layout, selection, context.open_agents, config=config)

    def follow(self, species: Species, config: EvolutionConfig = DEFAULT_CONFIG) -> None:
        """Catches up with an edit of the game, keeping what was learned by trait name."""
        # The species' own layout is taken even if it is equal, since caches find that faster.
        old, self.layout, self.config = self.layout, species.layout, config
        if old != self.layout:
            for agents in (self.open_agents, self.frozen_with):
                if agents is not None:
                    agents.genomes = self.layout.inherit(agents.genomes, old)
            self.selection = self.selection.inherit(self._context(), old)
        if not self.editions or self.editions[-1].trait_digests != species.trait_digests:
            first_serial = max(self.spawn_count, self.pool_end) if self.editions else 0
            edition = Edition(first_serial, species.trait_digests)
            self.editions = [*self.editions, edition][-KEPT_EDITIONS:]
        rule = SELECTIONS[species.selection]
        if type(self.selection) is not rule:
            roulette = self.roulette()
            likeliest = np.argsort(-roulette.probability, kind="stable")[:_FAMILIES_HANDED_ON]
            # Founders start equal, so long shots would be promoted by the change.
            odds = roulette.probability[likeliest]
            likeliest = likeliest[odds >= _LEAST_ODDS_HANDED_ON * odds[0]]
            founders = roulette.representatives[likeliest]
            self.selection = rule.create(self._context(), founders, self.spawn_count, None)

    @property
    def tag(self) -> int:
        """Tells populations apart. It is random, so it names none."""
        return zlib.crc32(self.secret)

    @property
    def frozen(self) -> bool:
        return self.frozen_with is not None

    def freeze(self, frozen: bool) -> None:
        if frozen != self.frozen:
            self.frozen_with = copy.deepcopy(self.open_agents) if frozen else None

    def tally(self) -> Tally:
        recent = self.recent_count, self.recent_total
        return Tally(self.tag, self.scored_count, *recent, self.frozen, self.evolution_share)

    def roulette(self) -> Roulette:
        return self.selection.roulette(self._context())

    def breed(self, count: int, seed: int) -> Offspring:
        context, seed = self._context(), ids.digest(seed, self.spawn_count)
        if not self.frozen:
            return self.selection.breed(context, count, seed)
        # Each turn of a roulette moves its odds, so each child is bred from a copy.
        seeds = (ids.digest(seed, turn) for turn in range(count))
        singles = (copy.deepcopy(self.selection).breed(context, 1, each) for each in seeds)
        return Offspring(*map(np.concatenate, zip(*singles, strict=True)))

    def give_way(self, species: Species, offspring: Offspring, seed: int) -> Offspring:
        """Moves offspring toward the authored agents, as far as `evolution_share` says."""
        if self.evolution_share == 1:
            return offspring
        authored = species.defaults(self.spawn_count, len(offspring.odds))
        rng = np.random.default_rng((seed, self.spawn_count))
        genomes = self.layout.blend(authored, offspring.genomes, self.evolution_share, rng)
        return offspring._replace(genomes=genomes)

    def _context(self) -> Context:
        open_agents = self.open_agents if self.frozen_with is None else self.frozen_with
        return Context(self.layout, self.config, open_agents, self.spawn_count)

    def open(
        self,
        species: Species,
        offspring: Offspring,
        level: float | None,
        request: int,
        nonce: int,
        cap: int = MAX_OPEN_AGENTS,
        species_name: str = "",
    ) -> list[Agent]:
        """Puts agents into play. Past the cap, the oldest expire unscored."""
        count = len(offspring.odds)
        stored_level = math.nan if level is None else level
        rows = [
            (serial, request, stored_level, math.nan, 0, nonce, 0, count, odds)
            for serial, odds in enumerate(offspring.odds.tolist(), self.spawn_count)
        ]
        children = Agents(np.array(rows, ROW), offspring.genomes)
        if request:
            # What is left of an earlier answer to this request can no longer be repeated.
            requests = self.open_agents.rows["request"]
            requests[requests == request] = 0
        self.open_agents += children
        if len(self.open_agents) > cap:
            self.open_agents = self.open_agents[-cap:]
        self.spawn_count += count
        if isinstance(self.selection, Thesis):  # No other rule reads progress.
            known, config = self.open_agents.rows, self.config.thesis
            patience = max(config.min_stale_spawns, config.stale_turnovers * len(known))
            known["fitness"][known["heard_at"] < self.spawn_count - patience] = math.nan
        agent_ids = [ids.issue(self.secret, row[0], nonce) for row in rows]
        return express(species, offspring.genomes, agent_ids, level, species_name)

    def spawned_for(self, request: int) -> Agents | None:
        """The agents of an earlier request that are still open."""
        (rows,) = (self.open_agents.rows["request"] == request).nonzero()
        return self.open_agents[rows] if len(rows) else None

    def express(
        self, species: Species, agents: Agents, level: float | None, species_name: str = ""
    ) -> list[Agent]:
        numbers = zip(agents.rows["serial"].tolist(), agents.rows["nonce"].tolist(), strict=True)
        agent_ids = [ids.issue(self.secret, serial, nonce) for serial, nonce in numbers]
        return express(species, agents.genomes, agent_ids, level, species_name)

    def report(
        self, species: Species | None, outcomes: Sequence[Outcome], *, learns: bool = True
    ) -> Reported:
        """Applies the outcomes in order. Only one whose status is RECORDED changes anything.

        With no species, since an edit has removed it, agents are closed without a score.
        """
        rows = self.open_agents.rows
        numbers = zip(rows["serial"].tolist(), rows["nonce"].tolist(), strict=True)
        still_open = {number: row for row, number in enumerate(numbers)}
        receipts, scorer = [], Scorer(species) if species else None
        scored: dict[int, Fate] = {}
        agent_ids = []
        for outcome in outcomes:
            number = ids.recognise(self.secret, outcome.agent_id)
            if number is None or number[0] >= self.spawn_count:
                receipt = not_issued(outcome)
            elif number not in still_open:
                message = "agent_id was closed earlier, by a report or by expiry"
                receipt = Receipt(outcome.agent_id, Status.ALREADY_CLOSED, message)
            else:
                receipt = self._record(scorer, still_open[number], outcome)
                if receipt.status is Status.RECORDED and outcome.fate is not Fate.ALIVE:
                    row = still_open.pop(number)
                    if scorer and outcome.fate in SCORED_FATES:
                        scored[row] = outcome.fate
                        agent_ids.append(outcome.agent_id)
            receipts.append(receipt)
        before = self.open_agents
        if len(still_open) < len(before):
            self.open_agents = before[np.fromiter(still_open.values(), np.intp)]
        if not scored:
            return Reported(receipts)
        closed = before[np.fromiter(scored, np.intp)]
        if species and learns:
            self.learn(species, closed)
        return Reported(receipts, closed, list(scored.values()), agent_ids)

    def learn(self, species: Species, scored: Agents) -> None:
        # Agents that are nearly as authored would only push what was learned out of memory.
        if not self.frozen and self.evolution_share >= self.config.least_learning_share:
            self.selection.learn(self._context(), scored)
            self.scored_count += len(scored)
            if species.cost:
                self.recent_count += len(scored)
                self.recent_total = bounded(sum(scored.rows["fitness"].tolist(), self.recent_total))

    def _record(self, scorer: Scorer | None, row: int, outcome: Outcome) -> Receipt:
        def invalid(message: str) -> Receipt:
            return Receipt(outcome.agent_id, Status.INVALID, message)

        if outcome.fate is None:
            return invalid(f"fate must be one of {', '.join(f'FATE_{f.name}' for f in Fate)}")
        if outcome.sequence < 0:
            return invalid(f"sequence must not be negative, got {outcome.sequence}")
        if scorer is None:
            message = "the species is no longer in the game, so this was not scored"
            return Receipt(outcome.agent_id, Status.RECORDED, message)
        try:
            score = scorer.fitness(outcome.stats)
        except InvalidStatsError as error:
            return invalid(f"stats: {error}")._replace(unknown_stat=error.unknown_stat)
        if outcome.fate is Fate.UNUSED:
            return Receipt(outcome.agent_id, Status.RECORDED)
        rows = self.open_agents.rows
        if outcome.fate is Fate.ALIVE and outcome.sequence < rows["sequence"][row]:
            score = float(np.nan_to_num(rows["fitness"][row]))
        else:
            rows["fitness"][row], rows["sequence"][row] = score, outcome.sequence
            rows["heard_at"][row] = self.spawn_count
        return Receipt(outcome.agent_id, Status.RECORDED, fitness=score)

    def contribution(self, scored_before: int) -> Contribution | None:
        """What to share, if the scores since then have made that due."""
        is_due = contribution_is_due(scored_before, self.scored_count, self.config)
        if is_due and isinstance(self.selection, Adaptive):
            return Contribution(ids.digest(self.secret), self.selection.coefficients(self.layout))
        return None

    def summary(self, species: Species, species_name: str = "") -> Summary:
        roulette = self.roulette()
        open_keys = self.layout.family_keys(self.open_agents.genomes)
        open_counts = Counter(open_keys)
        families = [
            Family(representative, open_counts.pop(key, 0), *map(float, numbers))
            for representative, key, *numbers in zip(
                express(species, roulette.representatives, species_name=species_name),
                self.layout.family_keys(roulette.representatives),
                roulette.mean_fitness,
                roulette.delta,
                roulette.probability,
                strict=True,
            )
        ]
        families.sort(key=lambda family: -family.probability)
        # A family that lost its place on the roulette is shown, with no odds, while members live.
        newest = {key: row for row, key in enumerate(open_keys)}
        genomes = self.open_agents.genomes[[newest[key] for key in open_counts]]
        retired = express(species, genomes, species_name=species_name)
        families += map(Family, retired, open_counts.values())
        return Summary(families, len(self.open_agents), self.scored_count, roulette.growth_rate)


def not_issued(outcome: Outcome) -> Receipt:
    return Receipt(
        outcome.agent_id, Status.UNKNOWN_ID, "agent_id was not issued by this population"
    )


def warm_up(species: Species) -> None:
    """Compiles the species' kernels, or loads them, so that no player's call waits for that."""
    population = Population.create(species, b"", 0)
    (agent,) = population.open(species, population.breed(1, 0), None, 0, 0)
    population.report(species, [Outcome(agent.id, Fate.DIED)])
