"""The swarm world, tuned for speed. It plays every game to the same bits as `plain.play`.

- The living prey are packed into short arrays, and most stages of a step are branchless passes
  over them, which the compiler turns into vector instructions.
- Gates that cannot reach a motor are dropped, and slices that no gate reads are not searched.
- Prey are sorted along each axis at every step, so that each looks only at a short run of others.

numba widens integers to 64 bits, which halves a vector. The casts to 32 bits undo that.
Its disk cache misses an edit made in another file, so all these kernels stay in this one.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numba import njit
from numpy.typing import NDArray

from evenmatch_kernels import kernel
from evenmatch_sim.markov.network import (
    MAX_WIRES,
    STATE_BITS,
    Brain,
    column_bits,
    draw,
    draw_word,
    live_gates,
    step_key,
)
from evenmatch_sim.swarm import rules
from evenmatch_sim.swarm.plain import Field, Tally
from evenmatch_sim.swarm.rules import PREDATOR, PREY_COUNT

_BLOCK = 8
"""Passes run over whole blocks, so that none ends in a slow loop over what is left."""
_ROOM = 64
"""For the prey, and for a block that starts at the last of them."""
_FAR = np.float32(1e6)
"""Where the spare places are, out of everyone's sight."""
_SLICES = (1 << rules.SLICE_COUNT) - 1
_EDGE_1, _EDGE_2, _EDGE_3, _EDGE_4, _EDGE_5 = rules.EDGES

_WIDTH = 1 << MAX_WIRES
_GUIDE_BITS = 8
_GUIDE_SHIFT = 32 - _GUIDE_BITS

_STRIP_COUNT = 64
_STRIP_SHIFT = 3
_MIDDLE = np.float32((_STRIP_COUNT << _STRIP_SHIFT) / 2)
_Y_STRIPS = 2 * _STRIP_COUNT
_SLICE_DEG = 180 // rules.SLICE_COUNT
_ARCS = (np.arange(360)[:, None] + np.arange(_SLICE_DEG + 1)) % 360
_SPANS = np.array([[trig[_ARCS].min(1), trig[_ARCS].max(1)] for trig in (rules.COS, rules.SIN)])
"""By (axis, low or high, first bearing): how far a slice of a unit circle's edge reaches."""

Pack: TypeAlias = Any
"""One record of `_PACK`: the living agents of one side, in the order of their numbers."""
_PACK = np.dtype(
    [(name, np.float32, _ROOM) for name in ("x", "y", "cos", "sin")]
    + [(name, np.uint32, _ROOM) for name in ("agent", "heading_deg", "state", "old", "action")]
    + [(name, np.uint32, _ROOM) for name in ("word", "guide_place")]
    + [(name, np.int64) for name in ("turn_deg", "skip_slot", "skip_below", "reads")]
    + [("speed", np.float32)],
    align=True,
)

Index: TypeAlias = Any
"""One record of `_INDEX`: the prey sorted into strips, by x and then again by y."""
_INDEX = np.dtype(
    [
        ("x", np.float32, 2 * _ROOM),
        ("y", np.float32, 2 * _ROOM),
        ("starts", np.uint8, 2 * _Y_STRIPS),  # Where each strip begins in x and y.
        ("whole_x", np.int32, _ROOM),  # By place in the pack, from the world's corner.
        ("whole_y", np.int32, _ROOM),
        ("first", np.uint32, _ROOM),  # The run that each prey looks at.
        ("length", np.uint32, _ROOM),
        ("view", np.int16, (360, 4)),  # By heading, the box round the slices that are read.
    ],
    align=True,
)

Tables: TypeAlias = NDArray[Any]
"""A gate's cell is a row and a column. A draw takes its row's first cell with a limit above it."""
_TABLE = np.dtype(
    [
        ("slot", np.int64),
        ("input_masks", np.uint32, MAX_WIRES),
        ("bits", np.uint32, _WIDTH * _WIDTH),
        ("limits", np.int64, _WIDTH * _WIDTH),
        ("guide", np.uint8, _WIDTH << _GUIDE_BITS),  # By row and a draw's top bits: where to start.
    ],
    align=True,
)

# With numpy's error model, dividing by zero needs no branch.
_kernel = kernel(nogil=True, error_model="numpy")
_inlined = njit(error_model="numpy", forceinline=True)


