"""`evenmatch export` and `evenmatch import`, through a running service or straight to a store."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, TYPE_CHECKING, Annotated, TypeVar

import typer

from evenmatch_service.cli.admin import remote
from evenmatch_service.cli.admin.remote import DEFAULT_SERVER, Game, Server
from evenmatch_service.cli.credentials import secret
from evenmatch_service.cli.terminal import err, fail, file_errors, out
from evenmatch_service.game.wording import show

if TYPE_CHECKING:
    from evenmatch.v1.admin_pb2 import ImportGameResponse
    from evenmatch_service.store.contract import Store

_CHUNK_BYTES = 1 << 19
_SQLITE = "sqlite:///"

T = TypeVar("T")
StoreUrl = Annotated[
    str | None,
    typer.Option("--store", metavar="URL", help="Use this store directly, with no service."),
]
Direct = Annotated[
    bool, typer.Option("--direct", help="The same, with the store that EVENMATCH_STORE names.")
]


def export(
    game: Game,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Written only once it is whole.")],
    server: Server = DEFAULT_SERVER,
    store: StoreUrl = None,
    direct: Direct = False,
) -> None:
    """Save a game's whole state: its definition, its players and all that was learned."""
    store = _store_url(store, direct)
    if (
        store
        and store.startswith(_SQLITE)
        and not Path(store.removeprefix(_SQLITE)).expanduser().exists()
    ):
        fail(f"--store: there is no file {store.removeprefix(_SQLITE)}")
    if not file.parent.is_dir() or (file.exists() and not file.is_file()):
        fail(f"{file}: expected a file in a folder that exists")
    if file.exists():
        _check_is_export(file)
    with file_errors(file), NamedTemporaryFile(dir=file.parent, delete=False) as unfinished:
        try:
            if store:
                _on_store(store, partial(_export_from_store, game, unfinished))
            else:
                _export_from_server(game, unfinished, server)
            if file.exists():
                _check_can_replace(file, unfinished)
            unfinished.flush()
            os.fsync(unfinished.fileno())
            unfinished.close()
            Path(unfinished.name).replace(file)
        finally:
            unfinished.close()
            Path(unfinished.name).unlink(missing_ok=True)
    out.print(f"{show(game)} is in {file}, {file.stat().st_size:,} bytes.")


def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What `export` wrote.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Delete the players that the game has there.")
    ] = False,
    restore: Annotated[
        bool, typer.Option("--restore", help="Bring back lost data, and delete no player.")
    ] = False,
    server: Server = DEFAULT_SERVER,
    store: StoreUrl = None,
    direct: Direct = False,
) -> None:
    """Load a game's whole state. A file that is cut off, damaged or too new changes nothing."""
    if replace and restore:
        fail("--replace and --restore do not go together.")
    store = _store_url(store, direct)
    with file_errors(file), file.open("rb") as opened:
        try:
            if store:
                answer = _on_store(store, partial(_import_to_store, opened, replace, restore))
            else:
                answer = _import_to_server(opened, replace, restore, server)
        except KeyboardInterrupt:
            if store:
                flag = "--restore" if restore else "--replace"
                fail(f"Interrupted. The game may be partly imported: run it again with {flag}.")
            fail("Interrupted. If all of the file had been sent, the service finishes the import.")
    for warning in answer.warnings:
        err.print(warning, style="yellow")
    out.print(f"{show(answer.game)} was imported, with {answer.record_count:,} records.")
    if not answer.is_served:
        out.print("It has no definition yet: serve its file by --game, or `games put` it.")


def _store_url(store: str | None, direct: bool) -> str | None:
    if direct and not store:
        return secret("EVENMATCH_STORE") or fail("--direct needs EVENMATCH_STORE.")
    return store


def _check_is_export(file: Path) -> None:
    """The store or the game file, named by a slip, would otherwise be lost."""
    from evenmatch_service.records.export_file import MAGIC

    with file_errors(file), file.open("rb") as opened:
        if not MAGIC.startswith(opened.read(len(MAGIC))):
            fail(f"{file} exists and is not an export, so it was left as it is.")


def _check_can_replace(file: Path, new_export: IO[bytes]) -> None:
    from evenmatch_service.engine.admin.comparing import why_not_to_replace

    with file.open("rb") as old_export:
        if reason := why_not_to_replace(old_export, new_export):
            fail(f"{file} {reason}. It was left as it is; to export anyway, name another file.")


def _export_from_server(game: str, file: IO[bytes], server: str) -> None:
    from evenmatch.v1 import admin_pb2, admin_pb2_grpc

    with remote.connection(server) as (channel, metadata):
        request = admin_pb2.ExportGameRequest(game=game)
        for part in admin_pb2_grpc.AdminServiceStub(channel).ExportGame(request, metadata=metadata):
            file.write(part.chunk)


def _import_to_server(
    file: IO[bytes], replace: bool, restore: bool, server: str
) -> ImportGameResponse:
    from evenmatch.v1 import admin_pb2, admin_pb2_grpc

    chunks = iter(partial(file.read, _CHUNK_BYTES), b"")
    requests = (
        admin_pb2.ImportGameRequest(chunk=chunk, replace=replace, restore=restore)
        for chunk in chunks
    )
    with remote.connection(server) as (channel, metadata):
        stub = admin_pb2_grpc.AdminServiceStub(channel)
        answer: ImportGameResponse = stub.ImportGame(requests, metadata=metadata)
    return answer


async def _export_from_store(game: str, file: IO[bytes], store: Store) -> None:
    from evenmatch_service.engine.admin.exporting import export_game

    async for data in export_game(store, game):
        file.write(data)


async def _import_to_store(
    file: IO[bytes], replace: bool, restore: bool, store: Store
) -> ImportGameResponse:
    from evenmatch.v1.admin_pb2 import ImportGameResponse
    from evenmatch_service.engine.admin.importing import Importing
    from evenmatch_service.records.registry import SETTINGS
    from evenmatch_service.store.committer import Committer

    imported = await Importing(store, Committer(store)).run(file, replace, restore)
    is_served = await store.load([SETTINGS.key(imported.game)]) != [None]
    return ImportGameResponse(**imported._asdict(), is_served=is_served)


def _on_store(url: str, work: Callable[[Store], Awaitable[T]]) -> T:
    from evenmatch_service.errors import RefusalError
    from evenmatch_service.store.contract import StoreUnavailableError
    from evenmatch_service.store.urls import open_store

    async def run() -> T:
        try:
            store = open_store(url)
        except ValueError as error:
            fail(f"--store: {error}")
        try:
            return await work(store)
        except RefusalError as refusal:
            fail(f"{refusal.reason.name}: {refusal}")
        except StoreUnavailableError as error:
            fail(f"--store: {error}")
        finally:
            await store.close()

    return asyncio.run(run())
