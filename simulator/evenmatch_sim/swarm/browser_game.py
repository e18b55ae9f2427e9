"""What the browser game is made of. docs/research/swarm.md describes it."""

from __future__ import annotations

from pathlib import Path

from evenmatch_sim.markov.ladder import gate_json
from evenmatch_sim.markov.network import Brain
from evenmatch_sim.swarm import shipped

_FOLDER = Path(__file__).parent
GAME_FILE = _FOLDER / "swarm.toml"
TWO_AXES_FILE = _FOLDER / "two-axes.toml"
KNOWLEDGE_FILE = _FOLDER / "swarm.knowledge.json"
PAGE_FOLDER = _FOLDER / "page"
SDK_FOLDER = (
    _FOLDER / "sdk" if (_FOLDER / "sdk").is_dir() else _FOLDER.parents[2] / "clients/js/src"
)
"""The JavaScript client's source. Building the wheel copies it in from the checkout."""
SWARM_RUNGS = {"resting": 0, "flocking": -1}
"""Those of the swarm's ladder that a player may choose."""


def swarm_levels() -> dict[str, float]:
    rungs = shipped.ladder("swarm")
    return {name: rungs[index].level for name, index in SWARM_RUNGS.items()}


def ancestors() -> dict[str, dict[str, object]]:
    """Each side's brains for the paper's fixed conditions."""
    pairs = {side: shipped.early_and_late(side) for side in ("predator", "swarm")}
    return {
        side: {"early": brain_document(early.brain), "late": brain_document(late.brain)}
        for side, (early, late) in pairs.items()
    }


def brain_document(brain: Brain) -> dict[str, object]:
    """As GetBrain gives it."""
    return {
        "sensorCount": brain.sensor_count,
        "motorCount": brain.motor_count,
        "skipChance": brain.skip_chance,
        "gates": [gate_json(gate) for gate in brain.gates],
    }
