"""A stand-in for the client that runs the real use cases in this process, with no store.

Experiments play millions of calls, which would spend most of their time in transit.
"""

from __future__ import annotations

from collections.abc import Callable, Coroutine, Sequence
from typing import Any, Unpack

import evenmatch_client as client
from evenmatch_service.app.encounters import Encounters, PlayerName
from evenmatch_service.app.games import Games
from evenmatch_service.app.populations import PopulationName, Populations
from evenmatch_service.app.records import Answer, Codec, Record, State
from evenmatch_service.director.content import Content
from evenmatch_service.director.knowledge import Knowledge
from evenmatch_service.director.player import Brief, Ending, Result
from evenmatch_service.evolution.outcomes import Fate, Outcome
from evenmatch_service.game.definition import Game
from evenmatch_service.store.contract import Key


class LocalClient:
    """One game's `Evolution` and `Director`. It answers as a server with the same seed would."""

    def __init__(self, game: Game, seed: int) -> None:
        self._game = game.name
        games, records = Games([game]), _MemoryRecords()
        self._records = records
        self._populations = Populations(games, records, seed)
        self._encounters = Encounters(games, records, seed)

    def spawn(
        self, species: str, population: str, *, count: int = 1, level: float | None = None
    ) -> list[client.Agent]:
        name = PopulationName(self._game, species, population)
        spawned = _finish(self._populations.spawn(name, count, level))
        return [client.Agent(*agent) for agent in spawned.agents]

    def report(
        self, species: str, population: str, outcomes: Sequence[client.Outcome]
    ) -> list[client.Receipt]:
        name = PopulationName(self._game, species, population)
        ours = [Outcome(o.agent_id, Fate(o.fate), [*o.stats.items()], o.sequence) for o in outcomes]
        return [
            client.Receipt(r.agent_id, client.Status(r.status), r.message, r.fitness)
            for r in _finish(self._populations.report(name, ours))
        ]

    def get_population(self, species: str, population: str) -> client.Population:
        census = _finish(self._populations.census(PopulationName(self._game, species, population)))
        families = [
            client.Family(f.representative.family, *f[1:], client.Agent(*f.representative))
            for f in census.families
        ]
        return client.Population(families, *census[1:])

    def begin_encounter(self, player: str, **brief: Unpack[client.Brief]) -> client.Encounter:
        begun = _finish(self._encounters.begin(PlayerName(self._game, player), Brief(**brief)))
        return client.Encounter(
            begun.encounter_id,
            begun.encounter.opponent_level,
            begun.encounter.ally_level or 0.0,
            begun.encounter.win_chance,
            begun.knobs,
            begun.encounter.saturated,
            begun.species_levels,
            **{f"{axis}_rung": client.Rung(**vars(place)) for axis, place in begun.rungs.items()},
        )

    def end_encounter(
        self,
        player: str,
        encounter_id: str,
        result: client.Result,
        *,
        margin: float | None = None,
        assisted: bool = False,
    ) -> client.EncounterReceipt:
        ending = Ending(encounter_id, Result(result), margin, assisted)
        ended = _finish(self._encounters.end(PlayerName(self._game, player), ending))
        return client.EncounterReceipt(client.Status(ended.status), ended.message)

    def stored(self, key: Key, codec: Codec[State]) -> bytes:
        """A record as a store would hold it."""
        return _finish(
            self._records.peek(key, codec, lambda state: codec.encode(state) if state else b"")
        )

    def knowledge(self) -> Knowledge:
        """All that the game's players have taught the director so far."""
        self._encounters.flush()
        return _finish(self._encounters.learning(self._game).knowledge())

    def content(self, name: str) -> Content:
        return _finish(self._encounters.learning(self._game).content(name, self.knowledge()))


class _MemoryRecords:
    def __init__(self) -> None:
        self._records: dict[Key, Record[Any]] = {}

    async def decide(
        self, key: Key, codec: Codec[State], decision: Callable[[Record[State]], Answer]
    ) -> Answer:
        return decision(self._records.setdefault(key, Record(None)))

    async def peek(
        self, key: Key, codec: Codec[State], read: Callable[[State | None], Answer]
    ) -> Answer:
        return await self.decide(key, codec, lambda record: read(record.state))

    def decide_later(
        self, key: Key, codec: Codec[State], decision: Callable[[Record[State]], object]
    ) -> None:
        _finish(self.decide(key, codec, decision))

    def run_later(self, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        _finish(work())


def _finish(use_case: Coroutine[Any, Any, Answer]) -> Answer:
    """Runs a use case with no event loop, which it needs only to wait for a store."""
    try:
        use_case.send(None)
    except StopIteration as finished:
        answer: Answer = finished.value
        return answer
    raise RuntimeError("a use case waited for something other than its records")
