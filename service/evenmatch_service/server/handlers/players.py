"""The messages that show one player."""

from __future__ import annotations

import math

from evenmatch.v1 import admin_pb2, difficulty_pb2, explanation_pb2
from evenmatch.v1 import insight_pb2 as pb
from evenmatch_service.director.encounter import Encounter
from evenmatch_service.director.explanation import parts_of
from evenmatch_service.director.insight import Estimate
from evenmatch_service.director.model import Model
from evenmatch_service.director.player import Player
from evenmatch_service.engine.engine import Engine
from evenmatch_service.engine.insight.players import next_encounter
from evenmatch_service.engine.insight.queries import PlayerInsight
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.records.history import PastEncounter
from evenmatch_service.server.handlers.messages import capped, timestamp


async def player_summary(
    engine: Engine, name: PlayerName, player: Player | None
) -> admin_pb2.PlayerSummary:
    if player is None:
        return admin_pb2.PlayerSummary(player=name.player, unreadable=True)
    is_directed = engine.games.game(name.game).director
    coming = await next_encounter(engine.encounters, name, player) if is_directed else None
    played_at = int(player.played_at or player.active_at) if player.begin_count else 0
    return admin_pb2.PlayerSummary(
        player=name.player,
        counted_encounter_count=capped(player.skill.encounter_count),
        open_count=len(player.encounters),
        opponent_level=player.steering.last_levels[0],
        ally_level=player.steering.last_levels[1],
        pinned_opponent_level=player.pinned_levels[0],
        pinned_ally_level=player.pinned_levels[1],
        frozen=player.frozen,
        active_time=timestamp(played_at),
        arm=engine.games.arm_of(*name),
        next=_next(coming) if coming else None,
        party_encounter_count=capped(player.party_count),
        offline_encounter_count=capped(player.offline_count),
    )


def player_insight(seen: PlayerInsight) -> pb.GetPlayerInsightResponse:
    skill = seen.player.skill
    return pb.GetPlayerInsightResponse(
        skill=_skill(seen.skill, seen.model),
        encounters=[_past(each, seen.model) for each in seen.past],
        open_encounters=map(_open, seen.player.encounters),
        evolving_species=[
            pb.EvolvingSpecies(name=name, scored_count=capped(count))
            for name, count in seen.evolving
        ],
        evolution_share=seen.player.steering.evolution_share,
        skill_change=seen.player.progress.skill_change(skill.mean, skill.encounter_count),
    )


def _skill(skill: Estimate, model: Model) -> pb.Skill:
    low, middle, high = skill.as_levels(model)
    return pb.Skill(level=middle, low_level=low, high_level=high)


def _explanation(encounter: Encounter | PastEncounter) -> explanation_pb2.Explanation | None:
    if not (parts := parts_of(encounter.steps, encounter.opponent_level)):
        return None
    return explanation_pb2.Explanation(
        parts=[
            explanation_pb2.LevelPart(cause=explanation_pb2.Cause.ValueType(cause), level=level)
            for cause, level in parts.items()
        ],
        arm=encounter.arm,
        is_teammate=not encounter.is_hosted,
    )


def _next(encounter: Encounter) -> explanation_pb2.NextEncounter:
    return explanation_pb2.NextEncounter(
        opponent_level=encounter.opponent_level,
        ally_level=encounter.ally_level,
        is_on_new_content=bool(encounter.brief.content),
        explanation=_explanation(encounter),
    )


def _open(encounter: Encounter) -> pb.OpenEncounter:
    return pb.OpenEncounter(
        number=capped(encounter.serial + 1),
        content=encounter.brief.content,
        opponent_level=encounter.opponent_level,
        ally_level=encounter.ally_level,
        win_chance=encounter.win_chance,
        target_win_rate=encounter.target,
        party_size=encounter.party_size,
        presumed_lost=encounter.presumed_lost,
        explanation=_explanation(encounter),
    )


def _past(played: PastEncounter, model: Model) -> pb.PastEncounter:
    return pb.PastEncounter(
        end_time=timestamp(played.ended_at),
        content=played.content,
        opponent_level=played.opponent_level,
        ally_level=_unless_nan(played.ally_level),
        win_chance=played.win_chance,
        target_win_rate=played.target,
        result=difficulty_pb2.Result.ValueType(played.result),
        assisted=played.assisted,
        counted=played.counted,
        skill=_skill(Estimate(played.skill_mean, played.skill_sd), model),
        score=_unless_nan(played.score),
        counted_as=_unless_nan(played.counted_as),
        party_size=played.party_size,
        number=capped(played.number),
        explanation=_explanation(played),
        arrival_time=timestamp(played.ended_at + played.delay_s),
    )


def _unless_nan(number: float) -> float | None:
    return None if math.isnan(number) else number
