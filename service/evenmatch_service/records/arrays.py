"""Stores the numbers and arrays of an algorithm's class under a schema's names.

An array is stored as its bytes alone. The schema gives its type and shape, so an array of another
shape cannot reach a compiled kernel, which would not check.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar, get_type_hints

import msgspec
import numpy as np
from numpy.typing import DTypeLike

Schema = TypeVar("Schema", bound=msgspec.Struct)


def shape(dtype: DTypeLike, *sizes: int | str) -> msgspec.Meta:
    """For `Annotated[bytearray, ...]`. Sizes of one name must be equal throughout a record."""
    dtype = np.dtype(dtype)
    description = f"{dtype.descr if dtype.names else dtype.str} {list(sizes)}"
    return msgspec.Meta(description=description, extra={"shape": (dtype, sizes)})


def pack(schema: type[Schema], state: object, **given: object) -> Schema:
    """Takes each of the schema's fields that is not given from the attribute of that name."""
    for name in schema.__struct_fields__:
        if name not in given:
            given[name] = getattr(state, name)
    for name, dtype, _ in _arrays(schema):
        # The encoder writes a view as it would the bytes, which spares copying them.
        given[name] = np.ascontiguousarray(given[name], dtype).data
    return schema(**given)


def unpack(
    stored: msgspec.Struct, sizes: Mapping[Any, int] = {}, **given: object
) -> dict[str, Any]:
    """The fields by name, with those that are given in place of the stored ones.

    A size that is not among `sizes` is taken from the first array that has it. Raises ValueError
    for an array of another shape.
    """
    fields: dict[str, Any] = msgspec.structs.asdict(stored) | given
    sizes = dict(sizes)
    for name, dtype, dimensions in _arrays(type(stored)):
        wanted = [each if type(each) is int else sizes.get(each, -1) for each in dimensions]
        try:
            fields[name] = array = np.frombuffer(fields[name], dtype).reshape(wanted)
        except ValueError:
            raise ValueError(f"{name} does not have the shape {wanted}") from None
        if -1 in wanted:
            sizes.update(zip(dimensions, array.shape, strict=True))
    return fields


def plain_number(value: object) -> object:
    """The encoder's hook for the numbers that numpy's arithmetic leaves in a field."""
    if isinstance(value, np.generic):
        return value.item()
    raise NotImplementedError(f"{type(value).__name__} cannot be stored")


@cache
def _arrays(schema: Any) -> list[tuple[Any, ...]]:
    """The name, type and sizes of each."""
    hints = get_type_hints(schema, include_extras=True).items()
    return [
        (name, *hint.__metadata__[0].extra["shape"])
        for name, hint in hints
        if getattr(hint, "__origin__", None) is bytearray
    ]
