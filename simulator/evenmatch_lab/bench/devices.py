"""Game clients with no server, behind the calls of the service, for any benchmark to use."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Unpack

from evenmatch_client import (
    Agent,
    Brief,
    Encounter,
    EncounterReceipt,
    Outcome,
    Population,
    Receipt,
    Result,
    Status,
    game,
)
from evenmatch_service.game.definition import Game
from evenmatch_service.server.fallback import fallback_document


class _NoStorage:
    def load(self) -> None:
        return None

    def save(self, text: str) -> None:
        pass


class Devices:
    """Each player, or population, has a device of their own, with the same fallback file."""

    def __init__(self, played: Game, seed: int) -> None:
        self._name = played.name
        self._fallback = json.dumps(fallback_document(played))
        self._seed = seed
        self._clients: dict[str, game.GameClient] = {}
        self._agents: dict[str, game.Agent] = {}

    def begin_encounter(self, player: str, **brief: Unpack[Brief]) -> Encounter:
        client = self._client(player)
        client.begin_encounter(brief=game.Brief(**brief))
        client.tick(0.0)
        met = client.encounter
        assert met
        levels = met.opponent_level, met.ally_level
        return Encounter(met.id, *levels, met.win_chance, met.knobs, met.saturated)

    def end_encounter(
        self,
        player: str,
        encounter_id: str,
        result: Result,
        *,
        margin: float | None = None,
        assisted: bool = False,
        score: float | None = None,
    ) -> EncounterReceipt:
        self._client(player).end_encounter(result, margin, assisted, score)
        return EncounterReceipt(Status.RECORDED)

    def spawn(
        self, species: str, population: str, *, count: int = 1, level: float | None = None
    ) -> list[Agent]:
        client = self._client(population)
        return self._handed_out([client.next_agent(species) for _ in range(count)])

    def spawn_wave(self, population: str, budget: float, *, level: float) -> list[Agent]:
        return self._handed_out(self._client(population).next_wave(budget))

    def report(self, species: str, population: str, outcomes: Sequence[Outcome]) -> list[Receipt]:
        for outcome in outcomes:
            agent = self._agents.pop(outcome.agent_id)
            for name, total in outcome.stats.items():
                agent.set_stat(name, float(total))
            self._client(population).report(agent, outcome.fate)
        return []

    def get_population(self, species: str, population: str) -> Population:
        """A device has no families."""
        return Population([], 0, 0, 0.0)

    def _handed_out(self, agents: list[game.Agent]) -> list[Agent]:
        self._agents |= {agent.id: agent for agent in agents}
        return [Agent(a.id, a.family, a.traits, a.choices, a.species) for a in agents]

    def _client(self, player: str) -> game.GameClient:
        if player not in self._clients:
            seed = 1 + 1000 * self._seed + len(self._clients)
            settings = game.Settings(self._name, url="", fallback=self._fallback, seed=seed)
            self._clients[player] = game.GameClient(settings, _NoStorage())
        return self._clients[player]
