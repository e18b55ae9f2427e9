"""The handlers of the DifficultyService. Each converts, calls the engine and converts back."""

from __future__ import annotations

from dataclasses import dataclass

from evenmatch.v1 import difficulty_pb2 as pb
from evenmatch_service.director.encounter import Brief
from evenmatch_service.engine.engine import Engine
from evenmatch_service.engine.limits import MAX_OUTCOMES, check_count
from evenmatch_service.engine.play.briefs import LEVEL_FIELDS
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.game.direction import MAX_CONDITIONS
from evenmatch_service.game.ladders import Place
from evenmatch_service.game.wording import show
from evenmatch_service.server.access.grants import Grant, Role
from evenmatch_service.server.handlers.messages import (
    RESULTS,
    agent_message,
    brain_message,
    capped,
    named_values,
    optional,
    outcomes_of,
)

_OfPopulation = pb.SpawnRequest | pb.SpawnWaveRequest | pb.ReportRequest | pb.GetPopulationRequest


@dataclass
class DifficultyHandlers:
    service = pb.DESCRIPTOR.services_by_name["DifficultyService"]

    engine: Engine

    async def spawn(self, request: pb.SpawnRequest, grant: Grant) -> pb.SpawnResponse:
        agents = await self.engine.spawn(
            request.game,
            request.species,
            await self._population(request, grant),
            count=request.count,
            level=optional(request, "level"),
            request_id=request.request_id,
        )
        response = pb.SpawnResponse()
        for agent in agents:
            agent_message(agent, response.agents.add())
        return response

    async def spawn_wave(self, request: pb.SpawnWaveRequest, grant: Grant) -> pb.SpawnWaveResponse:
        agents = await self.engine.spawn_wave(
            request.game,
            await self._population(request, grant),
            request.budget,
            level=optional(request, "level"),
            request_id=request.request_id,
        )
        response = pb.SpawnWaveResponse()
        for agent in agents:
            agent_message(agent, response.agents.add())
        return response

    async def report(self, request: pb.ReportRequest, grant: Grant) -> pb.ReportResponse:
        # Checked before converting: a message has room for half a million empty outcomes.
        check_count("outcomes", len(request.outcomes), MAX_OUTCOMES)
        outcomes = outcomes_of(request)
        receipts = await self.engine.report(
            request.game, request.species, await self._population(request, grant), outcomes
        )
        return pb.ReportResponse(
            receipts=(
                pb.Receipt(
                    agent_id=r.agent_id,
                    status=pb.Status.ValueType(r.status),
                    message=r.message,
                    fitness=r.fitness,
                    unknown_stat=r.unknown_stat,
                )
                for r in receipts
            )
        )

    async def get_population(
        self, request: pb.GetPopulationRequest, grant: Grant
    ) -> pb.GetPopulationResponse:
        summary = await self.engine.get_population(
            request.game, request.species, await self._population(request, grant)
        )
        return pb.GetPopulationResponse(
            families=(
                pb.Family(
                    name=family.representative.family,
                    open_count=family.open_count,
                    mean_fitness=family.mean_fitness,
                    delta=family.delta,
                    probability=family.probability,
                    representative=agent_message(family.representative),
                )
                for family in summary.families
            ),
            open_count=summary.open_count,
            scored_count=capped(summary.scored_count),
            growth_rate=summary.growth_rate,
        )

    async def begin_encounter(
        self, request: pb.BeginEncounterRequest, grant: Grant
    ) -> pb.BeginEncounterResponse:
        numbers = {field: optional(request, field) for field in ("target_win_rate", *LEVEL_FIELDS)}
        brief = Brief(
            request.content, conditions=_conditions(request), teammates=request.teammates, **numbers
        )
        begun = await self.engine.begin_encounter(
            request.game,
            request.player,
            brief,
            request_id=request.request_id,
            from_device=grant.role is Role.PLAYER,
        )
        return pb.BeginEncounterResponse(
            encounter_id=begun.encounter_id,
            opponent_level=begun.encounter.opponent_level,
            ally_level=begun.encounter.ally_level or 0.0,
            win_chance=begun.encounter.win_chance,
            knobs=named_values(begun.knobs),
            saturated=begun.encounter.saturated,
            species_levels=named_values(begun.species_levels),
            opponent_rung=_rung(begun.rungs.get("opponent")),
            ally_rung=_rung(begun.rungs.get("ally")),
            arm=begun.arm,
        )

    async def end_encounter(
        self, request: pb.EndEncounterRequest, grant: Grant
    ) -> pb.EndEncounterResponse:
        ended = await self.engine.end_encounter(
            request.game,
            request.player,
            request.encounter_id,
            RESULTS.get(request.result),
            margin=optional(request, "margin"),
            assisted=request.assisted,
            score=optional(request, "score"),
            from_device=grant.role is Role.PLAYER,
        )
        return pb.EndEncounterResponse(
            status=pb.Status.ValueType(ended.status), message=ended.message
        )

    async def create_ticket(
        self, request: pb.CreateTicketRequest, grant: Grant
    ) -> pb.CreateTicketResponse:
        ticket, lifetime_s = await self.engine.create_ticket(
            request.game, request.player, request.holder, lifetime_s=optional(request, "lifetime_s")
        )
        return pb.CreateTicketResponse(ticket=ticket, lifetime_s=lifetime_s)

    async def get_brain(self, request: pb.GetBrainRequest, grant: Grant) -> pb.GetBrainResponse:
        ladder, index = self.engine.encounters.rung_of(request.game, request.brain_id)
        return pb.GetBrainResponse(brain=brain_message(ladder, index))

    async def _population(self, request: _OfPopulation, grant: Grant) -> str:
        holder = grant.player if grant.role is Role.PLAYER else None
        players = self.engine.encounters.players
        return await players.population_for(request.game, request.population, holder)


def _conditions(request: pb.BeginEncounterRequest) -> dict[str, float]:
    conditions: dict[str, float] = {}
    check_count("conditions", len(request.conditions), MAX_CONDITIONS)
    for each in request.conditions:
        if each.name in conditions:
            raise RefusalError(Reason.FIELD_INVALID, f"conditions has {show(each.name)} twice")
        conditions[each.name] = each.value
    return conditions


def _rung(place: Place | None) -> pb.Rung | None:
    return pb.Rung(**vars(place)) if place else None
