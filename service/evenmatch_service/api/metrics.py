"""What /metrics shows. Labels hold only names from game files, so players add no series."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from grpc import StatusCode
from prometheus_client import (
    Counter,
    Gauge,
    ProcessCollector,
    disable_created_metrics,
    generate_latest,
)

from evenmatch_service.api.diversity_metrics import DiversityMetrics
from evenmatch_service.api.encounter_metrics import EncounterMetrics
from evenmatch_service.api.game_collector import GameCollector
from evenmatch_service.api.registry import Registry
from evenmatch_service.app.errors import Reason
from evenmatch_service.app.games import Games
from evenmatch_service.app.populations import PopulationName, Spawned
from evenmatch_service.evolution.outcomes import SCORED_FATES, Fate, Outcome, Receipt
from evenmatch_service.ids import Status
from evenmatch_service.store.game_format import Settings

_LATENCY_BUCKETS_S = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5)
# Each game has its own scale of fitness, so these span many.
_FITNESS_BUCKETS = (0, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1e3, 3e3, 1e4, 1e5, 1e6)
_LARGEST_FITNESS = 1e12
"""Added to the sum as it is, one huge score would make it infinite, or drown all later ones."""
_FATE_LABELS = {fate: fate.name.lower() for fate in Fate}


class Metrics:
    def __init__(self, games: Games, settings: Mapping[str, Settings]) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self._games = games
        self._registry = Registry()
        self.encounters = EncounterMetrics(self._registry)
        self._diversity = DiversityMetrics(self._registry)
        self._collector = GameCollector(games, settings)
        self._registry.register(self._collector)
        ProcessCollector(namespace="evenmatch", registry=self._registry)
        self.store_up = Gauge(
            "evenmatch_store_up", "1 while the store takes writes.", registry=self._registry
        )
        self._calls = self._registry.counter(
            "calls", "Calls answered.", "species", "method", "transport", "code"
        )
        self._failed = Counter(
            "evenmatch_failed_calls", "Calls that failed.", ["code"], registry=self._registry
        )
        self._refusals = Counter(
            "evenmatch_refusals", "Requests refused.", ["reason"], registry=self._registry
        )
        self.old_key_calls = Counter(
            "evenmatch_old_key_calls", "Calls under the old admin key.", registry=self._registry
        )
        self._latency = self._registry.histogram(
            "call_duration_seconds", "Time to answer.", _LATENCY_BUCKETS_S, "species", "method"
        )
        self._spawns = self._registry.counter(
            "spawns", "Agents bred. Repeats do not count.", "species"
        )
        self._expired = self._registry.counter(
            "expired_agents", "Agents pushed out unreported by newer ones.", "species"
        )
        self._outcomes = self._registry.counter("outcomes", "Outcomes recorded.", "species", "fate")
        self._ignored = self._registry.counter(
            "ignored_outcomes", "Outcomes that changed nothing.", "species", "status"
        )
        self._fitness = self._registry.histogram(
            "fitness",
            "Fitness of scored agents, clipped at 1e12 either way.",
            _FITNESS_BUCKETS,
            "species",
        )

    def page(self) -> bytes:
        self._start_at_zero()
        return generate_latest(self._registry)

    def called(
        self, game: str, species: str, method: str, transport: str, code: str, duration_s: float
    ) -> None:
        names = self._served(game, species)
        self._calls(*names, method, transport, code).inc()
        # A call refused at the door is not timed, and would make an overload look fast.
        if duration_s:
            self._latency(*names, method).observe(duration_s)
        if code != "ok":
            self._failed.labels(code).inc()

    def refused(self, reason: Reason) -> None:
        self._refusals.labels(reason.name).inc()

    def spawned(self, name: PopulationName, spawned: Spawned) -> None:
        if not spawned.is_repeat:
            self._spawns(name.game, name.species).inc(len(spawned.agents))
        if spawned.expired_count:
            self._expired(name.game, name.species).inc(spawned.expired_count)
        if bred := spawned.bred:
            self._collector.bred(name[:2], bred.layout, bred.genomes)
            if bred.odds is not None:
                self._diversity.sampled(name[:2], bred.layout, bred.odds)

    def reported(
        self, name: PopulationName, outcomes: Sequence[Outcome], receipts: Sequence[Receipt]
    ) -> None:
        counts: dict[Fate, int] = {}
        names = self._served(name.game, name.species)
        observe = self._fitness(*names).observe
        for outcome, receipt in zip(outcomes, receipts, strict=True):
            if (fate := outcome.fate) is None or receipt.status is not Status.RECORDED:
                self._ignored(*names, receipt.status.name.lower()).inc()
                continue
            counts[fate] = counts.get(fate, 0) + 1
            if fate in SCORED_FATES and names[1]:
                observe(min(max(receipt.fitness, -_LARGEST_FITNESS), _LARGEST_FITNESS))
        for fate, count in counts.items():
            self._outcomes(*names, _FATE_LABELS[fate]).inc(count)

    def _served(self, game: str, species: str) -> tuple[str, str]:
        """A game or species that is not served is labelled ""."""
        known = self._games.find(game)
        return game if known else "", species if known and species in known.species else ""

    def _start_at_zero(self) -> None:
        """Prometheus cannot see the increase that creates a series, so these exist beforehand."""
        for code in StatusCode:
            if code is not StatusCode.OK:
                self._failed.labels(code.name.lower())
        for reason in Reason:
            self._refusals.labels(reason.name)
        for game in self._games:
            if game.director:
                self.encounters.start_at_zero(game.name)
            for species in game.species:
                names = (game.name, species)
                self._diversity.start_at_zero(names)
                self._spawns(*names)
                self._expired(*names)
                self._ignored(*names, "invalid")
                for fate in Fate:
                    self._outcomes(*names, fate.name.lower())
