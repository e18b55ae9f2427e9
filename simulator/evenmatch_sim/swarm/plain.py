"""The swarm world, written to be read. The fast kernel and the browser game must agree with it."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np

from evenmatch_kernels import kernel
from evenmatch_sim.markov.network import WORD, Brain, draw, step_key, think
from evenmatch_sim.swarm import rules
from evenmatch_sim.swarm.rules import NOBODY, PREDATOR, PREY_COUNT

_AGENT_COUNT = PREY_COUNT + 1
FIELD = np.dtype(
    [
        ("seed", np.int64),
        ("step", np.int64),
        ("cooldown", np.int64),
        ("living_count", np.int64),
        ("has_confusion", np.bool_),
        ("is_alive", np.uint8, _AGENT_COUNT),
        ("x", np.float32, _AGENT_COUNT),
        ("y", np.float32, _AGENT_COUNT),
        ("heading_deg", np.int64, _AGENT_COUNT),
        ("state", np.int64, _AGENT_COUNT),
    ],
    align=True,
)
Field: TypeAlias = np.void
"""One record of `FIELD`: all that changes in a game. `living_count` counts prey."""


class Tally(NamedTuple):
    survivor_count: int
    prey_steps: int
    """The living prey, summed over the steps."""
    density: float
    """The mean number of other prey near a living one."""


def new_field(seed: int, *, has_confusion: bool = True) -> Field:
    """A game before its first step. Only the low 32 bits of the seed count."""
    field: Field = np.zeros(1, FIELD)[0]
    field["seed"], field["has_confusion"] = seed & WORD, has_confusion
    _scatter(field)
    return field


@kernel(nogil=True)
def play(field: Field, predator: Brain, swarm: Brain, step_count: int) -> Tally:
    prey_steps, sample_count, density_sum = 0, 0, 0.0
    for _ in range(step_count):
        advance(field, predator, swarm, NOBODY, rules.STAY)
        prey_steps += field["living_count"]
        if field["step"] % rules.DENSITY_INTERVAL == rules.DENSITY_INTERVAL // 2:
            density_sum += density(field)
            sample_count += 1
    return Tally(field["living_count"], prey_steps, density_sum / max(sample_count, 1))


@kernel()
def advance(field: Field, predator: Brain, swarm: Brain, steered: int, steering: int) -> None:
    """One step. Prey number `steered`, or NOBODY, does not think: its action is `steering`."""
    field["step"] += 1
    key = step_key(field["seed"], field["step"])
    state = field["state"]

    seen = _see_prey(field, PREDATOR, rules.PREDATOR_SIGHT)
    state[PREDATOR], action = think(predator, state[PREDATOR], seen, key, PREDATOR)
    move(field, PREDATOR, action, rules.PREDATOR_TURN_DEG, rules.PREDATOR_SPEED)
    _attack(field, draw(key, PREDATOR, rules.ATTACK_SLOT))

    sensors = [sense(field, prey) if field["is_alive"][prey] else 0 for prey in range(PREY_COUNT)]
    for prey in range(PREY_COUNT):
        if field["is_alive"][prey]:
            action = steering
            if prey != steered:
                state[prey], action = think(swarm, state[prey], sensors[prey], key, prey)
            move(field, prey, action, rules.PREY_TURN_DEG, rules.PREY_SPEED)


@kernel()
def sense(field: Field, prey: int) -> int:
    """A prey's 24 sensors."""
    predator_bit = retina_bit(field, prey, PREDATOR, rules.PREY_SIGHT)
    return _see_prey(field, prey, rules.PREY_SIGHT) | predator_bit << rules.SLICE_COUNT


@kernel()
def retina_bit(field: Field, viewer: int, other: int, sight: np.float32) -> int:
    """The bit of the slice in which `viewer` sees `other`, or 0.

    The slice is floor((heading - bearing) / 15 degrees + 6), found by the tangent of that angle.
    """
    if _gap2(field, viewer, other) >= sight * sight:
        return 0
    dx, dy = field["x"][other] - field["x"][viewer], field["y"][other] - field["y"][viewer]
    cos, sin = rules.COS[field["heading_deg"][viewer]], rules.SIN[field["heading_deg"][viewer]]
    ahead, aside = dx * cos + dy * sin, dx * sin - dy * cos
    if ahead <= 0:
        return 0
    tangent, outward = abs(aside / ahead), 0
    for edge in rules.EDGES:
        if tangent >= edge:
            outward += 1
    return 1 << (6 + outward if aside >= 0 else 5 - outward)


