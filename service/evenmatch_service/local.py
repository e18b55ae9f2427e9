"""Evenmatch in this process, with no server: the engine, and the Python client's calls on it."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Coroutine, Sequence
from pathlib import Path
from typing import Any, Self, Unpack

import evenmatch_client as client
from evenmatch_service.director.config import DEFAULT_CONFIG as DEFAULT_DIRECTOR
from evenmatch_service.director.config import DirectorConfig
from evenmatch_service.director.content import Content
from evenmatch_service.director.encounter import Brief, Result
from evenmatch_service.director.model import Model
from evenmatch_service.engine.engine import Engine, GameFile
from evenmatch_service.engine.event_log.folder import EventFolder
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.evolution.config import DEFAULT_CONFIG, EvolutionConfig
from evenmatch_service.evolution.outcomes import Fate, Outcome
from evenmatch_service.ids import Status
from evenmatch_service.server.statuses import grpc_code
from evenmatch_service.store.decisions import Answer, Clock
from evenmatch_service.store.urls import MEMORY

__all__ = [
    "Brief",
    "Engine",
    "Fate",
    "LocalClient",
    "Outcome",
    "Reason",
    "RefusalError",
    "Result",
    "Status",
]

_ONE_CALL_AT_A_TIME = threading.Lock()
"""Threads may share a client, and nothing else keeps their calls apart in memory."""


class LocalClient:
    """Stands in for `evenmatch_client.Client`. It answers as a server with the same seed would."""

    def __init__(
        self,
        game: GameFile,
        seed: int | None = None,
        *,
        store: str = MEMORY,
        events: str | Path | EventFolder | None = None,
        evolution: EvolutionConfig = DEFAULT_CONFIG,
        director: DirectorConfig = DEFAULT_DIRECTOR,
        clock: Clock | None = None,
    ) -> None:
        """`game` is the path of a game file, `store` a URL, and `events` a folder."""
        self.engine = Engine(
            game,
            store=store,
            seed=seed,
            events=events,
            evolution=evolution,
            director=director,
            clock=clock,
        )
        self.game = next(iter(self.engine.games)).name
        self._loop: asyncio.AbstractEventLoop | None = None
        if store != MEMORY:
            # In a thread of its own, since a notebook's is running a loop already.
            self._loop = asyncio.new_event_loop()
            self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
            self._thread.start()
            try:
                self.run(self.engine.__aenter__())
            except BaseException:
                self._end_thread()
                raise

    def spawn(
        self,
        species: str,
        population: str,
        *,
        count: int = 1,
        level: float | None = None,
        request_id: str = "",
    ) -> list[client.Agent]:
        call = self.engine.spawn(
            self.game, species, population, count=count, level=level, request_id=request_id
        )
        return [client.Agent(*agent) for agent in self.run(call)]

    def spawn_wave(
        self, population: str, budget: float, *, level: float | None = None, request_id: str = ""
    ) -> list[client.Agent]:
        call = self.engine.spawn_wave(
            self.game, population, budget, level=level, request_id=request_id
        )
        return [client.Agent(*agent) for agent in self.run(call)]

    def report(
        self, species: str, population: str, outcomes: Sequence[client.Outcome]
    ) -> list[client.Receipt]:
        ours = [Outcome(o.agent_id, Fate(o.fate), [*o.stats.items()], o.sequence) for o in outcomes]
        return [
            client.Receipt(
                r.agent_id, client.Status(r.status), r.message, r.fitness, r.unknown_stat
            )
            for r in self.run(self.engine.report(self.game, species, population, ours))
        ]

    def get_population(self, species: str, population: str) -> client.Population:
        summary = self.run(self.engine.get_population(self.game, species, population))
        families = [
            client.Family(f.representative.family, *f[1:], client.Agent(*f.representative))
            for f in summary.families
        ]
        return client.Population(families, *summary[1:])

    def begin_encounter(
        self, player: str, *, request_id: str = "", **brief: Unpack[client.Brief]
    ) -> client.Encounter:
        begun = self.run(
            self.engine.begin_encounter(self.game, player, Brief(**brief), request_id=request_id)
        )
        return client.Encounter(
            begun.encounter_id,
            begun.encounter.opponent_level,
            begun.encounter.ally_level or 0.0,
            begun.encounter.win_chance,
            begun.knobs,
            begun.encounter.saturated,
            begun.species_levels,
            **{f"{axis}_rung": client.Rung(**vars(place)) for axis, place in begun.rungs.items()},
            arm=begun.arm,
        )

    def end_encounter(
        self,
        player: str,
        encounter_id: str,
        result: client.Result,
        *,
        margin: float | None = None,
        assisted: bool = False,
        score: float | None = None,
    ) -> client.EncounterReceipt:
        call = self.engine.end_encounter(
            self.game,
            player,
            encounter_id,
            Result(result),
            margin=margin,
            assisted=assisted,
            score=score,
        )
        ended = self.run(call)
        return client.EncounterReceipt(client.Status(ended.status), ended.message)

    def create_ticket(self, player: str, holder: str, *, lifetime_s: float | None = None) -> str:
        return self.run(
            self.engine.create_ticket(self.game, player, holder, lifetime_s=lifetime_s)
        )[0]

    def model(self) -> Model:
        """All that the game's players have taught the director so far."""
        self.run(self.engine.flush())
        return self.run(self.engine.learners.of(self.game).model())

    def content(self, name: str) -> Content:
        self.run(self.engine.flush())
        return self.run(self.engine.learners.of(self.game).content(name))

    def run(self, call: Coroutine[Any, Any, Answer]) -> Answer:
        """Waits for a call of the engine. A refusal is raised as the client's error."""
        try:
            if self._loop:
                return asyncio.run_coroutine_threadsafe(call, self._loop).result()
            with _ONE_CALL_AT_A_TIME:
                return _run_without_loop(call)
        except RefusalError as refusal:
            reason = refusal.reason
            raise client.EvenmatchError(grpc_code(reason), reason.name, str(refusal)) from None

    def close(self) -> None:
        if self._loop and not self._loop.is_closed():
            self.run(self.engine.stop())
            self._end_thread()
        elif self.engine.event_writer:
            self.engine.event_writer.close()
        self.engine.events.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _end_thread(self) -> None:
        assert self._loop
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


def _run_without_loop(call: Coroutine[Any, Any, Answer]) -> Answer:
    """A call on the memory store never waits, and a loop would take longer than the call."""
    try:
        call.send(None)
    except StopIteration as finished:
        answer: Answer = finished.value
        return answer
    raise RuntimeError("this call needs an event loop: use the engine in `async with`")
