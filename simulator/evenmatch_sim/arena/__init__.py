"""The predator and prey world of Pereira's 2019 thesis, as a game that Evenmatch evolves.

`loop.play` plays it against any client, and returns a `History`, of which
`experiments.type_chart.save_type_chart` draws the living by type. That shows survival as well as
selection: with no evolution, Attack families were 49% of the living against passive prey, and 40%
against aggressive prey, in one swap of 5,000 deaths.

Importing this package is cheap. Only `kernels`, and the modules that play, load numba.
"""

from pathlib import Path

GAME_FILE = Path(__file__).with_name("arena.toml")
TEMPLATES_FILE = GAME_FILE.with_name("arena.templates.toml")
"""What `evenmatch templates` writes when it is given no options."""
GAME = "arena"
SPECIES = "predator"
