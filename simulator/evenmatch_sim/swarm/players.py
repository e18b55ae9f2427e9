"""Simulated players of the swarm game. They see the whole screen, but late, and they slip."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenmatch_kernels import kernel
from evenmatch_sim.markov.network import draw
from evenmatch_sim.swarm import rules

GLANCE_STEPS = 6
"""A player looks at the screen, and may slip, once in this many steps."""
_SLIP_SLOT, _KEY_SLOT, _CROWD_SLOT = 500, 501, 502
"""Draws that no brain takes."""
_CROWD_REACH = 60.0
"""An ally this far away draws the player a quarter as much as one that is beside them."""
_PANIC = 6.0
"""How many times a predator that is upon the player outweighs the crowd."""
_DEAD_ZONE = math.sin(math.radians(rules.PREY_TURN_DEG))


class Skill(NamedTuple):
    delay_steps: int
    """From a glance until the player acts on it."""
    slip_chance: float
    """Of holding any key, or none, until the next glance."""
    alarm_distance: float
    """How near the predator comes before the player starts to flee."""
    sidestep: float
    """0 runs straight away from a predator that is three times as fast, and 1 across its path."""
    crowd_chance: float
    """Of heeding the crowd at a glance."""


SKILLS = {
    "novice": Skill(18, 0.4, 100.0, 0.0, 0.15),
    "casual": Skill(12, 0.25, 80.0, 0.3, 0.3),
    "practised": Skill(9, 0.1, 60.0, 0.6, 0.5),
    "expert": Skill(6, 0.02, 40.0, 1.0, 1.0),
}
"""Weakest first."""


@kernel()
def escape(skill: Skill, away: complex, predator_facing: complex) -> complex:
    """Where to flee, and how urgently. `away` is from the predator to the player."""
    distance = abs(away)
    if not 0 < distance < skill.alarm_distance:
        return 0j
    across = predator_facing * (1j if (away / predator_facing).imag >= 0 else -1j)
    urgency = _PANIC * (1 - distance / skill.alarm_distance)
    return urgency * ((1 - skill.sidestep) * away / distance + skill.sidestep * across)


@kernel()
def heeds_crowd(skill: Skill, glance_key: int, player: int) -> bool:
    return draw(glance_key, player, _CROWD_SLOT) < skill.crowd_chance


@kernel()
def company(xs: NDArray[np.float32], ys: NDArray[np.float32], at: complex) -> complex:
    """Toward the prey at `xs` and `ys`, of which the near ones count most."""
    pull = 0j
    for place in range(len(xs)):
        offset = complex(xs[place], ys[place]) - at
        nearness = 1 / (1 + (offset.real**2 + offset.imag**2) / _CROWD_REACH**2)
        pull += offset * nearness**2
    return pull / abs(pull) if pull else 0j


@kernel()
def press(skill: Skill, course: complex, facing: complex, glance_key: int, player: int) -> int:
    """The action that turns toward `course`, unless the player slips. It is never STAY."""
    if draw(glance_key, player, _SLIP_SLOT) < skill.slip_chance:
        return rules.ADD_TURN + int(3 * draw(glance_key, player, _KEY_SLOT))
    turn = course * facing.conjugate()
    if turn.real >= 0 and abs(turn.imag) <= _DEAD_ZONE * turn.real:
        return rules.ADVANCE
    return rules.ADD_TURN if turn.imag >= 0 else rules.SUBTRACT_TURN
