"""Starts the servers that a benchmark drives, each with a store of its own."""

from __future__ import annotations

import asyncio
import shutil
import socket
import subprocess
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import grpc
import psutil

from evenmatch_client.channel import open_channel
from evenmatch_lab.bench.load.json_channel import JsonChannel
from evenmatch_lab.child_server import StartError, child_server
from evenmatch_service.store.contract import Store, StoreUnavailableError
from evenmatch_service.store.urls import open_store


class Testbed(NamedTuple):
    server: psutil.Process
    channel: grpc.aio.Channel
    json_channel: JsonChannel
    store: Store
    redis: psutil.Process | None
    store_url: str


def has_redis() -> bool:
    return shutil.which("redis-server") is not None


class StartedStore(NamedTuple):
    url: str
    store: Store
    redis: psutil.Process | None


@asynccontextmanager
async def start_store(*, on_redis: bool) -> AsyncIterator[StartedStore]:
    """Redis is set up as in the container."""
    async with AsyncExitStack() as stack:
        folder = stack.enter_context(
            TemporaryDirectory(prefix="evenmatch-", ignore_cleanup_errors=True)
        )
        url, redis = f"sqlite:///{Path(folder, 'bench.db')}", None
        if on_redis:
            with socket.create_server(("127.0.0.1", 0)) as listener:
                port = listener.getsockname()[1]
            command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--dir", folder]
            command += ["--appendonly", "yes", "--appendfsync", "everysec", "--save", ""]
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL))
            stack.callback(process.terminate)
            url, redis = f"redis://127.0.0.1:{port}", psutil.Process(process.pid)
        store = open_store(url)
        stack.push_async_callback(store.close)
        await _await_store(store)
        yield StartedStore(url, store, redis)


@asynccontextmanager
async def start_testbed(
    *, on_redis: bool, settings: Mapping[str, str] = {}
) -> AsyncIterator[Testbed]:
    """`settings` are the service's environment variables."""
    async with AsyncExitStack() as stack:
        url, store, redis = await stack.enter_async_context(start_store(on_redis=on_redis))
        child = stack.enter_context(child_server(url, seed=1, settings=settings))
        channel = await stack.enter_async_context(open_channel(grpc.aio, child.grpc, None))
        json_channel = stack.enter_context(closing(JsonChannel(child.console_url)))
        # On Windows, a virtual environment's Python only launches the real one.
        launched = psutil.Process(child.pid)
        server = max([launched, *launched.children()], key=lambda each: each.cpu_times().user)
        yield Testbed(server, channel, json_channel, store, redis, url)


async def _await_store(store: Store) -> None:
    for _ in range(200):
        with suppress(StoreUnavailableError):
            await store.ping()
            return
        await asyncio.sleep(0.05)
    raise StartError("The benchmark's store did not start.")
