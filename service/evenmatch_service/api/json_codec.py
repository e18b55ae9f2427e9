"""Messages as JSON: strict about what comes in, and explicit about defaults going out."""

from __future__ import annotations

import json
import sys
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message

from evenmatch_service.app.errors import Reason, RefusalError
from evenmatch_service.app.limits import MAX_OUTCOMES, check_count
from evenmatch_service.game.wording import show

_LONGEST_MESSAGE = 400


def parse(body: bytes, request: Message) -> None:
    """Fills in the request. Unknown fields are refused by name."""
    try:
        document = json.loads(body, object_pairs_hook=_object, parse_constant=str)
    except RecursionError:
        raise _malformed("the body is nested too deeply") from None
    except ValueError as error:
        raise _malformed(f"the body is not valid JSON: {error}") from None
    if not isinstance(document, dict):
        raise _malformed("the body must be a JSON object")
    if isinstance(outcomes := document.get("outcomes"), list):
        check_count("outcomes", len(outcomes), MAX_OUTCOMES)  # Ahead of the slow conversion.
    try:
        json_format.ParseDict(document, request)
    except json_format.ParseError as error:
        raise _malformed(" ".join(str(error).split())) from None


def render(response: Message) -> bytes:
    document = json_format.MessageToDict(response, always_print_fields_with_no_presence=True)
    return json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode()


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if not name.isascii():  # No field's name is, and protobuf breaks on a lone surrogate.
            raise _malformed(f"there is no field named {show(name)}")
        if name in fields:
            raise _malformed(f"{show(name)} is given twice")
        # JavaScript writes NaN as null, which protobuf would read as a stat of zero. Spelled
        # out, a number that is not finite spoils its own outcome and no other.
        if name == "value" and value is None:
            value = "NaN"
        elif isinstance(value, int | float) and abs(value) > sys.float_info.max:
            value = "Infinity" if value > 0 else "-Infinity"
        fields[name] = value
    return fields


def _malformed(message: str) -> RefusalError:
    if len(message) > _LONGEST_MESSAGE:  # It quotes the caller's text. The field is at one end.
        message = f"{message[: _LONGEST_MESSAGE // 2]} ... {message[-_LONGEST_MESSAGE // 2 :]}"
    return RefusalError(Reason.MALFORMED_REQUEST, message)
