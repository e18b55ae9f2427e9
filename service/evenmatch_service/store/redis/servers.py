"""What the Redis store needs from its servers, and the case of there being only one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from redis.exceptions import AskError

from evenmatch_service.store.contract import Key, StoreUnavailableError
from evenmatch_service.store.redis.node import Command, Node


class Survey(NamedTuple):
    nodes: list[Node]
    state: str
    """While this stays the same, no key has changed its node or its place in a scan."""


class Servers(Protocol):
    def node_of(self, key: Key) -> Node | None:
        """Where the record is thought to be."""

    async def send(self, names: Sequence[str], commands: Sequence[Command]) -> list[Any]:
        """Runs each command, at most once, on the server that has the key of that name."""

    async def survey(self, name: str | None) -> Survey:
        """The server that has this key, or with None every server that has keys."""

    async def ping(self) -> bool:
        """As `Store.ping`."""

    async def close(self) -> None: ...


def trial_write(name: str) -> Command:
    """A Redis that is full, or has become a replica, still answers PING."""
    return ("SET", name, "", "PX", 1)


class OneServer:
    def __init__(self, url: str) -> None:
        self.node = Node(url)

    def node_of(self, key: Key) -> Node:
        return self.node

    async def send(self, names: Sequence[str], commands: Sequence[Command]) -> list[Any]:
        return await self.node.breaker.call(lambda: self._exchange(commands))

    async def survey(self, name: str | None) -> Survey:
        return Survey([self.node], await self.node.run_id())

    async def ping(self) -> bool:
        # Two slots far apart, so that a node of a cluster is found out before any call fails.
        names = ["evenmatch:health:{b}", "evenmatch:health:{a}"]
        await self.send(names, [trial_write(name) for name in names])
        self.node.breaker.note_recovery()
        return True

    async def close(self) -> None:
        await self.node.close()

    async def _exchange(self, commands: Sequence[Command]) -> list[Any]:
        replies = await self.node.exchange(commands)
        if any(isinstance(reply, AskError) for reply in replies):
            raise StoreUnavailableError(
                f"Redis at {self.node.address} is part of a cluster: use redis+cluster://"
            )
        return replies
