"""The campaign's counts are what was played."""

import asyncio

import pytest

from evenmatch_service.director.config import DAY_S
from evenmatch_service.director.content import Rating
from evenmatch_service.director.progress import content_id
from evenmatch_service.engine.admin import contents
from evenmatch_service.engine.campaign import recorder
from evenmatch_service.engine.campaign.counts import Try, day_of
from evenmatch_service.engine.campaign.recorder import bucket_key
from evenmatch_service.records.campaign import BUCKET_COUNT, Row
from evenmatch_service.records.registry import CAMPAIGN
from tests.support.campaigns import campaign_of
from tests.support.devices import Device
from tests.support.games import FOREST_TEXT
from tests.support.records import damage
from tests.support.replicas import RefusedError


async def play(replica, player, results_by_content):
    for content, results in results_by_content.items():
        for result in results:
            await replica.play({"W": "WON", "L": "LOST"}[result], player, content=content)


async def campaign(*replicas, **fields):
    for each in replicas:
        await each.engine.flush()
    return await replicas[0].call("GetCampaign", **fields)


def names(answer):
    return [each["summary"]["content"] for each in answer["contents"]]


def figure(answer, name):
    return [each["summary"]["play"].get(name) for each in answer["contents"]]


def flags(answer):
    return {
        each["summary"]["content"]: [flag.removeprefix("CONTENT_FLAG_") for flag in each["flags"]]
        for each in answer["contents"]
    }


@pytest.mark.parametrize("store_url", ["sqlite", "redis"], indirect=True)
async def test_two_replicas_count_a_campaign_in_playing_order(start_replica, store_url, clock):
    here, there = [await start_replica(store_url) for _ in range(2)]
    await play(here, "ann", {"zoo": "W", "moat": "LLLLW"})
    await play(there, "ann", {"attic": "LW"})
    await play(there, "bo", {"zoo": "LW", "moat": "LL"})
    await play(here, "cy", {"zoo": "WW", "moat": "W", "attic": "W"})
    answer = await campaign(there, here)  # That ann went on is stored before that she came.
    assert names(answer) == ["zoo", "moat", "attic"]
    first_tries = [each["summary"]["first_tries"]["win_rate"] for each in answer["contents"]]
    assert first_tries == pytest.approx([2 / 3, 1 / 3, 1 / 2])
    assert figure(answer, "first_try_target") == pytest.approx([0.7] * 3)
    assert figure(answer, "tries_to_win") == pytest.approx([4 / 3, 8 / 2, 3 / 2])
    assert figure(answer, "helped_count") == [0, 2, 0]
    assert figure(answer, "reached_count") == [3, 3, 2]
    assert figure(answer, "last_seen_count") == [0, 1, 2]
    assert figure(answer, "left_count") == [0, 0, 0]
    assert names(await campaign(here, order="CONTENT_ORDER_TRIES_TO_WIN"))[0] == "moat"

    clock.now += 8 * DAY_S
    await play(here, "cy", {"zoo": "W"})
    answer = await campaign(here)
    assert figure(answer, "last_seen_count") == [1, 1, 1]
    assert figure(answer, "left_count") == [0, 1, 1]


async def test_a_deleted_or_reset_player_is_no_longer_last_seen_anywhere(start_replica, clock):
    here, there = await start_replica(), await start_replica()
    for player in ("ann", "bo", "cy"):
        await play(there, player, {"moat": "L"})
    await asyncio.gather(*(each.call("DeletePlayer", player="ann") for each in (here, there)))
    assert figure(await campaign(here, there), "last_seen_count") == [2]
    clock.now += 20 * DAY_S
    await play(here, "di", {"moat": "L"})
    await here.call("ResetPlayer", player="bo")
    answer = await campaign(here)
    assert (figure(answer, "last_seen_count"), figure(answer, "left_count")) == ([2], [1])
    assert answer["whole"]["tries"]["count"] == 4


