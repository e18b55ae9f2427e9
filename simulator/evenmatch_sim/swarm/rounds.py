"""A round of the swarm game, as a simulated player plays it on the fast kernel."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenmatch_kernels import kernel
from evenmatch_sim.markov.network import Brain, step_key
from evenmatch_sim.swarm import fast, plain, rules
from evenmatch_sim.swarm.fast import Workspace
from evenmatch_sim.swarm.plain import Field
from evenmatch_sim.swarm.players import GLANCE_STEPS, Skill, company, escape, heeds_crowd, press
from evenmatch_sim.swarm.rules import PREY_COUNT

PLAYER = 25
STEP_COUNT = 3_600
STEPS_PER_S = 30
ALLY_COUNT = PREY_COUNT - 1


class Round(NamedTuple):
    won: bool
    step_count: int
    """The steps that the player began alive."""
    ally_count: int
    """Alive when play stopped."""

    @property
    def survival_s(self) -> float:
        return self.step_count / STEPS_PER_S

    @property
    def margin(self) -> float | None:
        """As the browser game reports it: for a loss, the share of the time that was left."""
        return None if self.won else 1 - self.step_count / STEP_COUNT


def play_round(
    seed: int, predator: Brain, swarm: Brain, skill: Skill, *, plays_on: bool = False
) -> Round:
    """With `plays_on`, the allies play out the full time even if the player is caught."""
    field = plain.new_field(seed)
    step_count = len(steer(field, predator, swarm, skill))
    if plays_on:
        fast.play(field, predator, swarm, STEP_COUNT - step_count)
    return Round(bool(field["is_alive"][PLAYER]), step_count, _ally_count(field))


def allies_left_alone(seed: int, predator: Brain, swarm: Brain) -> int:
    """After the full time, with the swarm's own brain in the player's place."""
    field = plain.new_field(seed)
    fast.play(field, predator, swarm, STEP_COUNT)
    return _ally_count(field)


def steer(field: Field, predator: Brain, swarm: Brain, skill: Skill) -> NDArray[np.int64]:
    """Plays a new field until the player is caught or time is up, and returns their actions."""
    return _steer(field, predator, swarm, skill, fast.new_workspace())


def _ally_count(field: Field) -> int:
    return int(field["living_count"]) - int(field["is_alive"][PLAYER])


@kernel(nogil=True)
def _steer(
    field: Field, predator: Brain, swarm: Brain, skill: Skill, work: Workspace
) -> NDArray[np.int64]:
    tables = fast.load(field, predator, swarm, work)
    actions = np.zeros(STEP_COUNT, np.int64)
    courses = np.zeros(STEP_COUNT // GLANCE_STEPS, np.complex128)
    while field["step"] < STEP_COUNT and field["is_alive"][PLAYER]:
        step = field["step"]
        if step % GLANCE_STEPS == 0:
            courses[step // GLANCE_STEPS] = _glance(field, skill, work)
        actions[step] = _react(field, skill, courses)
        fast.advance(field, work, tables)
        if field["is_alive"][PLAYER]:
            plain.move(field, PLAYER, actions[step], rules.PREY_TURN_DEG, rules.PREY_SPEED)
            fast.overrule(field, work, PLAYER)
    fast.store(field, work)
    return actions[: field["step"]]


@kernel()
def _glance(field: Field, skill: Skill, work: Workspace) -> complex:
    hunter, prey = work.hunter, work.prey
    at, count = complex(field["x"][PLAYER], field["y"][PLAYER]), field["living_count"]
    away = at - complex(hunter["x"][0], hunter["y"][0])
    fleeing = escape(skill, away, _facing(hunter["heading_deg"][0]))
    if not heeds_crowd(skill, step_key(field["seed"], field["step"]), PLAYER):
        return fleeing
    return fleeing + company(prey["x"][:count], prey["y"][:count], at)


@kernel()
def _react(field: Field, skill: Skill, courses: NDArray[np.complex128]) -> int:
    glance = (field["step"] - skill.delay_steps) // GLANCE_STEPS
    if glance < 0:
        return rules.ADVANCE
    key = step_key(field["seed"], glance * GLANCE_STEPS)
    return press(skill, courses[glance], _facing(field["heading_deg"][PLAYER]), key, PLAYER)


@kernel()
def _facing(heading_deg: int) -> complex:
    return complex(rules.COS[heading_deg], rules.SIN[heading_deg])
