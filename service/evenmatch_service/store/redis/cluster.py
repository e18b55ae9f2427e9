"""Sends each command to the primary that has its slot, and follows slots as they move.

A command is sent again only after a redirection, which says that it did not run.

redis-py's cluster client (8.2) is not used, because one stalled node holds up work that needs only
the others. It asks nodes for the slot map one after another, and it cannot start until one fixed
node answers COMMAND, which the manual's ACL does not allow either.
"""

from __future__ import annotations

import asyncio
import itertools
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any, TypeVar

from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot
from redis.exceptions import AskError, MovedError

from evenmatch_service.store.contract import Key, StoreUnavailableError
from evenmatch_service.store.redis.keys import redis_key
from evenmatch_service.store.redis.node import Address, Command, Node
from evenmatch_service.store.redis.refresher import Refresher
from evenmatch_service.store.redis.servers import Survey, trial_write

T = TypeVar("T")

_MAX_REDIRECTIONS = 5

log = logging.getLogger(__name__)


class Cluster:
    def __init__(self, seeds: Sequence[Address], url_of: Callable[[str, int], str]) -> None:
        self._url_of = url_of
        self._nodes: dict[Address, Node] = {}
        self._seeds = [self._node(*seed) for seed in seeds]
        self._members: list[Node] = []
        """The primaries and replicas of the latest map."""
        self._owners: list[Node | None] = [None] * REDIS_CLUSTER_HASH_SLOTS
        self._refresher = Refresher(self._refresh)

    def node_of(self, key: Key) -> Node | None:
        return self._owners[_slot(redis_key(key))]

    async def send(self, names: Sequence[str], commands: Sequence[Command]) -> list[Any]:
        if not self._members:
            await self._refresh()
        try:
            return await self._route(names, commands)
        except StoreUnavailableError:
            self._refresher.request()  # A replica may have taken over.
            raise

    async def survey(self, name: str | None) -> Survey:
        await self._refresh()
        slots = range(REDIS_CLUSTER_HASH_SLOTS) if name is None else [_slot(name)]
        nodes = sorted(filter(None, {self._owners[s] for s in slots}), key=lambda n: n.address)
        held = await _all(map(_settled_slots, nodes))
        # The map is one node's hearsay. A scan that trusted it could miss a slot's records.
        if not {s for ranges in held for span in ranges for s in span}.issuperset(slots):
            raise StoreUnavailableError("Redis Cluster: some slots are changing hands")
        return Survey(nodes, repr((held, await _all(node.run_id() for node in nodes))))

    async def ping(self) -> bool:
        if not self._members:
            await self._refresh()
        names = self._health_keys()
        failures = list(filter(None, await asyncio.gather(*map(self._try_write, names))))
        if len(failures) == len(names):
            raise failures[0]
        return not failures

    async def close(self) -> None:
        await self._refresher.close()
        await asyncio.gather(*(node.close() for node in self._nodes.values()))

    def _node(self, host: str, port: int) -> Node:
        if (host, port) not in self._nodes:
            self._nodes[host, port] = Node(self._url_of(host, port))
        return self._nodes[host, port]

    def _owner(self, name: str) -> Node:
        if node := self._owners[_slot(name)]:
            return node
        raise StoreUnavailableError(f"Redis Cluster: no node has slot {_slot(name)}")

    async def _route(self, names: Sequence[str], commands: Sequence[Command]) -> list[Any]:
        replies: list[Any] = [None] * len(commands)
        batches: dict[tuple[Node, bool], list[int]] = defaultdict(list)
        for n, name in enumerate(names):
            batches[self._owner(name), False].append(n)
        for _ in range(_MAX_REDIRECTIONS):
            sent, batches = batches, defaultdict(list)
            answers = await _all(
                _send(node, [commands[n] for n in batch], is_asking)
                for (node, is_asking), batch in sent.items()
            )
            for ((node, _), batch), answer in zip(sent.items(), answers, strict=True):
                for n, reply in zip(batch, answer, strict=True):
                    replies[n] = reply
                    if isinstance(reply, AskError):
                        batches[self._follow(node, reply)].append(n)
            if not batches:
                return replies
        raise StoreUnavailableError("Redis Cluster: the nodes disagree about who has a slot")

    def _follow(self, source: Node, redirection: AskError) -> tuple[Node, bool]:
        """The node to try next, and whether the slot is still on its way there."""
        target = self._node(redirection.host or source.host, redirection.port)
        if not isinstance(redirection, MovedError):
            return target, True
        self._owners[redirection.slot_id] = target
        self._refresher.request()
        return target, False

    def _health_keys(self) -> list[str]:
        """One for each primary, and one for the slots that have none."""
        missing, names = set(self._owners), []
        for name in map("evenmatch:health:{}".format, itertools.count()):
            if (owner := self._owners[_slot(name)]) in missing:
                missing.remove(owner)
                names.append(name)
            if not missing:
                break
        return names

    async def _try_write(self, name: str) -> StoreUnavailableError | None:
        try:
            await self.send([name], [trial_write(name)])
            self._owner(name).breaker.note_recovery()
        except StoreUnavailableError as error:
            return error
        return None

    async def _refresh(self) -> None:
        """Takes the map of the first node to answer that is in touch with the majority."""
        await self._adopt(*await _first(map(_slot_map, {*self._seeds, *self._members})))

    async def _adopt(self, source: Node, spans: list[Any]) -> None:
        owners: list[Node | None] = [None] * REDIS_CLUSTER_HASH_SLOTS
        members = set()
        for first, last, *holders in spans:
            nodes = [self._node((h[0] or b"").decode() or source.host, h[1]) for h in holders]
            owners[first : last + 1] = [nodes[0]] * (last + 1 - first)
            nodes[0].breaker.is_in_use = True
            members.update(nodes)
        deposed = set(self._owners) - set(owners)
        self._owners, self._members = owners, list(members)
        for node in filter(None, deposed):
            log.info("Redis at %s is no longer a primary of the cluster", node.address)
            await node.breaker.close()  # Or it would probe a machine that has gone, for ever.


