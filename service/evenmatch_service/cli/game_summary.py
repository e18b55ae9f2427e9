"""Shows a designer what their game file allows."""

from __future__ import annotations

import math

import numpy as np

from evenmatch_service.cli.contents_summary import print_contents
from evenmatch_service.cli.terminal import out, print_table
from evenmatch_service.game.definition import Game, Species
from evenmatch_service.game.direction import Direction
from evenmatch_service.game.experiment import Experiment
from evenmatch_service.game.expression import Agent, express
from evenmatch_service.game.fallback import default_genomes
from evenmatch_service.game.wording import show

_SAMPLE_COUNT = 4


def print_summary(game: Game, seed: int) -> None:
    out.print(f"The game {show(game.name)} is valid.", style="green")
    rng = np.random.default_rng(seed)
    for name, species in game.species.items():
        out.print(f"\nSpecies {show(name)}, under {species.selection} selection", style="bold")
        _print_extremes(species)
        if game.adapts:
            _print_samples(species, rng)
        _print_defaults(species, game.director)
        if species.templates:
            out.print("\nThe templates start these families:")
            for name in dict.fromkeys(a.family for a in express(species, species.founders())):
                out.print(name)
        terms = [f"{weight:g} * {stat}" for stat, weight in species.fitness.items() if weight]
        out.print(f"\nFitness: {' + '.join(terms) or 'every weight is 0, so nothing is learned'}")
        untraded = species.layout.columns[species.layout.free_columns.start :]
        if untraded and game.adapts:
            out.print(f"\nIn no trade-off: {', '.join(untraded)}", style="yellow")
            out.print("Evolution maxes out whatever helps for free. If more of one of these is")
            out.print("simply better, put it in a trade-off or narrow its range.")
    _print_costs(game)
    if game.director:
        _print_direction(game.director)
        _print_conditions(game.director)
        print_contents(game, game.director)
        _print_experiment(game.experiment)
        out.print("\n`evenmatch simulate` shows the levels that simulated players would meet.")


def _print_costs(game: Game) -> None:
    costs = {name: species.cost for name, species in game.species.items() if species.cost}
    if not costs:
        return
    shares = {name: game.species[name].max_share for name in costs}
    rows = ([name, f"{cost:.15g}", f"{shares[name]:.0%}"] for name, cost in costs.items())
    print_table(["In waves", "Cost", "Most of a budget"], rows)
    if (total := math.fsum(shares.values())) < 1 and len(shares) > 1:
        message = f"These shares add up to {total:.0%}, so each is raised to spend a whole budget."
        out.print(message, style="yellow")
    if others := [name for name in game.species if name not in costs]:
        out.print(f"With no cost, and so in no wave: {', '.join(others)}")


def _print_experiment(experiment: Experiment | None) -> None:
    if experiment is None:
        return
    control = show(experiment.control)
    out.print(f"\nExperiment {show(experiment.name)}, with {control} as its control", style="bold")
    rows = (
        [name, f"{100 * arm.share:g}%", arm.overrides.replace("\n", ", ") or "nothing"]
        for name, arm in experiment.arms.items()
    )
    print_table(["Arm", "Players", "Differs from [director] in"], rows)


def _print_conditions(direction: Direction) -> None:
    rows = [
        [name, " to ".join(f"{end:.15g}" for end in each.range), f"{each.compensate:.0%}"]
        for name, each in direction.conditions.items()
    ]
    if rows:
        print_table(["Condition", "Range", "Share of its effect that is offset"], rows)


def _print_direction(direction: Direction) -> None:
    targets = ", ".join(f"{rate:.0%}" for rate in direction.pacing or [direction.target_win_rate])
    aim = f"win rates of {targets}, in turn" if direction.pacing else f"a win rate of {targets}"
    if direction.adapt:
        out.print(f"\nThe director aims at {aim}", style="bold")
    else:
        out.print("\nWith adapt = false, the game plays as authored", style="bold")
        out.print(f"Nothing evolves. The director predicts and learns, and would aim at {aim}.")
    for axis, level in (("opponent", direction.opponent_level), ("ally", direction.ally_level)):
        if level is not None:
            out.print(f"The {axis} level is fixed at {level:g}.")
    levels = (0, direction.default_level, 1)
    rows = [
        [name, knob.follows, *(f"{knob.value(level):.15g}" for level in levels)]
        for name, knob in direction.knobs.items()
    ]
    if rows:
        print_table(
            ["Knob", "Follows", "At level 0", f"At {levels[1]:g}, as authored", "At 1"], rows
        )
    for axis, ladder in direction.ladders.items():
        rows = [[rung.name, f"{rung.level:.2f}", str(len(rung.gates))] for rung in ladder.rungs]
        print_table([f"Rung of the {axis} ladder", "Level", "Gates"], rows)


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
    _print_agents("Sample agent", species, agents)
    for number, agent in enumerate(agents, 1):
        out.print(f"{number} is of the family {agent.family}")


def _print_defaults(species: Species, direction: Direction | None) -> None:
    level = direction.authored_levels[species.follows] if direction else None
    agents = express(species, default_genomes(species)[:_SAMPLE_COUNT], level=level)
    heading = "As authored" if level is None else f"As authored, at level {level:g}"
    _print_agents(heading, species, agents)


def _print_agents(heading: str, species: Species, agents: list[Agent]) -> None:
    rows = [
        [name, *(a.choices.get(name) or f"{a.traits[name]:.6g}" for a in agents)]
        for name in species.traits
    ]
    print_table([heading, *(str(n + 1) for n in range(len(agents)))], rows)
