"""Each call as a request and a way to read its response, shared by both clients."""

from __future__ import annotations

import math
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from google.protobuf.message import Message

from evenmatch.v1 import difficulty_pb2 as pb
from evenmatch_client.brain import Brain, Gate
from evenmatch_client.model import (
    Agent,
    Brief,
    Encounter,
    EncounterReceipt,
    Family,
    Outcome,
    Population,
    Receipt,
    Result,
    Rung,
    Status,
)

T = TypeVar("T")


@dataclass(frozen=True)
class Call(Generic[T]):
    method: str
    request: Message
    read: Callable[[Any], T]


def spawn(
    game: str, species: str, population: str, count: int, level: float | None, request_id: str
) -> Call[list[Agent]]:
    if count < 1:  # On the wire, zero means one: a surprise when the count is computed.
        raise ValueError(f"count must be at least 1, got {count}")
    request = pb.SpawnRequest(
        game=game,
        species=species,
        population=population,
        count=count,
        level=level,
        request_id=request_id or uuid.uuid4().hex,
    )
    return Call("Spawn", request, lambda response: list(map(_agent, response.agents)))


def spawn_wave(
    game: str, population: str, budget: float, level: float | None, request_id: str
) -> Call[list[Agent]]:
    request = pb.SpawnWaveRequest(
        game=game,
        population=population,
        budget=budget,
        level=level,
        request_id=request_id or uuid.uuid4().hex,
    )
    return Call("SpawnWave", request, lambda response: list(map(_agent, response.agents)))


def report(
    game: str, species: str, population: str, outcomes: Sequence[Outcome]
) -> Call[list[Receipt]]:
    request = pb.ReportRequest(
        game=game, species=species, population=population, outcomes=map(_outcome, outcomes)
    )
    return Call("Report", request, lambda response: list(map(_receipt, response.receipts)))


def get_population(game: str, species: str, population: str) -> Call[Population]:
    request = pb.GetPopulationRequest(game=game, species=species, population=population)
    return Call("GetPopulation", request, _population)


def begin_encounter(game: str, player: str, request_id: str, brief: Brief) -> Call[Encounter]:
    request_id = request_id or uuid.uuid4().hex
    fields: dict[str, Any] = {**brief, "conditions": _named(brief.get("conditions") or {})}
    if isinstance(brief.get("teammates"), str):  # It would be sent as a teammate for each letter.
        raise TypeError(f"teammates must be a list of ids, got {brief['teammates']!r}")
    request = pb.BeginEncounterRequest(game=game, player=player, request_id=request_id, **fields)
    return Call("BeginEncounter", request, _encounter)


def end_encounter(
    game: str,
    player: str,
    encounter_id: str,
    result: Result,
    margin: float | None,
    assisted: bool,
    score: float | None,
) -> Call[EncounterReceipt]:
    if not isinstance(result, Result):  # A bare `won` would send False as no result at all.
        raise TypeError(f"result must be a Result, such as Result.WON, got {result!r}")
    request = pb.EndEncounterRequest(
        game=game,
        player=player,
        encounter_id=encounter_id,
        result=pb.Result.ValueType(result),
        margin=margin,
        assisted=assisted,
        score=score,
    )
    return Call("EndEncounter", request, lambda r: EncounterReceipt(Status(r.status), r.message))


def create_ticket(game: str, player: str, holder: str, lifetime_s: float | None) -> Call[str]:
    request = pb.CreateTicketRequest(game=game, player=player, holder=holder, lifetime_s=lifetime_s)
    return Call("CreateTicket", request, lambda response: str(response.ticket))


def get_brain(game: str, brain_id: str) -> Call[Brain]:
    return Call("GetBrain", pb.GetBrainRequest(game=game, brain_id=brain_id), _brain)


def _encounter(response: pb.BeginEncounterResponse) -> Encounter:
    return Encounter(
        response.encounter_id,
        response.opponent_level,
        response.ally_level,
        response.win_chance,
        _by_name(response.knobs),
        response.saturated,
        _by_name(response.species_levels),
        _rung(response.opponent_rung),
        _rung(response.ally_rung),
        response.arm,
    )


def _rung(rung: pb.Rung) -> Rung | None:
    return Rung(rung.index, rung.rung_count, rung.name, rung.brain_id) if rung.brain_id else None


def _brain(response: pb.GetBrainResponse) -> Brain:
    brain = response.brain
    gates = [Gate(list(g.inputs), list(g.outputs), list(g.weights)) for g in brain.gates]
    return Brain(brain.sensor_count, brain.motor_count, brain.skip_chance, gates)


def _by_name(values: Iterable[pb.NamedValue]) -> dict[str, float]:
    return {named.name: named.value for named in values}


def _named(values: Mapping[str, float]) -> list[pb.NamedValue]:
    # Protobuf would send None as zero. As NaN, the answer names it.
    return [
        pb.NamedValue(name=name, value=math.nan if value is None else value)
        for name, value in values.items()
    ]


def _outcome(outcome: Outcome) -> pb.Outcome:
    return pb.Outcome(
        agent_id=outcome.agent_id,
        fate=pb.Fate.ValueType(outcome.fate),
        stats=_named(outcome.stats),
        sequence=outcome.sequence,
    )


def _agent(agent: pb.Agent) -> Agent:
    choices = {named.name: named.choice for named in agent.choices}
    return Agent(agent.id, agent.family, _by_name(agent.traits), choices, agent.species)


def _receipt(receipt: pb.Receipt) -> Receipt:
    status = Status(receipt.status)
    return Receipt(receipt.agent_id, status, receipt.message, receipt.fitness, receipt.unknown_stat)


def _population(response: pb.GetPopulationResponse) -> Population:
    families = [
        Family(
            f.name, f.open_count, f.mean_fitness, f.delta, f.probability, _agent(f.representative)
        )
        for f in response.families
    ]
    return Population(families, response.open_count, response.scored_count, response.growth_rate)
