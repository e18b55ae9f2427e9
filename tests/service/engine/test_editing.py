"""Games that are put, edited and switched while they are served."""

import asyncio

import pytest

from evenmatch_service.engine.games import catalogue
from evenmatch_service.records import registry
from evenmatch_service.records.games import KEPT_REVISIONS
from evenmatch_service.store.contract import Scope
from tests.support.games import FOREST_TEXT, aiming_at
from tests.support.processes import until
from tests.support.records import damage
from tests.support.replicas import RefusedError, running, target_of

RECORDED = {"STATUS_RECORDED"}


def trait(agents, name):
    return [t["value"] for agent in agents for t in agent["traits"] if t["name"] == name]


async def test_every_replica_follows_an_edit_and_keeps_what_was_learned(start_replica, store_url):
    here, there = await start_replica(store_url), await start_replica(store_url)
    await there.evolve(wave_count=20)
    in_play = await there.spawn(count=5)
    edited = FOREST_TEXT.replace(
        "speed = { range = [1, 9] }", "size = { range = [0, 1] }\nspeed = { range = [10, 90] }"
    ).replace("[species.crow.fitness]\nscore", "[species.crow.fitness]\npecks")
    answer = await here.call("PutGame", text=edited)
    assert answer["summary"]["revision"] == 2
    assert answer["warnings"] == [
        'Stat "score" of "crow" is retired: it is accepted, with a weight of 0.'
    ]
    await until(lambda: "size" in there.engine.games.species("forest", "crow").traits, "the edit")
    speeds = trait(await there.spawn(count=100), "speed")
    assert sum(speeds) / 100 > 65
    assert await there.report(in_play[:2]) == RECORDED
    await here.call("PutGame", text=edited + "\n# Another revision.")
    assert await here.report(in_play[2:4]) == RECORDED
    assert await here.report(in_play[4:], stat="scoer") == {"STATUS_INVALID"}


async def test_what_is_in_play_outlives_its_species_and_director(start_replica):
    replica = await start_replica()
    await replica.evolve()
    await replica.play("WON", "q")
    crows, begun = await replica.spawn(count=3), await replica.call("BeginEncounter", player="p")
    ending = {"player": "p", "encounter_id": begun["encounter_id"], "result": "RESULT_WON"}
    await replica.call("PutGame", text=FOREST_TEXT.split("[director]")[0].replace(".crow", ".owl"))
    for status in ("STATUS_RECORDED", "STATUS_ALREADY_CLOSED"):
        assert await replica.report(crows[:2]) == {status}
        assert (await replica.call("EndEncounter", **ending))["status"] == status
    assert (await replica.call("GetPlayer", player="p"))["summary"]["open_count"] == 0
    (listed,) = (await replica.call("ListPopulations", species="crow"))["populations"]
    assert listed["open_count"] == 1
    assert (await replica.call("ResetPlayer", player="q"))["existed"]
    with pytest.raises(RefusedError, match="NO_DIRECTOR"):
        await replica.call("GetPlayer", player="q")
    with pytest.raises(RefusedError, match="SPECIES_NOT_FOUND"):
        await replica.spawn()
    with pytest.raises(RefusedError, match=r'SPECIES_NOT_FOUND.*"wolf"'):
        await replica.report(crows, species="wolve")
    with pytest.raises(RefusedError, match="NO_DIRECTOR"):
        await replica.call("EndEncounter", **ending | {"player": "stranger"})

    await replica.call("PutGame", text=FOREST_TEXT)
    census = await replica.census()
    assert (census["open_count"], census["scored_count"]) == (1, 100)
    assert await replica.report(crows[2:]) == RECORDED
    assert (await replica.census())["scored_count"] == 101
    (played,) = (await replica.call("GetPlayerInsight", player="p"))["encounters"]
    assert not played["counted"]


async def test_a_species_that_is_put_back_accepts_all_its_earlier_stats(start_replica):
    replica = await start_replica()
    crows = await replica.spawn(count=3)
    for stat in ("pecks", None, "caws"):
        text = FOREST_TEXT.replace("crow.fitness]\nscore", f"crow.fitness]\n{stat}")
        await replica.call("PutGame", text=text if stat else FOREST_TEXT.replace(".crow", ".owl"))
    assert await replica.report(crows[:1], stat="score") == RECORDED
    assert await replica.report(crows[1:2], stat="pecks") == RECORDED
    assert await replica.report(crows[2:], stat="pekcs") == {"STATUS_INVALID"}


