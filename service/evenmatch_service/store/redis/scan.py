"""Lists records with SCAN, so that there is no index to keep in step with them."""

from __future__ import annotations

import base64
import hashlib
from typing import Annotated

import msgspec

from evenmatch_service.store.contract import BadCursorError, Key, Page, Scope
from evenmatch_service.store.redis.keys import parse_key, pattern, redis_key
from evenmatch_service.store.redis.node import Node
from evenmatch_service.store.redis.servers import Servers, Survey

_MAX_STEPS = 64
_MAX_COUNT = 2000
"""How many keys one SCAN may look at. Redis serves nobody else meanwhile."""

_Natural = Annotated[int, msgspec.Meta(ge=0)]
"""MessagePack holds 64 unsigned bits, as does a cursor of Redis."""


class _Place(msgspec.Struct, array_like=True, forbid_unknown_fields=True):
    state: bytes
    """A digest of the survey that the scan began with."""
    node: _Natural = 0
    position: _Natural = 0
    found: list[Key] = []
    """Not yet given out. In a cursor, no more than one bucket of Redis's hash table."""


async def scan(servers: Servers, scope: Scope, cursor: str, limit: int) -> Page:
    name = None if scope.owner is None else redis_key(Key(scope.game, scope.owner, "", ""))
    place = _decode(cursor, scope) if cursor else None
    survey = await servers.survey(name)
    place = place or _Place(_digest(survey))
    _check(place, survey)
    await _fill(place, survey.nodes, scope, limit)
    _check(place, await servers.survey(name))
    keys, place.found = place.found[:limit], place.found[limit:]
    if place.node >= len(survey.nodes) and not place.found:
        return Page(keys, "")
    return Page(keys, base64.urlsafe_b64encode(msgspec.msgpack.encode(place)).decode())


async def _fill(place: _Place, nodes: list[Node], scope: Scope, limit: int) -> None:
    """Moves on until a page is found, sizing each step by how much the last one found."""
    count = min(limit, _MAX_COUNT)
    for _ in range(_MAX_STEPS):
        room = limit - len(place.found)
        if room <= 0 or place.node >= len(nodes):
            return
        command = ("SCAN", place.position, "MATCH", pattern(scope), "COUNT", count)
        ((position, names),) = await nodes[place.node].send([command])
        parsed = (parse_key(name.decode("latin-1")) for name in names)
        keys = [key for key in parsed if key and scope.holds(key)]
        if len(keys) > room and count > 1:
            # A shorter step from the same place keeps what is left over, and the cursor, small.
            count = max(1, min(count // 2, count * room // len(keys)))
            continue
        place.found += keys
        place.position = int(position)
        place.node += place.position == 0
        count = count * (room - len(keys)) // len(keys) if keys else count * 4
        count = max(1, min(count, _MAX_COUNT))


def _decode(cursor: str, scope: Scope) -> _Place:
    try:
        place = msgspec.msgpack.decode(base64.urlsafe_b64decode(cursor), type=_Place)
    except (ValueError, msgspec.DecodeError) as error:
        raise BadCursorError from error
    if not all(map(scope.holds, place.found)):
        raise BadCursorError
    return place


def _check(place: _Place, survey: Survey) -> None:
    if place.state != _digest(survey):
        raise BadCursorError("Redis has restarted, failed over or moved slots since the first page")


def _digest(survey: Survey) -> bytes:
    return hashlib.blake2b(survey.state.encode(), digest_size=8).digest()
