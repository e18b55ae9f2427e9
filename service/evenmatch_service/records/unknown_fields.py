"""Carries the fields that a newer release has added through a write by this one."""

from typing import Any

import msgspec
from msgspec import inspect


def keep_unknown_fields(schema: type[msgspec.Struct], old: memoryview, new: bytes) -> bytes:
    """Both are MessagePack. Returns the new, with every field of the old that the schema lacks."""
    merged = msgspec.msgpack.decode(new)
    _copy_unknown(inspect.type_info(schema), msgspec.msgpack.decode(old), merged)
    return msgspec.msgpack.encode(merged)


def _copy_unknown(form: inspect.Type, old: Any, new: Any) -> None:
    match form, old, new:
        case inspect.StructType(fields=fields), dict(), dict():
            known = {field.encode_name: field.type for field in fields}
            for name, value in old.items():
                if name in known:
                    _copy_unknown(known[name], value, new.get(name))
                else:
                    new[name] = value
        case inspect.DictType(value_type=value_type), dict(), dict():
            for name in old.keys() & new.keys():
                _copy_unknown(value_type, old[name], new[name])
        case inspect.ListType(item_type=inspect.StructType() as item_type), list(), list():
            # Items come and go, so each is known by its first field.
            name = item_type.fields[0].encode_name
            earlier = {item[name]: item for item in old}
            for item in new:
                _copy_unknown(item_type, earlier.get(item[name]), item)
        case inspect.UnionType(types=types), _, _:
            for each in types:
                _copy_unknown(each, old, new)
