"""Encounters and agents that outlive the process, in the saved state or in a game's save slots."""

import json


async def in_play(game):
    """The encounter and its one agent. A JSON parser may be off in a number's last digits."""
    (agent,) = await game.in_play()
    text = json.dumps([await game.do("encounter"), agent | {"handle": 0}])
    return json.loads(text, parse_float=lambda digits: float(f"{float(digits):.9g}"))


async def fight_a_while(game):
    """Leaves one wolf dead, and one alive with a fitness of 4."""
    await game.begin(content="den")
    dead, living = await game.agents(2)
    await game.report(dead, damage=1)
    await game.hurt(living, damage=4)
    return await in_play(game)


async def win(game):
    await game.report(*await game.in_play(), damage=2)
    await game.end("WON")
    await game.play(2)


async def test_an_open_encounter_outlives_the_process(scene):
    game = await scene.start()
    for _ in range(5):
        saved = await fight_a_while(game)
        await game.do("close")
        await game.restart()
        assert await in_play(game) == saved
        await game.play(1)
        await win(game)
    assert (await scene.results(), game.log) == (["WON"] * 5, [])
    assert await scene.recorded() == [("DIED", 1)] * 5 + [("DIED", 6)] * 5


async def test_after_a_kill_it_is_a_quit_only_once_another_begins(scene):
    game = await scene.start()
    await fight_a_while(game)
    await game.play(6, 1)
    game.driver.kill()
    later = await scene.start(storage=game.storage)
    await later.play(2)
    assert (later.player, await scene.results()) == (game.player, [])
    await later.begin()
    await later.begin()
    assert await scene.results() == ["QUIT", "QUIT"]
    assert await scene.recorded() == [("DIED", 1), ("SURVIVED", 4)]


async def test_a_kill_just_after_a_beginning_or_an_end_loses_neither(scene):
    game = await scene.start()
    await game.begin()
    await game.restart()
    await game.fight()
    await game.restart()
    await game.play(2)
    assert (await scene.results(), await scene.recorded()) == (["QUIT", "WON"], [("DIED", 1.5)])


async def test_save_quit_load_and_win_is_one_win_and_loading_it_again_adds_nothing(scene):
    game = await scene.start()
    saved = await fight_a_while(game)
    slot = await game.do("suspend")
    await game.restart()
    await game.fight("LOST")  # In another slot.
    for _ in range(3):
        await game.restart()
        assert await game.do("resume", text=slot)
        assert await in_play(game) == saved
        await win(game)
        assert await scene.results() == ["LOST", "WON"]
        assert await scene.recorded() == [("DIED", 1), ("DIED", 1.5), ("DIED", 6)]
    assert game.log == []


async def test_loading_a_save_quits_an_encounter_that_no_save_holds(scene):
    game = await scene.start()
    await fight_a_while(game)
    slot = await game.do("suspend")
    await game.do("resume", text=slot)
    await game.begin()
    await game.do("resume", text=slot)
    await win(game)
    assert (await scene.results(), await scene.scored()) == (["QUIT", "WON"], 2)


async def test_a_save_that_is_loaded_on_two_devices_is_one_win_and_its_agents_count_once(scene):
    login = await scene.login("p")
    desk, phone = await scene.start(**login), await scene.start(**login)
    await fight_a_while(desk)
    slot = await desk.do("suspend")
    for game in (phone, desk):
        assert await game.do("resume", text=slot)
        await win(game)
        assert await scene.results() == ["WON"]
    assert await scene.recorded() == [("DIED", 1), ("DIED", 6)]
    told = {(each["stats"]["damage"], each.get("isSaved")) for each in scene.proxy.events("agent")}
    assert told == {(1, None), (6, True)}


async def test_a_text_that_is_not_this_games_save_changes_nothing(scene):
    game = await scene.start_alone()
    saved = await fight_a_while(game)
    slot = json.loads(await game.do("suspend"))
    others = [json.dumps(slot | change) for change in ({"game": "x"}, {"format_version": 99})]
    for text in ("", "[]", json.dumps(slot)[:-9], *others):
        assert not await game.do("resume", text=text)
    assert await in_play(game) == saved
    assert len(game.log) == 1


async def test_saved_state_that_cannot_be_used_stops_nothing(scene):
    async def play_on(storage, complaint):
        game.log.clear()
        await scene.start(game, storage=storage)
        await game.fight()
        await game.play(1)
        assert ([complaint in line for line in game.log], await scene.counted()) == ([True], 1)

    game, storage = scene.launch(), scene.new_storage()
    storage.write_bytes(b'{"format_version": 2, "ga\xff')
    await play_on(storage, "damaged")
    assert json.loads(storage.read_bytes())["player"] == game.player
    for complaint, version, name in (("newer release", 3, "forest"), ('for game "x"', 2, "x")):
        storage.write_text(text := json.dumps({"format_version": version, "game": name}))
        await play_on(storage, complaint)
        assert storage.read_text() == text
    await play_on(storage / "under a file", "saved")
