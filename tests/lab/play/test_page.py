"""The game in Chromium, against the real command."""

import base64
import re

import numpy as np
import pytest

from evenmatch_sim.markov.network import Brain, make_gates
from evenmatch_sim.swarm import plain, rules, shipped
from evenmatch_sim.swarm.browser_game import brain_document
from tests.lab.play.tab import LEFT, RIGHT, STEP_COUNT, YOU, Tab, unharmed
from tests.support.browser import browser, tabs  # noqa: F401
from tests.support.processes import wait_for

DRAWN = """async () => {
  const { x, y, angle } = (await import("./main.js")).scene;
  return [[...x], [...y], [...angle]];
}"""
SET_HIDDEN = """(value) => {
  Object.defineProperty(document, "hidden", { value, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


def test_a_loss_and_a_win_reach_the_director_and_the_menu_tells_its_answers(tab):
    tab.page.check("[value='0.5']")
    tab.wait_for_menu()
    lost = tab.circle(tab.brains(), to_win=False)
    tab.wait_for_menu()
    caught_at = f"{lost['step'] // 3 / 10} s"
    assert tab.text("headline") == f"Caught at {caught_at}"
    assert tab.text("best") == f"Best: {caught_at}"
    assert tab.text("history").startswith("You lost your last matched round. The predator is")

    before = tab.rung
    won = tab.circle(tab.brains(), to_win=True)
    tab.wait_for_menu()
    assert tab.text("headline") == "You survived!"
    assert tab.page.is_visible("#new-best")
    assert tab.endings() == [
        ("LOST", pytest.approx(1 - lost["step"] / STEP_COUNT)),
        ("WON", None),
    ]
    assert tab.playing.results(tab.player) == ["LOST", "WON"]

    call = tab.syncs()[-1]
    levels, rung = call.json()["levels"], shipped.ladder("predator")[tab.rung]
    assert call.request.post_data_json["brief"]["targetWinRate"] == 0.5
    assert re.search(r"(\d+)%", tab.text("forecast"))[1] == f"{100 * levels['winChance']:.0f}"
    assert rung.level == pytest.approx(levels["opponentLevel"], abs=1e-4)
    assert tab.text("predator-pace") == f"{1 - rung.brain.skip_chance:.0%} of full speed"
    rise = tab.rung - before
    moved = f"is {abs(rise)} levels? {'stronger' if rise > 0 else 'weaker'}"
    assert re.search(moved if rise else "is the same", tab.text("history"))

    tab.reload()
    assert tab.text("best") == f"Best: 120 s, {won['living_count'] - 1} left"


def test_the_menu_says_when_the_ladders_cannot_reach_the_target(tab):
    def say(result):
        for _ in range(40):
            begun = tab.playing.call("BeginEncounter", player=tab.player, targetWinRate=0.5)
            ending = {"encounterId": begun["encounterId"], "result": result}
            tab.playing.call("EndEncounter", player=tab.player, **ending)

    for result, target, end in (("RESULT_WON", 0.3, "stronger"), ("RESULT_LOST", 0.7, "weaker")):
        say(result)
        tab.page.check(f"[value='{target}']")
        tab.wait_for_menu()
        assert tab.text("forecast").endswith(f"but there is no {end} predator.")


def test_a_game_that_was_edited_to_have_no_ladder_says_so(tab):
    answer = {"acknowledged": 0, "rules": {"version": "2", "director": {"ally": True}}}
    tab.page.route("**/Sync", lambda route: route.fulfill(json=answer))
    tab.page.check("[value='0.5']")
    tab.page.click("text=has lost a ladder")
    assert tab.screen == "menu"


def test_keys_and_touches_steer_at_any_frame_rate(tab):
    keyboard, touch = tab.page.keyboard, tab.touch
    ahead = [rules.ADVANCE] * 15
    script = [
        (lambda: keyboard.down("ArrowLeft"), [LEFT] * 15),
        (lambda: keyboard.down("d"), [RIGHT] * 15),
        (lambda: keyboard.up("d"), [LEFT] * 15),
        (lambda: keyboard.up("ArrowLeft"), ahead),
        (lambda: keyboard.press("ArrowRight"), [RIGHT, *ahead[1:]]),
        (lambda: keyboard.press("a"), [LEFT, *ahead[1:]]),
        (lambda: touch("Start", (0, 60, 650)), [LEFT] * 15),
        (lambda: touch("End"), ahead),
        (lambda: touch("Start", (0, 340, 650)), [RIGHT] * 15),
        (lambda: touch("End"), ahead),
    ]
    brains = tab.brains()
    field = plain.new_field(seed := unharmed(brains, [a for _, each in script for a in each]))
    tab.start(seed)
    tab.run(0.016, frame_ms=16)  # Half a step, so that no rounding decides how many are due.
    for n, (act, actions) in enumerate(script):
        act()
        tab.run(0.5, frame_ms=(250, 20, 10)[n % 3])
        for action in actions:
            plain.advance(field, *brains, YOU, action)
        tab.assert_world_is(field)


def test_a_hidden_tab_pauses_and_only_leaving_mid_round_is_a_quit(tab):
    def server_has(*results):
        wait_for(lambda: tab.playing.results(tab.player) == list(results), "the server")

    tab.page.reload()
    tab.wait_for_menu()
    tab.page.evaluate(SET_HIDDEN, True)
    tab.page.evaluate(SET_HIDDEN, False)
    tab.wait_for_menu()
    tab.run(0.25)

    tab.play_a_second()
    for is_hidden in (True, False):
        tab.page.evaluate(SET_HIDDEN, is_hidden)
        tab.run(5)
        assert (tab.screen, tab.text("time")) == ("paused", "1:59")
    tab.page.keyboard.press("p")
    tab.run(2)
    assert (tab.screen, tab.text("time")) == ("playing", "1:58")
    tab.page.click("#pause")
    tab.page.click("#leave")
    tab.wait_for_menu()
    assert "counts as a loss" in tab.text("history")
    server_has("QUIT")

    tab.play_a_second()
    tab.page.goto(f"{tab.playing.url}icon.svg")
    server_has("QUIT", "QUIT")


def test_the_four_conditions_play_their_ancestors_and_teach_the_director_nothing(tab):
    predators, swarms = (shipped.early_and_late(side) for side in ("predator", "swarm"))
    tab.page.emulate_media(reduced_motion="reduce")
    tab.page.check("[value=fixed]")
    for predator, early_or_late in zip(predators, ("early", "late"), strict=True):
        for swarm, age in zip(swarms, ("early", "late"), strict=True):
            tab.page.check(f"[value='{early_or_late} {age}']")
            field = tab.circle((predator.brain, swarm.brain), to_win=False)
            assert tab.text("headline").startswith("Caught at")
            gaps = np.hypot(field["x"] - field["x"][YOU], field["y"] - field["y"][YOU])
            had_cover = (field["is_alive"] & (gaps < 30))[: rules.PREY_COUNT].any()
            assert ("No ally was in your ring" in tab.text("recap")) != had_cover
    assert tab.text("conditions").count("Best: ") == 4
    tab.page.check("[value=director]")
    tab.wait_for_menu()
    assert tab.endings() == []


def test_allies_sway_where_they_rest_unless_motion_is_reduced(tab):
    def drawn():
        tab.run(0.5)
        return np.array(tab.page.evaluate(DRAWN))

    tab.page.click("#start")
    change = drawn() - drawn()
    assert not change[:2].any()
    assert np.flatnonzero(abs(change[2]) < 1e-5).tolist() == [YOU, rules.PREDATOR]
    tab.page.emulate_media(reduced_motion="reduce")
    np.testing.assert_allclose(drawn(), drawn(), atol=1e-3)


def test_it_plays_on_when_the_service_is_dead(tabs, start_playing):  # noqa: F811
    playing = start_playing("--no-browser", "--port=0", "--player=<b>ada</b>")
    tab = Tab(tabs, playing, "")
    assert tab.text("player") == "<b>ada</b>"
    assert tab.syncs()[0].request.post_data_json["player"] == "<b>ada</b>"
    playing.kill()
    for _ in range(2):
        tab.circle(tab.brains(), to_win=False)
        wait_for(lambda: tab.run(0.25) or tab.text("start") == "Play", "the menu")
        assert tab.text("chooser") == "Playing offline"
        assert "will be sent" in tab.text("why")
    assert [line for line in tab.console if not re.search("^Evenmatch: no |net::ERR", line)] == []


TRACE = """async ([seed, brains, actions]) => {
  const { World } = await import("./world.js");
  const { Brain } = await import("./evenmatch/browser.js");
  const world = new World(seed, ...brains.map((brain) => new Brain(brain)));
  const rows = [0, ...actions].map((action, step) => {
    if (step) world.advance(25, action);
    const row = [...world.x, ...world.y, ...world.headingDeg, ...world.isAlive, world.livingCount];
    return String.fromCharCode(...new Uint8Array(new Float32Array(row).buffer));
  });
  return btoa(rows.join(""));
}"""


def nervous(sensor_count, rng):
    """Its motors depend on every sensor and on memory, which an evolved brain's seldom do."""
    gates = [
        (inputs.tolist(), [30 + n % 2, 24 + n % 6], rng.integers(1, 99, 64) * ([40, 1, 9, 1] * 16))
        for n, inputs in enumerate(rng.permutation(32).reshape(8, 4))
    ]
    return Brain(make_gates(*gates), sensor_count, 2, 0.1)


