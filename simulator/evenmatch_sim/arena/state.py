"""The flat records that hold a world. The kernels read and write them in place."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Record: TypeAlias = np.void
Records: TypeAlias = NDArray[np.void]

TRAITS = (
    "health",
    "attack",
    "hunger",
    "metabolism",
    "speed_mps",
    "lifetime_s",
    "aggressiveness_m",
    "patience_s",
    "conserving_nature",
    "search_radius_m",
)
"""As arena.toml names them."""

STATS = ("prey_kills", "damage_dealt", "time_alive_s", "distance")
"""As arena.toml names them."""

_BODY = [
    ("x_m", "f8"),
    ("y_m", "f8"),
    ("hit_points", "f8"),
    ("next_hit_s", "f8"),
    ("target", "i8"),  # An index among the other side, or NOBODY.
]

PREDATOR = np.dtype(
    [
        ("condition", "i8"),
        ("branch", "i8"),  # What it is doing after the latest step.
        *_BODY,
        ("energy", "f8"),
        ("goal_x_m", "f8"),
        ("goal_y_m", "f8"),
        ("chase_start_s", "f8"),
        ("disinterest_end_s", "f8"),
        *((name, "f8") for name in TRAITS + STATS),
        ("player_kills", "f8"),
    ]
)

PREY = np.dtype(
    [
        *_BODY,
        ("aggressive", "i8"),
        # A noise stays where the hit landed, even when the prey dies and returns elsewhere.
        ("noise_x_m", "f8"),
        ("noise_y_m", "f8"),
        ("noise_end_s", "f8"),
        # Predators hunt a player as they hunt prey, so it has the same record.
        ("is_player", "i8"),
        ("skill", "f8"),
    ]
)

FIELD = np.dtype(
    [
        ("time_s", "f8"),
        ("side_m", "f8"),
        ("random_state", "u8"),
        ("new_prey_aggressive", "i8"),
    ]
)
