"""What the device knows of its game: the service's last word, or else the fallback file's."""

from __future__ import annotations

import math
from collections.abc import Sequence
from enum import StrEnum

from evenmatch_client.game import version_1
from evenmatch_client.game.documents import Document, clip, parse, write
from evenmatch_client.game.ladders import Step, read_step
from evenmatch_client.game.log import Log
from evenmatch_client.game.saving import problem_with

MOST_RUNGS = 32
MOST_RUNG_CHARACTERS = 200_000
"""Beyond the latest two. The saved state is written often."""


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
        file = parse(fallback or "")
        if fallback and (problem := problem_with(file, game)):
            log.once("fallback", f"the fallback file {problem}. Run `evenmatch fallback` again.")
            file = Document()
        self.fallback = version_1.fallback(file) if file.get("format_version") == 1 else file
        self.rules = self.fallback.child("rules")
        self.species = by_name(self.rules, "species")
        self.model = self.fallback.child("model")
        self.source = Source.FALLBACK if self.rules else Source.NONE
        self.fallback_version = self.rules.text("version")
        self.version = ""
        """Of the rules that the service gave. It is to confirm even those of the fallback file."""
        self._shipped = list(filter(None, map(read_step, self.fallback.children("rungs"))))
        self._kept: list[tuple[Step, str]] = []
        """The service's rungs, each with its JSON, the latest last."""
        self._written = {"rules": "{}", "model": "{}"}

    @property
    def adapts(self) -> bool:
        return self.rules.get("adapts") is True

    @property
    def director(self) -> Document:
        """Empty in a game without one."""
        return self.rules.child("director")

    def follow(self, update: Document) -> None:
        """Takes the rules, the model and the rungs of an answer or a saved state."""
        if model := update.child("model"):
            self.model, self._written["model"] = model, write(model)
        if rules := update.child("rules"):
            self.rules, self._written["rules"] = rules, write(rules)
            self.species = by_name(rules, "species")
            self.source, self.version = Source.SAVED, rules.text("version")
        rows = update.children("rungs")
        self._kept += [(step, write(row)) for row in rows if (step := read_step(row))]

    def saved(self) -> dict[str, str]:
        """What the service gave, as JSON."""
        return self._written | {"rungs": f"[{','.join(body for _, body in self._kept)}]"}

    def trim_rungs(self) -> list[str]:
        """Drops the oldest, and returns the ids of the rest, which an answer may count on."""
        self._kept = self._kept[-MOST_RUNGS:]
        while len(self._kept) > 2 and len(self.saved()["rungs"]) > MOST_RUNG_CHARACTERS:
            del self._kept[0]
        return [step.rung.brain_id for step, _ in self._kept]

    def nearest(self, axis: str, level: float, low: float = 0.0, high: float = 1.0) -> Step | None:
        """From low to high, if any is. The latest wins a tie."""
        in_use = self.director.texts("brainIds")
        steps = [*(step for step, _ in reversed(self._kept)), *self._shipped]
        if self.rules.text("version"):  # Those of version 1 have none, and list no brains.
            steps = [step for step in steps if step.rung.brain_id in in_use]
        return min(
            (step for step in steps if step.axis == axis),
            key=lambda step: abs(step.level - level) + (not low <= step.level <= high),
            default=None,
        )


def by_name(document: Document, key: str) -> dict[str, Document]:
    return {each.text("name"): each for each in document.children(key)}


def between(points: Sequence[float], share: float) -> float:
    """That share of the way along evenly spaced points. With fewer than two, the share itself."""
    if len(points) < 2:
        return share
    place = clip(share) * (len(points) - 1)
    index = min(int(place), len(points) - 2)
    return points[index] * (index + 1 - place) + points[index + 1] * (place - index)


def value_of(rules: Document, share: float, level: float | None = None) -> float:
    """A trait's or a knob's, in the game's own units."""
    value, bounds = between(rules.numbers("range"), share), rules.numbers("bounds")
    if level is not None:
        value *= between(rules.numbers("scale"), level)
        bounds = rules.numbers("scaledBounds")
    if rules.get("integer") is True:
        value = float(math.floor(value + 0.5))
    return clip(value, bounds[0], bounds[1]) if len(bounds) == 2 else value
