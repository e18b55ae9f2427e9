"""A level sheet is stored, edited, exported and shown with its game."""

import base64
import gzip

import pytest

from evenmatch_service.engine.limits import MAX_MESSAGE_BYTES
from evenmatch_service.game.parsing import MAX_JSON_BYTES
from tests.support.games import FOREST_TEXT
from tests.support.replicas import RefusedError, export, import_

TEXT = f'contents = "levels.csv"\n{FOREST_TEXT}'
HEADER = "content,target_win_rate,wolf_count_easy,wolf_count_hard,notes\n"
SMALL = f"{HEADER}boss,0.3,20,40,\n"


def named(packed):
    return {"name": "levels.csv", "gzip": base64.b64encode(packed).decode()}


async def put(replica, sheet, encoding="utf-8"):
    return await replica.call(
        "PutGame", text=TEXT, files=[named(gzip.compress(sheet.encode(encoding)))]
    )


async def target_of(replica, content):
    return (await replica.call("GetContent", content=content))["summary"].get("target_win_rate")


async def test_a_full_sheet_outlives_an_edit_and_an_export(start_replica):
    replica = await start_replica()
    sheet = HEADER + "".join(f"Level {n},0.25,{n},{n + 9},{'é' * 50}\n" for n in range(10_000))
    assert len(sheet.encode()) > MAX_MESSAGE_BYTES
    await put(replica, sheet, "utf-16")
    await replica.call("PutGame", text=TEXT.replace("= 0.7", "= 0.6"))
    other = await start_replica(url="memory://", games=())
    assert (await import_(other, await export(replica))).is_served
    assert (await other.call("GetGame"))["files"][0]["text"] == sheet
    assert await target_of(other, "Level 9999") == 0.25


async def test_an_edit_of_the_sheet_alone_is_a_revision_and_says_what_it_drops(start_replica):
    replica = await start_replica()
    await put(replica, f"{SMALL}cave,0.8,,,\n")
    edited = await put(replica, SMALL.replace("0.3", "0.4"))
    assert edited["summary"]["revision"] == 3
    assert edited["warnings"] == [
        '1 of the contents will play with the game\'s own target and knobs: "cave".'
    ]
    assert await target_of(replica, "boss") == 0.4
    assert "boss,0.3" in (await replica.call("GetGame", revision=2))["files"][0]["text"]
    await replica.play("WON", content="cave")
    await replica.engine.flush()
    assert await target_of(replica, "cave") is None


async def test_an_edit_that_the_stored_sheet_no_longer_fits_is_refused(start_replica):
    replica = await start_replica()
    await put(replica, SMALL)
    (mistake,) = (await replica.call("CheckGame", text=TEXT.replace("wolf_count", "x")))["mistakes"]
    assert mistake["line"] == 1
    assert 'row 1, column C ("wolf_count_easy"): unknown column' in mistake["message"]


async def test_a_bad_gzip_is_refused_and_changes_nothing(start_replica):
    replica, whole = await start_replica(), gzip.compress(SMALL.encode())
    half = named(gzip.compress(bytes(MAX_JSON_BYTES // 2 + 1)))
    for files, says in (
        ([named(b"plain")], r"FIELD_INVALID: files\[0\].gzip must be a whole"),
        ([named(whole[:-9])], r"FIELD_INVALID: files\[0\].gzip must be a whole"),
        ([named(whole[:10] + b"\xff" * 30)], r"FIELD_INVALID: files\[0\].gzip must be a whole"),
        ([named(whole) | {"text": SMALL}], "must not be given beside text"),
        ([half, half], r"LIMIT_EXCEEDED: files\[1\].gzip"),
    ):
        with pytest.raises(RefusedError, match=says):
            await replica.call("PutGame", text=TEXT, files=files)
    assert (await replica.call("GetGame"))["summary"]["revision"] == 1
