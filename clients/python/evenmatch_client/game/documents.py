"""Reads JSON that may hold anything. Whatever is missing or of the wrong type is left out."""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping
from typing import Any

Document = dict[str, Any]
_ENCODER = json.JSONEncoder(separators=(",", ":"))


def parse(body: str) -> Document:
    """Empty unless it is an object."""
    try:
        document = json.loads(body.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}


def write(document: Document, written: Mapping[str, str] = {}) -> str:
    """`written` adds fields that are JSON already, so that large ones are not written anew."""
    fields = (f',"{key}":{value}' for key, value in written.items())
    return "".join([_ENCODER.encode(document)[:-1], *fields, "}"])


def finite(value: Any) -> float | None:
    if value is None or isinstance(value, (bool, str)):
        return None
    try:
        return float(value) if abs(value) <= sys.float_info.max else None
    except TypeError:
        return None


def clip(value: float, least: float = 0.0, most: float = 1.0) -> float:
    return min(max(value, least), most)


def number(document: Document, key: str, default: float = 0.0) -> float:
    return default if (value := finite(document.get(key))) is None else value


def text(document: Document, key: str) -> str:
    return value if isinstance(value := document.get(key), str) else ""


def child(document: Document, key: str) -> Document:
    return value if isinstance(value := document.get(key), dict) else {}


def table(document: Document, key: str) -> dict[str, float]:
    """An object's numbers."""
    values = child(document, key).items()
    return {name: float(value) for name, value in values if finite(value) is not None}


def children(document: Document, key: str) -> list[Document]:
    return [item for item in _items(document, key) if isinstance(item, dict)]


def numbers(document: Document, key: str) -> list[float]:
    return [value for item in _items(document, key) if (value := finite(item)) is not None]


def texts(document: Document, key: str) -> list[str]:
    return [item for item in _items(document, key) if isinstance(item, str)]


def _items(document: Document, key: str) -> list[Any]:
    return items if isinstance(items := document.get(key), list) else []
