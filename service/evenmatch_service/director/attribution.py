"""Telling what a result on a named content says of the player from what it says of the content."""

import math
from typing import NamedTuple

from evenmatch_service.director.config import DirectorConfig
from evenmatch_service.director.content import sure_evidence
from evenmatch_service.director.forecast import Meeting
from evenmatch_service.director.maths import clip, sigmoid
from evenmatch_service.director.model import Model
from evenmatch_service.director.skill import Offset, Skill


class Attribution(NamedTuple):
    """The defaults are those of an encounter that names no content."""

    relevance: float = 1.0
    game_weight: float = 1.0
    """How much the result speaks of the player, and of the game's parameters.

    Both are judged before it is known, or they would bias what they weigh.
    """
    withheld: float = 0.0
    """The share of its effect on skill that is put down to the content being sure."""
    contested: float = 1.0
    """The chance that the content can be both won and lost."""
    youth: float = 0.0
    """1 for a content that nobody has played, and near 0 for one that is well known."""
    mix_weight: float = 1.0
    """Retries until a first win, and long runs, would let one content swamp the game's mix."""


def attribute(
    skill: Skill, model: Model, meeting: Meeting, score: float, chance: float
) -> Attribution:
    """Extends or ends the player's streak on the content. `chance` is that of a win."""
    config, rating, offset = model.config, meeting.rating, meeting.offset
    sure_win = config.sure_win_log_odds + rating.sure_win
    if skill.win_count == skill.encounter_count:
        sure_win += config.tutorial_log_odds * _patience(skill, 2 * skill.encounter_count, config)
    sure_loss = config.sure_loss_log_odds + rating.sure_loss
    suspicion = meeting.others_share * _patience(skill, skill.encounter_count, config)
    relevance = 1.0 - suspicion * max(offset.sure, sigmoid(max(sure_win, sure_loss)))
    oddness = config.streak_discount * meeting.others_share * max(offset.streak_evidence, 0.0) ** 2

    # Surprises on one content after another are better explained by the player than by each.
    won, chance = score > 0.5, skill.jump_odds.allowing_for(chance)
    offset.streak_evidence += sure_evidence(offset.streak_won, score, chance, config)
    offset.streak_evidence = min(offset.streak_evidence, config.largest_streak_evidence)
    log_odds = (sure_win if offset.streak_won else sure_loss) + offset.streak_evidence
    if score != offset.streak_won and (log_odds < 0.0 or not offset.try_count):
        _end_streak(skill, model, offset)
        # A player who has just lost it many times has shown that it can be lost.
        refuted = offset.losses_in_a_row + won * offset.sure * 2.0 * config.largest_streak_evidence
        offset.streak_won = won
        offset.streak_evidence = sure_evidence(won, score, chance, config) - refuted
        log_odds = (sure_win if won else sure_loss) + offset.streak_evidence
    sure = sigmoid(log_odds)
    offset.sure = sure * _patience(skill, skill.encounter_count - offset.try_count, config)

    youth = 1.0 / (1.0 + (rating.precision / config.young_precision) ** 2)
    # Until others have played it, this player's streak is all that is known of the content.
    sure_to_all = max(sigmoid(sure_win if won else sure_loss), youth * sure)
    return Attribution(
        relevance,
        relevance / (1.0 + oddness),
        suspicion * sure,
        1.0 - sure_to_all,
        youth,
        0.0 if offset.is_unbeaten else min(config.mix_run / (skill.run_length + 1), 1.0) ** 2,
    )


def remember(skill: Skill, model: Model, meeting: Meeting, score: float, contested: float) -> None:
    """Counts the try, and keeps the content among the player's recent ones."""
    config, rating, offset = model.config, meeting.rating, meeting.offset
    if not skill.run_length:
        signal = config.neighbour_variance * rating.precision
        gain = signal / (signal + 1.0 + model.content_sd**2 * rating.precision)
        skill.neighbourhood += gain * contested * (rating.estimate - skill.neighbourhood)
    skill.run_length += 1
    offset.try_count += 1
    offset.losses_in_a_row = 0 if score else offset.losses_in_a_row + 1
    widest = meeting.others_share * model.offset_sd**2
    offset.variance += config.offset_drift * max(widest - offset.variance, 0.0)
    skill.offsets.pop(skill.content, None)
    skill.offsets[skill.content] = offset
    if len(skill.offsets) > config.remembered_contents:
        del skill.offsets[next(iter(skill.offsets))]


def _end_streak(skill: Skill, model: Model, offset: Offset) -> None:
    """The content was not sure after all, so the streak did speak of skill.

    It is believed only so far, since a broken content may just have been mended.
    """
    sd = math.sqrt(skill.variance)
    offset.mean -= model.slope * offset.withheld
    returned = clip(offset.withheld, -sd, sd)
    skill.mean += returned
    skill.drifted += returned
    offset.moved = offset.withheld = 0.0


def _patience(skill: Skill, count: int, config: DirectorConfig) -> float:
    """Not every content can be sure. A player with only wins, or losses, is at the wrong level."""
    return 1.0 / (1.0 + (count / config.tutorial_length) ** 4) if skill.is_one_sided else 1.0