async def test_retention_keeps_who_left_and_drops_idle_contents(start_replica, clock):
    replica = await start_replica()
    await play(replica, "ann", {"old": "W", "moat": "L"})
    await replica.engine.flush()
    clock.now += 40 * DAY_S
    await play(replica, "bo", {"moat": "L"})
    await replica.engine.flush()
    assert await replica.engine.sweeper.sweep_if_due(30)
    await replica.call("DeletePlayer", player="ann")
    answer = await campaign(replica)
    assert (names(answer), figure(answer, "left_count")) == (["moat"], [1])
    assert figure(answer, "last_seen_count") == [2]


async def test_a_reset_content_keeps_its_place_and_counts_afresh(start_replica, clock, monkeypatch):
    monkeypatch.setattr(contents, "HAND_OVER_S", 0)
    monkeypatch.setattr(contents, "FRESH_S", 0)
    here, there = await start_replica(), await start_replica()
    for player in "abcdef":
        await play(here, player, {"zoo": "W", "moat": "L", "attic": "L"})
    await play(here, "ann", {"zoo": "W", "moat": "L"})
    await here.engine.flush()
    await play(there, "late", {"moat": "L"})
    clock.now += 5
    await here.call("ResetContent", content="moat")
    await play(here, "ann", {"attic": "L"})
    await play(here, "bo", {"zoo": "W", "moat": "W"})
    answer = await campaign(here, there)
    assert names(answer) == ["zoo", "moat", "attic"]
    assert answer["contents"][1]["summary"]["tries"] == {"count": 1, "win_rate": 1}
    assert figure(answer, "last_seen_count") == [0, 1, 7]


async def test_a_partys_try_counts_once_and_each_member_was_there(start_replica):
    replica = await start_replica()
    await replica.play("WON", "ann", content="den", teammates=["bo", "cy"])
    whole = (await campaign(replica))["whole"]
    assert (whole["tries"]["count"], whole["play"]["party_count"]) == (1, 1)
    assert (whole["play"]["reached_count"], whole["play"]["last_seen_count"]) == (3, 3)


async def test_offline_play_is_counted_and_told_apart(start_replica, clock):
    replica = await start_replica()
    device = Device(replica, clock)
    for age_s in (3 * DAY_S, 2 * DAY_S, 60):
        device.play("LOST", brief={"content": "den"}, age_s=age_s)
    await device.sync()
    play = (await campaign(replica))["whole"]["play"]
    assert (play["late_count"], play["last_seen_count"]) == (2, 1)
    (period,) = (await replica.call("GetGameInsight"))["director"]["periods"]
    assert period["late_share"] == pytest.approx(2 / 3)


async def test_an_arm_that_plays_as_authored_is_counted_apart(start_replica):
    arms = "control = { share = 0.5, adapt = false }\nusual = { share = 0.5 }"
    text = f'{FOREST_TEXT}\n[experiment]\nname = "launch"\n[experiment.arms]\n{arms}'
    replica = await start_replica(games=[text])
    dealt = [(await replica.play("WON", str(n), content="den"))["arm"] for n in range(12)]
    whole = (await campaign(replica))["whole"]
    assert whole["tries"]["count"] == whole["play"]["last_seen_count"] == dealt.count("usual") > 0
    assert whole["play"]["authored_tries"]["count"] == dealt.count("control") > 0


async def test_ten_thousand_contents_are_ordered_searched_and_paged(start_replica, clock):
    replica, levels = await start_replica(), [f"Level {n}" for n in range(1, 10_001)]
    rows = [
        Row(name, int(clock.now), tries=(1, 1.0), follows=(content_id(before), 1))
        for before, name in zip(["", *levels], levels, strict=False)
    ]
    await replica.store.commit(campaign_of("forest", rows))
    answer = await campaign(replica, page_size=3, skip=9998)
    assert (names(answer), answer["contents"][0]["place"]) == (levels[-2:], 9999)
    assert [each["tries"]["count"] for each in answer["stretches"]] == [50] * 200
    answer = await campaign(replica, search="lEVEL 999", page_size=2)
    assert (names(answer), answer["found_count"]) == (["Level 999", "Level 9990"], 11)
    assert names(await campaign(replica, content="Level 1")) == ["Level 1"]
    await damage(replica.store, bucket_key("forest", "Level 1"))
    assert (await campaign(replica))["unreadable_share"] == 0
    clock.now += 5
    answer = await campaign(replica, content="Level 1")
    assert (names(answer), answer["unreadable_share"]) == ([], 1 / BUCKET_COUNT)


