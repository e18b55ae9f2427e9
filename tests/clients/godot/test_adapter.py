"""Small games, with real frames."""

import hashlib
import json
import re

import pytest

from tests.clients.conformance.proxy import answer_with
from tests.clients.conformance.scene import fallback_of
from tests.clients.godot.project import FOREST, PACKAGE, README_SCRIPTS

RICH = FOREST.replace("[species.wolf]\n", "[species.wolf]\ncost = 4\n")
RICH += "conditions.gear = { range = [0, 100] }\n"


async def test_the_quick_start_plays_through_a_pause_and_delivers_at_quit(godot):
    source = """
    func _ready():
        get_tree().paused = true
        Engine.time_scale = 0.0
        var fight = load("res://quick_start.gd").new()
        add_child(fight)
        await Evenmatch.encounter_ready
        fight.on_wolf_bit(fight.wolves[0], 35)
        fight.on_wolf_bit(fight.wolves[1], 5)
        fight.on_wolf_died(fight.wolves[0])
        fight.on_fight_over(true)
        get_tree().quit()
    """
    await godot.run(source, README_SCRIPTS, game=None, **{"game.debug": "forest"})
    assert (godot.output.count("A wolf of "), godot.warnings) == (3, [])
    assert await godot.scene.recorded() == [("DIED", 3.5), ("SURVIVED", 0.5)]
    assert await godot.scene.results() == ["WON"]


async def test_the_example_plays_on_kept_connections_and_leaves_random_draws_alone(godot):
    source = """
    func _ready():
        seed(1)
        var expected = randi()
        seed(1)
        Evenmatch.start()
        var example = load("res://addons/evenmatch/example/fight.gd").new()
        await example._ready()
        example.free()
        print(">", randi() == expected)
        get_tree().quit()
    """
    assert await godot.run(source, auto_start=False) == ["true"]
    printed = re.findall(r"^Level \S+: (\w+)", godot.output, re.MULTILINE)
    assert [result.lower() for result in await godot.scene.results()] == printed
    assert (len(printed), godot.warnings, godot.scene.proxy.connection_count) == (10, [], 1)


async def test_an_encounter_outlives_a_change_of_scene_and_a_quit(godot, tmp_path):
    first = """
    var placed_wolf = Evenmatch.next_agent("wolf")  # Before any node has entered the tree.

    func _ready():
        if Evenmatch.get_encounter() == null:
            await Evenmatch.begin_encounter(self)
            Evenmatch.next_agent("wolf").add_stat("player_kills")
            get_tree().reload_current_scene()
        else:
            get_tree().quit()
    """
    second = """
    var is_open = Evenmatch.get_encounter() != null

    func _ready():
        while Evenmatch._core.link.must_sign_in():
            await get_tree().process_frame
        print(">", is_open, " ", Evenmatch.get_agents().size())
        Evenmatch.end_encounter(Evenmatch.Result.WON)
        get_tree().quit()
    """
    await godot.run(first)
    (saved,) = tmp_path.rglob("evenmatch/*.json")
    saved.rename(f"{saved}.new")  # As if Windows had stopped it halfway through the rename.
    assert (await godot.run(second), godot.warnings) == (["true 2"], [])
    assert await godot.scene.results() == ["WON"]
    assert await godot.scene.recorded() == [("SURVIVED", 50)]


async def test_the_readmes_saves_waves_and_checkpoints_need_no_server(godot):
    source = """
    func _ready():
        var saves = load("res://saves.gd").new()
        var endless = load("res://endless.gd").new()
        add_child(saves)
        add_child(endless)
        var first = await Evenmatch.begin_encounter(self)
        for _minute in 5:
            endless.on_minute_passed(0.0)
        var saved = Evenmatch.get_encounter()
        var slot = ConfigFile.new()
        saves.save_slot(slot)
        Evenmatch.end_encounter(Evenmatch.Result.SCORED, null, false, 0.5)
        saves.load_slot(slot)
        print(">", saved.opponent_level < first.opponent_level)
        print(">", Evenmatch.get_encounter().id == saved.id)
        get_tree().quit()
    """
    files = README_SCRIPTS | {"f.json": fallback_of(RICH)}
    assert await godot.run(source, files, url="", fallback_file="res://f.json") == ["true"] * 2
    assert godot.output.count("Spawn a wolf") == godot.output.count("its agent again") == 25
    assert (godot.warnings, godot.scene.proxy.calls) == ([], [])


async def test_each_player_has_a_client_and_a_file_of_their_own_and_they_form_a_party(
    godot, tmp_path
):
    await godot.scene.serve(RICH)
    player = "../zoë/CON"
    token = await godot.scene.server.token("player", player=player)
    source = f"""
    func _ready():
        var players = load("res://players.gd").new()
        var party = load("res://party.gd").new()
        add_child(players)
        add_child(party)
        players.on_logged_in("{player}", "{token}")
        var tickets: Array[String] = []
        for guest in [players.add_guest("a"), players.add_guest("A\\t")]:
            tickets.append(await party.fetch_ticket(guest, Evenmatch.get_player()))
            print(">", guest.get_player())
        await party.begin_raid(tickets, 40)
        Evenmatch.end_encounter(Evenmatch.Result.WON)
        get_tree().quit()
    """
    guests = await godot.run(source, README_SCRIPTS, auto_start=False)
    assert ([await godot.scene.counted(each) for each in {player, *guests}]) == [1, 1, 1]
    assert godot.scene.proxy.events("encounter")[0]["brief"]["conditions"] == {"gear": 40}
    assert godot.warnings == []
    released = [f'["forest","{player}",""]', '["forest","","a"]', '["forest","","A\\u0009"]']
    assert {path.stem for path in tmp_path.rglob("evenmatch/*.json")} == {
        hashlib.sha256(name.encode()).hexdigest()[:32] for name in released
    }


