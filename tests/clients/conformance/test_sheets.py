"""Contents with targets and knobs of their own."""

from pytest import approx  # noqa: PT013

from tests.clients.conformance.scene import fallback_of

JEWELS = """
name = "jewels"
contents = "levels.csv"
[director.knobs]
moves = { range = [30, 15], integer = true }
"""
SHEET = b"content,target_win_rate,moves_easy,moves_hard\n1-1,95%,40,40\nwall,30%,18,12\n"
FILES = {"levels.csv": SHEET}


async def follows_the_sheet(game, source):
    met = {}
    for content in ("1-1", "wall", "plain"):
        met[content] = await game.begin(content=content)
        await game.end("CANCELLED")
    easy, wall, plain = met.values()
    assert {each["source"] for each in met.values()} == {source}
    assert easy["opponent_level"] < plain["opponent_level"] < wall["opponent_level"]
    assert wall["win_chance"] == approx(0.3, abs=0.03)
    assert easy["knobs"] == {"moves": 40}
    assert wall["knobs"] == {"moves": round(18 - 6 * wall["opponent_level"])}
    assert plain["knobs"] == {"moves": round(30 - 15 * plain["opponent_level"])}


async def test_a_sheet_applies_online_and_then_offline(scene):
    await scene.serve(JEWELS, files=FILES)
    game = await scene.start()
    await follows_the_sheet(game, "service")
    await scene.proxy.close()
    await game.restart()
    await follows_the_sheet(game, "saved")


async def test_a_new_content_has_its_own_knobs_though_a_result_is_still_to_be_sent(scene):
    await scene.serve(JEWELS, files=FILES)
    game = await scene.start()
    await game.begin()
    await game.end("WON")
    await game.restart()
    assert (await game.begin(content="1-1"))["knobs"] == {"moves": 40}


async def test_a_sheet_applies_with_no_server_and_a_new_build_may_change_it(scene):
    game = await scene.start_alone(fallback_of(JEWELS, FILES))
    await follows_the_sheet(game, "fallback")
    await game.rush(["WON"] * 3, content="1-1")
    await game.restart(fallback=fallback_of(JEWELS, {"levels.csv": SHEET.replace(b"40", b"50")}))
    assert (await game.begin(content="1-1"))["knobs"] == {"moves": 50}


async def test_a_content_may_have_a_knob_that_the_director_lacks(scene):
    text = 'name = "jewels"\n[director]\n[contents.bonus]\nknobs.coins = { range = [8, 8] }'
    game = await scene.start_alone(fallback_of(text))
    assert [(await game.begin(content=name))["knobs"] for name in ("bonus", "")] == [
        {"coins": 8},
        {},
    ]


async def test_a_contents_knob_is_whole_as_the_directors_is_unless_it_says_otherwise(scene):
    text = """name = "jewels"
[director.knobs]
moves = { range = [1, 9], integer = true }
lives = { range = [1, 9], integer = true }
coins = { range = [1, 9] }
[contents.bonus.knobs]
moves = { range = [2, 3] }
lives = { range = [2, 3], integer = false }
coins = { range = [2, 3], integer = true }
"""
    game = await scene.start_alone(fallback_of(text))
    met = await game.begin(content="bonus", opponent_level=0.25)
    assert met["knobs"] == {"moves": 2, "lives": 2.25, "coins": 2}


async def test_help_waits_longer_at_a_content_that_is_meant_to_be_lost(scene):
    """Three losses at the game's 70% are as rare as ten at the wall's 30%."""
    await scene.serve(JEWELS, files=FILES)
    online = await scene.start()
    await online.begin(content="wall")
    await online.end("CANCELLED")
    await scene.proxy.close()
    await online.restart()
    await online.play(2)
    for game in (online, await scene.start_alone(fallback_of(JEWELS, FILES))):
        chances = [each["win_chance"] for each in await game.rush(["LOST"] * 11, content="wall")]
        assert chances[:10] == approx([0.3] * 10, abs=0.01)
        assert chances[10] > 0.33


async def test_a_boss_stays_harder_and_eases_after_losses_in_a_row(scene):
    game = await scene.start_alone(fallback_of('name = "jewels"\n[director]'))
    for _ in range(6):
        await game.rush(["WON"] * 3, content="field")
        await game.rush(["LOST", "LOST", "WON"], content="boss")
    (field,) = await game.rush(["CANCELLED"], content="field")
    boss = await game.rush(["LOST"] * 5, content="boss")
    assert boss[0]["opponent_level"] == approx(field["opponent_level"])
    assert boss[0]["win_chance"] < field["win_chance"] - 0.2
    assert boss[4]["win_chance"] > boss[2]["win_chance"] + 0.2