@kernel()
def density(field: Field) -> float:
    count = 0
    for prey in range(PREY_COUNT):
        for other in range(PREY_COUNT):
            if other != prey and field["is_alive"][prey] and field["is_alive"][other]:
                count += _is_near(field, prey, other, rules.DENSITY_RADIUS)
    return float(count / field["living_count"])


@kernel()
def _see_prey(field: Field, viewer: int, sight: np.float32) -> int:
    seen = 0
    for prey in range(PREY_COUNT):
        if field["is_alive"][prey]:
            seen |= retina_bit(field, viewer, prey, sight)
    return seen


@kernel()
def move(field: Field, agent: int, action: int, turn_deg: int, speed: np.float32) -> None:
    if action == rules.STAY:
        return
    heading = field["heading_deg"][agent]
    if action == rules.ADD_TURN:
        heading = (heading + turn_deg) % 360
    elif action == rules.SUBTRACT_TURN:
        heading = (heading - turn_deg) % 360
    field["heading_deg"][agent] = heading
    x, y = field["x"][agent], field["y"][agent]
    field["x"][agent] = min(max(x + speed * rules.COS[heading], -rules.WALL), rules.WALL)
    field["y"][agent] = min(max(y + speed * rules.SIN[heading], -rules.WALL), rules.WALL)


@kernel()
def _attack(field: Field, chance: float) -> None:
    if field["cooldown"] > 0:
        field["cooldown"] -= 1
        return
    if field["living_count"] <= rules.SPARED_COUNT:
        return
    for target in range(PREY_COUNT):
        if _predator_sees(field, target) and _is_near(field, PREDATOR, target, rules.REACH):
            field["cooldown"] = rules.COOLDOWN_STEPS
            if not field["has_confusion"] or chance * _crowd(field, target) < 1:
                field["is_alive"][target] = False
                field["living_count"] -= 1
            return


@kernel()
def _crowd(field: Field, target: int) -> int:
    """The prey that confuse an attack on `target`, which is one of them."""
    count = 0
    for prey in range(PREY_COUNT):
        if _predator_sees(field, prey) and _is_near(field, target, prey, rules.CONFUSION_RADIUS):
            count += 1
    return count


@kernel()
def _predator_sees(field: Field, prey: int) -> bool:
    return bool(field["is_alive"][prey] and retina_bit(field, PREDATOR, prey, rules.PREDATOR_SIGHT))


@kernel()
def _is_near(field: Field, one: int, other: int, radius: np.float32) -> bool:
    return bool(_gap2(field, one, other) < radius * radius)


@kernel()
def _gap2(field: Field, one: int, other: int) -> np.float32:
    dx, dy = field["x"][other] - field["x"][one], field["y"][other] - field["y"][one]
    return np.float32(dx * dx + dy * dy)


@kernel(nogil=True)
def _scatter(field: Field) -> None:
    """The start takes the draws of step 0."""
    key = step_key(field["seed"], 0)
    field["living_count"] = PREY_COUNT
    for agent in range(_AGENT_COUNT):
        field["is_alive"][agent] = True
        field["heading_deg"][agent] = int(draw(key, agent, 0) * 360)
        spread = rules.PREDATOR_START if agent == PREDATOR else rules.PREY_START
        for attempt in range(rules.START_TRIES):
            field["x"][agent] = (2 * draw(key, agent, 1 + 2 * attempt) - 1) * spread
            field["y"][agent] = (2 * draw(key, agent, 2 + 2 * attempt) - 1) * spread
            if agent == PREDATOR or _has_room(field, agent):
                break


@kernel()
def _has_room(field: Field, prey: int) -> bool:
    near_count = 0
    for earlier in range(prey):
        near_count += _is_near(field, prey, earlier, rules.START_GAP)
    return near_count == 0
