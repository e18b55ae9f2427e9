"""What decides a level: the target, help for a player who is stuck, and the designer's limits."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from evenmatch_service.director import mix
from evenmatch_service.director.config import DirectorConfig
from evenmatch_service.director.curve import NEUTRAL_ALLY
from evenmatch_service.director.encounter import Encounter
from evenmatch_service.director.explanation import Cause, Steps
from evenmatch_service.director.forecast import Forecast
from evenmatch_service.director.levels import Span, balanced_allies, levels_for, reach, sweep
from evenmatch_service.director.maths import attenuation, clip, logit
from evenmatch_service.director.model import Model
from evenmatch_service.director.opening import NO_LEVELS, Levels, Opening, either
from evenmatch_service.director.retries import LostTry
from evenmatch_service.director.skill import Skill
from evenmatch_service.game.direction import Direction

_NO_ALLY = Span(NEUTRAL_ALLY, NEUTRAL_ALLY)


class Choice(NamedTuple):
    """The fields are those of an `Encounter`."""

    target: float
    opponent_level: float
    ally_level: float | None
    win_chance: float
    saturated: bool
    too_hard: bool
    slack: float
    is_capped: bool
    steps: bytes


@dataclass(slots=True)
class Steering:
    """What the choice of one player's levels remembers."""

    ally_phase: float = 0.0
    last_levels: Levels = NO_LEVELS
    """Where the next step starts. What a request or a pin imposed is left out."""
    lost_tries: dict[int, LostTry] = field(default_factory=dict)
    """By tag, for the recent contents whose last try was lost."""
    shortfall: float = 0.0
    """By how many wins the chances on coming to each content have fallen short of the target."""
    evolution_share: float = 1.0
    """How far enemies are to be bred from the authored ones, at 0, to the fittest, at 1."""
    surplus: float = 0.0
    """Under `make_up`, by how many wins the results so far have passed their targets."""

    def add_surplus(self, excess: float, config: DirectorConfig) -> None:
        self.surplus = clip(self.surplus + excess, -config.largest_surplus, config.largest_surplus)

    def follow(
        self, tag: int, played: Encounter, score: float, is_arrival: bool, config: DirectorConfig
    ) -> None:
        """Takes note of a result. `is_arrival` says that the one before was on another content."""
        is_retry = self.lost_tries.pop(tag, None)
        if is_arrival and not is_retry and played.slack >= 0.0 and not played.is_capped:
            self.shortfall += played.target - played.win_chance
        if score:
            self.ally_phase = (self.ally_phase + score / config.ally_period) % 1.0
        else:
            self.lost_tries[tag] = LostTry.of(played)
            if len(self.lost_tries) > config.remembered_losses:
                del self.lost_tries[next(iter(self.lost_tries))]
        # At the floor this is a staircase that settles at the target. Elsewhere it only rises.
        slack = config.evolution_slack if self.evolution_share < 1.0 else 0.0
        if score > played.target or played.slack < slack:
            last, first = config.evolution_steps
            step = last + (first - last) * self.evolution_share
            self.evolution_share = clip(self.evolution_share + step * (score - played.target), 0, 1)


