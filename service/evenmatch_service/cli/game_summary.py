"""Shows a designer what their game file allows."""

from __future__ import annotations

import numpy as np

from evenmatch_service.cli.terminal import out, print_table
from evenmatch_service.game.definition import Game, Species
from evenmatch_service.game.expression import express
from evenmatch_service.game.wording import show

_SAMPLE_COUNT = 4


def print_summary(game: Game, seed: int) -> None:
    out.print(f"The game {show(game.name)} is valid.", style="green")
    rng = np.random.default_rng(seed)
    for name, species in game.species.items():
        out.print(f"\nSpecies {show(name)}, under {species.selection} selection", style="bold")
        _print_extremes(species)
        _print_samples(species, rng)
        if species.templates:
            out.print("\nThe templates start these families:")
            for name in dict.fromkeys(a.family for a in express(species, species.founders())):
                out.print(name)
        terms = [f"{weight:g} * {stat}" for stat, weight in species.fitness.items() if weight]
        out.print(f"\nFitness: {' + '.join(terms) or 'every weight is 0, so nothing is learned'}")
        if untraded := species.layout.columns[species.layout.free_columns.start :]:
            out.print(f"\nIn no trade-off: {', '.join(untraded)}", style="yellow")
            out.print("Evolution maxes out whatever helps for free. If more of one of these is")
            out.print("simply better, put it in a trade-off or narrow its range.")


def _print_extremes(species: Species) -> None:
    groups = {name: group for group in species.trade_offs for name in group}
    rows = []
    for name, trait in species.traits.items():
        if trait.choices:
            rows.append([name, ", ".join(trait.choices), "the same", ""])
            continue
        unscaled, scaled = (
            " to ".join(f"{end:.15g}" for end in ends)
            for ends in (trait.unscaled_bounds, trait.scaled_bounds)
        )
        rivals = [other for other in groups.get(name, ()) if other != name]
        rows.append([name, unscaled, scaled, ", ".join(rivals)])
    print_table(["Trait", "With no level", "Over all levels", "Trades off with"], rows)


def _print_samples(species: Species, rng: np.random.Generator) -> None:
    agents = express(species, species.layout.random_genomes(_SAMPLE_COUNT, rng))
    rows = [
        [name, *(a.choices.get(name) or f"{a.traits[name]:.6g}" for a in agents)]
        for name in species.traits
    ]
    print_table(["Sample agent", *(str(n + 1) for n in range(len(agents)))], rows)
    for number, agent in enumerate(agents, 1):
        out.print(f"{number} is of the family {agent.family}")
