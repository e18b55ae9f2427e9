"""Sync as JSON. A device may be newer than the service, and one bad part must not spoil the rest.

So fields that are not known are passed over, and a part of the wrong type is left out with a
notice. Protobuf's own JSON code would cost more than the call.
"""

from __future__ import annotations

import json
import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

import msgspec
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from evenmatch.v1.access_pb2 import SignInRequest, SignInResponse
from evenmatch.v1.sync_pb2 import SyncRequest
from evenmatch_service.engine.sync.request import MAX_EVENTS, Notices
from evenmatch_service.game.wording import show
from evenmatch_service.server.handlers.sync_events import UNREAD_EVENT
from evenmatch_service.server.http import json_codec

METHODS = ("Sync", "SignIn")
_Reader = Callable[[Any], Any]
"""From a JSON value to what a message's constructor takes. Raises _WrongTypeError."""
_LARGEST_INT = 2**31 - 1


class _WrongTypeError(Exception):
    def __init__(self, expected: str, value: object) -> None:
        super().__init__(f"must be {expected}, got {show(value)}")
        self.path: list[str] = []

    def __str__(self) -> str:
        return f"{'.'.join(reversed(self.path)) or 'it'} {self.args[0]}"


def parse(notices: Notices, body: bytes, request: Message) -> None:
    """Fills in a SyncRequest, or a SignInRequest, of which only `sync` is read this way."""
    if isinstance(request, SignInRequest):
        document = json_codec.load(body)
        inner = document.pop("sync", None) if isinstance(document, dict) else None
        json_codec.fill(document, request)
        if isinstance(inner, dict):
            request.sync.SetInParent()
            _fill(inner, request.sync, notices)
        return
    if not isinstance(document := _load(body), dict):
        return json_codec.parse(body, request)  # Which says what is wrong.
    assert isinstance(request, SyncRequest)
    return _fill(document, request, notices)


def _load(body: bytes) -> object:
    with suppress(ValueError, RecursionError):
        return msgspec.json.decode(body)
    # Slower, but it takes NaN, huge numbers and broken text, which spoil only their own part.
    with suppress(ValueError, RecursionError):
        return json.loads(body.decode("utf-8-sig", "replace"), parse_int=float)
    return None


def render(response: Message, notices: Notices) -> bytes:
    """`notices` are those of `parse`."""
    document = document_of(response)
    answer = document.get("sync") if isinstance(response, SignInResponse) else document
    if answer is not None and notices.by_topic:
        for topic, message in answer.get("notices", {}).items():
            notices.add(topic, message)
        answer["notices"] = notices.by_topic
    return msgspec.json.encode(document)


def document_of(message: Message) -> dict[str, Any]:
    """For a message with no enum, bytes or 64-bit integer in it."""
    document = _zeros(message.DESCRIPTOR).copy()
    for field, value in message.ListFields():
        document[field.json_name] = _writer(field)(value)
    return document


@cache
def _zeros(descriptor: Any) -> dict[str, Any]:
    """A client may have a default of its own for a double that is missing."""
    doubles = (field for field in descriptor.fields if field.type == field.TYPE_DOUBLE)
    return {f.json_name: 0.0 for f in doubles if not (f.has_presence or f.is_repeated)}


@cache
def _writer(field: Any) -> Callable[[Any], Any]:
    if json_codec.is_map(field):
        if field.message_type.fields_by_name["value"].message_type:
            return lambda values: {key: document_of(values[key]) for key in values}
        return lambda values: {key: values[key] for key in values}
    if field.message_type:
        return (lambda values: list(map(document_of, values))) if field.is_repeated else document_of
    return list if field.is_repeated else lambda value: value


def _fill(document: dict[str, Any], request: SyncRequest, notices: Notices) -> None:
    descriptor, fields = request.DESCRIPTOR, dict[str, Any]()
    for name, value in document.items():
        try:
            if name == "events" and isinstance(value, list):
                fields[name] = [_event(each, notices) for each in value[: MAX_EVENTS + 1]]
            else:
                fields |= _message(descriptor, {name: value})
        except _WrongTypeError as error:
            notices.add(f"field {name}", f"a part of the call was left out: {error}")
    request.CopyFrom(SyncRequest(**fields))


