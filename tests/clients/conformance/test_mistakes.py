"""Wrong settings, names and numbers each give one line in the log, and any text stays text."""

from tests.clients.conformance.game import level_of
from tests.clients.conformance.scene import FALLBACK, GAME
from tests.support.processes import free_port
from tests.support.replicas import ADMIN_KEY

MISTAKES = {
    "closed port": (lambda s: {"url": f"http://127.0.0.1:{free_port()}"}, "no answer from"),
    "gRPC port": (lambda s: {"url": f"http://{s.server.grpc}"}, "gRPC port"),
    "game": (lambda s: {"game": "forrest"}, '"forrest"'),
    "game of a named player": (
        lambda s: {"game": "forrest", "key": ADMIN_KEY, "player": "p"},
        'Did you mean "forest"',
    ),
    "key": (lambda s: {"key": "em_public_0000"}, "KEY_INVALID"),
    "no key": (lambda s: {"key": ""}, "KEY_REQUIRED"),
    "admin key": (lambda s: {"key": ADMIN_KEY}, "Never ship the admin key"),
    "player of a public key": (lambda s: {"player": "p"}, "is ignored"),
    "species": (lambda s: {"species": ["wolf", "wolv"]}, 'Did you mean "wolf"'),
    "pool size": (lambda s: {"pool_size": 0}, "at least 1, so 16 is used"),
    "wait": (lambda s: {"wait_s": -1}, "at least 0, so 3"),
    "timeout": (lambda s: {"timeout_s": 0.0625}, "at least 0.1, so 10"),
    "fallback": (lambda s: {"fallback": FALLBACK[:-9]}, "fallback file is damaged"),
    "fallback's game": (lambda s: {"fallback": FALLBACK.replace("forest", "x")}, 'for game "x"'),
    "fallback's format": (lambda s: {"fallback": '{"format_version": 3}'}, "format"),
}


async def test_each_mistake_in_the_settings_gives_one_line(scene):
    await scene.serve()
    game = scene.launch()
    for name, (settings, complaint) in MISTAKES.items():
        game.log.clear()
        scene.proxy.calls.clear()
        await scene.start(game, **settings(scene))
        await game.fight()
        await game.wait_out_a_pause()
        assert len(game.log) == 1, name
        assert game.log[0].startswith("Evenmatch: "), name
        assert complaint in game.log[0], name
        assert ADMIN_KEY not in game.log[0]
        assert len(scene.proxy.calls) < 8, name


async def test_each_mistaken_name_gives_one_line_with_or_without_a_server(scene):
    game = scene.launch()
    for start in (scene.start(game), scene.start_alone(game=game)):
        game.log.clear()
        await start
        for _ in range(2):
            await game.begin()
            (wolf,) = await game.agents(1)
            assert await game.do("trait", agent=wolf["handle"], name="helth", default=9) == 9
            assert await game.do("choice", agent=wolf["handle"], name="hue", default="x") == "x"
            assert await game.do("knob", name="wolves", default=2) == 2
            (dragon,) = await game.agents(1, "dragon")
            assert (dragon["source"], dragon["traits"]) == ("none", {})
            await game.report(wolf, dragon, damage=1, kils=1)
            await game.end("WON")
            await game.play(1)
        wrong, right = (
            ("helth", "hue", "wolves", "dragon", "kils"),
            ("health", "element", "wolf_count", "wolf", "kills"),
        )
        for line, mistake, name in zip(game.log, wrong, right, strict=True):
            assert (f'"{mistake}"' in line, name in line) == (True, True), line
    assert await scene.recorded() == [("DIED", 1)] * 2, "the rest of the stats count"


async def test_numbers_that_are_not_finite_spoil_nothing(scene):
    game = await scene.start()
    encounter = await game.begin(opponent_level="nan", ally_level=7)
    assert (encounter["source"], encounter["ally_level"]) == ("service", 1)
    (wolf,) = await game.agents(1)
    for value in (2, "nan", "nan"):
        await game.hurt(wolf, damage=value)
    await game.end("WON", margin="nan")
    await game.begin()
    await game.do("checkpoint", score="nan")
    await game.end("SCORED", score=7)
    await game.do("checkpoint", score=1)
    await game.play(1)
    assert (await scene.recorded(), await scene.results()) == ([("SURVIVED", 2)], ["WON", "SCORED"])
    stat, score, checkpoint = game.log
    assert ('"damage"' in stat, "score" in score, "checkpoint" in checkpoint.lower()) == (True,) * 3


async def test_an_event_that_the_service_refuses_loses_no_other(scene):
    game = await scene.start()
    await game.fight(content="x" * 1000)
    await game.fight("LOST")
    await game.play(3)
    count = len(scene.proxy.calls)
    await game.play(5, 1)
    assert (await scene.results(), await scene.scored()) == (["LOST"], 2)
    assert (len(scene.proxy.calls), game.is_offline) == (count, False)
    assert game.log
    assert all("content" in line for line in game.log)


async def test_an_event_that_is_too_large_to_send_gives_one_line_and_loses_no_other(scene):
    game = await scene.start()
    await game.begin()
    await game.report(*await game.agents(2), **{"x" * 50_000: 1})
    await game.report(*await game.agents(1), damage=2)
    await game.end("WON")
    await game.play(1)
    assert (await scene.results(), await scene.recorded()) == (["WON"], [("DIED", 2)])
    assert ["too large" in line for line in game.log] == [True]


async def test_a_german_locale(scene, german):
    game = scene.launch(german)
    assert await game.do("german") in ("0,5", "de_DE")
    await scene.start(game, fallback=FALLBACK)
    assert 20 < (await game.agents(1))[0]["traits"]["might"] < 80
    await game.begin(opponent_level=0.125)
    (wolf,) = await game.agents(1)
    assert level_of(wolf) == 0.125
    await game.report(wolf, damage=1234.5)
    await game.end("WON", margin=0.25)
    await game.restart()
    await game.play(2)
    assert (await scene.recorded(), await scene.results()) == ([("DIED", 1234.5)], ["WON"])
    assert (scene.proxy.events("encounter")[0]["margin"], game.log) == (0.25, [])


async def test_ids_and_names_in_any_script(scene):
    text = GAME.replace('"forest"', '"Forêt 森"').replace("species.wolf", 'species."ذئب"')
    await scene.serve(text.replace("damage", '"Schäden"').replace('"fire", "ice"', '"🔥", "❄\\""'))
    player = 'zoë 玩家 🐺 "quoted" back\\slash\ttab\x01 </i>'
    game = await scene.start(**await scene.login(player))
    await game.begin(content="洞窟 🦇")
    wolves = await game.agents(6, "ذئب")
    assert {wolf["choices"]["element"] for wolf in wolves} <= {"🔥", '❄"'}
    await game.report(*wolves, Schäden=2)
    await game.end("WON")
    await game.restart()
    await game.play(2)
    assert [past["content"] for past in await scene.history(player)] == ["洞窟 🦇"]
    assert (game.player, await scene.recorded("ذئب"), game.log) == (player, [("DIED", 2)] * 6, [])