def _slot(name: str) -> int:
    return key_slot(name.encode())


async def _all(work: Iterable[Awaitable[T]]) -> list[T]:
    """Like `gather`, but leaves nothing running when one fails, and needs no task for just one."""
    waiting = list(work)
    if len(waiting) == 1:
        return [await waiting[0]]
    results = []
    for result in await asyncio.gather(*waiting, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result
        results.append(result)
    return results


async def _first(work: Iterable[Awaitable[T]]) -> T:
    """The first result. If all fail, the first failure."""
    tasks, failures = [asyncio.ensure_future(each) for each in work], []
    try:
        for result in asyncio.as_completed(tasks):
            try:
                return await result
            except StoreUnavailableError as error:
                failures.append(error)
        raise failures[0]
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _send(node: Node, commands: list[Command], is_asking: bool) -> list[Any]:
    if not is_asking:
        return await node.send(commands)
    return (await node.send([part for c in commands for part in (("ASKING",), c)]))[1::2]


async def _slot_map(node: Node) -> tuple[Node, list[Any]]:
    info, spans = await node.exchange([("CLUSTER", "INFO"), ("CLUSTER", "SLOTS")])
    if b"cluster_state:ok" not in info:
        raise StoreUnavailableError(f"Redis at {node.address}: the cluster is down")
    return node, spans


async def _settled_slots(node: Node) -> list[range]:
    """The slots that a node itself says it has. Fails while keys are moving to or from it."""
    (table,) = await node.send([("CLUSTER", "NODES")])
    rows = map(bytes.split, table.splitlines())
    spans = next(row[8:] for row in rows if b"myself" in row[2])
    if any(span.startswith(b"[") for span in spans):
        raise StoreUnavailableError(f"Redis at {node.address}: a slot is being moved")
    return [range(int(s.split(b"-")[0]), int(s.split(b"-")[-1]) + 1) for s in spans]
