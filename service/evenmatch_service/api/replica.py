"""Puts one replica's parts together, behind the methods that both ports serve."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from evenmatch_service.api.access_handlers import AccessHandlers
from evenmatch_service.api.admin_handlers import AdminHandlers
from evenmatch_service.api.difficulty_handlers import DifficultyHandlers
from evenmatch_service.api.gate import Gate
from evenmatch_service.api.health import Health
from evenmatch_service.api.insight_handlers import InsightHandlers
from evenmatch_service.api.keyring import Keyring
from evenmatch_service.api.methods import Handlers, methods_of
from evenmatch_service.api.metrics import Metrics
from evenmatch_service.app.catalogue import Catalogue
from evenmatch_service.app.committer import Committer
from evenmatch_service.app.controls import Controls
from evenmatch_service.app.editing import Editing
from evenmatch_service.app.encounters import Encounters
from evenmatch_service.app.errors import Reason, RefusalError
from evenmatch_service.app.games import Games, warm_up
from evenmatch_service.app.importing import Importing
from evenmatch_service.app.insight import Insight
from evenmatch_service.app.populations import Populations
from evenmatch_service.app.pulse import Pulses
from evenmatch_service.app.records import Clock
from evenmatch_service.app.retention import Retention
from evenmatch_service.app.sign_in import AnonymousPlayers, SignInLimits
from evenmatch_service.app.sources import Definition
from evenmatch_service.game.wording import show
from evenmatch_service.store.contract import Store


@dataclass(frozen=True)
class Options:
    seed: int
    player_rate: float
    sign_in_limits: SignInLimits
    retention_days: float | None = None


class Replica:
    """The store stays the caller's."""

    def __init__(self, store: Store, keyring: Keyring, options: Options, clock: Clock) -> None:
        games, records, self._clock = Games(), Committer(store), clock
        self.games, self._store, self._committer, self._options = games, store, records, options
        self.gate = Gate(keyring, options.player_rate)
        self._catalogue = catalogue = Catalogue(store, records, games, clock)
        self.metrics = Metrics(games, catalogue.latest)
        self._editing = Editing(store, records, catalogue, clock)
        self._encounters = Encounters(games, records, options.seed, clock)
        populations = Populations(games, records, options.seed, clock)
        self.pulses = Pulses(records, clock)
        controls = Controls(games, store, records, self._encounters)
        anonymous = AnonymousPlayers(records, catalogue, options.sign_in_limits, clock)
        self._importing = Importing(store, records)
        services: list[Handlers] = [
            DifficultyHandlers(populations, self._encounters, self.metrics, self.pulses),
            InsightHandlers(games, Insight(games, records, self._encounters, controls, clock)),
            AccessHandlers(keyring, catalogue, anonymous, clock),
            AdminHandlers(
                games, store, catalogue, self._editing, controls, self._importing, records
            ),
        ]
        self.methods = [m for each in services for m in methods_of(each, self.gate, self.metrics)]
        self.health = Health(store, [each.service.full_name for each in services], self.metrics)
        self._watchers: list[asyncio.Task[None]] = []

    async def start(self, files: Sequence[Definition]) -> list[str]:
        """Takes up the game files and the stored games. Returns what to tell the operator."""
        warnings = []
        for file in files:
            # Served as it is, until the store says better.
            self.games.serve(file.game)
            warm_up(file.game)
            try:
                warnings += await self._editing.start_with(file)
            except RefusalError as refusal:
                if refusal.reason not in (Reason.RECORD_UNREADABLE, Reason.STORE_UNAVAILABLE):
                    raise
                warnings.append(f"Serving {show(file.game.name)} from its file, since {refusal}.")
        await self._catalogue.refresh()
        await self.health.check()
        watchers = [self._catalogue.watch(), self.health.watch(), self.pulses.watch()]
        if (days := self._options.retention_days) is not None:
            watchers.append(
                Retention(self.games, self._store, self._committer, days, self._clock).watch()
            )
        self._watchers = [asyncio.create_task(watcher) for watcher in watchers]
        return warnings

    async def stop(self) -> None:
        """Call it once no more calls can come."""
        for watcher in self._watchers:
            watcher.cancel()
        await self._importing.drain()
        self._encounters.flush()
        self.pulses.flush()
        await self._committer.drain()
