"""A Markov network, compiled, and the randomness that it runs on. See docs/reference/ladders.md."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenmatch_kernels import kernel

STATE_BITS = 32
MAX_WIRES = 4
MAX_GATES = 256
SLOT_COUNT = 512
"""The draws that one agent may make in one step. Its brain takes the first, up to 257."""
WORD = 0xFFFFFFFF

GATE = np.dtype(
    [
        ("input_count", np.uint8),
        ("output_count", np.uint8),
        ("inputs", np.uint8, MAX_WIRES),
        ("outputs", np.uint8, MAX_WIRES),
        ("weights", np.uint16, 1 << 2 * MAX_WIRES),
    ],
    align=True,
)
Gates = NDArray[Any]


class Brain(NamedTuple):
    """It holds no state, so any number of agents can share it."""

    gates: Gates
    sensor_count: int
    motor_count: int
    skip_chance: float = 0.0


def make_gates(*gates: tuple[Sequence[int], Sequence[int], Sequence[int]]) -> Gates:
    """Each is its input bits, its output bits and its weights, row by row."""
    records = np.zeros(len(gates), GATE)
    for record, (inputs, outputs, weights) in zip(records, gates, strict=True):
        record["input_count"], record["output_count"] = len(inputs), len(outputs)
        record["inputs"][: len(inputs)] = inputs
        record["outputs"][: len(outputs)] = outputs
        record["weights"][: len(weights)] = weights
    return records


@kernel()
def mix(word: int) -> int:
    """Scrambles the low 32 bits, with the constants of MurmurHash3's finaliser."""
    # numba widens every result to 64 bits. Narrowing each again lets it use 32-bit vector lanes.
    bits = np.uint32(word)
    bits = np.uint32(np.uint32(bits ^ bits >> 16) * np.uint32(0x85EBCA6B))
    bits = np.uint32(np.uint32(bits ^ bits >> 13) * np.uint32(0xC2B2AE35))
    return int(np.uint32(bits ^ bits >> 16))


@kernel()
def step_key(seed: int, step: int) -> int:
    return mix(mix(seed) + step)


@kernel()
def draw_word(key: int, agent: int, slot: int) -> int:
    """32 random bits. No draw depends on another, so one that is not needed can be left out."""
    return mix(int(np.uint32(np.uint32(key + slot) + np.uint32(agent * SLOT_COUNT))))


@kernel()
def draw(key: int, agent: int, slot: int) -> float:
    """A number in [0, 1), for the step that `key` is the `step_key` of."""
    return draw_word(key, agent, slot) / 2.0**32


@kernel()
def think(brain: Brain, state: int, sensors: int, key: int, agent: int) -> tuple[int, int]:
    """An agent's next state and its action. A state starts at 0."""
    old, new = _with_sensors(brain, state, sensors), 0
    for slot in range(len(brain.gates)):
        new |= _fire(brain.gates[slot], old, draw(key, agent, slot))
    return new, _action(brain, new, draw(key, agent, len(brain.gates)))


@kernel()
def _with_sensors(brain: Brain, state: int, sensors: int) -> int:
    mask = (1 << brain.sensor_count) - 1
    return state & ~mask | sensors & mask


@kernel()
def _fire(gate: Any, state: int, chance: float) -> int:
    row = 0
    for wire in range(gate["input_count"]):
        row = row << 1 | state >> int(gate["inputs"][wire]) & 1
    width = 1 << int(gate["output_count"])
    total = 0
    for column in range(width):
        total += gate["weights"][row * width + column]
    running = 0
    for column in range(width):
        running += gate["weights"][row * width + column]
        if running > chance * total:
            break
    return column_bits(gate, column)


@kernel()
def _action(brain: Brain, state: int, chance: float) -> int:
    return 0 if chance < brain.skip_chance else state >> STATE_BITS - brain.motor_count


@kernel()
def column_bits(gate: Any, column: int) -> int:
    """What a gate writes into the state when it draws this column."""
    bits = 0
    for wire in range(gate["output_count"]):
        bits |= (column >> wire & 1) << int(gate["outputs"][wire])
    return bits


@kernel()
def live_gates(brain: Brain) -> tuple[NDArray[np.bool_], int]:
    """Which gates can ever affect a motor, and the bits that they read."""
    is_live = np.zeros(len(brain.gates), np.bool_)
    motors = WORD ^ WORD >> brain.motor_count
    read, has_grown = 0, True
    while has_grown:
        has_grown = False
        # What a gate writes over a sensor is overwritten before anything reads it.
        wanted = motors | read >> brain.sensor_count << brain.sensor_count
        for slot in range(len(brain.gates)):
            gate = brain.gates[slot]
            if not is_live[slot] and column_bits(gate, (1 << MAX_WIRES) - 1) & wanted:
                is_live[slot] = has_grown = True
                for wire in range(gate["input_count"]):
                    read |= 1 << int(gate["inputs"][wire])
    return is_live, read
