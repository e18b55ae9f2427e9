"""Counts what the players of an experiment do.

Counting is done inside a decision about the player. The call then stores their row, and
so does its repeat, so a replica that dies between the two writes loses nothing.
"""

from __future__ import annotations

from functools import partial

from evenmatch_service import ids
from evenmatch_service.director.encounter import EndRequest, Result
from evenmatch_service.director.endings import score_of
from evenmatch_service.director.player import Player
from evenmatch_service.errors import RefusalError
from evenmatch_service.experiment.allocation import Assignment
from evenmatch_service.experiment.participation import Participation
from evenmatch_service.game.direction import Direction
from evenmatch_service.records.experiments import Bucket, bucket_name, row_of
from evenmatch_service.records.registry import PARTICIPANTS
from evenmatch_service.store.contract import Key
from evenmatch_service.store.decisions import Record, Records, decide_now_or_later


def participation_in(player: Player | None, assignment: Assignment | None) -> Participation | None:
    own = player.participation if player else None
    return own if own and assignment and own.experiment == assignment.experiment else None


def count_entry(player: Player, assignment: Assignment, time: float) -> bool:
    """Says whether they are new to the experiment."""
    if is_new := participation_in(player, assignment) is None:
        experiment = assignment.experiment
        own_id = ids.digest(player.secret, experiment)
        player.participation = Participation(experiment, own_id, int(time), slot=assignment.slot)
    return is_new


def count_beginning(player: Player, assignment: Assignment | None, time: float) -> bool:
    """Says whether they entered the experiment with it."""
    is_entry = count_entry(player, assignment, time) if assignment else False
    if own := participation_in(player, assignment):
        player.participation = own.after_beginning(time)
    return is_entry


def count_ending(
    player: Player, assignment: Assignment | None, ending: EndRequest, usual: Direction | None
) -> Assignment | None:
    """Gives the assignment back, unless the encounter is no part of the experiment.

    `usual` is the game's own [director], so that a win means the same in every arm.
    """
    if not (assignment and usual and (own := participation_in(player, assignment))):
        return None
    if ending.result is not Result.CANCELLED:
        score, is_quit = score_of(ending, usual), ending.result is Result.QUIT
        player.participation = own.after_ending(score, is_quit, assignment.is_mixed)
    return assignment


async def store_row(records: Records, game: str, *participations: Participation | None) -> None:
    """A party's share one trip. It raises nothing: if the store fails, it is tried again later."""
    handed = []
    for own in filter(None, participations):
        write = _key(game, own), PARTICIPANTS, partial(_keep_row, own)
        try:
            handed.append((write, records.decide(*write)))
        except RefusalError:
            records.decide_later(*write)
    for write, decided in handed:
        try:
            await decided
        except RefusalError:
            records.decide_later(*write)


def _keep_row(participation: Participation, record: Record[Bucket]) -> None:
    bucket = record.state or Bucket()
    if bucket.keep_later(participation.id, row_of(participation)):
        record.save(bucket)


async def delete_row(records: Records, game: str, participation: Participation) -> None:
    """Not for retention: to drop the players who never came back would flatter every arm."""

    def decide(record: Record[Bucket]) -> None:
        if record.state and record.state.rows.pop(participation.id, None):
            record.save(record.state)

    await decide_now_or_later(records, _key(game, participation), PARTICIPANTS, decide)


def _key(game: str, participation: Participation) -> Key:
    return PARTICIPANTS.key(game, name=bucket_name(participation.experiment, participation.id))
