"""The file that holds a list of templates."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Literal

import tomli_w
from pydantic import Field

from evenmatch_service.game.schema import Table
from evenmatch_service.game.templates import MAX_TEMPLATES, Template
from evenmatch_service.game.traits import MAX_TRAITS

FORMAT_VERSION = 1


class TemplateFile(Table):
    format_version: Literal[1] = Field(
        description=f"{FORMAT_VERSION}, the only version that this release reads"
    )
    templates: list[Annotated[dict[str, object], Field(max_length=MAX_TRAITS)]] = Field(
        min_length=1,
        max_length=MAX_TEMPLATES,
        description=f"1 to {MAX_TEMPLATES} tables [[templates]], each of up to {MAX_TRAITS} traits",
    )


def write_templates(named: Sequence[tuple[str, Template]]) -> str:
    """The text of a file. Each template comes with a line of comment to go above it."""
    parts = [tomli_w.dumps({"format_version": FORMAT_VERSION})]
    for comment, template in named:
        printable = "".join(c if c.isprintable() else " " for c in comment)
        parts.append(f"# {printable}\n[[templates]]\n{tomli_w.dumps(dict(template))}")
    return "\n".join(parts)
