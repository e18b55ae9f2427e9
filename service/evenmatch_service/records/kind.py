"""A kind of record, and how its state becomes bytes.

The bytes are the format, a CRC-32 of the rest, the kind's version, the oldest version that can
read it, and MessagePack with named fields. Formats 1 and 2 had neither version, and count as
versions 1 and 2 of every kind.
"""

from __future__ import annotations

import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import Any, Generic

import msgspec

from evenmatch_service.records.arrays import plain_number
from evenmatch_service.records.unknown_fields import keep_unknown_fields
from evenmatch_service.store.contract import (
    NOBODY,
    Key,
    Snapshot,
    UnreadableRecordError,
    Write,
)
from evenmatch_service.store.decisions import State

FORMAT = 3
_HEADER = struct.Struct("<BI")
_VERSIONS = struct.Struct("<HH")
_ENCODER = msgspec.msgpack.Encoder(enc_hook=plain_number)


class Retention(Enum):
    """When `--retention-days` deletes a record. Unless it is NEVER, the state has `active_at`."""

    NEVER = auto()
    WHEN_IDLE = auto()
    WITH_OWNER = auto()
    """When it and all of its owner's other such records are idle."""


def _unchanged(value: Any) -> Any:
    return value


@dataclass(frozen=True)
class Kind(Generic[State]):
    name: str
    """As it stands in keys."""
    schema: type[msgspec.Struct]
    version: int
    """Raise it with every change to the schema."""
    compatible_since: int
    """Since this version, the schema has only gained fields that have defaults. Replicas of those
    versions can share a store. Older records go through `migrate`, and older replicas stop."""
    migrate: Callable[[Any, int], dict[str, Any]] | None = None
    """Gives the schema's fields, from the MessagePack of an older version and that version."""
    to_state: Callable[[Any], State] = _unchanged
    """From the schema's struct. It checks whatever the types cannot, such as shapes."""
    from_state: Callable[[State], msgspec.Struct] = _unchanged
    retention: Retention = Retention.NEVER
    history: Kind[Any] | None = None
    """The kind that holds this one's past for the console, under the same owner and name."""

    def key(self, game: str = "", owner: str = NOBODY, name: str = "") -> Key:
        return Key(game, owner, self.name, name)

    def decode(self, data: bytes) -> State:
        """Raises UnreadableRecordError, whatever is wrong."""
        version, compatible_since, body = _open(data)
        if compatible_since > self.version:
            raise UnreadableRecordError(
                f"it has version {version}, which only a newer release can read"
            )
        try:
            if version < self.compatible_since and self.migrate:
                fields = self.migrate(msgspec.msgpack.decode(body), version)
                return self.to_state(msgspec.convert(fields, self.schema))
            return self.to_state(_decoder(self.schema).decode(body))
        except Exception as error:
            raise UnreadableRecordError(f"its contents are invalid: {error}") from error

    def read(self, snapshot: Snapshot | None) -> State | None:
        """None if there is no record, or it cannot be read."""
        try:
            return self.decode(snapshot.data) if snapshot else None
        except UnreadableRecordError:
            return None

    def encode(self, state: State, previous: bytes = b"") -> bytes:
        """`previous` is what the state was decoded from. What a newer release put there is kept."""
        body = _ENCODER.encode(self.from_state(state))
        version, compatible_since = self.version, self.compatible_since
        if previous and _version_of(previous) > self.version:
            version, compatible_since, old_body = _open(previous)
            body = keep_unknown_fields(self.schema, old_body, body)
        rest = _VERSIONS.pack(version, compatible_since) + body
        return _HEADER.pack(FORMAT, zlib.crc32(rest, FORMAT)) + rest

    def writes(self, key: Key, state: State, previous: Snapshot | None) -> list[Write]:
        """What stores the state in place of the previous record, the record's own write last."""
        if previous is None:
            return [Write(key, None, Snapshot.new(self.encode(state)))]
        writes = [Write(key, previous.version, Snapshot.new(self.encode(state, previous.data)))]
        if self.history and (past := self.history_inside(previous)):
            history_key = key._replace(kind=self.history.name)
            writes.insert(0, Write(history_key, None, Snapshot.new(self.history.encode(past))))
        return writes

    def history_inside(self, snapshot: Snapshot) -> Any:
        """A record of format 2 held its own history, which that kind migrates from the whole."""
        is_format_2 = snapshot.data.startswith(b"\x02")
        return self.history.read(snapshot) if self.history and is_format_2 else None


@cache
def _decoder(schema: Any) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(schema)


def _version_of(data: bytes) -> int:
    return data[0] if data[0] < FORMAT else int(_VERSIONS.unpack_from(data, _HEADER.size)[0])


def _open(data: bytes) -> tuple[int, int, memoryview]:
    """The record's version, the oldest version that can read it, and its MessagePack."""
    if len(data) <= _HEADER.size:
        raise UnreadableRecordError("it is cut short, or is a value of another type")
    (form, checksum), rest = _HEADER.unpack_from(data), memoryview(data)[_HEADER.size :]
    if not 1 <= form <= FORMAT:
        raise UnreadableRecordError(
            f"it has format version {form}, and this release reads up to {FORMAT}"
        )
    if checksum != zlib.crc32(rest, FORMAT if form == FORMAT else 0):
        raise UnreadableRecordError("its checksum does not match")
    if form < FORMAT:
        return form, form, rest
    version, compatible_since = _VERSIONS.unpack_from(rest)
    return version, compatible_since, rest[_VERSIONS.size :]
