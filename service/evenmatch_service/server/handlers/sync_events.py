"""Turns a SyncRequest into what the engine takes."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TypeVar

from evenmatch.v1 import sync_pb2 as pb
from evenmatch.v1.difficulty_pb2 import EndEncounterRequest
from evenmatch_service.director.encounter import Brief, EndRequest
from evenmatch_service.director.opening import Played
from evenmatch_service.engine.limits import MAX_PARTY_SIZE
from evenmatch_service.engine.play.briefs import LEVEL_FIELDS
from evenmatch_service.engine.sync.request import (
    MAX_EVENTS,
    MAX_RUNS,
    Notices,
    PlayedEncounter,
    Report,
    Request,
    ScoredAgent,
)
from evenmatch_service.server.handlers.messages import FATES, RESULTS, optional, outcomes_of

UNREAD_EVENT = "event"
"""The topic of the notice for an event that has no kind."""
_NUMBER_LIMIT = 2**53
_OFFLINE = ("saved", "fallback")
T = TypeVar("T")


def read_request(request: pb.SyncRequest, notices: Notices) -> tuple[Request, int]:
    """Also gives the number to acknowledge."""
    encounters: list[PlayedEncounter | EndRequest] = []
    agents, reports, last, runs = [], [], -1, set()
    if len(request.events) > MAX_EVENTS:
        notices.add("events", f"only the first {MAX_EVENTS} events of a call are read")
    for event in request.events[:MAX_EVENTS]:
        if not (last < event.number < _NUMBER_LIMIT and event.number.is_integer()):
            rule = "its number must be whole, below 2^53, and above that of the one before"
            notices.add("number", f"event {event.number:.16g} was not counted: {rule}")
            continue
        runs.add(event.run)
        if len(runs) > MAX_RUNS:
            break
        last = int(event.number)
        match event.WhichOneof("kind"):
            case "agent":
                agents.append(_agent(event))
            case "encounter":
                encounters.append(_encounter(event, request.now_s))
            case "ending":
                encounters.append(_ending(event.ending.encounter_id, event.ending))
            case "report":
                reports.append(Report(event.report.species, outcomes_of(event.report)))
            case _:
                message = "an event was not counted: it is of no kind that this service knows"
                notices.add(UNREAD_EVENT, message)
    brief = _brief(request.brief) if request.HasField("brief") else None
    counts, holders = dict(request.genome_counts), request.ticket_holders[:MAX_PARTY_SIZE]
    read = Request(request.device, encounters, agents, reports, brief, counts, holders)
    return read, max(last, 0)


def _plain(values: Mapping[str, T]) -> dict[str, T]:
    """Faster than `dict`, for protobuf's maps."""
    return {name: values[name] for name in values}


def _brief(brief: pb.Brief) -> Brief:
    numbers = {field: optional(brief, field) for field in ("target_win_rate", *LEVEL_FIELDS)}
    teammates = brief.teammates[:MAX_PARTY_SIZE]  # One too many is enough to be refused.
    return Brief(brief.content, conditions=dict(brief.conditions), teammates=teammates, **numbers)


def _encounter(event: pb.Event, now_s: float) -> PlayedEncounter:
    played = event.encounter
    age_s = now_s - played.began_at_s if played.began_at_s else math.nan
    levels = Played(played.opponent_level, played.ally_level, played.source in _OFFLINE)
    brief, ending = _brief(played.brief), _ending(played.id, played)
    return PlayedEncounter(int(event.number), event.run, brief, age_s, levels, ending)


def _ending(encounter_id: str, ended: pb.PlayedEncounter | EndEncounterRequest) -> EndRequest:
    margin, score = optional(ended, "margin"), optional(ended, "score")
    return EndRequest(encounter_id, RESULTS.get(ended.result), margin, ended.assisted, score)


def _agent(event: pb.Event) -> ScoredAgent:
    agent, genome = event.agent, event.agent.genome
    return ScoredAgent(
        int(event.number),
        event.run,
        agent.species,
        genome.id,
        _plain(genome.genes),
        _plain(genome.choices),
        optional(agent, "level"),
        FATES.get(agent.fate),
        _plain(agent.stats),
        agent.age,
        agent.spawn_count,
        agent.is_saved,
    )
