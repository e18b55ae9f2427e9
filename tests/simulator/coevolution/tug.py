"""The second world, as docs/research/swarm.md prints it."""

from tests.support.pages import blocks

SOURCE = blocks("python", "docs/research/swarm.md")[0]
_names = {"__name__": "tug"}
exec(SOURCE, _names)
TUG = _names["tug"]
