"""Reads and writes the ladder files that docs/reference/ladders.md describes."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evenmatch_sim.markov.network import Brain, make_gates

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Rung:
    name: str
    level: float
    brain: Brain
    generation: int | None
    strength: float | None


def read_ladder(path: Path) -> list[Rung]:
    """Weakest first. The file is trusted: `evenmatch check` is what explains a faulty one."""
    ladder = json.loads(path.read_bytes())
    if ladder["format_version"] != FORMAT_VERSION:
        found = ladder["format_version"]
        raise ValueError(f"{path}: found format_version {found}; expected {FORMAT_VERSION}")
    rungs = []
    for rung in ladder["rungs"]:
        gates = make_gates(*((g["inputs"], g["outputs"], g["weights"]) for g in rung["gates"]))
        skip_chance = float(rung.get("skip_chance", 0))
        brain = Brain(gates, ladder["sensor_count"], ladder["motor_count"], skip_chance)
        notes = rung.get("generation"), rung.get("strength")
        rungs.append(Rung(rung["name"], rung["level"], brain, *notes))
    return rungs


def ladder_text(rungs: Sequence[Rung], made_by: str) -> str:
    """JSON with a line for each rung, so that a change of ladder is easy to review."""
    head = {
        "format_version": FORMAT_VERSION,
        "made_by": made_by,
        "sensor_count": rungs[0].brain.sensor_count,
        "motor_count": rungs[0].brain.motor_count,
    }
    lines = ",\n".join(json.dumps(_rung_json(rung), separators=(",", ":")) for rung in rungs)
    return f'{json.dumps(head)[:-1]}, "rungs": [\n{lines}\n]}}\n'


def _rung_json(rung: Rung) -> dict[str, Any]:
    return {
        "name": rung.name,
        "level": rung.level,
        "generation": rung.generation,
        "strength": rung.strength,
        "skip_chance": rung.brain.skip_chance,
        "gates": [gate_json(gate) for gate in rung.brain.gates],
    }


def gate_json(gate: Any) -> dict[str, list[int]]:
    input_count, output_count = int(gate["input_count"]), int(gate["output_count"])
    return {
        "inputs": gate["inputs"][:input_count].tolist(),
        "outputs": gate["outputs"][:output_count].tolist(),
        "weights": gate["weights"][: 1 << input_count + output_count].tolist(),
    }
