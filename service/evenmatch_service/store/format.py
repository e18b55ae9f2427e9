"""The bytes of a record: a format version, a CRC-32, then MessagePack that holds only data.

What is stored must keep opening. A change to what a record holds, the fields of the classes
that it is made from included, takes a new FORMAT_VERSION and a migration from the one before.
Version 2 added fields at the ends, whose defaults are what a record of version 1 means.
"""

from __future__ import annotations

import struct
import zlib
from collections.abc import Callable
from dataclasses import fields
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar, cast

import msgspec
import numpy as np
from numpy.typing import NDArray

FORMAT_VERSION = 3
_HEADER = struct.Struct("<BI")

T = TypeVar("T")


class UnreadableRecordError(Exception):
    """The record is damaged, or was written by a newer release."""


Array = tuple[str, tuple[int, ...], bytearray]
"""Its type, shape and bytes."""
Fields = list[Array | int | float]


def seal(record: object) -> bytes:
    body = msgspec.msgpack.encode(record)
    return _HEADER.pack(FORMAT_VERSION, zlib.crc32(body, FORMAT_VERSION)) + body


def unseal(data: bytes, form: type[T]) -> T:
    try:
        version, checksum = _HEADER.unpack_from(data)
        if not 1 <= version <= FORMAT_VERSION:
            raise UnreadableRecordError(
                f"it has format version {version}, and this release reads up to {FORMAT_VERSION}"
            )
        body = memoryview(data)[_HEADER.size :]
        if zlib.crc32(body, version if version > 2 else 0) != checksum:
            raise UnreadableRecordError("its checksum does not match")
        return cast(T, _decoder(cast(Any, form)).decode(body))
    except (struct.error, msgspec.DecodeError) as error:
        raise UnreadableRecordError("it is cut short or malformed") from error


def version_of(data: bytes) -> int:
    return data[0]


def pack(array: NDArray[Any]) -> Array:
    # The encoder writes a view as it would the bytes, which spares copying them.
    data = cast(bytearray, np.ascontiguousarray(array).data)
    return _type_name(array.dtype), array.shape, data


def unpack(array: Array) -> NDArray[Any]:
    type_name, shape, data = array
    return np.ndarray(shape, _type_of(type_name), data)


def pack_fields(state: Any) -> Fields:
    """The fields of a dataclass of arrays and numbers, in order."""
    return [
        pack(v) if type(v) is np.ndarray else v.item() if isinstance(v, np.generic) else v
        for v in _field_getter(state.__class__)(state)
    ]


def unpack_fields(stored: Fields) -> list[Any]:
    return [unpack(value) if isinstance(value, tuple) else value for value in stored]


@cache
def _decoder(form: Any) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(form)


@cache
def _field_getter(kind: Any) -> Callable[[Any], tuple[Any, ...]]:
    return attrgetter(*(field.name for field in fields(kind)))


@cache
def _type_name(dtype: np.dtype[Any]) -> str:
    return dtype.str


@cache
def _type_of(name: str) -> np.dtype[Any]:
    """An array of objects would take its bytes for addresses."""
    if (dtype := np.dtype(name)).kind not in "biuf":
        raise UnreadableRecordError("it holds an array that is not of numbers")
    return dtype
