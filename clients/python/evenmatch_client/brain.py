"""Runs a Markov network. docs/reference/ladders.md gives the rules, for other languages."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

_STATE_BITS = 32


class Gate(NamedTuple):
    inputs: Sequence[int]
    outputs: Sequence[int]
    weights: Sequence[int]


@dataclass(frozen=True)
class Brain:
    """It holds no state, so any number of agents can share it."""

    sensor_count: int
    motor_count: int
    skip_chance: float
    gates: Sequence[Gate]

    def step(self, state: int, sensors: int, draw: Callable[[], float]) -> tuple[int, int]:
        """An agent's next state and its action. A state starts at 0.

        Sensor n is bit n of `sensors`. `draw` gives numbers in [0, 1), as `random.random` does.
        """
        mask = (1 << self.sensor_count) - 1
        old, new = state & ~mask | sensors & mask, 0
        for inputs, outputs, weights in self.gates:
            row = 0
            for bit in inputs:
                row = row << 1 | old >> bit & 1
            width = 1 << len(outputs)
            totals = list(accumulate(weights[row * width : (row + 1) * width]))
            column = bisect_right(totals, draw() * totals[-1])
            for place, bit in enumerate(outputs):
                new |= (column >> place & 1) << bit
        is_skipped = draw() < self.skip_chance
        return new, 0 if is_skipped else new >> _STATE_BITS - self.motor_count