async def test_a_new_game_reaches_other_replicas_and_later_ones(start_replica, store_url):
    here, there = await start_replica(store_url), await start_replica(store_url)
    text = 'name = "zoë {x}:*"\ndirector = {}'
    await here.call("PutGame", text=text, base_revision=0)
    await until(lambda: there.engine.games.find("zoë {x}:*"), "the game")
    later = await start_replica(store_url, games=())
    assert (await later.call("GetGame", game="zoë {x}:*"))["text"] == text
    listed = (await later.call("ListGames"))["games"]
    assert [(g["game"], g["origin"]) for g in listed] == [
        ("forest", "ORIGIN_FILE"),
        ("zoë {x}:*", "ORIGIN_EDIT"),
    ]


async def test_a_bad_stale_or_trial_edit_changes_nothing(start_replica):
    replica = await start_replica()
    with pytest.raises(RefusedError, match=r"GAME_INVALID.*director.target_win_rate: found 7"):
        await replica.call("PutGame", text=aiming_at(7))
    for text in ("", "name = 3", "name = ", 'name = "x"\ndirector.knowledge = "/etc/hostname"'):
        with pytest.raises(RefusedError, match="GAME_INVALID"):
            await replica.call("PutGame", text=text)
    with pytest.raises(RefusedError, match="STALE_REVISION"):
        await replica.call("PutGame", text=aiming_at(0.5), base_revision=0)
    await replica.call("CheckGame", text=aiming_at(0.5))
    await replica.call("CheckGame", text='name = "new"\ndirector = {}')
    await replica.call("PutGame", text=FOREST_TEXT)
    assert [g["revision"] for g in (await replica.call("ListGames"))["games"]] == [1]
    assert target_of(replica) == 0.7


async def test_of_edits_to_one_revision_one_wins(start_replica, store_url):
    replicas = [await start_replica(store_url) for _ in range(2)]
    edits = (
        replicas[n % 2].call("PutGame", text=aiming_at(f"0.{n}1"), base_revision=1)
        for n in range(6)
    )
    answers = await asyncio.gather(*edits, return_exceptions=True)
    assert sum("STALE_REVISION" in str(answer) for answer in answers) == 5
    keys, _ = await replicas[0].store.scan(Scope("forest", kind="source"), "", 100)
    assert len(keys) == 2


async def test_named_files_are_stored_and_carried_to_the_next_edit(start_replica):
    replica = await start_replica()
    text = FOREST_TEXT.replace("[species.crow]", '[species.crow]\ntemplates = "crows.toml"')
    files = [{"name": "crows.toml", "text": "format_version = 1\ntemplates = [{ speed = 9 }]"}]
    await replica.call("PutGame", text=text, files=files)
    await replica.call("PutGame", text=text.replace("0.7", "0.6"))
    assert (await replica.call("GetGame"))["files"] == files
    assert replica.engine.games.species("forest", "crow").templates == [{"speed": 9}]


async def test_an_edit_can_take_its_files_from_an_older_revision(start_replica):
    replica = await start_replica()
    text = FOREST_TEXT.replace("[species.crow]", '[species.crow]\ntemplates = "crows.toml"')
    for speed in 9, 2:
        crows = f"format_version = 1\ntemplates = [{{ speed = {speed} }}]"
        await replica.call("PutGame", text=text, files=[{"name": "crows.toml", "text": crows}])
    await replica.call("PutGame", text=text, files_from={"game": "forest", "revision": 2})
    assert replica.engine.games.species("forest", "crow").templates == [{"speed": 9}]
    with pytest.raises(RefusedError, match="revision must be one of those kept, 1 to 4, got 5"):
        await replica.call("CheckGame", text=text, files_from={"game": "forest", "revision": 5})


async def test_the_latest_revisions_are_kept_and_no_more(start_replica, monkeypatch):
    monkeypatch.setattr(catalogue, "SPREAD_S", 0)
    replica = await start_replica()
    for n in range(2, KEPT_REVISIONS + 4):
        await replica.call("PutGame", text=f"{FOREST_TEXT}# {n}")
    assert (await replica.call("GetGame", revision=4))["text"].endswith("# 4")
    with pytest.raises(RefusedError, match="4 to 23, got 3"):
        await replica.call("GetGame", revision=3)
    keys, _ = await replica.store.scan(Scope("forest", kind="source"), "", 100)
    assert len(keys) == KEPT_REVISIONS


