"""What the director has learned, as the messages that a device carries on from."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from evenmatch.v1 import sync_pb2 as pb
from evenmatch_service.director.content import Rating
from evenmatch_service.director.model import Model
from evenmatch_service.director.parameters import SEGMENT_COUNT
from evenmatch_service.engine.sync.plans import Belief, Plan, newcomer_difficulty, newcomer_plan
from evenmatch_service.game.direction import Direction
from evenmatch_service.server.handlers.messages import capped

_DECIMALS = 6
_LOGIT_DECIMALS = 3


def model_message(model: Model, direction: Direction) -> pb.Model:
    """Only to be read: all calls share it until the next fold."""
    return _model_message(model, direction.ally, tuple(direction.conditions))


@lru_cache(maxsize=64)
def _model_message(model: Model, has_ally: bool, conditions: tuple[str, ...]) -> pb.Model:
    mean = sum(share * difficulty for share, difficulty in model.mix_bands)
    variance = sum(share * (difficulty - mean) ** 2 for share, difficulty in model.mix_bands)
    threats = (model.curve.threat(step / SEGMENT_COUNT) for step in range(SEGMENT_COUNT + 1))
    effects = model.effects.means
    return pb.Model(
        slope=round(model.slope, _LOGIT_DECIMALS),
        threats=[round(threat, _DECIMALS) for threat in threats],
        ally_weight=round(model.ally_weight, _DECIMALS) if has_ally else 0.0,
        drift_variance=round(model.drift_sd**2, 2 * _DECIMALS),
        practice_gain=round(model.practice_gain, _DECIMALS),
        mix_mean=round(mean, _LOGIT_DECIMALS),
        mix_variance=round(variance, _LOGIT_DECIMALS),
        content_variance=round(model.content_sd**2 + model.offset_sd**2, _LOGIT_DECIMALS),
        effects={n: round(effects[n], _DECIMALS) for n in conditions if n in effects},
    )


def standing_message(plan: Plan) -> pb.Standing:
    player = plan.player
    return pb.Standing(
        skills={str(size): _belief(skill, _DECIMALS) for size, skill in plan.skills.items()},
        encounter_count=capped(player.skill.encounter_count),
        usuals={name: round(usual.mean, _DECIMALS) for name, usual in player.skill.usuals.items()},
        evolution_share=round(player.steering.evolution_share, _DECIMALS),
        surplus=round(player.steering.surplus, _DECIMALS),
        pinned_opponent_level=player.pinned_levels[0],
        pinned_ally_level=player.pinned_levels[1],
    )


def learned_message(
    direction: Direction, model: Model, ratings: Mapping[str, Rating]
) -> pb.Fallback:
    """Has only the model, a newcomer's standing, and the difficulty of contents."""
    learned = pb.Fallback(
        model=model_message(model, direction),
        standing=standing_message(newcomer_plan(model)),
    )
    for name, rating in ratings.items():
        if rating.precision:
            difficulty = difficulty_message(newcomer_difficulty(rating, model))
            learned.contents[name].difficulty.CopyFrom(difficulty)
    return learned


def difficulty_message(difficulty: Belief) -> pb.Belief:
    return _belief(difficulty, _LOGIT_DECIMALS)


def _belief(belief: Belief, decimals: int) -> pb.Belief:
    return pb.Belief(mean=round(belief.mean, decimals), variance=round(belief.variance, decimals))