async def test_a_caller_that_has_gone_is_not_called_and_a_callback_may_do_anything(godot):
    source = """
    func _ready():
        for leave in [func(n): n.free(), func(n): n.queue_free(), remove_child]:
            var caller = Node.new()
            add_child(caller)
            Evenmatch.begin_encounter(caller).connect(_never)
            leave.call(caller)
            while Evenmatch._core._waiting:
                await get_tree().process_frame
            if is_instance_valid(caller):
                caller.queue_free()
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
    assert await godot.scene.results() == ["LOST", "QUIT"]


async def test_a_refused_token_is_signalled_and_suspending_delivers_what_waits(godot):
    token = await godot.scene.server.token("player", player="p")
    source = f"""
    func _ready():
        Evenmatch.start({{"player": "p", "key": "eyJwrong"}})
        await Evenmatch.key_needed
        Evenmatch.set_key("{token[:9]}\\r\\n{token[9:]}\\n")
        await Evenmatch.offline_changed
        Evenmatch.report(Evenmatch.next_agent("wolf"))
        get_tree().root.propagate_notification(NOTIFICATION_APPLICATION_PAUSED)
        Evenmatch._core = null  # As if the system had killed the app.
        Evenmatch._transport = Evenmatch._Transport.new()
        get_tree().quit()
    """
    await godot.run(source, auto_start=False)
    assert await godot.scene.recorded() == [("DIED", 0)]


async def test_each_outage_gives_one_line_and_the_fallback_and_frees_its_requests(godot):
    proxy = godot.scene.proxy
    moved = answer_with(302, b"moved", Location=f"http://127.0.0.1:{proxy.port}/Elsewhere")
    proxy.spoil(answer_with(502, b"<html>\xff</html>"), times=2)
    proxy.spoil(moved, times=2)
    proxy.spoil(proxy.delay())
    source = """
    func _ready():
        Engine.time_scale = 0.0
        for timeout_s in [100, 100, 0.1]:
            Evenmatch.start({"timeout_s": timeout_s})
            while not Evenmatch.is_offline():
                await get_tree().process_frame
            print(">", Evenmatch.next_agent("wolf").source == Evenmatch.Source.FALLBACK)
        Evenmatch.close()
        while Evenmatch._transport.pending_count() > 0:
            await get_tree().process_frame
        get_tree().quit()
    """
    settings = {"fallback_file": "res://f.json", "auto_start": False}
    assert await godot.run(source, {"f.json": fallback_of(FOREST)}, **settings) == ["true"] * 3
    assert_each_in(["HTTP 502", "HTTP 302", "timed out"], godot.warnings)
    assert not proxy.of("Elsewhere")


async def test_each_misuse_gives_one_line_and_the_game_plays_on(godot):
    mistakes = {
        '{"game": null}': "`game` is empty",
        '{"url": "localhost:7611"}': "must start with http://",
        '{"wait_s": NAN}': "`wait_s` must be a number",
        '{"timeout_s": -1}': "`timeout_s` must be a number",
        '{"pool_size": "many"}': "`pool_size` must be a number",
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
        Evenmatch.start({{species = &"wolf"}})
        for _again in 2:
            await Evenmatch.begin_encounter(self, {{levl = 1, ally_level = [], content = &"den"}})
            Evenmatch.report(null)
            Evenmatch.report(Evenmatch.next_agent(""), 99)
            Evenmatch.end_encounter(99)
        get_tree().quit()
    """
    assert await godot.run(source, auto_start=False) == ["7.0"]
    expected = ["before start()", *mistakes.values(), '"levl"', 'no species ""', "Fate", "Result"]
    assert_each_in(expected, godot.warnings)


async def test_the_writer_and_the_brains_agree_with_the_other_clients(godot):
    text = "".join(map(chr, range(1, 200))) + "\\v\\\v森🐺\u2028"
    numbers = [0, -17, 0.6, 1_798_000_000_123, 2.0**53, 1e-200, 1.7e300, 0.9999999999999999]
    vectors = json.loads((PACKAGE.parent / "brain-vectors.json").read_text())
    source = """
    const Json = preload("res://addons/evenmatch/core/json.gd")

    func _ready():
        var given = Json.parse(FileAccess.get_file_as_string("res://in.json"))
        for case in given.cases:
            var brain = EvenmatchBrain.new(case.brain)
            var states = PackedInt64Array([0, 0])
            for step in case.steps:
                var draw = func(): return step.draws.pop_front()
                step.action = brain.step(states, 1, step.sensors, draw)
                step.state = states[1]
        print(">", Json.write(given))
        get_tree().quit()
    """
    steps = [step | {"draws": []} for case in vectors["cases"] for step in case["steps"]]
    files = {"in.json": json.dumps(vectors | {"text": text, "numbers": numbers})}
    written = json.loads(*await godot.run(source, files, auto_start=False))
    assert [step for case in written["cases"] for step in case["steps"]] == steps
    assert (written["text"], written["numbers"]) == (text, pytest.approx(numbers, 1e-14, 0))


def assert_each_in(parts, lines):
    assert len(lines) == len(parts), lines
    assert all(part in line for part, line in zip(parts, lines, strict=True)), lines