async def test_the_later_of_a_file_and_an_edit_wins_and_says_so(start_replica):
    first = await start_replica()
    assert first.warnings == (await start_replica()).warnings == []
    await first.call("PutGame", text=aiming_at(0.5))
    for same in (FOREST_TEXT, f"# A comment.\n{FOREST_TEXT}".replace("\n", "\r\n")):
        restarted = await start_replica(games=[same])
        assert target_of(restarted) == 0.5
        assert "Serving the stored edit" in restarted.warnings[0]

    deployed = await start_replica(games=[aiming_at(0.6)])
    assert target_of(deployed) == 0.6
    assert "replaces the stored edit. That is kept as revision 2" in deployed.warnings[0]
    assert (await deployed.call("GetGame", revision=2))["text"] == aiming_at(0.5)
    await until(lambda: target_of(first) == 0.6, "the old replica to follow")

    await first.call("PutGame", text=aiming_at(0.4))
    assert target_of(await start_replica(games=[aiming_at(0.6)])) == 0.4
    assert (await start_replica(games=[aiming_at(0.4)])).warnings == []
    assert target_of(await start_replica()) == 0.4, "the edit was saved as a file, and stays"


async def test_a_file_that_was_put_undoes_no_later_edit(start_replica, monkeypatch):
    monkeypatch.setattr("evenmatch_service.records.games._KEPT_DIGESTS", 2)
    first = await start_replica()
    for target in (0.4, 0.5, 0.9):
        await first.call("PutGame", text=aiming_at(target))
    for file in (FOREST_TEXT, aiming_at(0.5)):
        restarted = await start_replica(games=[file])
        assert target_of(restarted) == 0.9
        assert "Serving the stored edit" in restarted.warnings[0]


async def test_an_old_replica_undoes_no_newer_file_that_others_serve(start_replica, store_url):
    await start_replica(store_url)
    newer = await start_replica(store_url, games=[aiming_at(0.6)])
    old = await start_replica(store_url)
    assert (target_of(old), "Serving the stored file" in old.warnings[0]) == (0.6, True)
    assert (await newer.call("GetGame"))["summary"]["revision"] == 2


async def test_a_lone_replica_gets_a_file_that_was_changed_back(store_url, clock, monkeypatch):
    monkeypatch.setattr(catalogue, "PROBE_S", 0.25)
    for target in (0.7, 0.6, 0.7, 0.6):
        async with running(store_url, clock, games=[aiming_at(target)]) as replica:
            assert target_of(replica) == target
    assert "replaces the stored file" in replica.warnings[0]


async def test_the_bundled_game_replaces_only_itself(start_replica):
    await start_replica(is_bundled=True)
    assert target_of(await start_replica(games=[aiming_at(0.8)], is_bundled=True)) == 0.8
    own = await start_replica(games=[aiming_at(0.6)])
    assert target_of(await start_replica(games=[aiming_at(0.9)], is_bundled=True)) == 0.6
    await own.call("PutGame", text=aiming_at(0.5))
    assert target_of(await start_replica(is_bundled=True)) == 0.5


async def test_an_edit_warns_of_all_that_it_takes_away(start_replica):
    text = FOREST_TEXT.replace('"thesis"', '"adaptive"').replace(', "shock"', "")
    text = text.replace("caution_m", "care").replace("wolf_count", "n").replace("s.crow", "s.owl")
    answer = await (await start_replica()).call("CheckGame", text=text)
    lost = ["another selection", '"shock"', '"caution_m"', '"crow"', '"wolf_count"']
    assert [what in line for what, line in zip(lost, answer["warnings"], strict=True)] == [True] * 5


async def test_an_edit_warns_of_a_number_that_becomes_a_choice(start_replica):
    text = FOREST_TEXT.replace("range = [30, 2]", 'choices = ["near", "far"]')
    (warning,) = (await (await start_replica()).call("CheckGame", text=text))["warnings"]
    assert '"caution_m" of "wolf" was a number' in warning


async def test_a_lost_catalogue_is_mended_by_the_replicas(start_replica):
    serving = await start_replica()
    await serving.call("PutGame", text='name = "put"\ndirector = {}')
    await damage(serving.store, registry.CATALOGUE.key())
    await serving.call("PutGame", text=aiming_at(0.5))
    await serving.store.delete([registry.CATALOGUE.key()])
    await serving.call("ListGames")
    assert {game.name for game in (await start_replica(games=())).engine.games} == {
        "forest",
        "put",
    }