async def test_flags_need_evidence_and_a_change_is_flagged_for_a_week(start_replica, clock):
    replica = await start_replica(games=[f"{FOREST_TEXT}\n[contents.wall]\ntarget_win_rate = 0.3"])
    now, today = int(clock.now), day_of(clock.now)

    def played(name, scores, difficulties=(0.0,), target=0.7, **more):
        row = Row(reached=100, **more)
        for difficulty in difficulties:
            for number, score in enumerate(scores):
                facts = now, name, 1 << number % 16, score, target, Rating(difficulty, 20.0)
                Try(*facts, True, True, False, False, False, True).add_to(row, today)
        return row

    rows = [
        played("broken", [0] * 30),
        played("young", [0] * 29, last_days={today - 8: 9}),
        played("tutorial", [1] * 30),
        played("patched", [1, 1, 0] * 50, [0.0, 2.0]),
        played("steady", [1, 1, 0] * 50, [0.0, 0.5], follows=(content_id("swamp"), 1)),
        played("boss", [1, 0, 0, 0, 0] * 10),
        played("wall", [1, 1, 0] * 20, target=0.3),
        played("swamp", [1, 1, 0] * 10, last_days={today - 8: 40}),
        played("finale", [1, 1, 0] * 10, last_days={today - 8: 60}),
    ]
    await replica.store.commit(campaign_of("forest", rows))
    assert list(flags(await campaign(replica, order="CONTENT_ORDER_FLAGGED")).items()) == [
        ("broken", ["UNWINNABLE"]),
        ("patched", ["GOT_HARDER"]),
        ("boss", ["STUCK"]),
        ("swamp", ["LEAVING"]),
        ("wall", ["ABOVE_TARGET"]),
        ("tutorial", ["UNLOSABLE"]),
    ]
    clock.now += 7 * DAY_S
    assert flags(await campaign(replica))["patched"] == []


async def test_a_flush_writes_the_buckets_that_have_waited_longest(start_replica, monkeypatch):
    monkeypatch.setattr(recorder, "_FLUSH_INTERVAL_S", 3600)
    replica, maps = await start_replica(), ["zoo", "moat", "attic"]
    for count in (1, 2, 3):
        for name in maps:
            await replica.play("WON", name, content=name)
        replica.engine.insight._campaign.flush(bucket_count=1)
        await replica.engine.records.drain()
        assert set(names(await replica.call("GetCampaign"))) == set(maps[:count])


async def test_one_players_made_up_contents_make_way_for_real_ones(start_replica, monkeypatch):
    monkeypatch.setattr(recorder, "BUCKET_SIZE", 2)
    replica, key = await start_replica(), bucket_key("forest", "den")
    junk = [name for name in map(str, range(6000)) if bucket_key("forest", name) == key][:5]
    for player in "abcdef":
        await play(replica, player, {"den": "W"})
    await play(replica, "liar", dict.fromkeys(junk, "W"))
    assert names(await campaign(replica))[0] == "den"
    assert len(CAMPAIGN.read(*await replica.store.load([key])).rows) == 2


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"skip": -1}, "FIELD_INVALID: skip"),
        ({"order": 99}, "FIELD_INVALID: order"),
        ({"page_size": 1001}, "LIMIT_EXCEEDED: page_size"),
        ({"search": "x" * 257}, "LIMIT_EXCEEDED: search"),
    ],
)
async def test_a_mistaken_call_is_refused(start_replica, fields, complaint):
    with pytest.raises(RefusedError, match=complaint):
        await (await start_replica()).call("GetCampaign", **fields)
