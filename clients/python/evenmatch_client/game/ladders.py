"""Reads the rungs of ladders, with their brains."""

from __future__ import annotations

from typing import NamedTuple

from evenmatch_client.brain import Brain, Gate
from evenmatch_client.game.documents import Document, child, children, clip, number, numbers, text
from evenmatch_client.model import Rung

_STATE_BITS = 32
_MOST_MOTORS = 16
_MOST_WIRES = 4


class Step(NamedTuple):
    """A rung that is ready to play."""

    axis: str
    level: float
    rung: Rung
    brain: Brain


def read_step(row: Document) -> Step | None:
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
