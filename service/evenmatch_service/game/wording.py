"""How messages show what a user wrote, and point at what they probably meant."""

import json
import re
import reprlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import get_close_matches

_LONGEST_SHOWN = 70
_MOST_LISTED = 12
_SHALLOW = reprlib.Repr()
_SHALLOW.maxlevel = 2


def show(value: object) -> str:
    """The value on one short line, with control characters escaped."""
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    if not isinstance(value, str):
        return _SHALLOW.repr(value)
    cut = value if len(value) <= _LONGEST_SHOWN else value[:_LONGEST_SHOWN] + "..."
    return json.dumps(cut, ensure_ascii=not cut.isprintable())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def dotted(path: Sequence[str]) -> str:
    return ".".join(part if re.fullmatch(r"[\w-]{1,64}", part) else show(part) for part in path)


def flattened(table: Mapping[str, object], *path: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """The path of each key in nested tables, with its value as a game file would give it."""
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from flattened(value, *path, key)
        else:
            yield (*path, key), json.dumps(value, ensure_ascii=False)


def nearest(name: str, known: Collection[str], likeness: float = 0.6) -> str | None:
    """The known name that is most like this one, if any is that much alike."""
    folded = {option.casefold(): option for option in known}
    matches = get_close_matches(name[:_LONGEST_SHOWN].casefold(), folded, n=1, cutoff=likeness)
    return folded[matches[0]] if matches else None


def suggest(name: str, known: Collection[str]) -> str:
    """A sentence with the nearest known name, or else the names that there are."""
    if (guess := nearest(name, known)) is not None:
        return f"Did you mean {show(guess)}?"
    listed = ", ".join(map(show, list(known)[:_MOST_LISTED])) or "none"
    return f"Known: {listed}{', ...' if len(known) > _MOST_LISTED else '.'}"
