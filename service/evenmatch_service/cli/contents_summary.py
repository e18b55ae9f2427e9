"""Shows a designer, in a few lines, how their contents or level sheet were read."""

from __future__ import annotations

import re
from collections.abc import Sequence

from evenmatch_service.cli.terminal import out, print_table
from evenmatch_service.game.contents import ContentPlan
from evenmatch_service.game.definition import Game
from evenmatch_service.game.direction import Direction
from evenmatch_service.game.spreadsheets import listing
from evenmatch_service.game.wording import show

_DATE = re.compile(
    r"(?i)\d\d?[-. ]+(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\.?|\d\d?[/.]\d\d?[/.]20\d\d"
)
"""What a spreadsheet makes of a name such as 1-3."""


def print_contents(game: Game, direction: Direction) -> None:
    if not (plans := dict(game.contents)):
        return
    names = list(plans)
    count = f"{len(names):,} contents, from {show(names[0])} to {show(names[-1])}, have their"
    out.print(f"\n{count if names[1:] else f'{show(names[0])} has its'} own settings", style="bold")
    targets = [plan.target_win_rate for plan in plans.values() if plan.target_win_rate]
    rows = [["target_win_rate", f"{len(targets):,}", _span(targets, "%"), "", ""]] * bool(targets)
    for knob in game.knob_names:
        if ranges := [plan.knobs[knob].range for plan in plans.values() if knob in plan.knobs]:
            rows.append([knob, f"{len(ranges):,}", "", *map(_span, zip(*ranges, strict=True))])
    print_table(["Setting", "Contents", "Targets", "At level 0", "At level 1"], rows)
    for warning in _warnings(game, direction, plans):
        out.print(warning, style="yellow")


def _span(numbers: Sequence[float], unit: str = "") -> str:
    ends = dict.fromkeys((min(numbers), max(numbers)))
    return " to ".join(f"{end * 100 if unit else end:.12g}{unit}" for end in ends)


def _warnings(game: Game, direction: Direction, plans: dict[str, ContentPlan]) -> list[str]:
    """Of what is valid, but may well be a slip."""
    found = {
        "A spreadsheet may have turned these names into dates": [*filter(_DATE.fullmatch, plans)],
        "Only some contents get these knobs, since the director lacks them": [
            knob for knob in game.knob_names if knob not in direction.knobs
        ],
    }
    for name, knob in direction.knobs.items():
        usual = knob.range[1] - knob.range[0]
        found[f"{show(name)} runs the other way from the director's, in"] = [
            content
            for content, plan in plans.items()
            if (own := plan.knobs.get(name)) and (own.range[1] - own.range[0]) * usual < 0
        ]
    return [f"{what}: {listing(names)}" for what, names in found.items() if names]