class Workspace(NamedTuple):
    """Holds one game's agents from `load` until `store`, while its field's are out of date."""

    hunter: Pack
    prey: Pack
    strips: Index


def new_workspace() -> Workspace:
    """Call it from Python, since in compiled code a record does not keep its array alive."""
    hunter, prey = np.zeros(2, _PACK)
    return Workspace(hunter, prey, np.zeros(1, _INDEX)[0])


def play(field: Field, predator: Brain, swarm: Brain, step_count: int) -> Tally:
    """Leaves `field` as `plain.play` does, but for the states: dropped gates write nothing."""
    return _play(field, predator, swarm, step_count, new_workspace())


@_kernel
def _play(field: Field, predator: Brain, swarm: Brain, step_count: int, work: Workspace) -> Tally:
    tables = load(field, predator, swarm, work)
    prey_steps, sample_count, density_sum = 0, 0, 0.0
    for _ in range(step_count):
        advance(field, work, tables)
        prey_steps += field["living_count"]
        if field["step"] % rules.DENSITY_INTERVAL == rules.DENSITY_INTERVAL // 2:
            density_sum += _density(work.prey, field["living_count"])
            sample_count += 1
    store(field, work)
    return Tally(field["living_count"], prey_steps, density_sum / max(sample_count, 1))


@_kernel
def load(field: Field, predator: Brain, swarm: Brain, work: Workspace) -> tuple[Tables, Tables]:
    """Returns the two brains in the form that `advance` takes."""
    hunter, prey, index = work
    _pack(field, hunter, PREDATOR, PREDATOR + 1, rules.PREDATOR_TURN_DEG, rules.PREDATOR_SPEED)
    _pack(field, prey, 0, PREY_COUNT, rules.PREY_TURN_DEG, rules.PREY_SPEED)
    tables = _tabulate(predator, hunter), _tabulate(swarm, prey)
    _start_index(index, prey["reads"])
    return tables


@_inlined
def advance(field: Field, work: Workspace, tables: tuple[Tables, Tables]) -> None:
    """One step. Of the field, it keeps the step, the cooldown and who is alive up to date."""
    hunter, prey, index = work
    field["step"] += 1
    key = step_key(field["seed"], field["step"])
    seen = _retina(hunter, 0, prey, 0, field["living_count"], rules.PREDATOR_SIGHT)
    hunter["old"][0] = hunter["state"][0] & ~_SLICES | seen
    _think(hunter, 1, tables[0], key)
    _move(hunter, 1, key)
    _attack(field, hunter, prey, key)
    count = field["living_count"]
    _see_hunter(prey, count, hunter)
    if prey["reads"] & _SLICES:
        _sort(index, prey, count)
        _choose_runs(index, prey, count)
        _see_prey(index, prey, count)
    _think(prey, count, tables[1], key)
    _move(prey, count, key)


@_kernel
def store(field: Field, work: Workspace) -> None:
    for place in range(field["living_count"]):
        _unpack(field, work.prey, place)
    _unpack(field, work.hunter, 0)


@_kernel
def overrule(field: Field, work: Workspace, agent: int) -> None:
    """Puts a living prey where the field has it, in place of the move that its brain just made."""
    place = 0
    while work.prey["agent"][place] != agent:
        place += 1
    _place(field, work.prey, place)


@_kernel
def _pack(field: Field, pack: Pack, first: int, stop: int, turn: int, speed: np.float32) -> None:
    pack["turn_deg"], pack["speed"] = turn, speed
    for place in range(_ROOM):
        pack["x"][place] = _FAR
    place = 0
    for agent in range(first, stop):
        if field["is_alive"][agent]:
            pack["agent"][place], pack["state"][place] = agent, field["state"][agent]
            _place(field, pack, place)
            place += 1


@_kernel
def _place(field: Field, pack: Pack, place: int) -> None:
    agent = pack["agent"][place]
    heading = pack["heading_deg"][place] = field["heading_deg"][agent]
    pack["x"][place], pack["y"][place] = field["x"][agent], field["y"][agent]
    pack["cos"][place], pack["sin"][place] = rules.COS[heading], rules.SIN[heading]


