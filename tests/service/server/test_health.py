import asyncio
from types import SimpleNamespace

from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from prometheus_client import Gauge

from evenmatch_service.server.health import Health
from evenmatch_service.store.urls import open_store


def health_of(store):
    gauge = Gauge("up", "", registry=None)
    health = Health(store, ["service"], SimpleNamespace(store_up=gauge))
    return health, lambda: gauge.collect()[0].samples[0].value


async def grpc_status(health):
    return (await health.servicer.Check(HealthCheckRequest(service="service"), None)).status


async def test_a_crowd_of_checks_shares_one_ping_that_none_can_cancel(redis_server):
    store = open_store(redis_server.url)
    health, _ = health_of(store)

    def write_count():
        return redis_server.client.info("commandstats")["cmdstat_set"]["calls"]

    assert await health.check()
    writes_in_ping = write_count()
    impatient, *crowd = (asyncio.create_task(health.check()) for _ in range(500))
    await asyncio.sleep(0)
    impatient.cancel()
    assert all(await asyncio.gather(*crowd))
    assert write_count() == 2 * writes_in_ping
    await store.close()


async def test_once_drained_it_never_serves_again(store):
    health, _ = health_of(store)
    assert await health.check()
    assert await grpc_status(health) == HealthCheckResponse.SERVING
    under_way = asyncio.create_task(health.check())
    await asyncio.sleep(0)
    await health.drain()
    assert (await under_way, await health.check()) == (False, False)
    assert await grpc_status(health) == HealthCheckResponse.NOT_SERVING


async def test_with_one_shard_down_it_serves_and_the_metric_falls(redis_cluster):
    store = open_store(redis_cluster.url)
    health, store_up = health_of(store)
    assert (await health.check(), store_up()) == (True, 1)
    try:
        for node, is_serving in zip(redis_cluster.nodes, (True, True, False), strict=True):
            node.client.config_set("maxmemory", 1)
            assert (await health.check(), store_up()) == (is_serving, 0)
    finally:
        for node in redis_cluster.nodes:
            node.client.config_set("maxmemory", 0)
    assert (await health.check(), store_up()) == (True, 1)
    await store.close()
