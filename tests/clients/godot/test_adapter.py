"""Small games, with real frames."""

import re

import pytest

from tests.clients.conformance.proxy import answer_with
from tests.clients.conformance.scene import fallback_of
from tests.clients.godot.project import FOREST, README

QUICK_START, OWN_PLAYERS = re.findall(r"```gdscript\n(.*?)```", README, re.DOTALL)


def fates(scene):
    return sorted(outcome for outcome in scene.recorded().values() if outcome[0] != "UNUSED")


@pytest.mark.parametrize("line", ["Evenmatch.no_such_method()", "var = ("])
async def test_a_script_error_fails_a_test_at_once(godot, line):
    with pytest.raises(AssertionError, match="SCRIPT ERROR"):
        await godot.run(f"func _ready():\n    {line}\n")


async def test_the_quick_start_plays_through_a_pause_and_delivers_at_quit(godot):
    source = """
    func _ready():
        get_tree().paused = true
        Engine.time_scale = 0.0
        var fight = load("res://quick_start.gd").new()
        add_child(fight)
        await Evenmatch.encounter_ready
        fight.on_wolf_bit(fight.wolves[0], 35)
        fight.on_wolf_died(fight.wolves[0])
        fight.on_fight_over(true)
        get_tree().quit()
    """
    await godot.run(source, {"quick_start.gd": QUICK_START})
    assert (godot.output.count("A wolf of "), godot.warnings) == (3, [])
    assert fates(godot.scene) == [("DIED", 3.5), ("SURVIVED", 0), ("SURVIVED", 0)]
    assert (godot.scene.results(), len(godot.scene.recorded())) == (["WON"], 4)


async def test_the_example_plays_its_fights(godot):
    source = """
    func _ready():
        add_child(load("res://addons/evenmatch/example/fight.gd").new())

    func _process(_delta):
        if Evenmatch.get_player() != "" and Evenmatch._core._attempt == null:
            get_tree().quit()
    """
    await godot.run(source, pool_size=8)
    printed = re.findall(r"^Level \S+: (\w+)", godot.output, re.MULTILINE)
    assert [result.lower() for result in godot.scene.results()] == printed
    assert (len(printed), godot.warnings) == (10, [])


async def test_a_call_from_the_main_scenes_variables_starts_the_autoload(godot):
    """They are set before any node has entered the tree."""
    source = """
    var placed_wolf = Evenmatch.next_agent("wolf")

    func _ready():
        var encounter = await Evenmatch.begin_encounter(self)
        print(">", encounter.source == Evenmatch.Source.SERVICE)
        get_tree().quit()
    """
    assert (await godot.run(source), godot.warnings) == (["true"], [])


async def test_each_player_has_a_client_and_a_file_of_their_own(godot):
    player = "../zoë/CON"
    token = await godot.scene.server.token("player", player=player)
    source = f"""
    func _ready():
        var players = load("res://players.gd").new()
        add_child(players)
        players.on_logged_in("{player}", "{token}")
        for client in [Evenmatch, players.add_guest("a"), players.add_guest("A")]:
            await client.begin_encounter(self)
            print(">", client.get_player())
        get_tree().quit()
    """
    first = await godot.run(source, {"players.gd": OWN_PLAYERS}, auto_start=False)
    assert (first[0], len(set(first)), godot.warnings) == (player, 3, [])
    assert godot.scene.results() == ["QUIT"] * 3
    assert sorted(state["player"] for state in godot.saved()) == sorted(first)
    assert await godot.run(source, {"players.gd": OWN_PLAYERS}, auto_start=False) == first


@pytest.mark.parametrize("leave", ["caller.free()", "caller.queue_free()", "remove_child(caller)"])
async def test_a_caller_that_has_gone_is_not_called(godot, leave):
    source = f"""
    func _ready():
        var caller = Node.new()
        add_child(caller)
        Evenmatch.begin_encounter(caller).connect(_on_ready)
        {leave}
        while Evenmatch._core._attempt != null and Evenmatch.get_encounter() == null:
            await get_tree().process_frame
        if is_instance_valid(caller):
            caller.queue_free()
        Evenmatch.begin_encounter(self, {{"opponent_level": 0.25}}).connect(_on_ready)

    func _on_ready(encounter):
        print(">", encounter.opponent_level)
        get_tree().quit()
    """
    assert await godot.run(source) == ["0.25"]


async def test_a_callback_may_begin_end_start_and_close(godot):
    source = """
    func _ready():
        await Evenmatch.begin_encounter(self)
        Evenmatch.end_encounter(Evenmatch.Result.LOST)
        await Evenmatch.begin_encounter(self)
        Evenmatch.start()
        await Evenmatch.begin_encounter(null)
        Evenmatch.close()
        Evenmatch.begin_encounter(self).connect(_never)
        Evenmatch.report(Evenmatch.next_agent("wolf"))
        Evenmatch.flush()
        await get_tree().process_frame
        get_tree().quit()

    func _never(_encounter):
        print(">called")
    """
    assert await godot.run(source) == []
    assert godot.warnings == ["the client is closed, so begin_encounter does nothing."]
    assert godot.scene.results() == ["LOST", "QUIT", "QUIT"]


