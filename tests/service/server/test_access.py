"""Who may call what."""

import asyncio
import base64
import dataclasses
import json

import grpc
import jwt
import pytest
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc
from hypothesis import given
from hypothesis import strategies as st

from evenmatch_client.channel import key_metadata
from evenmatch_client.errors import reason_of
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.server.access.grants import Grant, Role
from evenmatch_service.server.access.keyring import Keyring
from tests.support.games import AWKWARD_IDS, FOREST_TEXT
from tests.support.replicas import ADMIN_KEY, METHODS, RefusedError, path_of

MEADOW_TEXT = FOREST_TEXT.replace('"forest"', '"meadow"')
PLAYING = {"Spawn", "Report", "GetPopulation", "BeginEncounter", "EndEncounter", "GetBrain"}
PLAYING |= {"SpawnWave", "CreateTicket", "Sync"}
READING = {"GetPopulation", "GetGame", "ListGames", "ListPopulations", "ListPlayers", "GetPlayer"}
READING |= {"GetCampaign"}
READING |= {"GetBrain", "GetGameInsight", "GetPlayerInsight", "GetPopulationInsight", "GetAgent"}
READING |= {"ListContents", "GetContent", "GetFallback", "GetReadout"}
DENIALS = {"KEY_REQUIRED", "KEY_INVALID", "NOT_ALLOWED"}
KEYRING = Keyring([ADMIN_KEY])


@pytest.fixture
async def keyed(start_replica):
    return await start_replica(keys=[ADMIN_KEY], games=[FOREST_TEXT, MEADOW_TEXT])


async def let_in(replica, key, game="forest", owner="p"):
    """The methods, of all in the descriptors, that do not deny the key. Both ports must agree."""
    allowed = set()
    for name, method in METHODS.items():
        fields = {"game": game, "player": owner, "population": owner, "role": "ROLE_PLAYER"}
        fields = {k: v for k, v in fields.items() if k in method.input_type.fields_by_name}
        body = GetMessageClass(method.input_type)(**fields).SerializeToString()
        stream = replica.channel.unary_stream(path_of(name))(body, metadata=key_metadata(key))
        try:
            reason = [_ async for _ in stream] and ""
        except grpc.RpcError as error:
            reason = reason_of(error) or pytest.fail(str(error))
        _, headers, _ = await replica.post(name, key, fields)
        assert (headers["evenmatch-reason"] in DENIALS) == (reason in DENIALS), name
        if reason not in DENIALS:
            allowed.add(name)
    return allowed


async def test_each_credential_opens_its_own_methods_and_no_others(keyed):
    assert {method.name for method in keyed.replica.methods} == set(METHODS)
    public_key = (await keyed.call("CreatePublicKey"))["public_key"]
    player_key = (await keyed.call("SignIn", public_key))["player_key"]
    assert await let_in(keyed, "") == await let_in(keyed, ADMIN_KEY[:-1]) == set()
    assert await let_in(keyed, public_key) == await let_in(keyed, player_key) == {"SignIn"}
    assert await let_in(keyed, await keyed.token("player", player="p")) == PLAYING
    assert await let_in(keyed, await keyed.token("game")) == PLAYING | {
        "CreateToken",
        "GetFallback",
    }
    assert await let_in(keyed, await keyed.token("reader", game="")) == READING
    assert await let_in(keyed, ADMIN_KEY) == set(METHODS)


async def test_a_token_keeps_to_its_game_and_player(keyed):
    player, game = await keyed.token("player", player="p"), await keyed.token("game")
    reader = await keyed.token("reader")
    for other in ("meadow", "", "Forest"):
        assert await let_in(keyed, player, other) == await let_in(keyed, game, other) == set()
        assert await let_in(keyed, reader, other) == {"ListGames"}
    for other in ("q", "", "p ", "P"):
        assert await let_in(keyed, player, owner=other) == {"GetBrain"}
    assert [each["game"] for each in (await keyed.call("ListGames", reader))["games"]] == ["forest"]


async def test_a_new_method_takes_the_admin_key(keyed):
    method = dataclasses.replace(keyed.replica.methods[0], name="GetSomethingNew")
    assert method.admit(f"Bearer {ADMIN_KEY}", "grpc").role is Role.ADMIN
    for role in ("game", "reader"):
        with pytest.raises(RefusalError, match="may not use"):
            method.admit(f"Bearer {await keyed.token(role)}", "grpc")


async def test_only_health_is_open_among_the_rest(keyed):
    async def metrics(key):
        return (await keyed.request("GET", "/metrics", authorization=f"Bearer {key}"))[0]

    assert (await keyed.request("GET", "/healthz"))[0] == 200
    checked = await health_pb2_grpc.HealthStub(keyed.channel).Check(health_pb2.HealthCheckRequest())
    assert checked.status == checked.SERVING
    keys = ["", await keyed.token("game"), await keyed.token("reader")]
    keys += [await keyed.token("reader", game=""), ADMIN_KEY]
    assert [await metrics(key) for key in keys] == [401, 403, 403, 200, 200]
    reflect = reflection_pb2_grpc.ServerReflectionStub(keyed.channel).ServerReflectionInfo
    listing = [reflection_pb2.ServerReflectionRequest(list_services="")]
    assert await reflect(listing).code() is grpc.StatusCode.UNAUTHENTICATED
    (answer,) = [each async for each in reflect(listing, metadata=key_metadata(keys[1]))]
    assert "evenmatch.v1.AdminService" in str(answer)


