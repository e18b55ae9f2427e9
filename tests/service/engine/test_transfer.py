"""Export and import."""

import asyncio
import io
import struct

import grpc
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenmatch_client.errors import reason_of
from evenmatch_service.records.export_file import MAGIC, BadExportError, ExportReader, ExportWriter
from evenmatch_service.store.contract import Key, Scope, StoreUnavailableError, walk
from tests.support.games import AWKWARD_IDS, FOREST_TEXT, aiming_at
from tests.support.processes import until
from tests.support.records import damage
from tests.support.replicas import ADMIN_KEY, RefusedError, export, import_, target_of


async def contents(replica, game="forest"):
    await replica.engine.flush()
    keys = [key async for page in walk(replica.store, Scope(game)) for key in page]
    return {key: s.data for key, s in zip(keys, await replica.store.load(keys), strict=True)}


def played_part(records):
    return {key: data for key, data in records.items() if key.kind not in ("settings", "source")}


@pytest.fixture
async def played(start_replica):
    replica = await start_replica(games=[FOREST_TEXT, FOREST_TEXT.replace('"forest"', '"other"')])
    await replica.call("PutGame", text=aiming_at(0.6))
    await replica.evolve()
    await replica.call("Spawn", game="other", species="crow", population="p")
    for owner in [*AWKWARD_IDS, *map(str, range(140))]:
        await replica.play("WON", owner, content="den")
    await damage(replica.store, Key("forest", "*", "player", ""))
    return replica


async def test_a_game_moves_whole_from_sqlite_to_redis(played, start_replica, redis_server):
    public_key = (await played.call("CreatePublicKey"))["public_key"]
    signed_in, in_play = await played.call("SignIn", public_key), await played.spawn()
    state = await contents(played)
    target = await start_replica(redis_server.url)
    answer = await import_(target, await export(played))
    assert (answer.game, answer.record_count) == ("forest", len(state))
    assert played_part(await contents(target)) == played_part(state)
    assert await contents(target, "other") == {}
    assert target_of(target) == target_of(await start_replica(redis_server.url)) == 0.6
    assert await target.report(in_play) == {"STATUS_RECORDED"}
    assert (await target.call("SignIn", signed_in["player_key"]))["player"] == signed_in["player"]


async def test_players_are_replaced_only_when_that_is_asked_for(played):
    state, data = await contents(played), await export(played)
    await played.play("WON", "since the export")
    await played.call("PutGame", text=aiming_at(0.5))
    later = await contents(played)
    assert "GAME_NOT_EMPTY" in await import_(played, data)
    assert await contents(played) == later
    await import_(played, data, replace=True)
    assert (played_part(await contents(played)), target_of(played)) == (played_part(state), 0.6)
    assert (await played.call("GetGame", revision=3))["text"] == aiming_at(0.5)


async def test_restoring_an_export_retires_the_stats_of_later_builds(start_replica):
    replica = await start_replica()
    data = await export(replica)
    for stat in ("pecks", "caws"):
        text = FOREST_TEXT.replace("crow.fitness]\nscore", f"crow.fitness]\n{stat}")
        await replica.call("PutGame", text=text)
    (warning,) = (await import_(replica, data, replace=True)).warnings
    assert 'Stat "caws" of "crow" is retired' in warning
    for stat in ("score", "pecks", "caws"):
        assert await replica.report(await replica.spawn(), stat=stat) == {"STATUS_RECORDED"}


async def test_no_restart_undoes_an_import_and_no_import_undoes_the_off_switch(
    start_replica, tmp_path
):
    data = await export(await start_replica(games=[aiming_at(0.6)]))
    url = f"sqlite:///{tmp_path / 'target.db'}"
    target = await start_replica(url)
    await target.call("SwitchGame", use_defaults=True)
    await import_(target, data)
    restarted = await start_replica(url)
    assert (target_of(restarted), restarted.engine.games.uses_defaults("forest")) == (0.6, True)


async def test_an_import_goes_on_when_its_caller_goes(played, monkeypatch):
    state, data = await contents(played), await export(played)
    deleted, resume, delete = asyncio.Event(), asyncio.Event(), played.store.delete

    async def held(keys):
        count = await delete(keys)
        deleted.set()
        await resume.wait()
        return count

    monkeypatch.setattr(played.store, "delete", held)
    call = asyncio.ensure_future(import_(played, data, replace=True))
    await deleted.wait()
    call.cancel()
    await until(
        lambda: b'code="cancelled",game="",method="Import' in played.replica.metrics.page(), "it"
    )
    resume.set()
    await played.engine.importing.drain()
    assert played_part(await contents(played)) == played_part(state)


async def test_an_import_that_stops_part_way_costs_no_key_and_no_backup(
    played, start_replica, monkeypatch
):
    signed_in = await played.call("SignIn")
    data, delete = await export(played), played.store.delete

    async def fails_after_deleting(keys):
        await delete(keys)
        if any(key.kind == "identity" for key in keys):
            raise StoreUnavailableError

    with monkeypatch.context() as outage:
        outage.setattr(played.store, "delete", fails_after_deleting)
        assert "run it again with replace" in await import_(played, data, replace=True)
    keyed = await start_replica(keys=[ADMIN_KEY])
    assert (await keyed.call("SignIn", signed_in["player_key"]))["player"] == signed_in["player"]
    with pytest.raises(RefusedError, match="STORE_LOST_DATA"):
        await keyed.call("SignIn", "em_player_" + "0" * 40)
    with pytest.raises(grpc.RpcError, match="has not ended"):
        await export(played)
    await import_(played, data, replace=True)
    assert await keyed.call("SignIn", signed_in["player_key"])
    assert await export(played)


async def test_damaged_settings_are_not_exported_as_if_all_were_well(start_replica):
    replica = await start_replica()
    await damage(replica.store, Key("forest", "", "settings", ""))
    with pytest.raises(grpc.RpcError) as caught:
        await export(replica)
    assert reason_of(caught.value) == "RECORD_UNREADABLE"


async def test_a_cut_off_or_newer_file_changes_nothing(played):
    data = await export(played)
    await played.play("WON", "since the export")
    state, rest = await contents(played), data[len(MAGIC) + 4 :]
    for bad, complaint in (
        (b"", "is cut off"),
        (data[: len(data) // 2], "is cut off"),
        (data[:-1], "is cut off"),
        (data + data, "is damaged"),
        (MAGIC + struct.pack("<HH", 2, 1) + rest, "is from a newer release"),
        (MAGIC + struct.pack("<HH", 1, 200) + rest, "is from a newer release"),
        (FOREST_TEXT.encode(), "is not an Evenmatch export"),
    ):
        assert f"EXPORT_INVALID: the file {complaint}" in await import_(played, bad, replace=True)
    assert await contents(played) == state


async def test_an_unknown_game_exports_nothing(start_replica):
    with pytest.raises(grpc.RpcError) as caught:
        await export(await start_replica(), "forrest")
    assert reason_of(caught.value) == "GAME_NOT_FOUND"


_WRITER = ExportWriter()
SMALL = _WRITER.begin("g") + _WRITER.record(Key("g", "o", "k", "n"), b"data") + _WRITER.end()


@given(st.integers(1, 255))
def test_any_cut_or_changed_byte_is_noticed(flip):
    assert list(ExportReader(io.BytesIO(SMALL)).records()) == [(Key("g", "o", "k", "n"), b"data")]
    for position in range(len(SMALL)):
        changed = bytearray(SMALL)
        changed[position] ^= flip
        for bad in (changed, SMALL[:position]):
            with pytest.raises(BadExportError):
                list(ExportReader(io.BytesIO(bad)).records())
