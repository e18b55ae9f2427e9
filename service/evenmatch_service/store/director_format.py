"""The records of the director: a player, a game's knowledge, and a content."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import msgspec

from evenmatch_service.director.player import Encounter, Player
from evenmatch_service.director.skill import Skill
from evenmatch_service.store.format import (
    Fields,
    pack_fields,
    seal,
    unpack_fields,
    unseal,
    version_of,
)

State = TypeVar("State")


class _Player(msgspec.Struct, array_like=True):
    secret: bytes
    skill: Fields
    encounters: list[Encounter]
    begin_count: int
    last_levels: tuple[float | None, float | None]
    active_at: int = 0
    frozen: bool = False
    pinned_levels: tuple[float | None, float | None] = (None, None)
    past_encounters: list[bytes] = []


def encode_player(player: Player) -> bytes:
    fields: dict[str, Any] = vars(player) | {"skill": pack_fields(player.skill)}
    return seal(_Player(**fields))


def decode_player(data: bytes) -> Player:
    stored = msgspec.structs.asdict(unseal(data, _Player))
    stored["skill"] = Skill(*unpack_fields(stored["skill"]))
    return Player(**stored)


@dataclass
class Learned(Generic[State]):
    state: State
    active_at: int = 0
    """When it was last taught, in Unix time; 0 if that is not known."""
    batch_ids: bytes = b""
    """Of the latest batches of lessons, so that one that is sent again counts once."""


def encode_learned(learned: Learned[Any]) -> bytes:
    return seal((pack_fields(learned.state), learned.active_at, learned.batch_ids))


def decode_learned(kind: Callable[..., State], data: bytes) -> Learned[State]:
    if version_of(data) < 3:
        return Learned(kind(*unpack_fields(unseal(data, Fields))))
    fields, active_at, batch_ids = unseal(data, tuple[Fields, int, bytes])
    return Learned(kind(*unpack_fields(fields)), active_at, batch_ids)
