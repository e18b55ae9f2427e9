"""The chart of which families of predator are alive as a run of the arena goes on."""

from __future__ import annotations

import numpy as np
from matplotlib.figure import Figure

from evenmatch_sim.arena.family_types import FamilyType
from evenmatch_sim.arena.history import History
from evenmatch_sim.experiments.chart_frame import Frame

# Warm for Attack and cool for Health, as in the chart of types. Neighbours differ in lightness.
_ATTACK_COLOURS = ("#A63603", "#FDAE6B", "#E6550D", "#FFD92F", "#B8860B", "#FB8072")
_HEALTH_COLOURS = ("#08519C", "#9ECAE1", "#3182BD", "#80CDC1", "#01665E", "#9E9AC8")


def family_chart(history: History, *, title: str) -> Figure:
    """Stacks the commonest families' shares of the living. Each side's others share a band."""
    frame = Frame(history)
    attack = _bands(history, attacking=True)
    # Health hangs from the top, so that each side's commonest family has a straight edge.
    names, colours, members = zip(*attack, *_bands(history, attacking=False)[::-1], strict=True)
    frame.axes.stackplot(
        frame.deaths,
        [frame.smooth(np.isin(history.living, band).mean(axis=1)) for band in members],
        colors=colours,
        labels=names,
        linewidth=0,
    )
    frame.scale_as_shares()
    return frame.finish(title, "Share of living predators", legend_spacing=0.5)


def _bands(history: History, *, attacking: bool) -> list[tuple[str, str, list[int]]]:
    """The label, colour and families of each of one side's bands, commonest first."""
    ranked = [
        history.families.index(name)
        for name, _ in history.leading_families(count=len(history.families))
        if FamilyType.of(name).attacking == attacking
    ]
    colours = _ATTACK_COLOURS if attacking else _HEALTH_COLOURS
    bands = [(history.families[i], colour, [i]) for i, colour in zip(ranked, colours, strict=False)]
    if others := ranked[len(colours) :]:
        side, colour = ("Attack", "#FBE9D9") if attacking else ("Health", "#DCE9F5")
        bands.append((f"Other {side} families ({len(others)})", colour, others))
    return bands
