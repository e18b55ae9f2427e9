"""Contents that players' devices name: junk is bounded, makes way, and can go."""

import pytest

from evenmatch_service.engine.play import device_contents
from evenmatch_service.store.contract import Scope
from tests.support.records import listed
from tests.support.replicas import ADMIN_KEY

CAP = 2 * 8


@pytest.fixture
async def replica(start_replica, monkeypatch):
    monkeypatch.setattr(device_contents, "LIST_COUNT", 2)
    monkeypatch.setattr(device_contents, "LIST_SIZE", 8)
    monkeypatch.setattr(device_contents, "_CANDIDATE_COUNT", 4)
    return await start_replica(keys=[ADMIN_KEY])


async def device_plays(replica, player, *contents):
    token = await replica.token("player", player=player)
    for content in contents:
        await replica.play("WON", player, token, content=content)


async def learned(replica, kind="content"):
    await replica.engine.records.drain()
    return {key.name for key in await listed(replica.store, Scope("forest", kind=kind))}


async def test_junk_is_bounded_and_real_contents_outlast_it(replica):
    await replica.play("WON", content="from the back end")
    for n in range(20):
        await device_plays(replica, f"liar {n}", f"junk {n}a", f"junk {n}b")
    for n in range(8):
        await device_plays(replica, f"player {n}", "a new boss")
    await device_plays(replica, "liar", *(f"more junk {n}" for n in range(60)))
    names = await learned(replica)
    assert {"from the back end", "a new boss"} <= names
    assert CAP / 2 < len(names) <= CAP + 1


async def test_names_with_one_checksum_count_one_by_one(replica):
    """Each of the two words can stand for the other without changing a CRC-32."""
    words = ("plumless", "buckeroo")
    names = ["".join(words[n >> bit & 1] for bit in range(6)) for n in range(64)]
    await device_plays(replica, "liar", *names)
    assert len(await learned(replica)) <= CAP


async def test_anonymous_players_junk_is_bounded_too(replica):
    signed_in = await replica.call("SignIn")
    for n in range(40):
        await replica.play("WON", signed_in["player"], signed_in["token"], content=str(n))
    assert CAP / 2 < len(await learned(replica, "anonymous-content")) <= CAP


async def test_a_large_game_outgrows_the_lists_with_time(replica, clock):
    for n in range(40):
        clock.now += 1 / device_contents.GROWTH.per_s
        await device_plays(replica, "p", f"level {n}")
        assert len(await learned(replica)) == n + 1


async def test_retention_deletes_the_contents_that_nobody_plays(replica, clock):
    await device_plays(replica, "liar", "junk", "boss")
    clock.now += 20 * 86400
    await device_plays(replica, "p", "boss")
    assert await learned(replica) == {"junk", "boss"}
    clock.now += 20 * 86400
    await replica.engine.sweeper.sweep_if_due(30)
    assert await learned(replica) == {"boss"}