def _event(document: object, notices: Notices) -> dict[str, Any]:
    """One that cannot be read keeps its number, so that it is acknowledged."""
    try:
        return _message(SyncRequest.DESCRIPTOR.fields_by_name["events"].message_type, document)
    except _WrongTypeError as error:
        notices.add(UNREAD_EVENT, f"an event was not counted: {error}")
    with suppress(_WrongTypeError):
        if isinstance(document, dict):
            return {"number": _double(document.get("number"))}
    return {"number": math.nan}


def _message(descriptor: Any, document: object) -> dict[str, Any]:
    if not isinstance(document, dict):
        raise _WrongTypeError("a JSON object", document)
    readers, fields = _readers(descriptor), {}
    for key, value in document.items():
        if known := readers.get(key):
            name, read = known
            try:
                # JavaScript writes NaN as null, which must not pass for a level of zero.
                if value is not None or read is _double:
                    fields[name] = read(value)
            except _WrongTypeError as error:
                error.path.append(key)
                raise
    return fields


@cache
def _readers(descriptor: Any) -> dict[str, tuple[str, _Reader]]:
    fields = descriptor.fields
    return {key: (f.name, _field_reader(f)) for f in fields for key in (f.name, f.json_name)}


def _field_reader(field: Any) -> _Reader:
    if json_codec.is_map(field):
        return partial(_map, _value_reader(field.message_type.fields_by_name["value"]))
    read = _value_reader(field)
    if field.is_repeated:
        return partial(_list, read)
    return partial(read) if field.has_presence else read  # Wrapped, its null means unset.


def _value_reader(field: Any) -> _Reader:
    if field.message_type:
        return partial(_message, field.message_type)
    if field.enum_type:
        values = field.enum_type.values
        return partial(_enum, {key: v.number for v in values for key in (v.name, v.number)})
    return _SCALAR_READERS[field.type]


def _map(read: _Reader, values: object) -> dict[str, Any]:
    if not isinstance(values, dict):
        raise _WrongTypeError("a JSON object", values)
    if read is _double and {*map(type, values.values())} == {float} and "".join(values).isascii():
        return values
    return {_string(key): read(value) for key, value in values.items()}


def _list(read: _Reader, values: object) -> list[Any]:
    if not isinstance(values, list):
        raise _WrongTypeError("a JSON array", values)
    return list(map(read, values))


def _enum(numbers: dict[object, int], value: object) -> int:
    return numbers.get(value, 0) if type(value) in (str, int, float) else 0


def _double(value: Any) -> float:
    if type(value) is float:
        return value
    if value is None:
        return math.nan
    if type(value) is int:
        return float(value) if value.bit_length() < 1024 else math.inf
    if type(value) is str:
        with suppress(ValueError):
            return float(value)
    raise _WrongTypeError("a number", value)


def _int(value: object) -> int:
    """One that is too large is as good as the largest."""
    if not (number := _double(value)).is_integer():
        raise _WrongTypeError("a whole number", value)
    return min(max(int(number), -_LARGEST_INT), _LARGEST_INT)


def _string(value: object) -> str:
    if not isinstance(value, str):
        raise _WrongTypeError("a string", value)
    return value if value.isascii() else value.encode(errors="replace").decode()


def _bool(value: object) -> bool:
    if not isinstance(value, bool):
        raise _WrongTypeError("true or false", value)
    return value


_SCALAR_READERS: dict[int, _Reader] = {
    FieldDescriptor.TYPE_DOUBLE: _double,
    FieldDescriptor.TYPE_INT32: _int,
    FieldDescriptor.TYPE_STRING: _string,
    FieldDescriptor.TYPE_BOOL: _bool,
}
