"""The second world, as docs/research/swarm.md prints it."""

import re
from pathlib import Path

_PAGE = (Path(__file__).parents[3] / "docs/research/swarm.md").read_text(encoding="utf-8")
SOURCE = re.search(r"```python\n(.*?)```", _PAGE, re.DOTALL)[1]
_names = {"__name__": "tug"}
exec(SOURCE, _names)
TUG = _names["tug"]
