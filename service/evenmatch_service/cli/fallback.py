"""`evenmatch fallback`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evenmatch_service.cli.admin.remote import DEFAULT_SERVER, Server, call
from evenmatch_service.cli.destinations import check_destination
from evenmatch_service.cli.terminal import err, fail, fail_on, file_errors, out

if TYPE_CHECKING:
    from evenmatch.v1.sync_pb2 import Fallback
    from evenmatch_service.game.definition import Game
    from evenmatch_service.game.genes import Genomes


def fallback(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A game file.")],
    output: Annotated[
        Path, typer.Option("--out", metavar="FILE", help="The JSON file to ship.")
    ] = Path("evenmatch-fallback.json"),
    learned: Annotated[
        bool,
        typer.Option(
            "--learned",
            help="Ship what the director has learned on a running service, as in a playtest. "
            "--server and --population imply it.",
        ),
    ] = False,
    population: Annotated[
        str | None,
        typer.Option(help="Start breeding from what this population evolved, not the defaults."),
    ] = None,
    server: Server = DEFAULT_SERVER,
) -> None:
    """Write what a build plays and adapts from while no service answers."""
    from evenmatch_service.cli.game_files import read_game
    from evenmatch_service.game.wording import show
    from evenmatch_service.server.fallback import fallback_document

    game = read_game(file)
    _check_may_replace(output)
    genomes = {}
    if population is not None:
        if not game.adapts:
            fail(f"--population: {file} has adapt = false, so it plays only its defaults.")
        genomes = _evolved(game, population, server)
    source = context.get_parameter_source("server")
    asks_service = learned or population is not None or (source and source.name == "COMMANDLINE")
    taught = _learned(game.name, server) if game.director and asks_service else None
    text = json.dumps(fallback_document(game, genomes, taught), separators=(",", ":"))
    with file_errors(output):
        output.write_text(f"{text}\n", "ascii")
    out.print(f"The fallback of {show(game.name)} is in {output}, {len(text):,} bytes.")


def _check_may_replace(output: Path) -> None:
    """The game file or its knowledge, named by a slip, would otherwise be lost."""
    check_destination(output)
    with file_errors(output):
        old = output.read_bytes() if output.is_file() else b""
    has_plan = b'"species"' in old or b'"rules"' in old
    if old.strip() and not (b'"format_version"' in old and has_plan):
        fail(f"--out: {output} exists and is not a fallback file, so it was left as it is.")


def _learned(game: str, server: str) -> Fallback | None:
    page = call(server, "GetFallback", game=game)
    if not page.encounter_count:
        err.print("The service has counted no encounters, so it has nothing to add to the file.")
        return None
    learned: Fallback = page.fallback
    while page.next_page_token:
        page = call(server, "GetFallback", game=game, page_token=page.next_page_token)
        learned.contents.MergeFrom(page.fallback.contents)
    out.print(f"Learned from {page.encounter_count:,} encounters at {server}.")
    return learned


def _evolved(game: Game, population: str, server: str) -> dict[str, Genomes]:
    from evenmatch_client import EvenmatchError
    from evenmatch_service.cli.credentials import connect
    from evenmatch_service.game.fallback import evolved_genomes
    from evenmatch_service.game.schema import MistakeError
    from evenmatch_service.game.wording import show

    evolved = {}
    with connect(game.name, server) as client, fail_on(EvenmatchError):
        for name, species in game.species.items():
            summary = client.get_population(name, population)
            if not summary.scored_count:
                err.print(
                    f"{show(name)} has no scores in {show(population)}; it keeps its defaults."
                )
                continue
            agents = [family.representative for family in summary.families]
            templates = [{**agent.traits, **agent.choices} for agent in agents]
            odds = [family.probability for family in summary.families]
            try:
                evolved[name] = evolved_genomes(species, templates, odds)
            except MistakeError as error:
                fail(f"The service's {show(name)} does not fit this file: {error}")
    if not evolved:
        fail(f"--population: {show(population)} has no scores. Check its name.")
    return evolved
