"""What to call the low and the high end of a trait, whatever the designer has named it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from evenmatch_service.game.traits import Trait

Words = TypeVar("Words")

_UNITS = {"m", "cm", "km", "px", "s", "ms", "sec", "seconds", "mps", "kmh", "deg", "kg", "pct"}
_QUALIFIERS = {"max", "base"}
_ADJECTIVES = {
    name: pair
    for pair, names in {
        ("frail", "tough"): ("health", "hp", "hit points", "hitpoints", "toughness"),
        ("light-hitting", "hard-hitting"): ("attack", "damage", "attack damage", "attack power"),
        ("slow", "fast"): ("speed", "speed mps", "speed kmh", "move speed", "movement speed"),
        ("lightly armoured", "well armoured"): ("armour", "armor"),
        ("small", "large"): ("size", "size m"),
        ("inaccurate", "accurate"): ("accuracy",),
        ("unaggressive", "aggressive"): ("aggression", "aggressiveness"),
        ("bold", "cautious"): ("caution",),
        ("impatient", "patient"): ("patience", "patience s"),
        ("conspicuous", "stealthy"): ("stealth",),
        ("short-sighted", "sharp-eyed"): ("sight", "sight m", "sight range", "sight range m"),
        ("short-lived", "long-lived"): ("lifetime", "lifetime s", "lifespan", "lifespan s"),
    }.items()
    for name in names
}
"""Only whole names whose meaning is certain. A unit can reverse one: `attack_s` is a delay."""


class Phrase(NamedTuple):
    text: str
    is_adjective: bool


def phrases_of(traits: Mapping[str, Trait]) -> dict[str, tuple[Phrase, Phrase]]:
    """For the first and the second end of each range. No two traits get the same words.

    A choice has none, and nor has a number that cannot vary.
    """
    ranges = {name: t.range for name, t in traits.items() if t.range and t.range[0] != t.range[1]}
    adjectives = _unique({name: _adjectives(name, ends) for name, ends in ranges.items()})
    nouns = nouns_of(traits)
    phrases = {}
    for name, (first, second) in ranges.items():
        texts = adjectives.get(name) or (f"low {nouns[name]}", f"high {nouns[name]}")
        low, high = (Phrase(text, name in adjectives) for text in texts)
        phrases[name] = (low, high) if first < second else (high, low)
    return phrases


def nouns_of(traits: Mapping[str, Trait]) -> dict[str, str]:
    """Such as "search radius" for `search_radius_m`."""
    plain = _unique({name: _noun(name) for name in traits})
    return {name: plain.get(name) or name for name in traits}


def _words(name: str) -> list[str]:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name).split()


def _noun(name: str) -> str:
    words = _words(name)
    if len(words) > 1 and words[-1] in _UNITS and words[-2] != "per":
        words.pop()
    return " ".join(word.lower() if word.istitle() else word for word in words)


def _adjectives(name: str, ends: list[float]) -> tuple[str, str] | None:
    if min(ends) < 0:  # The lowest speed may then be the fastest.
        return None
    words = [word.lower() for word in _words(name)]
    return _ADJECTIVES.get(" ".join(word for word in words if word not in _QUALIFIERS))


def _unique(by_name: Mapping[str, Words]) -> dict[str, Words]:
    counts = Counter(by_name.values())
    return {name: words for name, words in by_name.items() if words and counts[words] == 1}