@_kernel
def _unpack(field: Field, pack: Pack, place: int) -> None:
    agent = pack["agent"][place]
    field["x"][agent], field["y"][agent] = pack["x"][place], pack["y"][place]
    field["heading_deg"][agent] = pack["heading_deg"][place]
    field["state"][agent] = pack["state"][place]


@_kernel
def _tabulate(brain: Brain, pack: Pack) -> Tables:
    """A table for each live gate. What else a step needs of the brain goes into `pack`."""
    is_live, pack["reads"] = live_gates(brain)
    pack["skip_slot"], pack["skip_below"] = len(is_live), math.ceil(brain.skip_chance * 2.0**32)
    tables = np.zeros(len(is_live), _TABLE)
    count = 0
    for slot in range(len(is_live)):
        if is_live[slot]:
            tables[count]["slot"] = slot
            _fill_table(tables[count], brain.gates[slot])
            count += 1
    return tables[:count]


@_kernel
def _fill_table(table: Any, gate: Any) -> None:
    input_count, width = np.int64(gate["input_count"]), 1 << np.int64(gate["output_count"])
    for wire in range(input_count):
        table["input_masks"][input_count - 1 - wire] = 1 << np.int64(gate["inputs"][wire])
    for row in range(1 << input_count):
        total = running = top = 0
        for column in range(width):
            total += gate["weights"][row * width + column]
        for column in range(width):
            cell = row * _WIDTH + column
            running += gate["weights"][row * width + column]
            table["bits"][cell] = column_bits(gate, column)
            table["limits"][cell] = ((running << 32) + total - 1) // total
            while top << _GUIDE_SHIFT < table["limits"][cell]:
                table["guide"][(row << _GUIDE_BITS) + top] = cell
                top += 1


@_kernel
def _padded(count: int) -> int:
    return count + _BLOCK - 1 & -_BLOCK


@_kernel
def _sight_bit(
    dx: np.float32, dy: np.float32, cos: np.float32, sin: np.float32, sight: np.float32
) -> np.int32:
    ahead, aside = dx * cos + dy * sin, dx * sin - dy * cos
    tangent = abs(aside / ahead)
    # One bit on each side of the retina, of which the sign then picks one.
    pair = 0b000001100000
    pair = 0b000010010000 if tangent >= _EDGE_1 else pair
    pair = 0b000100001000 if tangent >= _EDGE_2 else pair
    pair = 0b001000000100 if tangent >= _EDGE_3 else pair
    pair = 0b010000000010 if tangent >= _EDGE_4 else pair
    pair = 0b100000000001 if tangent >= _EDGE_5 else pair
    side = 0b111111000000 if aside >= 0 else 0b000000111111
    return (
        np.int32(pair & side) if (ahead > 0) & (dx * dx + dy * dy < sight * sight) else np.int32(0)
    )


@_inlined
def _retina(
    viewers: Pack, viewer: int, prey: Pack | Index, first: int, length: int, sight: np.float32
) -> np.int32:
    x, y = viewers["x"][viewer], viewers["y"][viewer]
    cos, sin = viewers["cos"][viewer], viewers["sin"][viewer]
    seen = np.int32(0)
    for place in range(first, first + _padded(length)):
        dx, dy = prey["x"][place] - x, prey["y"][place] - y
        seen = np.int32(seen | _sight_bit(dx, dy, cos, sin, sight))
    return seen


@_kernel
def _see_hunter(prey: Pack, count: int, hunter: Pack) -> None:
    x, y = hunter["x"][0], hunter["y"][0]
    for place in range(_padded(count)):
        dx, dy = x - prey["x"][place], y - prey["y"][place]
        bit = _sight_bit(dx, dy, prey["cos"][place], prey["sin"][place], rules.PREY_SIGHT)
        memory = prey["state"][place] & -1 << rules.PREY_SENSOR_COUNT
        prey["old"][place] = memory | bit << rules.SLICE_COUNT


@_kernel
def _start_index(index: Index, reads: int) -> None:
    for place in range(2 * _ROOM):
        index["x"][place] = _FAR
    for heading in range(360):
        for axis in range(2):
            low = high = 0.0
            for number in range(rules.SLICE_COUNT):
                if reads >> number & 1:
                    bearing = (heading - _SLICE_DEG * (number - 5)) % 360
                    low = min(low, _SPANS[axis, 0, bearing])
                    high = max(high, _SPANS[axis, 1, bearing])
            # One more each way allows for rounding.
            index["view"][heading, 2 * axis] = math.floor(low * rules.PREY_SIGHT) - 1
            index["view"][heading, 2 * axis + 1] = math.ceil(high * rules.PREY_SIGHT) + 1


