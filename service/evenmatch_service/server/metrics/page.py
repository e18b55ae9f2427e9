"""What /metrics shows. Labels hold only names from game files, so players add no series."""

from __future__ import annotations

from grpc import StatusCode
from prometheus_client import (
    Counter,
    Gauge,
    ProcessCollector,
    disable_created_metrics,
    generate_latest,
)

from evenmatch_service.engine.engine import Engine
from evenmatch_service.engine.events import (
    AgentsReported,
    AgentsSpawned,
    EncounterBegun,
    EncounterEnded,
    Event,
    WaveChosen,
)
from evenmatch_service.errors import Reason
from evenmatch_service.server.metrics.agents import AgentMetrics
from evenmatch_service.server.metrics.encounters import EncounterMetrics
from evenmatch_service.server.metrics.event_log import EventLogCollector
from evenmatch_service.server.metrics.games import GameCollector
from evenmatch_service.server.metrics.registry import Registry

_LATENCY_BUCKETS_S = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5)


class Metrics:
    def __init__(self, engine: Engine) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self._games = engine.games
        self._registry = Registry()
        self._encounters = EncounterMetrics(self._registry)
        self._agents = AgentMetrics(self._registry)
        self._collector = GameCollector(engine.games, engine.catalogue.latest)
        self._registry.register(self._collector)
        self._registry.register(EventLogCollector(engine.event_writer))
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
            "evenmatch_refusals", "Requests refused, by cause.", ["reason"], registry=self._registry
        )
        self.old_key_calls = Counter(
            "evenmatch_old_key_calls", "Calls under the old admin key.", registry=self._registry
        )
        self._latency = self._registry.histogram(
            "call_duration_seconds", "Time to answer.", _LATENCY_BUCKETS_S, "species", "method"
        )
        self._subscription = engine.events.subscribe(self._listen)

    def page(self) -> bytes:
        with self._subscription.caught_up():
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

    def _listen(self, event: Event) -> None:
        match event:
            case AgentsSpawned():
                self._agents.spawned(event)
                if event.is_bred:
                    self._collector.bred((event.game, event.species), event.layout, event.genomes)
            case WaveChosen():
                self._agents.wave_chosen(event)
            case AgentsReported():
                self._agents.reported(self._served(event.game, event.species), event)
            case EncounterBegun():
                self._encounters.begun(event.game, event.encounter, event.presumed)
                self._collector.learned(event.game, event.player, event.effects)
            case EncounterEnded():
                self._encounters.ended(event.game, event.request, event.result, event.is_steered)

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
                self._encounters.start_at_zero(game.name)
            for name, species in game.species.items():
                self._agents.start_at_zero((game.name, name))
                if species.cost:
                    self._agents.start_waves_at_zero(game.name, name)
