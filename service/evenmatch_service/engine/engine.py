"""The engine: all that the service does, with no server around it."""

from __future__ import annotations

import asyncio
import logging
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from evenmatch_service.director.config import DEFAULT_CONFIG as DEFAULT_DIRECTOR
from evenmatch_service.director.config import DirectorConfig
from evenmatch_service.director.encounter import Brief, EndRequest, EndResult, Result
from evenmatch_service.engine.admin.contents import Contents
from evenmatch_service.engine.admin.controls import Controls
from evenmatch_service.engine.admin.importing import Importing
from evenmatch_service.engine.admin.previewing import Previewing
from evenmatch_service.engine.admin.retention import Sweeper
from evenmatch_service.engine.event_log.folder import EventFolder
from evenmatch_service.engine.event_log.writer import EventWriter
from evenmatch_service.engine.events import Events
from evenmatch_service.engine.experiments.experiments import Experiments
from evenmatch_service.engine.games.catalogue import Catalogue
from evenmatch_service.engine.games.editing import Editing
from evenmatch_service.engine.games.served import Games, warm_up
from evenmatch_service.engine.games.sources import Definition, define_file
from evenmatch_service.engine.insight.queries import Insight
from evenmatch_service.engine.play.encounters import BeginResult, Encounters
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.engine.play.populations import PopulationName, Populations
from evenmatch_service.engine.play.waves import Waves
from evenmatch_service.engine.sign_in import AnonymousPlayers, SignInLimits
from evenmatch_service.engine.sync.syncing import Syncing
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.evolution.config import DEFAULT_CONFIG, EvolutionConfig
from evenmatch_service.evolution.outcomes import Fate, Outcome, Receipt
from evenmatch_service.evolution.population import Summary
from evenmatch_service.game.definition import Game
from evenmatch_service.game.expression import Agent
from evenmatch_service.game.wording import show
from evenmatch_service.store.clock import StoreClock
from evenmatch_service.store.committer import Committer
from evenmatch_service.store.contract import Store, StoreFullError
from evenmatch_service.store.decisions import Clock, Records
from evenmatch_service.store.memory import MemoryStore
from evenmatch_service.store.urls import MEMORY, open_store

GameFile = str | Path | Definition | Game
"""A path, or what was read from one. A bare `Game` is served, but cannot be stored."""

_NO_BRIEF = Brief()
_SIGN_IN_LIMITS = SignInLimits()

log = logging.getLogger(__name__)


