"""Messages as JSON: strict about what comes in, and explicit about defaults going out."""

from __future__ import annotations

import json
import re
import sys
from functools import cache
from typing import Any

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message

from evenmatch_service.engine.limits import MAX_OUTCOMES, check_count
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.game.wording import show, suggest

_LONGEST_MESSAGE = 400
_WHOLE_NUMBER = ("a whole number", (int, float, str))
_NUMBER = ("a number", (int, float, str))
_JSON_TYPES: dict[int, tuple[str, tuple[type, ...]]] = {
    FieldDescriptor.TYPE_STRING: ("a string", (str,)),
    FieldDescriptor.TYPE_BYTES: ("a string of base64", (str,)),
    FieldDescriptor.TYPE_BOOL: ("true or false", (bool,)),
    FieldDescriptor.TYPE_ENUM: ("the name of a value", (str, int)),
    FieldDescriptor.TYPE_DOUBLE: _NUMBER,
    FieldDescriptor.TYPE_FLOAT: _NUMBER,
}
"""Every other scalar is a whole number."""
_LARGEST = {
    FieldDescriptor.TYPE_DOUBLE: sys.float_info.max,
    FieldDescriptor.TYPE_FLOAT: 3.4028234663852886e38,
}
_BASE64 = re.compile(r"([\w+/-]{4})*([\w+/-]{2}(==)?|[\w+/-]{3}=?)?", re.ASCII)
_WELL_KNOWN_SHAPES: dict[str, tuple[str, tuple[type, ...]]] = {
    "google.protobuf.Timestamp": ("a string", (str,)),
    "google.protobuf.Duration": ("a string", (str,)),
    "google.protobuf.FieldMask": ("a string", (str,)),
    "google.protobuf.Any": ("a JSON object", (dict,)),
    "google.protobuf.Struct": ("a JSON object", (dict,)),
    "google.protobuf.ListValue": ("a JSON array", (list,)),
    "google.protobuf.Value": ("JSON", (dict, list, str, int, float, bool, type(None))),
}
"""These have a JSON form of their own, whose inside protobuf's reader checks."""


def parse(body: bytes, request: Message) -> None:
    """Fills in the request. Unknown fields are refused by name."""
    fill(load(body), request)


def load(body: bytes) -> Any:
    try:
        return json.loads(body, object_pairs_hook=_object, parse_constant=str)
    except RecursionError:
        raise _malformed("the body is nested too deeply") from None
    except ValueError as error:
        raise _malformed(f"the body is not valid JSON: {error}") from None


def fill(document: object, request: Message) -> None:
    try:
        vetted = _vet_message(document, request.DESCRIPTOR, "")
        json_format.ParseDict(vetted, request, descriptor_pool=_pool(request))
    except RecursionError:
        raise _malformed("the body is nested too deeply") from None
    except json_format.ParseError as error:
        raise _malformed(str(error)) from None
    except (AttributeError, KeyError, OverflowError) as error:  # From inside an Any or a Struct
        raise _malformed(f"the body has a value that its field cannot hold: {error}") from None


def render(response: Message) -> bytes:
    document = json_format.MessageToDict(
        response,
        always_print_fields_with_no_presence=True,
        descriptor_pool=_pool(response),
    )
    return json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode()


def _pool(message: Message) -> Any:
    """Where the type inside an Any is looked up."""
    return message.DESCRIPTOR.file.pool


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields:
            raise _malformed(f"{show(name)} is given twice")
        fields[name] = value
    return fields


def _vet_message(document: object, descriptor: Any, path: str) -> dict[str, object]:
    """Protobuf's own reader takes `true` for 1 and "" for an object, so shapes are checked here."""
    if not isinstance(document, dict):
        raise _malformed(f"{path or 'the body'} must be a JSON object, got {show(document)}")
    vetted: dict[str, object] = {}
    for name, value in document.items():
        if (field := _fields(descriptor).get(name)) is None:
            hint = suggest(name, [known.json_name for known in descriptor.fields])
            raise _malformed(f"{path or 'the request'} has no field named {show(name)}. {hint}")
        here = f"{path}.{name}" if path else name
        if field.name in vetted:
            raise _malformed(f"{here} is given twice")
        vetted[field.name] = _vet_field(value, field, here)
    return vetted


def _vet_field(value: object, field: Any, path: str) -> object:
    if value is None and field.is_repeated:
        return {} if is_map(field) else []
    if value is None:
        # JavaScript writes NaN as null, which protobuf would read as a stat of zero.
        return "NaN" if field.type in _LARGEST and not field.has_presence else None
    if not field.is_repeated:
        return _vet_value(value, field, path)
    is_a_map = is_map(field)
    if is_a_map and isinstance(value, dict):
        check_count(path, len(value), MAX_OUTCOMES)
        values = field.message_type.fields_by_name["value"]
        return {
            key: _vet_value(item, values, f"{path}[{show(key)}]") for key, item in value.items()
        }
    if not is_a_map and isinstance(value, list):
        check_count(path, len(value), MAX_OUTCOMES)  # No list may be longer than that one.
        return [_vet_value(item, field, f"{path}[{n}]") for n, item in enumerate(value)]
    raise _malformed(
        f"{path} must be a JSON {'object' if is_a_map else 'array'}, got {show(value)}"
    )


def _vet_value(value: object, field: Any, path: str) -> object:
    """A bad number or enum is passed on as one, so that it spoils its own outcome and no other."""
    if not (message := field.message_type):
        expected, types = _JSON_TYPES.get(field.type, _WHOLE_NUMBER)
    elif message.full_name in _WELL_KNOWN_SHAPES:
        expected, types = _WELL_KNOWN_SHAPES[message.full_name]
    elif message.file.name == "google/protobuf/wrappers.proto":
        return _vet_value(value, message.fields_by_name["value"], path)
    else:
        return _vet_message(value, message, path)
    if value is None and field.type in _LARGEST:
        return "NaN"
    is_bytes = field.type == field.TYPE_BYTES
    if type(value) not in types or (is_bytes and not _BASE64.fullmatch(str(value))):
        raise _malformed(f"{path} must be {expected}, got {show(value)}")
    largest = _LARGEST.get(field.type)
    if largest and isinstance(value, int | float) and abs(value) > largest:
        return "Infinity" if value > 0 else "-Infinity"
    if field.enum_type and not any(value in (v.name, v.number) for v in field.enum_type.values):
        return 0
    return value


@cache
def is_map(field: Any) -> bool:
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


@cache
def _fields(descriptor: Descriptor) -> dict[str, FieldDescriptor]:
    return {name: field for field in descriptor.fields for name in (field.name, field.json_name)}


def _malformed(message: str) -> RefusalError:
    if len(message) > _LONGEST_MESSAGE:  # It quotes the caller's text. The field is at one end.
        message = f"{message[: _LONGEST_MESSAGE // 2]} ... {message[-_LONGEST_MESSAGE // 2 :]}"
    return RefusalError(Reason.MALFORMED_REQUEST, message)
