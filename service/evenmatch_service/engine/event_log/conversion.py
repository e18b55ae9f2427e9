"""Turns the engine's events into lines."""

from __future__ import annotations

import math
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from evenmatch_service import ids
from evenmatch_service.director.encounter import Encounter, Result
from evenmatch_service.engine.event_log.lines import (
    VERSION,
    AgentScoredLine,
    BegunLine,
    EndedLine,
    Line,
    PlayerDeletedLine,
    PresumedLostLine,
)
from evenmatch_service.engine.events import (
    AgentsScored,
    EncounterBegun,
    EncounterEnded,
    PlayerDeleted,
)
from evenmatch_service.evolution.outcomes import Fate

Logged = EncounterBegun | EncounterEnded | AgentsScored | PlayerDeleted

_RESULTS = {result: result.name.lower() for result in Result}
_FATES = {fate: fate.name.lower() for fate in Fate}


def lines_of(event: Logged, now: float) -> Sequence[Line]:
    written = datetime.fromtimestamp(now, UTC)
    match event:
        case EncounterBegun():
            return _begun(event, written)
        case EncounterEnded():
            return _ended(event, written)
        case AgentsScored():
            return _scored(event, written)
        case PlayerDeleted(game, player):
            line_id = f"{ids.digest(game, player, now):016x}-deleted"
            return [PlayerDeletedLine(VERSION, line_id, written, written, game, player)]


def _begun(event: EncounterBegun, written: datetime) -> list[Line]:
    lines: list[Line] = [
        PresumedLostLine(*_encounter(event, each, "presumed", written)) for each in event.presumed
    ]
    lines.append(BegunLine(*_encounter(event, event.encounter, "begun", written)))
    return lines


def _ended(event: EncounterEnded, written: datetime) -> list[Line]:
    request, encounter = event.request, event.result.encounter
    if encounter is None or request.result is None:
        return []
    result = _RESULTS[request.result]
    ending = request.encounter_id, result, request.score, request.margin, bool(request.assisted)
    fields: tuple[Any, ...] = (
        *_encounter(event, encounter, "ended", written),
        *ending,
        event.result.score,
    )
    return [EndedLine(*fields)]


def _encounter(
    event: EncounterBegun | EncounterEnded, encounter: Encounter, step: str, written: datetime
) -> tuple[Any, ...]:
    """The fields of an `EncounterLine`, in order."""
    key = f"{event.tag:08x}-{encounter.serial}-{encounter.nonce:08x}"
    time = datetime.fromtimestamp(event.time, UTC) if isinstance(event, EncounterEnded) else written
    brief, context = encounter.brief, encounter.context
    party = f"{context.party_id:016x}" if context and context.party_id else ""
    return (
        *(VERSION, f"{key}-{step}", time, written, event.game, event.player),
        *("", "", "", False),
        *(key, encounter.serial, party, encounter.party_size, encounter.is_hosted),
        *(brief.content, brief.conditions, encounter.opponent_level, encounter.ally_level),
        *(encounter.target, encounter.win_chance),
    )


def _scored(event: AgentsScored, written: datetime) -> list[Line]:
    game, species, population, tag = event[:4]
    rows, traits_of = event.agents.rows, event.definition.formulas.traits_of
    levels = [None if math.isnan(level) else level for level in rows["level"].tolist()]
    prefix, genomes = f"{tag:08x}", event.agents.genomes.tolist()
    return [
        AgentScoredLine(
            VERSION,
            f"{prefix}-{key}-scored",
            written,
            written,
            game,
            species,
            population,
            agent_id,
            level,
            _FATES[fate],
            fitness,
            *traits_of(genes, level),
        )
        for key, agent_id, level, fate, fitness, genes in zip(
            event.keys,
            event.agent_ids,
            levels,
            event.fates,
            rows["fitness"].tolist(),
            genomes,
            strict=True,
        )
    ]
