"""Evolution's metrics: agents that are bred and reported, and how varied they are."""

from __future__ import annotations

from evenmatch_service.engine.events import AgentsReported, AgentsSpawned, WaveChosen
from evenmatch_service.evolution.config import DEFAULT_CONFIG
from evenmatch_service.evolution.outcomes import SCORED_FATES, Fate
from evenmatch_service.evolution.selection import Floats
from evenmatch_service.game.genes import Layout
from evenmatch_service.ids import Status
from evenmatch_service.server.metrics.registry import Registry

_FAMILY_BUCKETS = (1, 1.25, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 48, 128)
# Each is above the odds that adaptive selection lets a favourite reach on purpose.
_DOMINANT_ODDS = 0.7
_DOMINANT_ODDS_AMONG_FEW = 0.95
# Each game has its own scale of fitness, so these span many.
_FITNESS_BUCKETS = (0, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1e3, 3e3, 1e4, 1e5, 1e6)
_LARGEST_FITNESS = 1e12
"""Added to the sum as it is, one huge score would make it infinite, or drown all later ones."""
_FATE_LABELS = {fate: fate.name.lower() for fate in Fate}


class AgentMetrics:
    def __init__(self, registry: Registry) -> None:
        self._spawns = registry.counter("spawns", "Agents bred. Repeats do not count.", "species")
        self._expired = registry.counter(
            "expired_agents", "Agents pushed out unreported by newer ones.", "species"
        )
        self._outcomes = registry.counter("outcomes", "Outcomes recorded.", "species", "fate")
        self._ignored = registry.counter(
            "ignored_outcomes", "Outcomes that changed nothing.", "species", "status"
        )
        self._fitness = registry.histogram(
            "fitness",
            "Fitness of scored agents, clipped at 1e12 either way.",
            _FITNESS_BUCKETS,
            "species",
        )
        self._effective = registry.histogram(
            "effective_families",
            "How many equally likely families would be as varied as a roulette. Sampled 1 in 16.",
            _FAMILY_BUCKETS,
            "species",
        )
        self._dominated = registry.counter(
            "dominated_wheels",
            "Samples in which one family had over 0.7 of the odds, or 0.95 of under five possible.",
            "species",
        )
        self._waves = registry.counter("waves", "Waves chosen. Repeats do not count.")
        self._budget = registry.counter("wave_budget", "The sum of the waves' budgets.")
        self._spent = registry.counter("wave_spent", "What waves spent on the species.", "species")

    def start_at_zero(self, names: tuple[str, str]) -> None:
        for series in (self._effective, self._dominated, self._spawns, self._expired):
            series(*names)
        self._ignored(*names, "invalid")
        for label in _FATE_LABELS.values():
            self._outcomes(*names, label)

    def start_waves_at_zero(self, game: str, species: str) -> None:
        self._waves(game)
        self._budget(game)
        self._spent(game, species)

    def wave_chosen(self, event: WaveChosen) -> None:
        self._waves(event.game).inc()
        self._budget(event.game).inc(event.budget)
        for species, amount in event.spent.items():
            self._spent(event.game, species).inc(amount)

    def spawned(self, event: AgentsSpawned) -> None:
        names = event.game, event.species
        self._spawns(*names).inc(len(event.genomes))
        if event.expired_count:
            self._expired(*names).inc(event.expired_count)
        if event.odds is not None:
            self._sample(names, event.layout, event.odds)

    def reported(self, names: tuple[str, str], event: AgentsReported) -> None:
        counts: dict[Fate, int] = {}
        observe = self._fitness(*names).observe
        for outcome, receipt in zip(event.outcomes, event.receipts, strict=True):
            if (fate := outcome.fate) is None or receipt.status is not Status.RECORDED:
                self._ignored(*names, receipt.status.name.lower()).inc()
                continue
            counts[fate] = counts.get(fate, 0) + 1
            if fate in SCORED_FATES and names[1]:
                observe(min(max(receipt.fitness, -_LARGEST_FITNESS), _LARGEST_FITNESS))
        for fate, count in counts.items():
            self._outcomes(*names, _FATE_LABELS[fate]).inc(count)

    def _sample(self, names: tuple[str, str], layout: Layout, odds: Floats) -> None:
        """One roulette at a time: players who each face a single family look varied together."""
        self._effective(*names).observe(1 / float(odds @ odds))
        has_few = layout.family_count < DEFAULT_CONFIG.few_families
        if odds.max() > (_DOMINANT_ODDS_AMONG_FEW if has_few else _DOMINANT_ODDS):
            self._dominated(*names).inc()
