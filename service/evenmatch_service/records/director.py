"""The records of the director: a player, a game's knowledge, and a content."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Generic

from msgspec import Struct

from evenmatch_service.director.content import Content
from evenmatch_service.director.knowledge import Knowledge
from evenmatch_service.director.player import Brief, Encounter, Player
from evenmatch_service.director.skill import Skill
from evenmatch_service.records.arrays import pack, shape, unpack
from evenmatch_service.records.fields import Count, Time
from evenmatch_service.store.decisions import State


class StoredSkill(Struct):
    weights: Annotated[bytearray, shape("<f4", 101)]
    offset: float
    tangents: Annotated[bytearray, shape("<f2", 3, 101)]
    shifts: Annotated[bytearray, shape("<f4", 29)]
    basis: Annotated[bytearray, shape("<f4", 29)]
    plain_weights: Annotated[bytearray, shape("<f2", 101)]
    sole_margin: float
    margin_odds: float
    margin_bias: float
    hold: float
    encounter_count: Count
    aptitude: float
    aptitude_precision: float
    content_tag: int
    surplus: float
    seat: int
    credit: float
    credited_at: int


class StoredBrief(Struct, omit_defaults=True):
    content: str = ""
    target_win_rate: float | None = None
    opponent_level: float | None = None
    ally_level: float | None = None
    min_opponent_level: float | None = None
    max_opponent_level: float | None = None


class StoredEncounter(Struct):
    serial: Count
    nonce: Count
    request: Count
    brief: StoredBrief
    target: float
    opponent_level: float
    ally_level: float | None
    win_chance: float
    saturated: bool
    content_estimate: tuple[float, float]
    too_hard: bool = False


class StoredPlayer(Struct):
    secret: bytes
    skill: StoredSkill
    encounters: list[StoredEncounter]
    begin_count: Count
    last_levels: tuple[float | None, float | None]
    active_at: Time = 0
    frozen: bool = False
    pinned_levels: tuple[float | None, float | None] = (None, None)


@dataclass
class Learned(Generic[State]):
    state: State
    active_at: int = 0
    """When it was last taught, in Unix time; 0 if that is not known."""
    batch_ids: bytes = b""
    """Of the latest batches of lessons, so that one that is sent again counts once."""


class StoredKnowledge(Struct):
    parameters: Annotated[bytearray, shape("<f4", 28)]
    covariance: Annotated[bytearray, shape("<f4", 28, 28)]
    margin_samples: Annotated[bytearray, shape("<f4", 2, 128)]
    margins_taken: Annotated[bytearray, shape("<f8", 2)]
    content_mix: Annotated[bytearray, shape("<f4", 25)]
    lesson_count: Count
    total_weight: float
    player_count: Count
    active_at: Time = 0
    batch_ids: bytes = b""


class StoredContent(Struct):
    tag: int
    seats: Annotated[bytearray, shape("<f4", 2, 16)]
    estimate: float
    precision: float
    active_at: Time = 0
    batch_ids: bytes = b""


def from_player(player: Player) -> StoredPlayer:
    encounters = [
        pack(StoredEncounter, each, brief=pack(StoredBrief, each.brief))
        for each in player.encounters
    ]
    return pack(StoredPlayer, player, skill=pack(StoredSkill, player.skill), encounters=encounters)


def to_player(stored: StoredPlayer) -> Player:
    encounters = [
        Encounter(**unpack(each, brief=Brief(**unpack(each.brief)))) for each in stored.encounters
    ]
    skill = Skill(**unpack(stored.skill))
    return Player(**unpack(stored, skill=skill, encounters=encounters))


def from_learned(schema: type[Struct], learned: Learned[Knowledge] | Learned[Content]) -> Struct:
    return pack(schema, learned.state, active_at=learned.active_at, batch_ids=learned.batch_ids)


def to_learned(kind: type[State], stored: Struct) -> Learned[State]:
    fields = unpack(stored)
    active_at, batch_ids = fields.pop("active_at"), fields.pop("batch_ids")
    return Learned(kind(**fields), active_at, batch_ids)
