"""Two replicas under load, while things break. Each test ends with an audit of its ledger."""

import asyncio
import random
from contextlib import ExitStack

import pytest

from evenmatch_service.store.contract import Key
from tests.support.cluster import PASSWORD, RedisCluster, slot_of
from tests.support.ledger import GAME, SPECIES, Ledger
from tests.support.processes import RedisServer, Server, wait_for
from tests.support.proxy import Proxy

pytestmark = pytest.mark.slow

on_both = pytest.mark.parametrize("site", ["cluster", "redis"], indirect=True)
on_cluster = pytest.mark.parametrize("site", ["cluster"], indirect=True)


class Site:
    """Replicas that reach each Redis server through a proxy."""

    def __init__(self, kind, folder, stack):
        self._folder = folder
        if kind == "cluster":
            self.cluster = stack.enter_context(RedisCluster(folder))
            self.nodes, self.url = self.cluster.nodes, self.cluster.url
        else:
            self.cluster, self.nodes = None, [RedisServer(folder, password=PASSWORD)]
            self.url = self.nodes[0].url
            stack.callback(self.nodes[0].kill)
        self.proxies = [Proxy(node.port) for node in self.nodes]
        for node, proxy in zip(self.nodes, self.proxies, strict=True):
            stack.callback(proxy.close)
            self.url = self.url.replace(f":{node.port}", f":{proxy.port}")
            if self.cluster:
                node.configure("cluster-announce-port", proxy.port)
        self.replicas = []
        stack.callback(lambda: [replica.kill() for replica in self.replicas])
        self.replicas.extend(map(self.start_replica, range(2)))

    def start_replica(self, number, *arguments):
        return Server(self._folder, f"{self.url}?client_name=replica-{number}", *arguments)

    def playing(self, addresses=None, player_count=6, lanes_per_seat=1):
        addresses = addresses or [replica.grpc for replica in self.replicas]
        return Ledger(addresses, player_count).playing(self.url, lanes_per_seat)

    def health(self):
        return {replica.request("GET", "/healthz")[0] for replica in self.replicas}

    def is_whole(self):
        return self.health() == {200} and all(r.metric("evenmatch_store_up") for r in self.replicas)

    def assert_unavailable(self):
        wait_for(lambda: self.health() == {503}, "health to fail")
        for replica in self.replicas:
            call = {"game": GAME, "species": SPECIES, "population": "p"}
            status, answer = replica.post("Spawn", call)
            assert (status, answer["code"]) == (503, "unavailable")


@pytest.fixture(scope="module")
def site_of(tmp_path_factory):
    """Each kind of site is started once, and tests leave it working."""
    sites = {}
    with ExitStack() as stack:

        def find(kind):
            if kind not in sites:
                sites[kind] = Site(kind, tmp_path_factory.mktemp(kind), stack)
            return sites[kind]

        yield find


@pytest.fixture
def site(request, site_of):
    site = site_of(request.param)
    wait_for(site.is_whole, "the site")
    yield site
    for proxy in site.proxies:
        proxy.mend()
    for replica in site.replicas:
        assert "hunter2" not in replica.log
        assert "Traceback" not in replica.log


@on_cluster
async def test_a_replica_is_killed(site):
    async with site.playing() as ledger:
        site.replicas[1].kill()
        port = f"--grpc-port={site.replicas[1].grpc.rpartition(':')[2]}"
        try:
            await ledger.progress(1)
        finally:
            site.replicas[1] = await asyncio.to_thread(site.start_replica, 1, port)
        answered = ledger.answers[1]
        await ledger.until(lambda: ledger.answers[1] > answered, "the new replica")


@on_both
@pytest.mark.parametrize(("end", "fsync"), [("stop", "everysec"), ("kill", "always")])
async def test_redis_restarts(site, end, fsync):
    for node in site.nodes:
        node.client.config_set("appendfsync", fsync)
    async with site.playing() as ledger:
        for node in site.nodes:
            await asyncio.to_thread(getattr(node, end))
        try:
            await asyncio.to_thread(site.assert_unavailable)
        finally:
            for node in site.nodes:
                await asyncio.to_thread(node.start)
        await ledger.until(lambda: asyncio.to_thread(site.is_whole), "health to return")


@on_both
async def test_redis_stalls(site):
    logged = [len(replica.log) for replica in site.replicas]
    async with site.playing() as ledger:
        with ExitStack() as stack:
            for node in site.nodes:
                stack.enter_context(node.stalled())
            await asyncio.to_thread(site.assert_unavailable)
        await ledger.until(lambda: asyncio.to_thread(site.is_whole), "health to return")
    for replica, start in zip(site.replicas, logged, strict=True):
        news = replica.log[start:]
        assert news.count("store is unavailable") == news.count("store is back") == len(site.nodes)


@on_both
async def test_redis_commits_and_its_replies_are_lost(site):
    draw = random.Random(1)
    async with site.playing() as ledger:
        for proxy in site.proxies:
            proxy.loses_reply_to = lambda request: b"EVAL" in request and draw.random() < 0.2
        await ledger.until(lambda: min(ledger.repeats.values()) >= 15, "lost replies")
        for proxy in site.proxies:
            proxy.mend()


@on_cluster
async def test_replicas_commit_and_their_replies_are_lost(site):
    draw = random.Random(1)
    with ExitStack() as stack:
        proxies = [Proxy(int(replica.grpc.rpartition(":")[2])) for replica in site.replicas]
        for proxy in proxies:
            stack.callback(proxy.close)
        async with site.playing([f"127.0.0.1:{proxy.port}" for proxy in proxies]) as ledger:
            for proxy in proxies:
                proxy.loses_reply_to = lambda request: draw.random() < 0.05
            await ledger.until(lambda: min(ledger.repeats.values()) >= 8, "lost replies")
            for proxy in proxies:
                proxy.mend()


@on_both
async def test_a_slow_replica_gets_its_turns_on_a_hot_population(site):
    """Its round trip to Redis is longer than the shortest turn."""
    async with site.playing(player_count=1, lanes_per_seat=8) as ledger:
        for proxy in site.proxies:
            proxy.delay_s = lambda greeting: 0.03 if b"replica-1" in greeting else 0
        before = ledger.answers.copy()

        def has_enough():
            answers = ledger.answers - before
            assert answers[0] < 50 * 80, f"the slow replica starves: {answers}"
            return answers[1] >= 80

        await ledger.until(has_enough, "the slow replica")
        for proxy in site.proxies:
            proxy.mend()


@on_cluster
async def test_slots_move(site):
    def move(key):
        slot, source = slot_of(key), site.cluster.node_of(key)
        target = site.nodes[site.nodes.index(source) - 1]
        site.cluster.begin_move(slot, source, target)
        yield
        site.cluster.move_keys(slot, source, target)
        yield
        site.cluster.end_move(slot, target)
        yield

    async with site.playing() as ledger:
        for owner in ("", *ledger.players[:2]):
            for _ in move(Key(GAME, owner, "", "")):
                await ledger.progress(2)
