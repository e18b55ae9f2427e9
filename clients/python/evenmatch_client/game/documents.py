"""Reads JSON that may hold anything. Whatever is missing or of the wrong type is left out."""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping
from typing import Any

_ENCODER = json.JSONEncoder(separators=(",", ":"))


class Document(dict[str, Any]):
    """A JSON object."""

    def __or__(self, other: Mapping[str, Any]) -> Document:  # type: ignore[override]
        return Document({**self, **other})

    def number(self, key: str, default: float = 0.0) -> float:
        return default if (value := finite(self.get(key))) is None else value

    def text(self, key: str) -> str:
        return value if isinstance(value := self.get(key), str) else ""

    def child(self, key: str) -> Document:
        return _as_document(value if isinstance(value := self.get(key), dict) else {})

    def table(self, key: str) -> dict[str, float]:
        """An object's numbers."""
        values = self.child(key).items()
        return {name: float(value) for name, value in values if finite(value) is not None}

    def children(self, key: str) -> list[Document]:
        return [_as_document(item) for item in self._items(key) if isinstance(item, dict)]

    def numbers(self, key: str) -> list[float]:
        return [value for item in self._items(key) if (value := finite(item)) is not None]

    def texts(self, key: str) -> list[str]:
        return [item for item in self._items(key) if isinstance(item, str)]

    def _items(self, key: str) -> list[Any]:
        return items if isinstance(items := self.get(key), list) else []


def _as_document(value: dict[str, Any]) -> Document:
    return value if isinstance(value, Document) else Document(value)


def parse(body: str) -> Document:
    """Empty unless it is an object."""
    try:
        document = json.loads(body.removeprefix("\ufeff"), object_hook=Document)
    except (ValueError, RecursionError):
        return Document()
    return document if isinstance(document, Document) else Document()


def write(document: Mapping[str, Any], written: Mapping[str, str] = {}) -> str:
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
