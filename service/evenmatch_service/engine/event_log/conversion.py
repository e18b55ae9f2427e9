"""Turns the engine's events into lines."""

from __future__ import annotations

import math
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from evenmatch_service import ids
from evenmatch_service.director.encounter import Encounter, Result
from evenmatch_service.director.endings import score_of
from evenmatch_service.engine.event_log.lines import (
    VERSION,
    AgentScoredLine,
    BegunLine,
    EndedLine,
    Line,
    PlayerDeletedLine,
    PlayerEnteredLine,
    PlayerResetLine,
    PresumedLostLine,
)
from evenmatch_service.engine.events import (
    AgentsScored,
    EncounterBegun,
    EncounterEnded,
    PlayerDeleted,
    PlayerEntered,
    PlayerReset,
)
from evenmatch_service.engine.games.served import Games
from evenmatch_service.evolution.outcomes import Fate

Logged = (
    EncounterBegun | EncounterEnded | AgentsScored | PlayerEntered | PlayerReset | PlayerDeleted
)

_RESULTS = {result: result.name.lower() for result in Result}
_FATES = {fate: fate.name.lower() for fate in Fate}


def lines_of(event: Logged, games: Games, now: float) -> Sequence[Line]:
    written = datetime.fromtimestamp(now, UTC)
    match event:
        case EncounterBegun():
            return _begun(event, written)
        case EncounterEnded():
            return _ended(event, games, written)
        case AgentsScored():
            return _scored(event, written)
        case PlayerEntered(game, player, tag, time, assignment):
            line_id = f"{tag:08x}-{ids.digest(player, assignment.experiment, time):016x}-entered"
            head = VERSION, line_id, datetime.fromtimestamp(time, UTC), written, game, player
            return [PlayerEnteredLine(*head, f"{tag:08x}", assignment.experiment, assignment.arm)]
        case PlayerReset(game, player):
            line_id = f"{ids.digest(game, player, now):016x}-reset"
            return [PlayerResetLine(VERSION, line_id, written, written, game, player)]
        case PlayerDeleted(game, player):
            line_id = f"{ids.digest(game, player, now):016x}-deleted"
            return [PlayerDeletedLine(VERSION, line_id, written, written, game, player)]


def _begun(event: EncounterBegun, written: datetime) -> list[Line]:
    lines: list[Line] = []
    for encounter in event.presumed:
        lines.append(line := PresumedLostLine(*_encounter(event, encounter, "presumed", written)))
        line.host_arm, line.is_mixed = "", False  # Those are of the one that has just begun.
    lines.append(BegunLine(*_encounter(event, event.encounter, "begun", written)))
    return lines


def _ended(event: EncounterEnded, games: Games, written: datetime) -> list[Line]:
    request, encounter = event.request, event.result.encounter
    if encounter is None or request.result is None:
        return []
    # By the game's own [director], as in the readout, so that a win means the same in every arm.
    direction = games.game(event.game).director
    fields: tuple[Any, ...] = (
        *_encounter(event, encounter, "ended", written),
        *(request.encounter_id, _RESULTS[request.result], request.score, request.margin),
        *(bool(request.assisted), score_of(request, direction) if direction else None),
    )
    return [EndedLine(*fields)]


def _encounter(
    event: EncounterBegun | EncounterEnded, encounter: Encounter, step: str, written: datetime
) -> tuple[Any, ...]:
    """The fields of an `EncounterLine`, in order."""
    tag, time = f"{event.tag:08x}", datetime.fromtimestamp(event.time, UTC)
    key = f"{tag}-{encounter.serial}-{encounter.nonce:08x}"
    brief, context, own = encounter.brief, encounter.context, event.assignment
    party = f"{context.party_id:016x}" if context and context.party_id else ""
    return (
        *(VERSION, f"{key}-{step}", time, written, event.game, event.player, tag),
        *((own.experiment, own.arm, own.host_arm, own.is_mixed) if own else ("", "", "", False)),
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
