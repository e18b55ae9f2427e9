"""Messages as JSON: strict about what comes in, and explicit about defaults going out."""

from __future__ import annotations

import json
import sys
from functools import cache
from typing import Any

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message

from evenmatch_service.app.errors import Reason, RefusalError
from evenmatch_service.app.limits import MAX_OUTCOMES, check_count
from evenmatch_service.game.wording import show, suggest

_LONGEST_MESSAGE = 400
_JSON_TYPES: dict[int, tuple[str, tuple[type, ...]]] = {
    FieldDescriptor.TYPE_STRING: ("a string", (str,)),
    FieldDescriptor.TYPE_BOOL: ("true or false", (bool,)),
    FieldDescriptor.TYPE_ENUM: ("the name of a value", (str, int)),
    FieldDescriptor.TYPE_INT32: ("a whole number", (int, float, str)),
    FieldDescriptor.TYPE_DOUBLE: ("a number", (int, float, str)),
}


def parse(body: bytes, request: Message) -> None:
    """Fills in the request. Unknown fields are refused by name."""
    try:
        document = json.loads(body, object_pairs_hook=_object, parse_constant=str)
    except RecursionError:
        raise _malformed("the body is nested too deeply") from None
    except ValueError as error:
        raise _malformed(f"the body is not valid JSON: {error}") from None
    try:
        json_format.ParseDict(_vet_message(document, request.DESCRIPTOR, ""), request)
    except json_format.ParseError as error:
        raise _malformed(str(error)) from None


def render(response: Message) -> bytes:
    document = json_format.MessageToDict(response, always_print_fields_with_no_presence=True)
    return json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode()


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
        if not field.is_repeated or value is None:
            vetted[field.name] = _vet_value(value, field, here)
        elif isinstance(value, list):
            check_count(here, len(value), MAX_OUTCOMES)  # No list may be longer than that one.
            vetted[field.name] = [
                _vet_message(item, field.message_type, f"{here}[{n}]")
                for n, item in enumerate(value)
            ]
        else:
            raise _malformed(f"{here} must be a JSON array, got {show(value)}")
    return vetted


def _vet_value(value: object, field: FieldDescriptor, path: str) -> object:
    """A bad number or enum is passed on as one, so that it spoils its own outcome and no other."""
    is_double = field.type == field.TYPE_DOUBLE
    if value is None:
        # JavaScript writes NaN as null, which protobuf would read as a stat of zero.
        return "NaN" if is_double and not field.has_presence else None
    expected, types = _JSON_TYPES[field.type]
    if type(value) not in types:
        raise _malformed(f"{path} must be {expected}, got {show(value)}")
    if is_double and isinstance(value, int | float) and abs(value) > sys.float_info.max:
        return "Infinity" if value > 0 else "-Infinity"
    if field.enum_type and not any(value in (v.name, v.number) for v in field.enum_type.values):
        return 0
    return value


@cache
def _fields(descriptor: Descriptor) -> dict[str, FieldDescriptor]:
    return {name: field for field in descriptor.fields for name in (field.name, field.json_name)}


def _malformed(message: str) -> RefusalError:
    if len(message) > _LONGEST_MESSAGE:  # It quotes the caller's text. The field is at one end.
        message = f"{message[: _LONGEST_MESSAGE // 2]} ... {message[-_LONGEST_MESSAGE // 2 :]}"
    return RefusalError(Reason.MALFORMED_REQUEST, message)
