"""Templates: individuals, in the game's own units, that a species' first families come from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from evenmatch_service.game.genes import Genomes, Layout
from evenmatch_service.game.schema import MistakeError
from evenmatch_service.game.traits import Trait, between
from evenmatch_service.game.wording import show, suggest

MAX_TEMPLATES = 24
_BUDGET_TOLERANCE = 0.02
"""How far from one whole budget a trade-off may be, since people write round numbers."""

Template = Mapping[str, object]


def template_genomes(
    traits: Mapping[str, Trait], layout: Layout, templates: Sequence[Template]
) -> Genomes:
    """One genome for each template. Raises MistakeError.

    Traits left out share what remains of their trade-off's budget, start in the middle of their
    range, or take their options in turn.
    """
    genomes = np.empty((len(templates), layout.width), np.float32)
    for row, template in enumerate(templates):
        try:
            genes = {name: _gene(traits, name, value) for name, value in template.items()}
            for group in layout.trade_offs:
                genes |= _shares(traits, group, genes)
        except ValueError as error:
            raise MistakeError("templates", f"number {row + 1}: {error}") from None
        defaults = {name: row % len(options) for name, options in layout.choices}
        genomes[row] = [genes.get(name, defaults.get(name, 0.5)) for name in layout.columns]
    return genomes


def _gene(traits: Mapping[str, Trait], name: str, value: object) -> float:
    if name not in traits:
        raise ValueError(f"{show(name)} is not a trait of this species. {suggest(name, traits)}")
    trait = traits[name]
    if trait.choices:
        if not isinstance(value, str) or value not in trait.choices:
            hint = suggest(value if isinstance(value, str) else show(value), trait.choices)
            raise ValueError(f"found {name} = {show(value)}, which is not an option. {hint}")
        return trait.choices.index(value)
    assert trait.range is not None
    first, second = trait.range
    low, high = sorted(trait.range)
    if isinstance(value, bool) or not (isinstance(value, int | float) and low <= value <= high):
        raise ValueError(
            f"found {name} = {show(value)}; expected a number from {first:.15g} to {second:.15g}"
        )
    return (value - first) / (second - first) if first != second else 0.5


def _shares(
    traits: Mapping[str, Trait], group: Sequence[str], genes: Mapping[str, float]
) -> dict[str, float]:
    ranges = {name: traits[name].range or [] for name in group}
    spans = {name: max(ends) - min(ends) for name, ends in ranges.items()}
    # A trait with only one possible value says nothing of its share.
    given = {name: genes[name] for name in group if name in genes and spans[name]}
    rest = [name for name in group if name not in given]
    spent = sum(given.values())
    # Rounding inward from a fractional end can move an integer by almost 1.
    tolerance = _BUDGET_TOLERANCE + sum(1 / spans[n] for n in given if traits[n].integer)
    if spent > 1 + tolerance or (spent < 1 - tolerance and not rest):
        *others, last = given
        message = f"{' and '.join(given)} take {spent:.0%} of their trade-off; expected 100%"
        if (left := 1 - sum(given[name] for name in others)) >= 0:
            value = between(ranges[last], left)
            message += f". Write {last} = {value:.4g}, or leave it out"
        raise ValueError(message)
    shares = given | {name: max(1 - spent, 0) / len(rest) for name in rest}
    total = sum(shares.values())
    return {name: share / total if total else 1 / len(group) for name, share in shares.items()}
