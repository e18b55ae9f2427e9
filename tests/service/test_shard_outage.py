"""The shard that holds what a game's players share is down, and other shards' players play on."""

from itertools import count

import pytest

from evenmatch_service.store.contract import NOBODY, Key
from tests.support.cluster import RedisCluster
from tests.support.games import FOREST_TEXT
from tests.support.processes import until
from tests.support.records import pings
from tests.support.replicas import RefusedError

pytestmark = pytest.mark.slow


async def test_players_on_other_shards_play_on_with_what_was_last_known(
    start_replica, redis_cluster
):
    replica = await start_replica(redis_cluster.url)
    for player in range(30):
        await replica.play("WON", f"veteran {player}", opponent_level=0.9)
    shared = redis_cluster.node_of(Key("forest", NOBODY, "knowledge", ""))

    def player_on(is_shared):
        names = (f"newcomer {n}" for n in count())
        node_of = redis_cluster.node_of
        return next(n for n in names if (node_of(Key("forest", n, "", "")) is shared) == is_shared)

    await replica.engine.records.drain()
    learned = (await replica.play("CANCELLED", "before"))["opponent_level"]
    with shared.stalled():
        assert (await replica.play("WON", player_on(False)))["opponent_level"] == learned
        assert await replica.spawn(player_on(False))
        with pytest.raises(RefusedError, match="STORE_UNAVAILABLE"):
            await replica.play("WON", player_on(True))
    redis_cluster.wait_until_up()


async def test_games_on_other_shards_can_be_switched_and_replicas_started(
    start_replica, redis_cluster
):
    def node(game):
        return redis_cluster.node_of(Key(game, NOBODY, "", ""))

    other = next(name for n in count() if node(name := f"game {n}") is not node("forest"))
    games = [FOREST_TEXT, FOREST_TEXT.replace("forest", other)]
    here = await start_replica(redis_cluster.url, games=games)
    with node(other).stalled():
        await here.call("SwitchGame", use_defaults=True)
        there = await start_replica(redis_cluster.url, games=games)
        assert all(each.engine.games.uses_defaults("forest") for each in (here, there))
    redis_cluster.wait_until_up()


async def test_no_lesson_is_dropped_when_the_shared_shard_fails_over(start_replica, tmp_path):
    with RedisCluster(tmp_path, "--cluster-node-timeout", "1000") as cluster:
        primary = cluster.node_of(Key("forest", NOBODY, "knowledge", ""))
        players = [str(n) for n in range(30)]
        players = [p for p in players if cluster.node_of(Key("forest", p, "", "")) is not primary]
        standby = cluster.add_replica(primary)
        replica = await start_replica(cluster.url)
        await until(lambda: standby.client.dbsize() == primary.client.dbsize(), "the copy")
        primary.kill()
        for player in players:
            await replica.play("WON", player)
        await until(lambda: pings(replica.store), "the failover")
        await replica.engine.records.drain()
        director = (await (await start_replica(cluster.url)).call("GetGameInsight"))["director"]
        assert director["learned_encounter_count"] == len(players)
