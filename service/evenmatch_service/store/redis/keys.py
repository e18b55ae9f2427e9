"""The names of records in Redis. All of one owner's records share a hash tag, and so a slot."""

from __future__ import annotations

import re
from functools import lru_cache
from urllib.parse import quote, unquote

from evenmatch_service.store.contract import Key, Scope

_NAME = "evenmatch:{{{}:{}}}:{}:{}"
_PARTS = re.compile(r"evenmatch:\{([^:]*):([^:]*)\}:([^:]*):([^:]*)")


@lru_cache(maxsize=4096)  # Each batch asks twice for each of its records.
def redis_key(key: Key) -> str:
    """Percent-encoded, so that no id can pass for a separator, a pattern or a hash tag."""
    return _NAME.format(*[quote(part, safe="") for part in key])


def pattern(scope: Scope) -> str:
    """Matches the scope's records, and some other keys, such as their turn markers."""
    return _NAME.format(*["*" if part is None else quote(part, safe="") for part in scope])


def parse_key(name: str) -> Key | None:
    """None unless it is the name of a record."""
    if (match := _PARTS.fullmatch(name)) is None:
        return None
    key = Key(*map(unquote, match.groups()))
    return key if redis_key(key) == name else None
