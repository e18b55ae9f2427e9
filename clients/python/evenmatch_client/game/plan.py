"""What the device knows of its game: the service's last word, or else the fallback file's."""

from __future__ import annotations

import math
from collections.abc import Sequence
from enum import StrEnum

from evenmatch_client.game import version_1
from evenmatch_client.game.documents import (
    Document,
    child,
    children,
    clip,
    number,
    numbers,
    parse,
    text,
    write,
)
from evenmatch_client.game.log import Log, quote

FALLBACK_VERSION = 2


class Source(StrEnum):
    """Where an agent or an encounter's levels came from."""

    SERVICE = "service"
    SAVED = "saved"
    """The device, from what the service last said."""
    FALLBACK = "fallback"
    """The device, from the fallback file."""
    NONE = "none"
    """There was nothing to go on, so the game's own defaults apply."""

    @classmethod
    def read(cls, value: str) -> Source:
        return next((source for source in cls if source == value), cls.NONE)


class Plan:
    """The documents are messages of sync.proto."""

    def __init__(self, fallback: str, game: str, log: Log) -> None:
        self.fallback = _read_fallback(fallback, game, log) if fallback else {}
        self.rules = child(self.fallback, "rules")
        self.model = child(self.fallback, "model")
        self.source = Source.FALLBACK if self.rules else Source.NONE
        self.saved_rules = "{}"
        """The service's, as JSON."""

    @property
    def version(self) -> str:
        """Of the rules that the service gave. It is to confirm even those of the fallback file."""
        return text(self.rules, "version") if self.source is Source.SAVED else ""

    @property
    def fallback_version(self) -> str:
        return text(child(self.fallback, "rules"), "version")

    @property
    def adapts(self) -> bool:
        return self.rules.get("adapts") is True

    @property
    def director(self) -> Document:
        """Empty in a game without one."""
        return child(self.rules, "director")

    @property
    def species_names(self) -> list[str]:
        return [text(species, "name") for species in children(self.rules, "species")]

    def species(self, name: str) -> Document:
        return named(children(self.rules, "species"), name)

    def follow(self, update: Document) -> None:
        """Takes the rules and the model of an answer or a saved state, if it has them."""
        self.model = child(update, "model") or self.model
        if rules := child(update, "rules"):
            self.rules, self.saved_rules, self.source = rules, write(rules), Source.SAVED


def named(listed: Sequence[Document], name: str) -> Document:
    return next((each for each in listed if text(each, "name") == name), {})


def between(points: Sequence[float], share: float) -> float:
    """That share of the way along evenly spaced points. With fewer than two, the share itself."""
    if len(points) < 2:
        return share
    place = clip(share) * (len(points) - 1)
    index = min(int(place), len(points) - 2)
    return points[index] * (index + 1 - place) + points[index + 1] * (place - index)


def value_of(rules: Document, share: float, level: float | None = None) -> float:
    """A trait's or a knob's, in the game's own units."""
    value, bounds = between(numbers(rules, "range"), share), numbers(rules, "bounds")
    if level is not None:
        value *= between(numbers(rules, "scale"), level)
        bounds = numbers(rules, "scaledBounds")
    if rules.get("integer") is True:
        value = float(math.floor(value + 0.5))
    return clip(value, bounds[0], bounds[1]) if len(bounds) == 2 else value


def _read_fallback(body: str, game: str, log: Log) -> Document:
    document = parse(body)
    version, name = number(document, "format_version"), text(document, "game")
    if not version:
        problem = "is damaged, or is not a fallback file"
    elif version > FALLBACK_VERSION:
        problem = "is of a format that this client does not read"
    elif name != game:
        problem = f"is for game {quote(name)}, not {quote(game)}"
    else:
        return version_1.fallback(document) if version == 1 else document
    log.once("fallback", f"the fallback file {problem}. Run `evenmatch fallback` again.")
    return {}
