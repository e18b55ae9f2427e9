"""`evenmatch templates`."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias

import typer

from evenmatch_service.cli.credentials import connect
from evenmatch_service.cli.destinations import check_is_new
from evenmatch_service.cli.terminal import (
    fail,
    fail_on,
    file_errors,
    out,
    print_table,
    progress_bar,
)
from evenmatch_sim.arena import GAME, GAME_FILE, SPECIES

if TYPE_CHECKING:
    from evenmatch_service.game.templates import Template

_Commented: TypeAlias = "list[tuple[str, Template]]"

_TRIAL_COUNT = 3
_SEED = 1
_FAMILY_COUNT = 8
_ARENA = "From the arena"
_SERVER = "From your own game"


def _option(panel: str, metavar: str, text: str, least: int | None = None) -> object:
    return typer.Option(metavar=metavar, help=text, min=least, rich_help_panel=panel)


def templates(
    file: Annotated[
        Path | None,
        typer.Option(
            "--out",
            dir_okay=False,
            metavar="FILE",
            help="By default arena.templates.toml, or SPECIES.templates.toml with --server.",
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    trials: Annotated[
        int | None, _option(_ARENA, "N", f"Runs for each kind of prey; {_TRIAL_COUNT} if unset.", 1)
    ] = None,
    seed: Annotated[int | None, _option(_ARENA, "N", f"Seeds them; {_SEED} if unset.", 0)] = None,
    server: Annotated[str | None, _option(_SERVER, "ADDRESS", "A gRPC HOST:PORT.")] = None,
    game: Annotated[str | None, _option(_SERVER, "NAME", "A game that it serves.")] = None,
    species: Annotated[str | None, _option(_SERVER, "NAME", "One of the game's species.")] = None,
    population: Annotated[str | None, _option(_SERVER, "NAME", "One that bots trained.")] = None,
    count: Annotated[
        int | None, _option(_SERVER, "N", f"The most families to keep; {_FAMILY_COUNT} if unset.")
    ] = None,
) -> None:
    """Make a species' starting families: breed them in the arena, or take a trained population."""
    if (server, game, species, population, count) == (None,) * 5:
        species, file = SPECIES, file or Path(f"{GAME}.templates.toml")
        check_is_new(file, force)
        found = _from_arena(trials or _TRIAL_COUNT, _SEED if seed is None else seed)
    elif (trials, seed) != (None, None):
        fail("--trials and --seed are for the arena; leave them out to use a trained population.")
    elif server and game and species and population:
        file = file or Path(re.sub(r"[^\w-]", "_", species) + ".templates.toml")
        check_is_new(file, force)
        found = _from_server(server, game, species, population, count)
    else:
        given = {"--server": server, "--game": game, "--species": species}
        missing = [
            flag for flag, value in (given | {"--population": population}).items() if not value
        ]
        fail(f"To use a trained population, also give {', '.join(missing)}.")
    _write(found, file, force, species)


def _from_arena(trial_count: int, seed: int) -> _Commented:
    from evenmatch_lab.experiments.thesis.breeding import breed
    from evenmatch_lab.experiments.thesis.survivors import GENE_HEADINGS, choose_templates
    from evenmatch_service.cli.game_files import read_game
    from evenmatch_service.game.templates import MAX_TEMPLATES

    by_prey = breed(read_game(GAME_FILE).species[SPECIES], trial_count, seed, progress_bar)
    for prey, found in by_prey.items():
        out.print(f"\nSurviving families against {prey} prey")
        print_table(
            ["Trial", *GENE_HEADINGS, "Members"],
            [[str(s.trial), *s.gene_words(), str(s.member_count)] for s in found],
        )
    out.print("\nAg: aggressiveness. Pa: patience. Co: conserving nature. Se: search radius.")
    return [
        (
            f"{s.best.family}: {s.member_count} of the last generation in trial {s.trial}, "
            f"against {next(prey for prey, found in by_prey.items() if s in found)} prey",
            {name: float(f"{value:.6g}") for name, value in s.best.traits.items()},
        )
        for s in choose_templates(by_prey.values(), MAX_TEMPLATES)
    ]


def _from_server(
    address: str, game: str, species: str, population: str, count: int | None
) -> _Commented:
    from evenmatch_client import EvenmatchError
    from evenmatch_service.game.templates import MAX_TEMPLATES
    from evenmatch_service.game.wording import show

    if count is not None and not 1 <= count <= MAX_TEMPLATES:
        fail(f"--count: found {count}; expected 1 to {MAX_TEMPLATES}")
    with fail_on(EvenmatchError), connect(game, address) as client:
        trained = client.get_population(species, population)
    subject = f"The population {show(population)} of {show(species)}"
    if not trained.families:
        fail(f"{subject} is empty. Check its name, or let your bots play against it first.")
    if not trained.scored_count:
        fail(f"{subject} has no scores yet. Report some of its agents as DIED or SURVIVED first.")
    families = [family for family in trained.families if family.probability > 0]
    families = families[: count or _FAMILY_COUNT]
    out.print(f"{subject} has learned from {trained.scored_count:,} scores.")
    print_table(
        ["Family", "Odds", "Mean fitness"],
        [[f.name, f"{f.probability:.1%}", f"{f.mean_fitness:.4g}"] for f in families],
    )
    # Not rounded, which could take a value out of a range that only the server knows.
    return [
        (
            f"{f.name}: {f.probability:.1%} of the odds",
            {**f.representative.traits, **f.representative.choices},
        )
        for f in families
    ]


def _write(found: _Commented, file: Path, force: bool, species: str) -> None:
    import tomli_w

    from evenmatch_service.game.template_files import write_templates

    with file_errors(file), file.open("wb" if force else "xb") as opened:
        opened.write(write_templates(found).encode())
    table, line = tomli_w.dumps({"species": {species: {"templates": file.name}}}).split("\n")[:2]
    out.print(f"\nWrote {len(found)} template{'s' * (len(found) != 1)} to {file}")
    out.print(f"Keep it beside your game file, and add this line there, under {table}:\n")
    out.print(f"    {line}")
