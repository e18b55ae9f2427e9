"""The skills over which a belief is held.

The grid slides: cell `i` stands for the skill `SKILLS[i] + offset`, so that a belief can move by
a fraction of a cell without being blurred.
"""

import numpy as np

CELL = 0.025
"""About the sd of the sharpest belief that margins give on a steep game."""
LOWEST_SKILL = -0.75
"""The grid overhangs the level range, for the sake of allies and of players who are beyond it."""
CELL_COUNT = 101
SKILLS = LOWEST_SKILL + CELL * np.arange(CELL_COUNT)
