"""Deliberate deletions are not taken for a loss, and a restore does not undo them."""

import io

import pytest

from evenmatch_service.engine.admin import exporting
from evenmatch_service.engine.admin.comparing import why_not_to_replace
from evenmatch_service.store.contract import Scope
from tests.support.records import FORMAT_1
from tests.support.replicas import export, import_

FORMAT_2_EXPORT = FORMAT_1.with_name("format_2") / "forest.export"


def objection(old, new):
    return why_not_to_replace(io.BytesIO(old), io.BytesIO(new))


async def test_a_player_who_is_deleted_during_an_export_stops_no_later_one(start_replica):
    replica, old = await start_replica(), b""
    await replica.play("WON", "leaves")
    async for data in exporting.export_game(replica.store, "forest"):
        old += data
        if b"leaves" in data:
            await replica.call("DeletePlayer", player="leaves")
    assert b"leaves" in old
    assert objection(old, await export(replica)) == ""


async def test_deletions_that_format_2_never_counted_stop_no_export(start_replica, tmp_path):
    replica, old = await start_replica(games=()), FORMAT_2_EXPORT.read_bytes()
    await import_(replica, old)
    keys, _ = await replica.store.scan(Scope("forest", "p"), "", 100)
    assert await replica.store.delete(keys)
    assert objection(old, await export(replica)) == ""
    emptied = await start_replica(f"sqlite:///{tmp_path / 'emptied.db'}")
    assert "has lost data" in objection(old, await export(emptied))


async def test_a_restore_leaves_a_deleted_anonymous_player_deleted(start_replica):
    replica = await start_replica()
    signed_in = await replica.call("SignIn")
    await replica.play("WON", signed_in["player"])
    old = await export(replica)
    await replica.call("DeletePlayer", player=signed_in["player"])
    await import_(replica, old, restore=True)
    assert (await replica.store.scan(Scope("forest", signed_in["player"]), "", 100)).keys == []
    assert objection(old, await export(replica)) == ""


@pytest.mark.parametrize("store_url", ["memory", "sqlite"], indirect=True)
@pytest.mark.parametrize("played_in_the_gap", [False, True])
async def test_an_old_history_outlasts_the_next_play(start_replica, store_url, played_in_the_gap):
    replica = await start_replica(store_url)
    if played_in_the_gap:
        await replica.play("WON")
        await replica.engine.flush()
    await import_(replica, FORMAT_2_EXPORT.read_bytes(), restore=True)
    await replica.play("WON")
    await replica.engine.flush()
    assert len((await replica.call("GetPlayerInsight", player="p"))["encounters"]) == 7