@_kernel
def _strip(whole: int) -> int:
    return min(max(whole >> _STRIP_SHIFT, 0), _STRIP_COUNT - 1)


@_kernel
def _sort(index: Index, prey: Pack, count: int) -> None:
    """A counting sort, which has no branch to mispredict."""
    starts, whole_x, whole_y = index["starts"], index["whole_x"], index["whole_y"]
    for strip in range(2 * _Y_STRIPS):
        starts[strip] = 0
    for place in range(count):
        whole_x[place], whole_y[place] = prey["x"][place] + _MIDDLE, prey["y"][place] + _MIDDLE
        starts[np.uint32(whole_x[place]) >> _STRIP_SHIFT] += 1
        starts[_Y_STRIPS + (np.uint32(whole_y[place]) >> _STRIP_SHIFT)] += 1
    x_end, y_end = 0, _ROOM
    for strip in range(_STRIP_COUNT + 1):
        x_end, y_end = x_end + starts[strip], y_end + starts[_Y_STRIPS + strip]
        starts[strip], starts[_Y_STRIPS + strip] = x_end, y_end
    for place in range(count):
        x, y = prey["x"][place], prey["y"][place]
        _insert(index, np.uint32(whole_x[place]) >> _STRIP_SHIFT, x, y)
        _insert(index, _Y_STRIPS + (np.uint32(whole_y[place]) >> _STRIP_SHIFT), x, y)
    # A death leaves a ghost at the end.
    index["x"][count] = index["x"][_ROOM + count] = _FAR


@_kernel
def _insert(index: Index, strip: np.uint32, x: np.float32, y: np.float32) -> None:
    place = np.uint8(index["starts"][strip] - 1)
    index["starts"][strip], index["x"][place], index["y"][place] = place, x, y


@_kernel
def _choose_runs(index: Index, prey: Pack, count: int) -> None:
    """A prey's view lies within some strips of each axis. It takes those with fewer prey."""
    starts, view = index["starts"], index["view"]
    for place in range(count):
        x, y, heading = index["whole_x"][place], index["whole_y"][place], prey["heading_deg"][place]
        x_first = np.int64(starts[_strip(x + view[heading, 0])])
        x_length = starts[_strip(x + view[heading, 1]) + 1] - x_first
        y_first = np.int64(starts[_Y_STRIPS + _strip(y + view[heading, 2])])
        y_length = starts[_Y_STRIPS + _strip(y + view[heading, 3]) + 1] - y_first
        index["first"][place] = x_first if x_length < y_length else y_first
        index["length"][place] = min(x_length, y_length)


@_kernel
def _see_prey(index: Index, prey: Pack, count: int) -> None:
    for place in range(count):
        first, length = index["first"][place], index["length"][place]
        prey["old"][place] |= _retina(prey, place, index, first, length, rules.PREY_SIGHT)


@_kernel
def _think(pack: Pack, count: int, tables: Tables, key: int) -> None:
    for place in range(_padded(count)):
        pack["state"][place] = 0
    for table in tables:
        masks, slot = table["input_masks"], table["slot"]
        mask_0, mask_1, mask_2, mask_3 = masks[0], masks[1], masks[2], masks[3]
        for place in range(_padded(count)):
            old, word = pack["old"][place], draw_word(key, pack["agent"][place], slot)
            row = _row_bit(old, mask_0, 0) | _row_bit(old, mask_1, 1)
            row |= _row_bit(old, mask_2, 2) | _row_bit(old, mask_3, 3)
            pack["word"][place] = word
            pack["guide_place"][place] = row | np.uint32(word >> _GUIDE_SHIFT)
        for place in range(count):
            cell = table["guide"][pack["guide_place"][place]]
            while pack["word"][place] >= table["limits"][cell]:
                cell = np.uint8(cell + 1)
            pack["state"][place] |= table["bits"][cell]


@_kernel
def _row_bit(state: np.uint32, mask: np.uint32, wire: int) -> np.uint32:
    return np.uint32(1 << _GUIDE_BITS + wire) if np.uint32(state & mask) else np.uint32(0)


