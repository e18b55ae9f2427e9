"""The use case of waves: spend a budget on a mix of species."""

from __future__ import annotations

import math
from collections.abc import Mapping

from evenmatch_service.engine import limits
from evenmatch_service.engine.events import Events, WaveChosen
from evenmatch_service.engine.games.served import Games
from evenmatch_service.engine.play.populations import PopulationName, Populations
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.evolution.waves.mix import Mix, Price, Wave, prices_of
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
        """The mix is stored before any agent, so a repeat finishes what a dead replica began."""
        served = self._games.game(game)
        limits.check_id("population", population)
        limits.check_fraction("level", level)
        request = limits.request_digest(request_id)
        prices = prices_of(served)
        check_budget(game, prices, budget)

        names = {species: PopulationName(game, species, population) for species in served.species}
        tallies = await self._populations.tallies(names[species] for species in prices)
        lean = min(tally.evolution_share for tally in tallies) if served.director else 1.0
        if not (evolves := await self._populations.evolves(game, population)):
            lean = 0.0

        def decide(record: Record[Mix]) -> tuple[Wave, bool]:
            mix = record.state or Mix()
            if earlier := next((wave for wave in mix.recent if wave.request == request), None):
                _check_same_arguments(earlier, budget, level, request_id)
                return earlier, True
            mix.learn(dict(zip(prices, tallies, strict=True)))
            counts = mix.choose(prices, budget, lean)
            wave = Wave(mix.wave_count, request, float(budget), level, counts)
            if request:
                mix.remember(wave)
            mix.active_at = int(self._clock())
            record.save(mix)
            return wave, False

        wave, is_repeat = await self._records.decide(MIX.key(game, population), MIX, decide)
        if not is_repeat:
            spent = {species: n * prices[species].cost for species, n in wave.counts.items()}
            self._events.publish(WaveChosen(game, population, wave.budget, spent))
        # An edit may have removed a species since the wave was first asked for.
        counts = {names[species]: n for species, n in wave.counts.items() if species in names}
        part_id = f"wave {wave.number} {request}" if request else ""
        return await self._populations.spawn_wave(counts, level, part_id, evolves)


def check_budget(game: str, prices: Mapping[str, Price], budget: float) -> None:
    costs = {species: price.cost for species, price in prices.items()}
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
