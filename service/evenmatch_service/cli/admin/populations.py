"""`evenmatch populations`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated, Any

import typer

from evenmatch_service.cli.admin import remote
from evenmatch_service.cli.admin.remote import DEFAULT_SERVER, Game, Json, Server, Yes
from evenmatch_service.cli.terminal import fail, out, print_table
from evenmatch_service.game.wording import show

populations = typer.Typer(help="List, show, freeze and reset populations.", no_args_is_help=True)

Species = Annotated[str, typer.Argument(metavar="SPECIES")]
Population = Annotated[str, typer.Argument(metavar="POPULATION")]


@populations.command("list")
def list_populations(
    game: Game,
    species: Annotated[str, typer.Option(help="Only this species.", show_default=False)] = "",
    page_size: remote.PageSize = 100,
    page_token: remote.PageToken = "",
    server: Server = DEFAULT_SERVER,
    json: Json = False,
) -> None:
    """Show a page of a game's populations."""
    fields = {"game": game, "species": species, "page_token": page_token}
    page = remote.list_page(server, "ListPopulations", "populations", page_size, **fields)
    if json:
        return remote.print_json(page)
    _print(page.populations)
    remote.print_next_page(page)


@populations.command("show")
def show_population(
    game: Game,
    species: Species,
    population: Population,
    server: Server = DEFAULT_SERVER,
    json: Json = False,
) -> None:
    """Say what a population's agents are like, and show the mix of species in its waves."""
    name = {"game": game, "species": species, "population": population}
    insight = remote.call(server, "GetPopulationInsight", **name)
    if json:
        return remote.print_json(insight)
    if count := insight.description.agent_count:
        words = insight.description.words or "nothing stands out"
        out.print(f"The latest agents ({count}), on average: {words}.")
    else:
        out.print("No agent with today's traits is in play or has been scored.")
    if insight.as_authored:
        arm = f", in the arm {show(insight.authored_arm)}" if insight.authored_arm else ""
        out.print(f"It now spawns enemies as authored{arm}.")
    if insight.mix:
        print_table(
            ["In the latest waves", "Of the budget", "Of the agents"],
            ([s.species, f"{s.budget_share:.0%}", f"{s.agent_share:.0%}"] for s in insight.mix),
        )


@populations.command()
def freeze(
    game: Game, species: Species, population: Population, server: Server = DEFAULT_SERVER
) -> None:
    """Keep a population's odds as they are."""
    name = {"game": game, "species": species, "population": population}
    _print([remote.call(server, "FreezePopulation", **name, frozen=True).summary])


@populations.command()
def thaw(
    game: Game, species: Species, population: Population, server: Server = DEFAULT_SERVER
) -> None:
    """Let a frozen population evolve again."""
    name = {"game": game, "species": species, "population": population}
    _print([remote.call(server, "FreezePopulation", **name, frozen=False).summary])


@populations.command()
def reset(
    game: Game,
    species: Species,
    population: Population,
    server: Server = DEFAULT_SERVER,
    yes: Yes = False,
) -> None:
    """Make a population start again."""
    remote.confirm(f"Forget all that {show(species)} has learned in {show(population)}?", yes)
    name = {"game": game, "species": species, "population": population}
    if not remote.call(server, "ResetPopulation", **name).existed:
        fail(f"{show(population)} has no population of {show(species)}, so nothing was reset.")
    out.print(f"{show(species)} starts again in {show(population)}.")


def _print(summaries: Iterable[Any]) -> None:
    print_table(
        ["Population", "Species", "Open", "Scored", "Last played", "State"],
        (
            [
                *(each.population, each.species, str(each.open_count), str(each.scored_count)),
                remote.when(each.active_time),
                remote.state(each),
            ]
            for each in summaries
        ),
        folds=False,
    )