def choose(
    skill: Skill,
    steering: Steering,
    model: Model,
    opening: Opening,
    pins: Levels,
    odds: Forecast,
    lost: LostTry | None,
    steps: Steps,
) -> Choice:
    """Picks the levels for the content in hand, and notes in `steering` where they leave off.

    `steps` has come as far as the player's strength, with their party and conditions.
    """
    curve, direction, brief = model.curve, opening.direction, opening.brief
    targets = opening.targets(skill.encounter_count)
    _, target = targets[-1]
    if skill.hold:
        odds = odds._replace(
            lead=odds.lead + model.slope * skill.hold, strength=odds.strength + skill.hold
        )
    wanted = _difficulty_for(targets, steering, model, direction, odds, steps)

    game_opponents, all_allies = _spans(direction)
    floor, ceiling = either(brief.min_opponent_level, 0.0), either(brief.max_opponent_level, 1.0)
    requested = game_opponents.narrowed(floor, ceiling)
    all_opponents = requested.on_rungs()
    easiest, hardest = reach(curve, all_opponents, all_allies)
    helped = wanted - _help(target, model, direction, odds)
    # One hard content does not put a player beyond the range, unless they have never won at all.
    too_hard, too_easy = (wanted if skill.win_count else helped) < easiest, wanted > hardest
    if helped != wanted:
        steps.move_threat(Cause.HELP, helped)

    wanted = helped
    if direction.makes_up:
        wanted += model.config.make_up_logits * steering.surplus / model.slope
        steps.move_threat(Cause.SURPLUS, wanted)
    fixed_by, fixed_level = opening.fixed_opponent(pins[0]) or (None, None)
    allowed = all_opponents.fixed_at(fixed_level)
    allies, imposed_ally = all_allies, opening.imposed_ally(pins[1])
    if direction.ally:
        allies = allies.fixed_at(either(imposed_ally, direction.ally_level))
    ally = allies.low
    if allies.high > ally:
        balanced = balanced_allies(curve, wanted, allowed, allies)
        ally = sweep(balanced, steering.ally_phase, model.config.ally_span)

    last_opponent, last_ally = steering.last_levels
    opponents = within_step = allowed.near(last_opponent, direction.max_step)
    allies = allies.near(last_ally, direction.max_step)
    if lost and target >= lost.target:
        # Nothing proves that another ally would help this player, so only the opponent eases.
        opponents = opponents.narrowed(0.0, lost.opponent_level)
        held = either(lost.ally_level, NEUTRAL_ALLY)
        allies = allies.narrowed(held, held)
    chance_at = partial(odds.win_chance, model=model)
    turn = skill.encounter_count
    opponent, ally = levels_for(curve, wanted, opponents, allies, ally, chance_at, turn)

    if direction.ally:
        steps.move_threat(Cause.ALLY, wanted + curve.support(ally))
    if fixed_by and fixed_level is not None:
        steps.set(fixed_by, fixed_level)
    else:
        steps.limit(game_opponents, Cause.FLOOR, Cause.CEILING)
        steps.limit(requested, Cause.REQUEST_FLOOR, Cause.REQUEST_CEILING)
    if not opponents.low <= steps.level <= opponents.high:
        steps.limit(allowed, Cause.RUNG, Cause.RUNG)
        steps.limit(within_step, Cause.MAX_STEP, Cause.MAX_STEP)
        steps.limit(opponents, Cause.RETRY, Cause.RETRY)
    if opponents.rungs:
        steps.move(Cause.RUNG, opponent)
    if played := opening.played:
        opponent, ally = played.opponent_level, played.ally_level if direction.ally else ally
        steps.add_played(played.opponent_level, played.is_offline)

    if fixed_by is None or (fixed_by is Cause.FIXED_LEVEL and opening.adapts):
        last_opponent = opponent
        if direction.max_step and opponent in (allowed.low, allowed.high):
            # A request's floor or ceiling must not drag the encounters after it along.
            free = game_opponents.on_rungs().near(steering.last_levels[0], direction.max_step)
            free = free.fixed_at(direction.opponent_level)
            last_opponent = free.clip(curve.opponent_level_for(wanted + curve.support(ally)))
    is_ally_free = direction.ally and imposed_ally is None
    steering.last_levels = (last_opponent, ally if is_ally_free else last_ally)
    return Choice(
        target,
        opponent,
        ally if direction.ally else None,
        chance_at(curve.difficulty(opponent, ally)),
        too_hard or too_easy,
        too_hard,
        model.slope * (wanted - curve.difficulty(allowed.low, ally)),
        opponent >= allowed.high,
        steps.packed,
    )


def _difficulty_for(
    targets: Sequence[tuple[Cause, float]],
    steering: Steering,
    model: Model,
    direction: Direction,
    odds: Forecast,
    steps: Steps,
) -> float:
    config, least = model.config, model.config.least_chance
    # Under `preserve` the level must not depend on this content, or it would cancel their order.
    is_preserved = odds.meeting is not None and direction.content == "preserve"
    variance = odds.strength_variance if is_preserved else odds.variance
    k = attenuation(variance + odds.felt_variance)
    for cause, rate in targets:
        target = clip((rate - least) / (1.0 - 2.0 * least), least, 1.0 - least)
        lead = logit(target) / k
        steps.move_threat(cause, odds.strength - (odds.felt + lead) / model.slope)
    if not is_preserved:
        difficulty = (odds.lead - odds.felt - lead) / model.slope
        if odds.meeting:
            steps.move_threat(Cause.CONTENT, difficulty)
        return difficulty
    lead = mix.lead_for(model.mix_bands, target, k)
    difficulty = odds.strength - (odds.felt + lead) / model.slope
    steps.move_threat(Cause.CONTENT_MIX, difficulty)
    # The mix is of what has been played so far, and at a launch all of a campaign lies beyond it.
    if (shortfall := steering.shortfall - config.allowed_shortfall) > 0.0:
        lead += config.shortfall_logits * shortfall
        difficulty = odds.strength - (odds.felt + lead) / model.slope
        steps.move_threat(Cause.SHORTFALL, difficulty)
    return difficulty


def _help(target: float, model: Model, direction: Direction, odds: Forecast) -> float:
    """Each further loss eases the content, by as much as a loss is meant to be rare."""
    if odds.meeting is None or direction.help_after is False:
        return 0.0
    steps = max(odds.meeting.offset.losses_in_a_row + 1 - direction.help_after, 0)
    return -steps * model.config.help_rate * math.log1p(-target) / model.slope


def _spans(direction: Direction) -> tuple[Span, Span]:
    opponent_rungs = direction.opponent_ladder.levels if direction.opponent_ladder else ()
    opponents = Span(direction.min_opponent_level, direction.max_opponent_level, opponent_rungs)
    if not direction.ally:
        return opponents, _NO_ALLY
    ally_rungs = direction.ally_ladder.levels if direction.ally_ladder else ()
    return opponents, Span(0.0, 1.0, ally_rungs).on_rungs()