class Engine:
    """Use it in `async with`. Any number of engines and replicas can share a store.

    A call that is refused raises RefusalError, and has changed nothing.
    """

    def __init__(
        self,
        *games: GameFile,
        store: str | Store = MEMORY,
        seed: int | None = None,
        retention_days: float | None = None,
        events: str | Path | EventFolder | None = None,
        sign_in_limits: SignInLimits = _SIGN_IN_LIMITS,
        evolution: EvolutionConfig = DEFAULT_CONFIG,
        director: DirectorConfig = DEFAULT_DIRECTOR,
        clock: Clock | None = None,
    ) -> None:
        """Raises GameFileError, OSError for a file or folder, or ValueError for the store's URL."""
        read = [define_file(Path(g)) if isinstance(g, str | Path) else g for g in games]
        self._files = [each for each in read if isinstance(each, Definition)]
        # Each is served as it is, until the store says better.
        self.games = Games((g.game if isinstance(g, Definition) else g for g in read), director)
        folder = EventFolder(events) if isinstance(events, str | Path) else events
        self.store = opened = open_store(store) if isinstance(store, str) else store
        self.records: Records = opened if isinstance(opened, MemoryStore) else Committer(opened)
        self.clock = clock = clock or StoreClock(opened)
        self.event_writer = writer = EventWriter(folder, self.games, clock) if folder else None
        self.events = Events(writer.write if writer else None)

        records, seed = self.records, secrets.randbits(64) if seed is None else seed
        self.populations = Populations(self.games, records, self.events, seed, clock, evolution)
        self.waves = Waves(self.games, records, self.events, self.populations, clock)
        self.encounters = Encounters(
            self.games, records, self.events, self.populations, seed, clock
        )
        self.learners = self.encounters.learners
        self.syncing = Syncing(
            self.games, records, self.events, self.populations, self.encounters, clock
        )
        self.catalogue = Catalogue(opened, records, self.games, clock)
        self.editing = Editing(opened, records, self.catalogue, clock)
        self.experiments = Experiments(self.games, opened, self.catalogue, self.editing, clock)
        self.anonymous_players = AnonymousPlayers(records, self.catalogue, sign_in_limits, clock)
        self.controls = Controls(
            self.games, opened, records, self.events, self.populations, self.encounters
        )
        self.importing = Importing(opened, records)
        self.insight = Insight(self.games, opened, records, self.learners, self.controls, clock)
        self.contents = Contents(self.games, opened, records, self.learners, clock)
        self.previewing = Previewing(self.games, self.insight)
        self.sweeper = Sweeper(self.games, opened, records, clock)
        self._retention_days = retention_days
        self._watchers: list[asyncio.Task[None]] = []

    async def spawn(
        self,
        game: str,
        species: str,
        population: str,
        *,
        count: int = 1,
        level: float | None = None,
        request_id: str = "",
    ) -> list[Agent]:
        name = PopulationName(game, species, population)
        return await self.populations.spawn(name, count, level, request_id)

    async def spawn_wave(
        self,
        game: str,
        population: str,
        budget: float,
        *,
        level: float | None = None,
        request_id: str = "",
    ) -> list[Agent]:
        return await self.waves.spawn(game, population, budget, level, request_id)

    async def report(
        self, game: str, species: str, population: str, outcomes: Sequence[Outcome]
    ) -> list[Receipt]:
        name = PopulationName(game, species, population)
        return await self.populations.report(name, list(map(_own_copy, outcomes)))

    async def get_population(self, game: str, species: str, population: str) -> Summary:
        return await self.populations.summary(PopulationName(game, species, population))

    async def begin_encounter(
        self,
        game: str,
        player: str,
        brief: Brief = _NO_BRIEF,
        *,
        request_id: str = "",
        from_device: bool = False,
    ) -> BeginResult:
        return await self.encounters.begin(
            PlayerName(game, player), brief, request_id, from_device=from_device
        )

    async def end_encounter(
        self,
        game: str,
        player: str,
        encounter_id: str,
        result: Result | None,
        *,
        margin: float | None = None,
        assisted: bool = False,
        score: float | None = None,
        from_device: bool = False,
    ) -> EndResult:
        """`from_device` says that the player's own device is calling, which may invent contents."""
        result = Result(result) if result else None
        request = EndRequest(encounter_id, result, margin, assisted, score)
        return await self.encounters.end(PlayerName(game, player), request, from_device=from_device)

    async def create_ticket(
        self, game: str, player: str, holder: str, *, lifetime_s: float | None = None
    ) -> tuple[str, float]:
        """The ticket, and its lifetime."""
        name = PlayerName(game, player)
        return await self.encounters.players.create_ticket(name, holder, lifetime_s)

    async def start(self) -> list[str]:
        """Stores the game files, and follows the stored games. Returns what to tell the operator.

        Raises StoreUnavailableError or RefusalError. Call `stop` even then.
        """
        warnings = []
        try:
            await self.store.ping()
        except StoreFullError as error:  # Deletions and retention can make room, and need us.
            warnings.append(str(error))
        watchers = [self.catalogue.watch, self.learners.watch, *self.insight.listen(self.events)]
        if self.event_writer:
            watchers.append(self.event_writer.watch)
        if isinstance(self.clock, StoreClock):
            warnings += await self.clock.sync()
            watchers.append(self.clock.watch)
        for file in self._files:
            warm_up(file.game)
            try:
                warnings += await self.editing.start_with(file)
            except RefusalError as refusal:
                if refusal.reason not in (Reason.RECORD_UNREADABLE, Reason.STORE_UNAVAILABLE):
                    raise
                warnings.append(f"Serving {show(file.game.name)} from its file, since {refusal}.")
        await self.catalogue.refresh()
        self._watchers = [asyncio.create_task(watch()) for watch in watchers]
        if self._retention_days is not None:
            self._watchers.append(asyncio.create_task(self.sweeper.watch(self._retention_days)))
        return warnings

    async def flush(self) -> None:
        """Stores all that follows from the calls so far. It ends once no more are coming."""
        self.learners.flush()
        await self.insight.flush()
        await self.records.drain()

    async def stop(self) -> None:
        """Call it once no more calls can come."""
        for watcher in self._watchers:
            watcher.cancel()
        await self.importing.drain()
        await self.flush()
        if self.event_writer:
            self.event_writer.close()
        await asyncio.to_thread(self.events.close)
        await self.store.close()

    async def __aenter__(self) -> Self:
        try:
            for warning in await self.start():
                log.warning("%s", warning)
        except BaseException:
            await self.stop()
            raise
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.stop()


def _own_copy(outcome: Outcome) -> Outcome:
    """Listeners read it later. It may be the client's kind, with another `Fate` and a dict."""
    stats = outcome.stats.items() if isinstance(outcome.stats, Mapping) else outcome.stats
    fate = Fate(outcome.fate) if outcome.fate else None
    return Outcome(outcome.agent_id, fate, list(stats), outcome.sequence)
