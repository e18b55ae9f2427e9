"""The swarm world's numbers.

Geometry is in 32-bit floats, rounded after every operation, and looks up its angles in the tables
below. So every machine, and JavaScript with `Math.fround`, plays a seed to the same bits.
"""

import numpy as np

RULES_VERSION = 1
"""Raise it with any change that makes a seed play differently."""

STEP_COUNT = 2_000
PREY_COUNT = 50
PREDATOR = PREY_COUNT
"""The predator's number among the agents: the prey come first."""
NOBODY = -1

WALL = np.float32(250)
PREDATOR_START = 256.0
PREY_START = 153.6
START_GAP = np.float32(30)
START_TRIES = 10

PREY_SPEED = np.float32(0.75)
PREY_TURN_DEG = 8
PREY_SIGHT = np.float32(100)
PREDATOR_SPEED = np.float32(2.25)
PREDATOR_TURN_DEG = 6
PREDATOR_SIGHT = np.float32(200)

REACH = np.float32(5)
CONFUSION_RADIUS = np.float32(30)
COOLDOWN_STEPS = 10
SPARED_COUNT = 2
"""The predator does not attack when only this many prey are left."""
ATTACK_SLOT = 511
"""Which of the predator's draws settles an attack."""

DENSITY_RADIUS = np.float32(30)
DENSITY_INTERVAL = 20
"""Density is sampled once in this many steps, in the middle of them."""

SLICE_COUNT = 12
PREDATOR_SENSOR_COUNT = SLICE_COUNT
PREY_SENSOR_COUNT = 2 * SLICE_COUNT
"""The lower twelve see prey, and the upper twelve the predator."""
MOTOR_COUNT = 2
STAY, ADD_TURN, SUBTRACT_TURN, ADVANCE = range(4)

# Rounded to multiples of 2^-16, so that no library's last digit matters.
COS = (np.round(np.cos(np.radians(np.arange(360))) * 65536) / 65536).astype(np.float32)
SIN = (np.round(np.sin(np.radians(np.arange(360))) * 65536) / 65536).astype(np.float32)
EDGES = (np.round(np.tan(np.radians([15, 30, 45, 60, 75])) * 65536) / 65536).astype(np.float32)
"""The tangents at which one slice of the retina ends, outward from straight ahead."""
