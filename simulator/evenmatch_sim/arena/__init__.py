"""The predator and prey world of Pereira's 2019 thesis, as a game that Evenmatch evolves.

Importing this package is cheap. Only `kernels`, and the modules that play, load numba.
"""

from pathlib import Path

GAME_FILE = Path(__file__).with_name("arena.toml")
TEMPLATES_FILE = GAME_FILE.with_name("arena.templates.toml")
"""What `evenmatch templates` writes when it is given no options."""
GAME = "arena"
SPECIES = "predator"
