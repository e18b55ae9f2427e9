"""The bytes of an export: a game's records as they are stored, in a file that proves itself whole.

The file is MAGIC, the two versions, frames, an empty frame, and the SHA-256 of all of that. A frame
is a length and MessagePack. The first holds the game's name, and each other one record.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from hashlib import sha256
from typing import IO, TypeVar

import msgspec

from evenmatch_service.records.kind import FORMAT
from evenmatch_service.store.contract import Key

MAGIC = b"evenmatch export\n"
EXPORT_VERSION = 1
MAX_FRAME_BYTES = 512 << 20
_VERSIONS = struct.Struct("<HH")
"""Of the file, and of its records."""
_LENGTH = struct.Struct("<I")

T = TypeVar("T")


class BadExportError(ValueError):
    """The message follows the words "the file"."""


class ExportWriter:
    """Each method gives the next bytes of the file."""

    def __init__(self) -> None:
        self._hash = sha256()

    def begin(self, game: str) -> bytes:
        return self._add(MAGIC + _VERSIONS.pack(EXPORT_VERSION, FORMAT)) + self._frame(game)

    def record(self, key: Key, data: bytes) -> bytes:
        return self._frame((*key[1:], data))

    def end(self) -> bytes:
        return self._add(_LENGTH.pack(0)) + self._hash.digest()

    def _frame(self, value: object) -> bytes:
        body = msgspec.msgpack.encode(value)
        return self._add(_LENGTH.pack(len(body)) + body)

    def _add(self, data: bytes) -> bytes:
        self._hash.update(data)
        return data


class ExportReader:
    """Raises BadExportError. Nothing that it gives is proven until `records` has ended."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._hash = sha256(MAGIC)
        if (start := file.read(len(MAGIC))) != MAGIC:
            is_cut = MAGIC.startswith(start)
            raise BadExportError("is cut off" if is_cut else "is not an Evenmatch export")
        version, record_version = _VERSIONS.unpack(self._read(_VERSIONS.size))
        if version > EXPORT_VERSION or record_version > FORMAT:
            raise BadExportError(
                f"is from a newer release: it has version {version} with records of version "
                f"{record_version}, and this release reads {EXPORT_VERSION} and {FORMAT}"
            )
        if not (game := self._frame(str)):
            raise BadExportError("is damaged: it names no game")
        self.game, self.record_format = game, record_version

    def records(self) -> Iterator[tuple[Key, bytes]]:
        while frame := self._frame(tuple[str, str, str, bytes]):
            yield Key(self.game, *frame[:3]), frame[3]
        expected = self._hash.digest()
        if self._read(len(expected)) != expected or self._file.read(1):
            raise BadExportError("is damaged: its checksum does not match")

    def _frame(self, form: type[T]) -> T | None:
        (length,) = _LENGTH.unpack(self._read(_LENGTH.size))
        if length > MAX_FRAME_BYTES:
            raise BadExportError("is damaged: a record's length is impossible")
        try:
            return msgspec.msgpack.decode(self._read(length), type=form) if length else None
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise BadExportError("is damaged: a record is malformed") from None

    def _read(self, size: int) -> bytes:
        if len(data := self._file.read(size)) < size:
            raise BadExportError("is cut off")
        self._hash.update(data)
        return data
