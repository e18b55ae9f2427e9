"""What is particular to Redis Cluster."""

import asyncio

import pytest

from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.store.committer import Committer
from evenmatch_service.store.contract import DAMAGED, BadCursorError, Scope, StoreUnavailableError
from evenmatch_service.store.redis.keys import redis_key
from evenmatch_service.store.urls import open_store
from tests.support.cluster import RedisCluster, slot_of, tls_options
from tests.support.processes import free_port, until
from tests.support.records import KEY, append, fill, listed, pings

pytestmark = pytest.mark.slow

KEYS = [KEY._replace(owner=str(n)) for n in range(30)]


@pytest.fixture
def store_url(redis_cluster):
    return redis_cluster.url


async def test_one_live_seed_finds_every_node(redis_cluster):
    seed = redis_cluster.nodes[1]
    store = open_store(f"redis+cluster://{seed.login}[::1]:{free_port()},127.0.0.1:{seed.port}")
    await fill(store, KEYS)
    assert all(node.client.dbsize() for node in redis_cluster.nodes)
    await store.close()


async def test_tls_reaches_the_nodes_that_a_seed_names(tmp_path):
    certificate, options = tls_options(tmp_path)
    with RedisCluster(tmp_path, *options, tls=True) as cluster:
        seed = cluster.nodes[0]
        url = f"rediss+cluster://{seed.login}127.0.0.1:{seed.tls_port}"
        trusting, wary = open_store(f"{url}?ssl_ca_certs={certificate}"), open_store(url)
        await until(lambda: pings(trusting), "the cluster")
        await fill(trusting, KEYS)
        with pytest.raises(StoreUnavailableError, match="certificate verify failed"):
            await wary.ping()
        await asyncio.gather(trusting.close(), wary.close())


async def test_the_wrong_kind_of_url_is_explained(redis_cluster, redis_server):
    for url, says in [
        (redis_cluster.nodes[0].url, r"use redis\+cluster://"),
        (redis_server.url.replace("redis", "redis+cluster"), "cluster support disabled"),
    ]:
        store = open_store(url)
        with pytest.raises(StoreUnavailableError, match=says):
            await store.ping()
        await store.close()


async def test_a_key_of_the_wrong_type_is_damaged(store, redis_cluster):
    redis_cluster.node_of(KEY).client.lpush(redis_key(KEY), "x")
    assert await store.load([KEY, *KEYS]) == [DAMAGED, *[None] * len(KEYS)]
    assert await listed(store, Scope("game")) == [KEY]
    assert await store.delete([KEY]) == 1


async def test_commits_go_on_at_every_stage_of_a_slot_move(store, redis_cluster):
    committer, slot, source = Committer(store), slot_of(KEY), redis_cluster.node_of(KEY)
    target = next(node for node in redis_cluster.nodes if node is not source)
    born_meanwhile = KEY._replace(name="crow")
    await fill(store, KEYS)
    assert await append(committer, 0) == 1
    cursor = (await store.scan(Scope("game"), "", 1)).cursor

    redis_cluster.begin_move(slot, source, target)
    try:
        assert await append(committer, 0) == 2
        assert await append(committer, 0, born_meanwhile) == 1
        with pytest.raises(StoreUnavailableError, match="being moved"):
            await store.scan(Scope("game", KEY.owner), "", 10)
        redis_cluster.move_keys(slot, source, target)
        assert await append(committer, 0) == 3
    finally:
        redis_cluster.move_keys(slot, source, target)
        redis_cluster.end_move(slot, target)

    assert await append(committer, 0) == 4
    assert store.shard_of(KEY).endswith(f":{target.port}")
    assert await listed(store, Scope("game", KEY.owner)) == [born_meanwhile, KEY]
    with pytest.raises(BadCursorError):
        await store.scan(Scope("game"), cursor, 1)


async def test_a_stalled_shard_holds_up_no_other(store, redis_cluster):
    assert await store.ping() is True
    committer, node = Committer(store), redis_cluster.node_of(KEY)
    healthy = [key for key in KEYS if redis_cluster.node_of(key) is not node]
    with node.stalled():
        stuck = append(committer, 0)
        assert set(await asyncio.gather(*(append(committer, 0, key) for key in healthy))) == {1}
        assert not stuck.done()
        with pytest.raises(RefusalError) as caught:
            await stuck
        assert caught.value.reason is Reason.STORE_UNAVAILABLE
        assert await store.ping() is False
        assert set(await asyncio.gather(*(append(committer, 0, key) for key in healthy))) == {2}
        assert await listed(store, Scope("game", healthy[0].owner)) == healthy[:1]
        with pytest.raises(StoreUnavailableError):
            await listed(store, Scope("game"))
    await until(lambda: pings(store), "the shard")
    assert await append(committer, 0) == 1


async def test_a_replica_that_takes_over_is_found(tmp_path):
    with RedisCluster(tmp_path, "--cluster-node-timeout", "1000") as cluster:
        primary = cluster.node_of(KEY)
        replica = cluster.add_replica(primary)
        # Its only seed is the node that dies.
        store = open_store(primary.url.replace("redis", "redis+cluster"))
        committer = Committer(store)
        await until(lambda: pings(store), "the cluster")
        assert await append(committer, 0) == 1
        await until(lambda: replica.client.keys("*wolf"), "the copy")
        primary.kill()
        await until(lambda: pings(store), "the failover")
        assert await append(committer, 0) == 2
        assert store.shard_of(KEY).endswith(f":{replica.port}")
        await store.close()
