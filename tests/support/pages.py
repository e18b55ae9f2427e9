"""The manual's pages, and the code on them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
_PATTERNS = ["*.md", "docs/**/*.md", "clients/*/README.md", "clients/godot/lantern/README.md"]
_FILES = [path for pattern in _PATTERNS for path in ROOT.glob(pattern)]
PAGES = {path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8") for path in _FILES}


def blocks(language, page):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)
