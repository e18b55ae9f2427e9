"""The byte genome of a Markov network: founding, decoding and mutation."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from evenmatch_kernels import kernel
from evenmatch_sim.markov.network import GATE, MAX_GATES, MAX_WIRES, STATE_BITS, Gates

START = (42, 213)
FOUNDER_LENGTH = 5_000
FOUNDER_GATE_COUNT = 4
POINT_CHANCE = 0.005
COPY_CHANCE = 0.05
DELETE_CHANCE = 0.02
MIN_LENGTH = 1_000
"""A genome that is no longer than this loses no stretch."""
MAX_LENGTH = 20_000
"""A genome that is no shorter than this gains no stretch."""
MAX_STRETCH = 511

# Offsets from a gene's first byte.
_OUTPUT_COUNT, _INPUT_COUNT, _INPUTS, _OUTPUTS, _WEIGHTS = 2, 3, 8, 12, 24


def random_founder(rng: np.random.Generator) -> bytes:
    genome = bytearray(rng.bytes(FOUNDER_LENGTH))
    for place in rng.integers(FOUNDER_LENGTH - 1, size=FOUNDER_GATE_COUNT):
        genome[place : place + 2] = START
    return bytes(genome)


def founder_with_gate(
    inputs: Sequence[int], outputs: Sequence[int], weights: Sequence[int], rng: np.random.Generator
) -> bytes:
    """Random bytes that hold this gate and no other. Weights are from 1 to 255."""
    genome = bytearray(rng.bytes(FOUNDER_LENGTH).replace(bytes(START), bytes(2)))
    genome[:2] = START
    genome[_OUTPUT_COUNT], genome[_INPUT_COUNT] = len(outputs) - 1, len(inputs) - 1
    for offset, values in ((_INPUTS, inputs), (_OUTPUTS, outputs), (_WEIGHTS, weights)):
        genome[offset : offset + len(values)] = values
    return bytes(genome)


def decode(genome: bytes) -> Gates:
    """The first 256 gates of a circular genome."""
    return _decode(np.frombuffer(genome, np.uint8))


@kernel(nogil=True)
def _decode(genome: NDArray[np.uint8]) -> Gates:
    length = len(genome)
    starts = [n for n in range(length) if genome[n] == START[0] and _is_start(genome, n)]
    gates = np.zeros(min(len(starts), MAX_GATES), GATE)
    for slot in range(len(gates)):
        gate, start = gates[slot], starts[slot]
        input_count = 1 + genome[(start + _INPUT_COUNT) % length] % MAX_WIRES
        output_count = 1 + genome[(start + _OUTPUT_COUNT) % length] % MAX_WIRES
        gate["input_count"], gate["output_count"] = input_count, output_count
        for n in range(input_count):
            gate["inputs"][n] = genome[(start + _INPUTS + n) % length] % STATE_BITS
        for n in range(output_count):
            gate["outputs"][n] = genome[(start + _OUTPUTS + n) % length] % STATE_BITS
        for n in range(1 << input_count + output_count):
            gate["weights"][n] = max(genome[(start + _WEIGHTS + n) % length], 1)
    return gates


@kernel()
def _is_start(genome: NDArray[np.uint8], place: int) -> bool:
    return bool(genome[(place + 1) % len(genome)] == START[1])


def mutate(genome: bytes, rng: np.random.Generator, point_chance: float = POINT_CHANCE) -> bytes:
    """A child: some bytes redrawn, and now and then a stretch copied or deleted."""
    child = np.frombuffer(genome, np.uint8).copy()
    places = rng.choice(len(child), rng.binomial(len(child), point_chance), replace=False)
    child[places] = rng.integers(256, size=len(places))
    genome = child.tobytes()
    if rng.random() < COPY_CHANCE and len(genome) < MAX_LENGTH:
        start, stop = _stretch(genome, rng)
        place = rng.integers(len(genome))
        genome = genome[:place] + genome[start:stop] + genome[place:]
    if rng.random() < DELETE_CHANCE and len(genome) > MIN_LENGTH:
        start, stop = _stretch(genome, rng)
        genome = genome[:start] + genome[stop:]
    return genome


def _stretch(genome: bytes, rng: np.random.Generator) -> tuple[int, int]:
    length = int(rng.integers(min(MAX_STRETCH, len(genome)) + 1))
    start = int(rng.integers(len(genome) - length + 1))
    return start, start + length
