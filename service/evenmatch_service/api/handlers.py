"""The handlers behind both transports. Each converts, calls one use case and converts back."""

from __future__ import annotations

from collections.abc import Mapping

from evenmatch.v1 import difficulty_pb2 as pb
from evenmatch_service.api.metrics import Metrics
from evenmatch_service.app.limits import MAX_OUTCOMES, check_count
from evenmatch_service.app.populations import PopulationName, Populations
from evenmatch_service.evolution.outcomes import Fate, Outcome
from evenmatch_service.game.expression import Agent

_FATES: dict[int, Fate] = {fate: fate for fate in Fate}
_MAX_INT32 = 2**31 - 1


class DifficultyHandlers:
    """A method for each call of the service, under the call's name in snake case."""

    service = pb.DESCRIPTOR.services_by_name["DifficultyService"]

    def __init__(self, populations: Populations, metrics: Metrics) -> None:
        self._populations = populations
        self._metrics = metrics

    async def spawn(self, request: pb.SpawnRequest) -> pb.SpawnResponse:
        name = PopulationName(request.game, request.species, request.population)
        level = request.level if request.HasField("level") else None
        spawned = await self._populations.spawn(name, request.count, level, request.request_id)
        self._metrics.spawned(name, spawned)
        return pb.SpawnResponse(agents=map(_agent, spawned.agents))

    async def report(self, request: pb.ReportRequest) -> pb.ReportResponse:
        name = PopulationName(request.game, request.species, request.population)
        # Checked before converting: a message has room for half a million empty outcomes.
        check_count("outcomes", len(request.outcomes), MAX_OUTCOMES)
        outcomes = [
            Outcome(
                o.agent_id, _FATES.get(o.fate), [(s.name, s.value) for s in o.stats], o.sequence
            )
            for o in request.outcomes
        ]
        receipts = await self._populations.report(name, outcomes)
        self._metrics.reported(name, outcomes, receipts)
        return pb.ReportResponse(
            receipts=(
                pb.Receipt(
                    agent_id=r.agent_id,
                    status=pb.Status.ValueType(r.status),
                    message=r.message,
                    fitness=r.fitness,
                )
                for r in receipts
            )
        )

    async def get_population(self, request: pb.GetPopulationRequest) -> pb.GetPopulationResponse:
        name = PopulationName(request.game, request.species, request.population)
        census = await self._populations.census(name)
        return pb.GetPopulationResponse(
            families=(
                pb.Family(
                    name=family.representative.family,
                    open_count=family.open_count,
                    mean_fitness=family.mean_fitness,
                    delta=family.delta,
                    probability=family.probability,
                    representative=_agent(family.representative),
                )
                for family in census.families
            ),
            open_count=census.open_count,
            scored_count=min(census.scored_count, _MAX_INT32),
            growth_rate=census.growth_rate,
        )


def _agent(agent: Agent) -> pb.Agent:
    return pb.Agent(
        id=agent.id,
        family=agent.family,
        traits=_named_values(agent.traits),
        choices=[pb.NamedChoice(name=name, choice=c) for name, c in agent.choices.items()],
    )


def _named_values(values: Mapping[str, float]) -> list[pb.NamedValue]:
    return [pb.NamedValue(name=name, value=value) for name, value in values.items()]
