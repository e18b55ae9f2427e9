"""The rungs that the device can play: those that the service has sent, and the fallback file's."""

from __future__ import annotations

from typing import NamedTuple

from evenmatch_client.brain import Brain, Gate
from evenmatch_client.game.documents import (
    Document,
    child,
    children,
    clip,
    number,
    numbers,
    text,
    texts,
    write,
)
from evenmatch_client.game.plan import Plan
from evenmatch_client.model import Rung

MOST_KEPT = 32
MOST_KEPT_CHARACTERS = 200_000
"""Beyond the latest two. The saved state is written often."""
_STATE_BITS = 32
_MOST_MOTORS = 16
_MOST_WIRES = 4


class Step(NamedTuple):
    """A rung that is ready to play."""

    axis: str
    level: float
    rung: Rung
    brain: Brain


class Ladders:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._shipped = [step for row in children(plan.fallback, "rungs") if (step := _read(row))]
        self._kept: list[tuple[Step, str]] = []
        """Each with its JSON, the latest last."""

    def trim(self) -> list[str]:
        """Drops the oldest, and returns the ids of the rest, which an answer may count on."""
        self._kept = self._kept[-MOST_KEPT:]
        while len(self._kept) > 2 and len(self.saved()) > MOST_KEPT_CHARACTERS:
            del self._kept[0]
        return [step.rung.brain_id for step, _ in self._kept]

    def saved(self) -> str:
        return f"[{','.join(body for _, body in self._kept)}]"

    def follow(self, update: Document) -> None:
        """Takes the rungs of an answer or a saved state."""
        rows = children(update, "rungs")
        self._kept += [(step, write(row)) for row in rows if (step := _read(row))]

    def nearest(self, axis: str, level: float, low: float = 0.0, high: float = 1.0) -> Step | None:
        """From low to high, if any is. The latest wins a tie."""
        in_use = texts(self._plan.director, "brainIds")
        steps = [*(step for step, _ in reversed(self._kept)), *self._shipped]
        if text(self._plan.rules, "version"):  # Those of version 1 have none, and list no brains.
            steps = [step for step in steps if step.rung.brain_id in in_use]
        return min(
            (step for step in steps if step.axis == axis),
            key=lambda step: abs(step.level - level) + (not low <= step.level <= high),
            default=None,
        )


def _read(row: Document) -> Step | None:
    """None if it is damaged."""
    rung, brain = child(row, "rung"), child(row, "brain")
    sensors, motors = int(number(brain, "sensorCount")), int(number(brain, "motorCount"))
    gates = [
        Gate(*([int(each) for each in numbers(gate, key)] for key in Gate._fields))
        for gate in children(brain, "gates")
    ]
    fits = 1 <= motors <= _MOST_MOTORS and 0 <= sensors <= _STATE_BITS - motors
    if not (fits and all(map(_is_sound, gates))):
        return None
    index, count = int(number(rung, "index")), int(number(rung, "rungCount"))
    return Step(
        text(row, "axis"),
        clip(number(row, "level")),
        Rung(index, count, text(rung, "name"), text(rung, "brainId")),
        Brain(sensors, motors, number(brain, "skipChance"), gates),
    )


def _is_sound(gate: Gate) -> bool:
    for wires in (gate.inputs, gate.outputs):
        if not (1 <= len(wires) <= _MOST_WIRES and all(0 <= bit < _STATE_BITS for bit in wires)):
            return False
    return len(gate.weights) == 1 << len(gate.inputs) + len(gate.outputs)
