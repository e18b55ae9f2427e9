"""Reads the rungs of ladders, with their brains."""

from __future__ import annotations

from typing import NamedTuple

from evenmatch_client.brain import Brain, Gate
from evenmatch_client.game.documents import Document, clip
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
    rung, brain = row.child("rung"), row.child("brain")
    sensors, motors = int(brain.number("sensorCount")), int(brain.number("motorCount"))
    gates = [
        Gate(*([int(each) for each in gate.numbers(key)] for key in Gate._fields))
        for gate in brain.children("gates")
    ]
    fits = 1 <= motors <= _MOST_MOTORS and 0 <= sensors <= _STATE_BITS - motors
    if not (fits and all(map(_is_sound, gates))):
        return None
    index, count = int(rung.number("index")), int(rung.number("rungCount"))
    return Step(
        row.text("axis"),
        clip(row.number("level")),
        Rung(index, count, rung.text("name"), rung.text("brainId")),
        Brain(sensors, motors, brain.number("skipChance"), gates),
    )


def _is_sound(gate: Gate) -> bool:
    for wires in (gate.inputs, gate.outputs):
        if not (1 <= len(wires) <= _MOST_WIRES and all(0 <= bit < _STATE_BITS for bit in wires)):
            return False
    return len(gate.weights) == 1 << len(gate.inputs) + len(gate.outputs)
