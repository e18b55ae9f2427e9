"""Who the player is, and how that outlasts tokens and runs."""

from tests.clients.conformance.proxy import rewrite


async def test_an_expired_token_is_renewed_for_the_same_player(scene):
    game = await scene.start()
    await game.fight()
    player = game.player
    scene.clock.now += 7200
    await game.fight()
    await game.play(1)
    scene.clock.now += 7200
    game.clock_error_s = -7200
    await game.fight()
    await game.play(2)
    await scene.serve(keys=["the-admin-key-after-a-rotation"])
    await game.fight()
    await game.play(4)
    assert (game.player, len(scene.proxy.of("SignIn"))) == (player, 4)
    assert (await scene.scored(), await scene.counted()) == (4, 4)
    assert [line for line in game.log if "TOKEN" not in line] == []


async def test_a_token_is_renewed_before_it_expires(scene):
    game = await scene.start()
    scene.proxy.spoil(rewrite(lambda answer: answer.update(lifetimeS=100)), "SignIn")
    await game.play(1)
    scene.clock.now += 90
    assert (await game.begin())["source"] == "service"
    first, second = scene.proxy.calls
    assert second.method == "SignIn"
    assert second.headers["authorization"] == f"Bearer {first.answer['playerKey']}"


async def test_a_token_from_a_back_end_is_replaced_by_the_game(scene):
    game = await scene.start(**await scene.login("p"))
    await game.fight()
    scene.clock.now += 2 * 86400
    await game.play(2)
    assert game.needs_key
    await game.do("set_key", key=(await scene.login("p"))["key"])
    await game.play(1)
    assert (game.needs_key, await scene.results(), await scene.scored()) == (False, ["WON"], 1)
    (line,) = game.log
    assert "TOKEN_EXPIRED" in line
    assert not scene.proxy.of("SignIn")


async def test_one_players_saved_state_is_not_played_as_anothers(scene):
    game = await scene.start(**await scene.login("ann"))
    await game.fight()
    await game.restart(**await scene.login("bo"))
    await game.fight("LOST")
    await game.play(1)
    assert (await scene.results("bo"), await scene.scored()) == (["LOST"], 1)


async def test_a_deleted_player_signs_in_anew(scene):
    game = await scene.start()
    await game.fight()
    await game.do("close")
    await game.settle()
    await scene.call("DeletePlayer", player=(deleted := game.player))
    await game.restart()
    await game.play(2)
    await game.fight()
    await game.play(1)
    assert game.player not in ("", deleted)
    assert (await scene.counted(), await scene.scored(), game.log) == (1, 1, [])
    assert deleted not in game.storage.read_text()


async def test_a_player_who_is_deleted_in_an_encounter_plays_on_but_does_not_hand_it_on(scene):
    game = await scene.start()
    encounter = await game.begin()
    await scene.call("DeletePlayer", player=(deleted := game.player))
    scene.clock.now += 7200
    wolves = await game.agents(4)
    await game.play(3)
    assert game.player not in ("", deleted)
    assert (await game.do("encounter"))["knobs"] == encounter["knobs"]
    await game.report(*wolves, damage=1)
    await game.end("WON")
    await game.play(2)
    assert (await scene.counted(), await scene.scored()) == (0, 0)


async def test_a_service_with_no_key_needs_no_set_up(scene):
    await scene.serve(keys=[])
    game = await scene.start(key="")
    await game.fight()
    await game.play(1)
    assert "authorization" not in scene.proxy.calls[0].headers
    assert (await scene.counted(), game.log) == (1, [])


async def test_a_brief_that_is_too_large_for_a_sign_in_follows_it(scene):
    game = await scene.start()
    await game.begin(conditions={f"{n:060}": 1 for n in range(80)})
    assert [call.method for call in scene.proxy.calls] == ["SignIn", "Sync"]
    assert [wolf["source"] for wolf in await game.agents(1)] == ["service"]
