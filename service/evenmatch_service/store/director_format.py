"""The records of the director: a player, a game's knowledge, and a content."""

from __future__ import annotations

import msgspec

from evenmatch_service.director.content import Content
from evenmatch_service.director.knowledge import Knowledge
from evenmatch_service.director.player import Encounter, Player
from evenmatch_service.director.skill import Skill
from evenmatch_service.store.format import Fields, pack_fields, seal, unpack_fields, unseal


class _Player(msgspec.Struct, array_like=True):
    secret: bytes
    skill: Fields
    encounters: list[Encounter]
    begin_count: int
    last_levels: tuple[float | None, float | None]


def encode_player(player: Player) -> bytes:
    skill = pack_fields(player.skill)
    return seal(
        _Player(player.secret, skill, player.encounters, player.begin_count, player.last_levels)
    )


def decode_player(data: bytes) -> Player:
    stored = unseal(data, _Player)
    skill = Skill(*unpack_fields(stored.skill))
    return Player(stored.secret, skill, stored.encounters, stored.begin_count, stored.last_levels)


def encode_learned(state: Knowledge | Content) -> bytes:
    return seal(pack_fields(state))


def decode_knowledge(data: bytes) -> Knowledge:
    return Knowledge(*unpack_fields(unseal(data, Fields)))


def decode_content(data: bytes) -> Content:
    return Content(*unpack_fields(unseal(data, Fields)))
