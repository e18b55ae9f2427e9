"""The bytes of a record: a format version, a CRC-32, then MessagePack that holds only data.

What is stored must keep opening. A change to what a record holds, the arrays of a selection
included, takes a new FORMAT_VERSION and a migration from the one before.
"""

from __future__ import annotations

import struct
import zlib
from dataclasses import fields
from functools import lru_cache
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from evenmatch_service.evolution.agents import ROW, Agents
from evenmatch_service.evolution.population import SELECTIONS, Population
from evenmatch_service.evolution.sharing import Shared
from evenmatch_service.game.genes import Layout

FORMAT_VERSION = 1
_HEADER = struct.Struct("<BI")

T = TypeVar("T")


class UnreadableRecordError(Exception):
    """The record is damaged, or was written by a newer release."""


class _Array(msgspec.Struct, array_like=True):
    dtype: str
    shape: tuple[int, ...]
    data: bytearray


class _Population(msgspec.Struct, array_like=True):
    secret: bytes
    layout: bytes
    spawn_count: int
    scored_count: int
    living_rows: bytearray
    living_genomes: _Array
    selection: str
    selection_arrays: list[_Array]


class _Shared(msgspec.Struct, array_like=True):
    layout: bytes
    arrays: list[_Array]


def encode_population(population: Population) -> bytes:
    selection = population.selection
    return _seal(
        _Population(
            population.secret,
            _encode_layout(population.layout),
            population.spawn_count,
            population.scored_count,
            bytearray(population.living.rows.tobytes()),
            _pack(population.living.genomes),
            next(name for name, rule in SELECTIONS.items() if type(selection) is rule),
            _pack_fields(selection),
        )
    )


def decode_population(data: bytes) -> Population:
    """Raises UnreadableRecordError."""
    stored = _unseal(data, _Population)
    return Population(
        stored.secret,
        _decode_layout(stored.layout),
        SELECTIONS[stored.selection](*map(_unpack, stored.selection_arrays)),
        Agents(np.frombuffer(stored.living_rows, ROW), _unpack(stored.living_genomes)),
        stored.spawn_count,
        stored.scored_count,
    )


def encode_shared(state: tuple[Layout, Shared]) -> bytes:
    return _seal(_Shared(_encode_layout(state[0]), _pack_fields(state[1])))


def decode_shared(data: bytes) -> tuple[Layout, Shared]:
    stored = _unseal(data, _Shared)
    return _decode_layout(stored.layout), Shared(*map(_unpack, stored.arrays))


def _seal(record: msgspec.Struct) -> bytes:
    body = msgspec.msgpack.encode(record)
    return _HEADER.pack(FORMAT_VERSION, zlib.crc32(body)) + body


def _unseal(data: bytes, form: type[T]) -> T:
    try:
        version, checksum = _HEADER.unpack_from(data)
        if version != FORMAT_VERSION:
            raise UnreadableRecordError(
                f"it has format version {version}, and this release reads {FORMAT_VERSION}"
            )
        body = memoryview(data)[_HEADER.size :]
        if zlib.crc32(body) != checksum:
            raise UnreadableRecordError("its checksum does not match")
        return msgspec.msgpack.decode(body, type=form)
    except (struct.error, msgspec.DecodeError) as error:
        raise UnreadableRecordError("it is cut short or malformed") from error


def _pack(array: NDArray[Any]) -> _Array:
    return _Array(array.dtype.str, array.shape, bytearray(array.tobytes()))


def _pack_fields(state: Any) -> list[_Array]:
    return [_pack(getattr(state, field.name)) for field in fields(state)]


def _unpack(array: _Array) -> NDArray[Any]:
    return np.frombuffer(array.data, array.dtype).reshape(array.shape)


# A species' populations all hold the same layout, so it is worked out once.
@lru_cache(maxsize=1024)
def _encode_layout(layout: Layout) -> bytes:
    return msgspec.msgpack.encode((layout.trade_offs, layout.free, layout.choices))


@lru_cache(maxsize=1024)
def _decode_layout(data: bytes) -> Layout:
    names = tuple[str, ...]
    form = tuple[tuple[names, ...], names, tuple[tuple[str, names], ...]]
    return Layout(*msgspec.msgpack.decode(data, type=form))
