"""Works out all of an agent's traits at once. Spawning and event files do so for every agent."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from evenmatch_service.game.genes import Layout
from evenmatch_service.game.traits import Trait


class Formulas:
    """It gives exactly what `Trait.value` does, in half the time, by making no calls."""

    def __init__(self, traits: Mapping[str, Trait], layout: Layout) -> None:
        placed = [(name, layout.column_of[name], trait) for name, trait in traits.items()]
        self._choices = [(name, column, t.choices) for name, column, t in placed if t.choices]
        self._numbers = [
            (
                name,
                column,
                *_ends(t.range),
                *_ends(t.scale),
                t.integer,
                t.unscaled_bounds,
                t.scaled_bounds,
            )
            for name, column, t in placed
            if t.range
        ]

    def traits_of(
        self, genes: Sequence[float], level: float | None
    ) -> tuple[dict[str, float], dict[str, str]]:
        """The numbers and the choices, in the order of the game file. No level means unscaled."""
        numbers = {}
        for name, column, first, second, at_0, at_1, integer, unscaled, scaled in self._numbers:
            gene = genes[column]
            value = first * (1.0 - gene) + second * gene
            if level is None:
                low, high = unscaled
            else:
                low, high = scaled
                value *= at_0 * (1.0 - level) + at_1 * level
            if integer:
                value = float(round(value))
            numbers[name] = low if value < low else high if value > high else value
        return numbers, {name: options[int(genes[at])] for name, at, options in self._choices}


def _ends(pair: Sequence[float]) -> tuple[float, float]:
    return pair[0], pair[1]
