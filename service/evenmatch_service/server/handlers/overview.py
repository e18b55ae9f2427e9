"""The message that shows what a game's director has lately been doing."""

from __future__ import annotations

import math
from statistics import fmean

from evenmatch.v1 import insight_pb2 as pb
from evenmatch_service.director.model import Model
from evenmatch_service.director.worth import subject, worths
from evenmatch_service.engine.engine import Engine
from evenmatch_service.engine.games.served import Games
from evenmatch_service.game.direction import Direction
from evenmatch_service.game.level_sheets import LevelSheet
from evenmatch_service.records.activity import Activity, Period, Standing
from evenmatch_service.server.handlers.contents import overview_message
from evenmatch_service.server.handlers.messages import capped, timestamp


async def director_message(engine: Engine, game: str, activity: Activity) -> pb.DirectorInsight:
    of_contents = await overview_message(engine.contents, game)
    learned = await engine.insight.learned(game)
    direction, digest = engine.games.direction(game), engine.games.targets_digest(game)
    target = sum(direction.targets) / len(direction.targets)
    standings = list(activity.standings.values())
    changes = list(activity.skill_changes.values())
    return pb.DirectorInsight(
        target_win_rate=target,
        has_ally=direction.ally,
        min_opponent_level=direction.min_opponent_level,
        max_opponent_level=direction.max_opponent_level,
        periods=[_win_period(period, digest, target) for period in activity.periods],
        curve=[pb.CurvePoint(opponent_level=x, win_chance=y) for x, y in learned.curve],
        learned_encounter_count=capped(learned.model.knowledge.lesson_count),
        of_anonymous_players=learned.is_anonymous,
        contents=of_contents.contents,
        player_count=len(standings),
        too_hard_count=standings.count(Standing.TOO_HARD),
        too_easy_count=standings.count(Standing.TOO_EASY),
        fixed_opponent_level=direction.opponent_level,
        as_authored=not direction.adapt,
        effects=_effects(learned.model, direction),
        flagged=of_contents.flagged,
        settings=_settings(engine.games, game),
        seasoned_player_count=len(changes),
        skill_change=fmean(changes or [0]) / 100,
    )


def _settings(games: Games, name: str) -> pb.DirectorSettings:
    game, direction = games.game(name), games.direction(name)
    shares = game.experiment.shares if game.experiment else {}
    return pb.DirectorSettings(
        has_pacing=bool(direction.pacing),
        equalises=direction.content == "equalise",
        help_after=int(direction.help_after),
        max_step=direction.max_step,
        has_opponent_ladder=bool(direction.opponent_ladder),
        knobs=[
            pb.KnobInsight(name=key, range=knob.range, follows_ally=knob.follows == "ally")
            for key, knob in direction.knobs.items()
        ],
        has_level_sheet=isinstance(game.contents, LevelSheet),
        experiment=game.experiment.name if game.experiment else "",
        arms=[_arm(arm, share, games.direction(name, arm)) for arm, share in shares.items()],
    )


def _arm(name: str, share: float, direction: Direction) -> pb.ArmInsight:
    target = fmean(direction.targets)
    return pb.ArmInsight(
        name=name, share=share, target_win_rate=target, as_authored=not direction.adapt
    )


def _effects(model: Model, direction: Direction) -> list[pb.EffectInsight]:
    return [
        pb.EffectInsight(
            kind=worth.kind,
            name=worth.name,
            description=subject(worth, direction.conditions),
            worth_level=worth.level,
            worth_level_sd=worth.sd,
        )
        for worth in worths(model.knowledge.effects, direction.conditions, model.config)
    ]


def _win_period(period: Period, targets_digest: int, target: float) -> pb.WinPeriod:
    means = {name: total / period.count for name, total in period.totals.items()}
    is_outdated = period.targets != targets_digest
    if not period.targets:
        is_outdated = not math.isclose(means["target"], target, abs_tol=0.02)
    return pb.WinPeriod(
        end_time=timestamp(int(period.ended_at)),
        encounter_count=capped(period.count),
        win_rate=means["won"],
        target_win_rate=means["target"],
        predicted_win_rate=means["predicted"],
        is_outdated=is_outdated,
        party_share=means.get("party", 0.0),
        late_share=means.get("late", 0.0),
        scored_share=means.get("scored", 0.0),
    )
