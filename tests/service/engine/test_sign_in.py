"""Anonymous players."""

import asyncio

import pytest

from tests.support.games import FOREST_TEXT
from tests.support.replicas import ADMIN_KEY, RefusedError


async def open_to_the_public(start_replica, **options):
    replica = await start_replica(keys=[ADMIN_KEY], **options)
    return replica, (await replica.call("CreatePublicKey"))["public_key"]


async def test_an_identity_outlasts_its_token_its_replica_and_both_keys(
    start_replica, store_url, clock
):
    replica, public_key = await open_to_the_public(start_replica, url=store_url)
    first = await replica.call("SignIn", public_key)
    assert first["player"] != (await replica.call("SignIn", public_key))["player"]
    agents = await replica.spawn(first["player"], key=first["token"])
    await replica.call("DeletePublicKey", public_key=public_key)
    clock.now += 400 * 86400
    with pytest.raises(RefusedError, match="TOKEN_EXPIRED"):
        await replica.spawn(first["player"], key=first["token"])
    later = await start_replica(store_url, keys=["an-admin-key-from-next-year"])
    again = await later.call("SignIn", first["player_key"])
    assert again["player"] == first["player"]
    assert await later.report(agents, again["player"], key=again["token"]) == {"STATUS_RECORDED"}
    with pytest.raises(RefusedError, match="KEY_INVALID"):
        await later.call("SignIn", public_key)


async def test_keys_are_for_one_game_and_outlive_the_admin_key(start_replica):
    games = [FOREST_TEXT, FOREST_TEXT.replace('"forest"', '"meadow"')]
    _, public_key = await open_to_the_public(start_replica, games=games)
    replica = await start_replica(keys=["another-admin-key-altogether"])
    player_key = (await replica.call("SignIn", public_key))["player_key"]
    for game in ("meadow", "meadows"):
        with pytest.raises(RefusedError, match=r"^KEY_INVALID[^?]*$"):
            await replica.call("SignIn", public_key, game=game)
        with pytest.raises(RefusedError, match="PLAYER_KEY_UNKNOWN"):
            await replica.call("SignIn", player_key, game=game)


async def sign_in_many(replicas, public_key, count):
    calls = [replica.call("SignIn", public_key) for replica in replicas for _ in range(count)]
    answers = await asyncio.gather(*calls, return_exceptions=True)
    reasons = {str(answer).split(":")[0] for answer in answers if isinstance(answer, Exception)}
    return [answer for answer in answers if isinstance(answer, dict)], reasons


async def test_the_rate_and_the_total_hold_over_all_replicas(start_replica, store_url, clock):
    here, public_key = await open_to_the_public(start_replica, url=store_url, sign_ins=(2, 30))
    replicas = [here, await start_replica(store_url, keys=[ADMIN_KEY], sign_ins=(2, 30))]
    players, reasons = await sign_in_many(replicas, public_key, 25)
    assert (len(players), reasons) == (20, {"RATE_LIMITED"})
    clock.now += 3600
    more, reasons = await sign_in_many(replicas, public_key, 25)
    assert (len(more), reasons) == (10, {"TOO_MANY_PLAYERS"})
    assert await here.call("SignIn", players[0]["player_key"])
    for _ in range(2):
        await here.call("DeletePlayer", player=players[0]["player"])
    assert (await here.call("ListPublicKeys"))["anonymous_player_count"] == 29
    with pytest.raises(RefusedError, match="PLAYER_KEY_UNKNOWN"):
        await here.call("SignIn", players[0]["player_key"])
    assert await here.call("SignIn", public_key)


@pytest.mark.parametrize("error_s", [15, 59, 86400, 400 * 86400])
async def test_a_clock_that_was_once_wrong_does_not_stop_sign_ins(start_replica, clock, error_s):
    replica, public_key = await open_to_the_public(start_replica, sign_ins=(2, 30))
    await replica.call("SignIn", public_key)
    clock.now -= error_s
    assert await replica.call("SignIn", public_key)


async def test_a_build_with_a_public_key_also_runs_against_a_keyless_service(start_replica):
    replica = await start_replica()
    first = await replica.call("SignIn", "em_public_from_production")
    assert (await replica.call("SignIn", first["player_key"]))["player"] == first["player"]
    assert await replica.spawn(first["player"], key=first["token"])
