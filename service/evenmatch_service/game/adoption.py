"""Rewrites a game file so that one arm's settings are everybody's."""

from __future__ import annotations

from collections.abc import Mapping, MutableMapping
from typing import Any

import tomlkit


def with_arm_adopted(text: str, arm: str) -> str:
    """The file must be valid, and have that arm. Other tables keep their comments and layout."""
    document = tomlkit.parse(text.removeprefix("\ufeff"))
    overrides = document.unwrap()["experiment"]["arms"][arm]
    del overrides["share"], document["experiment"]
    _override(document, {"director": overrides})
    return tomlkit.dumps(document).rstrip() + ("\r\n" if "\r\n" in text else "\n")


def _override(table: MutableMapping[str, Any], changes: Mapping[str, Any]) -> None:
    for key, value in changes.items():
        if not isinstance(value, Mapping):
            table[key] = value
        elif value:
            _override(table[key], value)
