"""The use case of waves: spend a budget on a mix of species."""

from __future__ import annotations

import math

from evenmatch_service import ids
from evenmatch_service.engine import limits
from evenmatch_service.engine.events import Events
from evenmatch_service.engine.games.served import Games
from evenmatch_service.engine.play.populations import PopulationName, Populations
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.evolution.waves.mix import Mix, Wave
from evenmatch_service.evolution.waves.spending import exactly
from evenmatch_service.game.expression import Agent
from evenmatch_service.game.wording import show
from evenmatch_service.records.registry import MIX
from evenmatch_service.store.decisions import Clock, Record, Records


class Waves:
    def __init__(
        self, games: Games, records: Records, events: Events, populations: Populations, clock: Clock
    ) -> None:
        self._games = games
        self._records = records
        self._events = events
        self._populations = populations
        self._clock = clock

    async def spawn(
        self, game: str, population: str, budget: float, level: float | None, request_id: str
    ) -> list[Agent]:
        all_species = self._games.game(game).species.items()
        costs = {name: species.cost for name, species in all_species if species.cost}
        limits.check_id("population", population)
        limits.check_fraction("level", level)
        request = limits.request_digest(request_id)
        _check_budget(game, costs, budget)

        def decide(record: Record[Mix]) -> Wave:
            mix = record.state or Mix()
            if earlier := next((wave for wave in mix.recent if wave.request == request), None):
                _check_same_arguments(earlier, budget, level, request_id)
                return earlier
            wave = Wave(mix.wave_count, request, budget, level, mix.choose(costs, budget))
            if request:
                mix.remember(wave)
            mix.active_at = int(self._clock())
            record.save(mix)
            return wave

        wave = await self._records.decide(MIX.key(game, population), MIX, decide)
        part_id = f"wave {ids.digest(wave.number, request)}" if request else ""
        agents = []
        for species, count in wave.counts.items():
            name = PopulationName(game, species, population)
            agents += await self._populations.spawn(name, count, level, part_id)
        return agents


def _check_budget(game: str, costs: dict[str, float], budget: float) -> None:
    if not costs:
        message = f"budget buys nothing, since no species of game {show(game)} has a cost"
        raise RefusalError(Reason.FIELD_INVALID, message)
    if not math.isfinite(budget):
        raise RefusalError(Reason.FIELD_INVALID, f"budget must be a finite number, got {budget}")
    cheapest = min(costs, key=costs.__getitem__)
    price = f"the cheapest species, {show(cheapest)}, costs {costs[cheapest]}"
    count = exactly(budget) // exactly(costs[cheapest])
    if count < 1:
        raise RefusalError(Reason.FIELD_INVALID, f"budget {budget} buys nothing: {price}")
    if count > limits.MAX_SPAWN_COUNT:
        message = (
            f"budget {budget} buys more than the limit of {limits.MAX_SPAWN_COUNT} agents "
            f"in one call: {price}. Ask for several smaller waves"
        )
        raise RefusalError(Reason.LIMIT_EXCEEDED, message)


def _check_same_arguments(
    earlier: Wave, budget: float, level: float | None, request_id: str
) -> None:
    if (earlier.budget, earlier.level) != (budget, level):
        first_level = "unset" if earlier.level is None else earlier.level
        raise RefusalError(
            Reason.REQUEST_ID_REUSED,
            f"request_id {show(request_id)} was first used with budget {earlier.budget} and "
            f"level {first_level}; use a new id for a new call",
        )