def test_the_page_and_the_numba_world_agree_at_every_step(tab):
    rng = np.random.default_rng(1)
    hunter, swarm = (shipped.ladder(side)[-1].brain for side in ("predator", "swarm"))
    still = swarm._replace(skip_chance=1.0)
    cases = [
        (1, hunter, swarm, STEP_COUNT),
        (2**32 - 1, hunter, nervous(24, rng), STEP_COUNT),
        (3, nervous(12, rng), swarm, STEP_COUNT // 4),
        (4, hunter, still, 2 * STEP_COUNT),
    ]
    survivor_counts = []
    for seed, *brains, step_count in cases:
        actions = rng.integers(1, 4, step_count // 10).repeat(10).tolist()
        field, rows = plain.new_field(seed), []
        for step, action in enumerate([0, *actions]):
            if step:
                plain.advance(field, *brains, YOU, action)
            columns = [field[name] for name in ("x", "y", "heading_deg", "is_alive")]
            rows.append(np.hstack([*columns, field["living_count"]]))
        trace = tab.page.evaluate(TRACE, [seed, list(map(brain_document, brains)), actions])
        traced = np.frombuffer(base64.b64decode(trace), np.float32).reshape(len(rows), -1)
        np.testing.assert_array_equal(traced, rows)
        survivor_counts.append(field["living_count"])
    assert min(survivor_counts) < 25, "too few kills to compare"
