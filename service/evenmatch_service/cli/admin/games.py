"""`evenmatch games`."""

from __future__ import annotations

import gzip
import sys
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from evenmatch_service.cli.admin import remote
from evenmatch_service.cli.admin.remote import DEFAULT_SERVER, Game, Json, Server, Yes
from evenmatch_service.cli.terminal import err, fail, out, print_table

games = typer.Typer(
    help="List, read and edit the games of a running service.", no_args_is_help=True
)


class Mode(StrEnum):
    DEFAULTS = "defaults"
    ADAPTING = "adapting"


@games.command("list")
def list_games(server: Server = DEFAULT_SERVER, json: Json = False) -> None:
    """Show each game's revision, where that came from, and whether the game is adapting."""
    answer = remote.call(server, "ListGames")
    if json:
        return remote.print_json(answer)
    _print(answer.games)


@games.command()
def get(
    game: Game,
    revision: Annotated[int, typer.Option(min=0, help="One of the last 20; 0 is the current.")] = 0,
    file: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A file that it names, such as its level sheet."),
    ] = None,
    server: Server = DEFAULT_SERVER,
) -> None:
    """Print a game's file as it is stored."""
    from evenmatch_service.game.wording import show, suggest

    answer = remote.call(server, "GetGame", game=game, revision=revision)
    files = {named.name: named.text for named in answer.files}
    if file is not None and file not in files:
        fail(f"--file: the game names no file {show(file)}. {suggest(file, files)}")
    sys.stdout.buffer.write((answer.text if file is None else files[file]).encode())


@games.command()
def put(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A game file.")],
    base_revision: Annotated[
        int | None, typer.Option(min=0, help="Refuse if the game is no longer at this revision.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only say what it would lose.")
    ] = False,
    server: Server = DEFAULT_SERVER,
) -> None:
    """Add a game or edit one, on every replica, with no restart."""
    from evenmatch_service.cli.game_files import read_definition
    from evenmatch_service.engine.limits import MAX_MESSAGE_BYTES
    from evenmatch_service.game.wording import show

    game, source, _ = read_definition(file)
    files = {name: gzip.compress(data) for name, data in source.files.items()}

    def is_too_large() -> bool:
        sizes = (len(name.encode()) + len(data) + 16 for name, data in files.items())
        return len(source.text) + sum(sizes) + 16 > MAX_MESSAGE_BYTES

    if is_too_large() and game.name in (g.game for g in remote.call(server, "ListGames").games):
        stored = {f.name: f.text for f in remote.call(server, "GetGame", game=game.name).files}
        files = {n: files[n] for n, text in source.texts().items() if stored.get(n) != text}
    if is_too_large():
        fail(
            f"{file} and its changed files exceed {MAX_MESSAGE_BYTES:,} bytes, even when they are "
            "compressed; serve it by --game."
        )
    named = [{"name": name, "gzip": data} for name, data in files.items()]
    fields = {"text": source.text.decode(), "files": named, "base_revision": base_revision}
    if dry_run:
        answer = remote.call(server, "CheckGame", **fields)
        if answer.mistakes:
            fail("\n".join(f"{file}: {mistake.message}" for mistake in answer.mistakes))
    else:
        answer = remote.call(server, "PutGame", **fields)
    for warning in answer.warnings:
        err.print(warning, style="yellow")
    if dry_run:
        out.print("The file is valid. Nothing was stored.")
    else:
        out.print(f"{show(game.name)} is at revision {answer.summary.revision}.")


@games.command()
def switch(
    game: Game,
    mode: Annotated[Mode, typer.Argument(metavar="defaults|adapting")],
    server: Server = DEFAULT_SERVER,
) -> None:
    """Switch a whole game to its designer's defaults, or back. Nothing learned is lost."""
    answer = remote.call(server, "SwitchGame", game=game, use_defaults=mode is Mode.DEFAULTS)
    _print([answer.summary])


@games.command()
def accept_loss(game: Game, yes: Yes = False, server: Server = DEFAULT_SERVER) -> None:
    """Give up the data that the store has lost, when there is no export to import."""
    remote.confirm("Make the lost anonymous players' devices start as new players?", yes)
    _print([remote.call(server, "AcceptLoss", game=game).summary])


def _print(summaries: Sequence[Any]) -> None:
    from evenmatch_service.engine.games.loss import advice

    print_table(["Game", "Revision", "From", "Since", "Mode"], map(_row, summaries))
    for summary in summaries:
        if summary.HasField("loss_time"):
            err.print(advice(summary.game), style="red")


def _row(summary: Any) -> list[str]:
    from evenmatch.v1.admin_pb2 import ORIGIN_FILE

    origin = "--game" if summary.origin == ORIGIN_FILE else "an edit"
    mode = Mode.DEFAULTS if summary.use_defaults else Mode.ADAPTING
    return [summary.game, str(summary.revision), origin, remote.when(summary.create_time), mode]
