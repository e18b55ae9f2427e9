"""Prints the tables of the experiment, the first two of which the demo shows too."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean

from evenmatch_lab.experiments.both_loops.careers import (
    TARGET_WIN_RATE,
    Career,
    Entrant,
    attack_share,
    directed,
    family_gaps,
    family_shares,
)
from evenmatch_lab.experiments.predator_words import predator_words
from evenmatch_service.cli.terminal import out, print_table
from evenmatch_sim.arena.bots import Style


def print_careers(careers: Sequence[Career], *, codes: bool = True) -> None:
    """Win rates and levels, as a range where there are several seeds, then what was bred."""

    def row(entrant: Entrant) -> list[str]:
        steered = [c for c in careers if c.entrant == entrant]
        alone = [c for c in careers if c.entrant == entrant._replace(directed=False)]
        return [
            f"{entrant.skill} {entrant.style}",
            _span([career.win_rate for career in steered]),
            _span([career.level for career in steered]),
            _span([career.win_rate for career in alone]),
        ]

    def bred(style: Style) -> list[str]:
        group = directed(careers, style)
        attack = attack_share(group)
        commonest = next(iter(family_shares(group)))
        return [style, f"{attack:.0%}", f"{1 - attack:.0%}", commonest]

    print_table(
        ["Simulated player", "Wins with the director", "At level", "Wins without"],
        map(row, dict.fromkeys(c.entrant for c in careers if c.entrant.directed)),
    )
    out.print(
        f"The target is {TARGET_WIN_RATE}. Figures are for each player's last "
        f"{len(careers[0].settled):,} encounters of {len(careers[0].encounters):,}."
    )
    out.print()
    for style in Style:
        words = predator_words(family_shares(directed(careers, style)))
        out.print(f"A {style} bred these predators: {words}.")
    if codes:
        print_table(["Bred by a", "Attack", "Health", "Commonest family"], map(bred, Style))


def print_gaps(careers: Sequence[Career]) -> None:
    def row(label: str, same_style: bool) -> list[str]:
        gaps = family_gaps(careers, same_style=same_style)
        return [label, f"{fmean(gaps):.2f}", _span(gaps)]

    print_table(
        ["Two players of one skill, on other seeds", "Gap between families", "Range"],
        [row("Same style", True), row("Different styles", False)],
    )
    out.print("A gap of 0 is the same mix of families, and 1 is none in common.")


def _span(values: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(f"{end:.2f}" for end in (min(values), max(values))))