async def test_a_token_expires(keyed, clock):
    token = await keyed.token("player", player="p", lifetime_s=60)
    clock.now += 59
    assert await keyed.spawn(key=token)
    clock.now += 1
    with pytest.raises(RefusedError, match="TOKEN_EXPIRED"):
        await keyed.spawn(key=token)


async def test_a_game_token_mints_only_shorter_lived_player_tokens(keyed):
    game = await keyed.token("game", lifetime_s=100)
    minted = await keyed.call("CreateToken", game, role="ROLE_PLAYER", player="p")
    assert minted["lifetime_s"] == 100
    assert await keyed.spawn(key=minted["token"])
    for role in ("game", "reader"):
        with pytest.raises(RefusedError, match="NOT_ALLOWED"):
            await keyed.token(role, key=game)


@pytest.mark.parametrize(
    ("role", "fields", "complaint"),
    [
        ("unspecified", {}, "role must be"),
        ("game", {"game": ""}, "game is required"),
        ("game", {"game": "forrest"}, "Did you mean"),
        ("game", {"player": "p"}, "ROLE_PLAYER only"),
        ("player", {}, "player is required"),
        ("reader", {"lifetime_s": 0}, "lifetime_s"),
        ("reader", {"lifetime_s": "NaN"}, "lifetime_s"),
    ],
)
async def test_a_token_is_never_wider_than_was_meant(keyed, role, fields, complaint):
    with pytest.raises(RefusedError, match=complaint):
        await keyed.token(role, **fields)


async def test_with_no_key_no_token_is_minted(start_replica):
    with pytest.raises(RefusedError, match="NO_ADMIN_KEY"):
        await (await start_replica()).token("game")


async def test_the_admin_key_rotates_without_an_outage(keyed, start_replica):
    new_key = "a-newer-admin-key-than-that"
    old_token = await keyed.token("game")
    during = await start_replica(keys=[new_key, ADMIN_KEY])
    after = await start_replica(keys=[new_key])
    assert await during.spawn(key=old_token)
    assert await during.spawn(key=ADMIN_KEY)
    assert b"evenmatch_old_key_calls_total 2.0" in during.replica.metrics.page()
    assert await after.spawn(key=await during.token("game"))
    minted = [await during.token("player", key=k, player="p") for k in (old_token, ADMIN_KEY)]
    assert await during.spawn(key=minted[0])
    for key in (old_token, ADMIN_KEY, *minted):
        with pytest.raises(RefusedError, match="KEY_INVALID"):
            await after.spawn(key=key)


@pytest.mark.parametrize("key", ["short", "with a space in the middle", "ünïcödé-ünïcödé-ünïcödé"])
def test_an_unfit_admin_key_is_refused_without_being_shown(key):
    with pytest.raises(ValueError, match="16 to") as caught:
        Keyring([key])
    assert key not in str(caught.value)


@pytest.mark.parametrize("player", AWKWARD_IDS)
def test_a_token_holds_any_id(player):
    grant = Grant(Role.PLAYER, "forest", player)
    assert KEYRING.authenticate(f"bearer  {KEYRING.mint(grant)} ") == grant


def test_an_altered_or_unsigned_token_is_refused():
    header, _, signature = KEYRING.mint(Grant(Role.PLAYER, "forest", "p")).split(".")
    claims = {"v": 1, "role": "admin", "game": "", "sub": ""}
    body = base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=")
    for token in (f"{header}.{body}.{signature}", jwt.encode(claims, None, "none")):
        with pytest.raises(RefusalError) as caught:
            KEYRING.authenticate(f"Bearer {token}")
        assert caught.value.reason is Reason.KEY_INVALID


@given(st.text() | st.from_regex(r"e[yW][\w-]{0,40}\.[\w-]{0,9}\.[\w-]{0,9}", fullmatch=True))
def test_any_other_credential_is_refused(text):
    for header in (text, f"Bearer {text}", f"Basic {ADMIN_KEY}"):
        with pytest.raises(RefusalError) as caught:
            KEYRING.authenticate(header)
        assert caught.value.reason in (Reason.KEY_REQUIRED, Reason.KEY_INVALID)


SITE = "https://play.example.com"


@pytest.mark.parametrize("keys", [[], [ADMIN_KEY]])
async def test_only_listed_sites_pass_a_preflight(start_replica, keys):
    replica = await start_replica(keys=keys, origins=["HTTPS://Play.example.com:443/"])

    def preflight(origin):
        headers = {"origin": origin, "access_control_request_method": "POST"}
        return replica.request("OPTIONS", path_of("Spawn"), **headers)

    status, headers, _ = await preflight(SITE)
    assert (status, headers["access-control-allow-origin"]) == (200, SITE)
    assert "authorization" in headers["access-control-allow-headers"]
    for origin in (f"{SITE}.evil.example", "http://play.example.com", "null"):
        status, headers, _ = await preflight(origin)
        assert (status, headers["access-control-allow-origin"]) == (403, None)
    # A page must be able to read why it was refused.
    status, headers, _ = await replica.post("Spawn", origin=SITE)
    assert (status, headers["access-control-allow-origin"]) == (401 if keys else 400, SITE)
    assert "evenmatch-reason" in headers["access-control-expose-headers"]


async def test_with_a_key_any_host_name_is_served(keyed):
    status, _, _ = await keyed.post("ListGames", ADMIN_KEY, host="games.example.com")
    assert status == 200


async def test_no_refusal_repeats_a_credential(keyed):
    wrong = "em_public_" + "0" * 32
    answers = await asyncio.gather(
        *(
            keyed.post(name, key, {"game": "forest"})
            for name in METHODS
            for key in (wrong, "s3cret")
        )
    )
    assert not any(b"s3cret" in body or wrong.encode() in body for _, _, body in answers)