async def test_a_game_that_the_store_has_lost_is_logged_once(start_replica, caplog):
    serving = await start_replica()
    await serving.store.delete([registry.CATALOGUE.key(), registry.SETTINGS.key("forest")])
    for _ in range(2):
        await serving.call("ListGames")
    (error,) = (record.message for record in caplog.records if record.levelname == "ERROR")
    assert 'The store has lost data of game "forest"' in error
    assert await serving.spawn()


async def test_the_off_switch_works_with_a_damaged_source(start_replica):
    serving = await start_replica()
    await serving.call("PutGame", text=aiming_at(0.5))
    for key in (await serving.store.scan(Scope("forest", kind="source"), "", 100)).keys:
        await damage(serving.store, key)
    restarted = await start_replica()
    await restarted.call("SwitchGame", use_defaults=True)
    assert (await restarted.play("WON"))["opponent_level"] == 0.5
    assert (await restarted.call("ListGames"))["games"][0]["use_defaults"]


async def test_replicas_that_start_together_store_one_revision(start_replica, store_url):
    replicas = await asyncio.gather(*(start_replica(store_url) for _ in range(3)))
    assert (await replicas[0].call("GetGame"))["summary"]["revision"] == 1
    keys, _ = await replicas[0].store.scan(Scope("forest", kind="source"), "", 100)
    assert len(keys) == 1


@pytest.mark.parametrize("key", [registry.SETTINGS.key("forest"), registry.CATALOGUE.key()])
async def test_a_damaged_definition_is_left_alone_and_the_game_goes_on(start_replica, key):
    serving = await start_replica()
    damaged = await damage(serving.store, key)
    await serving.call("ListGames")
    restarted = await start_replica(games=[aiming_at(0.6)])
    assert await serving.spawn()
    assert await restarted.spawn()
    assert await serving.store.load([key]) == [damaged]


async def test_a_damaged_source_is_mended_by_the_next_put(start_replica):
    serving = await start_replica()
    (key,), _ = await serving.store.scan(Scope("forest", kind="source"), "", 100)
    await damage(serving.store, key)
    with pytest.raises(RefusedError, match="RECORD_UNREADABLE"):
        await serving.call("GetGame")
    await serving.call("PutGame", text=FOREST_TEXT)
    assert (await serving.call("GetGame"))["text"] == FOREST_TEXT


async def test_defaults_are_the_game_as_authored_and_switching_back_loses_nothing(start_replica):
    text = FOREST_TEXT.replace(
        "[director]", "[director]\nally = true\nmax_step = 0.05\ndefault_level = 0.4"
    )
    here, there = await start_replica(games=[text]), await start_replica(games=[text])
    await here.evolve()
    for _ in range(8):
        await here.play("WON")
    await here.call("PinPlayer", player="pinned", opponent_level=1)
    in_play = await here.spawn(count=3)
    census, steered = await here.census(), [await here.play("CANCELLED") for _ in range(20)][-1]

    await there.call("SwitchGame", use_defaults=True)
    await until(lambda: here.engine.games.uses_defaults("forest"), "the switch")
    restarted = await start_replica(games=[text.replace("0.7", "0.70")])
    for player in ["p"] * 10 + ["pinned"]:
        begun = await restarted.play("LOST", player)
        assert (begun["opponent_level"], begun["ally_level"]) == (0.4, 0.4)
    assert (await here.play("LOST", opponent_level=0.9))["opponent_level"] == 0.9
    assert (await here.play("LOST", max_opponent_level=0.2))["opponent_level"] == 0.2
    wolves = await here.spawn(species="wolf", count=3)
    assert (trait(wolves, "health"), trait(wolves, "caution_m")) == ([120] * 3, [16] * 3)
    assert [wolf["choices"][0]["choice"] for wolf in wolves] == ["fire", "ice", "shock"]
    assert await here.report([*in_play, *await here.spawn(count=50)]) == RECORDED

    await here.call("SwitchGame", use_defaults=False)
    after = await here.census()
    assert after["scored_count"] == census["scored_count"]
    assert after["families"][0]["probability"] == census["families"][0]["probability"]
    assert (await here.play("CANCELLED"))["opponent_level"] == steered["opponent_level"]
    assert await here.report(wolves, species="wolf") == RECORDED