async def test_suspending_delivers_what_waits(godot):
    source = """
    func _ready():
        await Evenmatch.begin_encounter(self)
        Evenmatch.report(Evenmatch.next_agent("wolf"))
        get_tree().root.propagate_notification(NOTIFICATION_APPLICATION_PAUSED)
        Evenmatch._core = null  # As if the system had killed the app.
        Evenmatch._transport = Evenmatch._Transport.new()
        get_tree().quit()
    """
    await godot.run(source)
    assert fates(godot.scene) == [("DIED", 0)]


OFFLINE = """
func _ready():
    Engine.time_scale = 0.0
    await Evenmatch.offline_changed
    var encounter = await Evenmatch.begin_encounter(self)
    print(">", encounter.source == Evenmatch.Source.FALLBACK)
    print(">", Evenmatch.next_agent("wolf").get_trait("health", 0.0) > 0.0)
    while Evenmatch._transport.pending_count() > 0:
        await get_tree().process_frame
    get_tree().quit()
"""


@pytest.mark.parametrize("fault", ["HTTP 502", "HTTP 302", "timed out"])
async def test_an_outage_gives_one_line_and_the_fallback_and_frees_each_request(godot, fault):
    proxy = godot.scene.proxy
    faults = {
        "HTTP 502": answer_with(502, b"<html>\xff</html>"),
        "HTTP 302": answer_with(302, b"moved", Location=f"http://127.0.0.1:{proxy.port}/Elsewhere"),
        "timed out": proxy.hold,
    }
    proxy.spoil(faults[fault])
    settings = {"fallback_file": "res://f.json", "timeout_s": 0.1 if "out" in fault else 100}
    assert await godot.run(OFFLINE, {"f.json": fallback_of(FOREST)}, **settings) == ["true"] * 2
    assert [fault in line for line in godot.warnings] == [True]
    assert not proxy.of("Elsewhere")


async def test_retry_after_reaches_the_core(godot):
    godot.scene.proxy.spoil(answer_with(429, b"{}", Retry_After=500))
    source = """
    func _process(_delta):
        if Evenmatch._core._link.is_pausing():
            print(">", Evenmatch._core._link._retry_at >= 500)
            get_tree().quit()
    """
    assert await godot.run(source) == ["true"]


async def test_a_refused_token_is_signalled(godot):
    token = await godot.scene.server.token("player", player="p")
    source = f"""
    func _ready():
        Evenmatch.start({{"player": "p", "key": "eyJwrong", "species": ["wolf"]}})
        await Evenmatch.key_needed
        Evenmatch.set_key("{token[:9]}\\r\\n{token[9:]}\\n")
        while Evenmatch.is_offline():
            await get_tree().process_frame
        print(">", Evenmatch.next_agent("wolf").source == Evenmatch.Source.SERVICE)
        get_tree().quit()
    """
    assert await godot.run(source, auto_start=False) == ["true"]


async def test_each_misuse_gives_one_line_and_the_game_plays_on(godot):
    mistakes = {
        '{"game": null}': "`game` is empty",
        '{"url": "localhost:7611"}': "must start with http://",
        '{"wait_s": NAN}': "`wait_s` must be a number",
        '{"timeout_s": -1}': "`timeout_s` must be a number",
        '{"pool_size": "many"}': "`pool_size` must be a number",
        '{"species": "wolf"}': "`species` must be an array",
        '{"tokn": 1}': 'no setting "tokn"',
        '{"fallback_file": "res://gone.json"}': "gone.json is missing",
    }
    source = f"""
    func _ready():
        print(">", Evenmatch.next_agent("wolf").get_trait("health", 7.0))
        await Evenmatch.begin_encounter(self)
        for settings in [{", ".join(mistakes)}]:
            Evenmatch.start(settings)
            await Evenmatch.begin_encounter(self)
        Evenmatch.start()
        for _again in range(2):
            await Evenmatch.begin_encounter(self, {{"levl": 1, "ally_level": []}})
            Evenmatch.report(null)
            Evenmatch.report(Evenmatch.next_agent(""), 99)
            Evenmatch.end_encounter(99)
        get_tree().quit()
    """
    assert await godot.run(source, auto_start=False) == ["7.0"]
    expected = ["before start()", *mistakes.values(), '"levl"', "needs an agent"]
    expected += ["name of a species", "needs a Fate", "needs a Result"]
    assert len(godot.warnings) == len(expected), godot.warnings
    assert all(part in line for part, line in zip(expected, godot.warnings, strict=True))
    assert godot.scene.results()[-2:] == ["CANCELLED"] * 2


async def test_the_games_random_draws_are_undisturbed(godot):
    source = """
    func _ready():
        seed(1)
        var expected = randi()
        seed(1)
        Evenmatch.start()
        await Evenmatch.begin_encounter(self)
        print(">", randi() == expected)
        get_tree().quit()
    """
    assert await godot.run(source) == ["true"]


async def test_a_save_that_stopped_before_its_rename_is_found(godot, tmp_path):
    source = """
    func _ready():
        await Evenmatch.begin_encounter(self)
        print(">", Evenmatch.get_player())
        get_tree().quit()
    """
    first = await godot.run(source)
    (saved,) = tmp_path.rglob("evenmatch/*.json")
    saved.rename(f"{saved}.new")
    assert await godot.run(source) == first


async def test_a_feature_override_applies_to_a_setting_that_is_at_its_default(godot):
    source = """
    func _ready():
        var encounter = await Evenmatch.begin_encounter(self)
        print(">", encounter.source == Evenmatch.Source.SERVICE)
        get_tree().quit()
    """
    assert await godot.run(source, game=None, **{"game.debug": "forest"}) == ["true"]