@_kernel
def _move(pack: Pack, count: int, key: int) -> None:
    turn, speed, skip_slot = pack["turn_deg"], pack["speed"], pack["skip_slot"]
    skip_below, actions, headings = pack["skip_below"], pack["action"], pack["heading_deg"]
    for place in range(_padded(count)):
        actions[place] = pack["state"][place] >> STATE_BITS - rules.MOTOR_COUNT
    if skip_below > 0:
        for place in range(_padded(count)):
            is_skipped = draw_word(key, pack["agent"][place], skip_slot) < skip_below
            actions[place] = np.uint32(rules.STAY) if is_skipped else actions[place]
    for place in range(count):
        action = np.int64(actions[place])
        heading = headings[place] + turn * ((action & 1) - (action >> 1))
        heading = np.uint32(heading + 360 * ((heading < 0) - (heading >= 360)))
        headings[place] = heading
        pack["cos"][place], pack["sin"][place] = rules.COS[heading], rules.SIN[heading]
    # The spare places stay where they are, since their states are 0.
    for place in range(_padded(count)):
        x, y, moves = pack["x"][place], pack["y"][place], actions[place] != rules.STAY
        new_x = min(max(x + speed * pack["cos"][place], -rules.WALL), rules.WALL)
        new_y = min(max(y + speed * pack["sin"][place], -rules.WALL), rules.WALL)
        pack["x"][place], pack["y"][place] = new_x if moves else x, new_y if moves else y


@_kernel
def _attack(field: Field, hunter: Pack, prey: Pack, key: int) -> None:
    count = field["living_count"]
    if field["cooldown"] > 0:
        field["cooldown"] -= 1
        return
    x, y = hunter["x"][0], hunter["y"][0]
    if count <= rules.SPARED_COUNT or not _near_count(x, y, prey, count, rules.REACH):
        return
    for target in range(count):
        if _sees(hunter, prey, target, rules.REACH):
            field["cooldown"] = rules.COOLDOWN_STEPS
            crowd = _crowd(hunter, prey, count, target) if field["has_confusion"] else 1
            if draw(key, PREDATOR, rules.ATTACK_SLOT) * crowd < 1:
                _remove(field, prey, target)
            return


@_kernel
def _sees(hunter: Pack, prey: Pack, place: int, sight: np.float32) -> bool:
    dx, dy = prey["x"][place] - hunter["x"][0], prey["y"][place] - hunter["y"][0]
    return bool(_sight_bit(dx, dy, hunter["cos"][0], hunter["sin"][0], sight))


@_kernel
def _crowd(hunter: Pack, prey: Pack, count: int, target: int) -> int:
    crowd = 0
    for place in range(count):
        dx, dy = prey["x"][place] - prey["x"][target], prey["y"][place] - prey["y"][target]
        if dx * dx + dy * dy < rules.CONFUSION_RADIUS * rules.CONFUSION_RADIUS:
            crowd += _sees(hunter, prey, place, rules.PREDATOR_SIGHT)
    return crowd


@_kernel
def _remove(field: Field, prey: Pack, target: int) -> None:
    _unpack(field, prey, target)
    field["is_alive"][prey["agent"][target]] = False
    field["living_count"] -= 1
    for place in range(target, field["living_count"] + 1):
        prey["agent"][place], prey["state"][place] = (
            prey["agent"][place + 1],
            prey["state"][place + 1],
        )
        prey["x"][place], prey["y"][place] = prey["x"][place + 1], prey["y"][place + 1]
        prey["cos"][place], prey["sin"][place] = prey["cos"][place + 1], prey["sin"][place + 1]
        prey["heading_deg"][place] = prey["heading_deg"][place + 1]


@_kernel
def _near_count(
    x: np.float32, y: np.float32, prey: Pack, count: int, radius: np.float32
) -> np.int32:
    near = np.int32(0)
    for place in range(_padded(count)):
        dx, dy = prey["x"][place] - x, prey["y"][place] - y
        near = np.int32(near + (dx * dx + dy * dy < radius * radius))
    return near


@_kernel
def _density(prey: Pack, count: int) -> float:
    near = 0
    for place in range(count):
        x, y = prey["x"][place], prey["y"][place]
        near += int(_near_count(x, y, prey, count, rules.DENSITY_RADIUS))
    return (near - count) / count
