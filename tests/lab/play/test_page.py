"""The game in Chromium, against the real command. The numba world says how each round must go."""

import base64
import re

import numpy as np
import pytest

from evenmatch_sim.markov.network import Brain, make_gates
from evenmatch_sim.swarm import plain, rules, shipped
from evenmatch_sim.swarm.browser_game import brain_document
from tests.support.browser import browser, tabs  # noqa: F401
from tests.support.processes import wait_for

YOU, STEP_COUNT = 25, 3600
LEFT, RIGHT = rules.SUBTRACT_TURN, rules.ADD_TURN
CLOCK = """{
  let [nowMs, next] = [0, undefined];
  performance.now = () => nowMs;
  window.setTimeout = () => 0;
  window.requestAnimationFrame = (callback) => (next = callback);
  window.runFrames = (count, frameMs) => {
    while (count--) next?.((nowMs += frameMs));
  };
}"""
WORLD = """async () => {
  const { step, x, y, headingDeg } = (await import("./main.js")).scene.round.world;
  return { step, x: [...x], y: [...y], heading_deg: [...headingDeg] };
}"""
DRAWN = """async () => {
  const { x, y, angle } = (await import("./main.js")).scene;
  return [[...x], [...y], [...angle]];
}"""
SET_HIDDEN = """(value) => {
  Object.defineProperty(document, "hidden", { value, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


class Tab:
    """Its clock moves only when it is told to."""

    def __init__(self, context, playing, player):
        self.playing, self.player, self.console, self.calls = playing, player, [], []
        self.page = page = context.new_page()
        page.set_viewport_size({"width": 400, "height": 760})
        page.add_init_script(CLOCK)
        page.on("console", lambda message: self.console.append(message.text))
        page.on("response", lambda response: self.calls.append(response))
        page.goto(f"{playing.url}?player={player}")
        self.wait_for_menu()
        self.run(0.25)

    def wait_for_menu(self):
        self.page.wait_for_selector("#menu[aria-busy=false]")

    def text(self, name):
        return self.page.text_content(f"#{name}")

    @property
    def screen(self):
        return self.page.get_attribute("body", "data-screen")

    def syncs(self):
        return [call for call in self.calls if call.url.endswith("/Sync")]

    def endings(self):
        """The results that the page sent, each with its margin."""
        events = (e for call in self.syncs() for e in call.request.post_data_json["events"])
        played = {event["number"]: event["encounter"] for event in events}.values()
        return [(each["result"].removeprefix("RESULT_"), each.get("margin")) for each in played]

    def rungs(self):
        """Those that the latest answer's levels name, by side."""
        levels = self.syncs()[-1].json()["levels"]
        setup = self.page.request.get(f"{self.playing.url}setup.json").json()
        return {
            {"opponent": "predator", "ally": "swarm"}[row["axis"]]: row["rung"]
            for row in setup["fallback"]["rungs"]
            if row["level"] == pytest.approx(levels[f"{row['axis']}Level"], abs=1e-4)
        }

    def brains(self):
        """Those of the rungs that the menu shows."""
        return [
            shipped.ladder(side)[int(self.text(f"{side}-rung").split()[0]) - 1].brain
            for side in ("predator", "swarm")
        ]

    def run(self, seconds, frame_ms=250):
        self.page.evaluate(f"runFrames({round(1000 * seconds / frame_ms)}, {frame_ms})")

    def start(self, seed):
        self.page.evaluate(f"history.replaceState(null, '', '?player={self.player}&seed={seed}')")
        self.page.click("#start")
        self.run(2.75)
        assert (self.screen, self.text("banner"), self.text("time")) == ("countdown", "1", "2:00")
        self.run(0.25)
        assert self.screen == "playing"

    def circle(self, brains, *, to_win):
        """Plays a whole round, holding left. Returns the numba world at its end."""
        fields = (circled(seed, brains, STEP_COUNT if to_win else 600) for seed in range(2000))
        field = next(field for field in fields if field["is_alive"][YOU] == to_win)
        self.start(field["seed"])
        self.page.keyboard.down("ArrowLeft")
        self.run(field["step"] / 30 + 0.5)
        self.page.keyboard.up("ArrowLeft")
        assert self.text("banner") == ("Survived!" if to_win else "Caught")
        assert self.text("allies") == str(field["living_count"] - to_win)
        self.assert_world_is(field)
        self.run(2)
        return field

    def assert_world_is(self, field):
        world = self.page.evaluate(WORLD)
        assert world == {name: field[name].tolist() for name in world}


def circled(seed, brains, step_count):
    field = plain.new_field(seed)
    while field["is_alive"][YOU] and field["step"] < step_count and field["living_count"] > 2:
        plain.advance(field, *brains, YOU, LEFT)
    return field


def unharmed(brains, actions):
    """A seed at which these actions are survived."""
    for seed in range(100):
        field = plain.new_field(seed)
        for action in actions:
            plain.advance(field, *brains, YOU, action)
        if field["is_alive"][YOU]:
            return seed
    raise AssertionError("always caught")


@pytest.fixture(scope="module")
def playing(start_playing):
    return start_playing("--no-browser", "--port=0")


@pytest.fixture
def tab(tabs, playing, player):  # noqa: F811
    opened = Tab(tabs, playing, player)
    yield opened
    assert opened.console == []


def test_a_loss_and_a_win_reach_the_director_and_the_menu_tells_its_answers(tab):
    tab.page.check("[value='0.5']")
    tab.wait_for_menu()
    lost = tab.circle(tab.brains(), to_win=False)
    tab.wait_for_menu()
    caught_at = f"{lost['step'] // 3 / 10} s"
    assert tab.text("headline") == f"Caught at {caught_at}"
    assert tab.text("best") == f"Best: {caught_at}"
    assert caught_at in tab.text("history")

    before = tab.rungs()
    won = tab.circle(tab.brains(), to_win=True)
    tab.wait_for_menu()
    assert tab.text("headline") == "You survived!"
    assert tab.page.is_visible("#new-best")
    assert tab.endings() == [
        ("LOST", pytest.approx(1 - lost["step"] / STEP_COUNT)),
        ("WON", None),
    ]
    assert tab.playing.results(tab.player) == ["LOST", "WON"]

    call, after = tab.syncs()[-1], tab.rungs()
    chance = call.json()["levels"]["winChance"]
    assert call.request.post_data_json["brief"]["targetWinRate"] == 0.5
    assert re.findall(r"(\d+)%", tab.text("forecast")) == [f"{100 * chance:.0f}", "50"]
    for side, up, down in (("predator", "stronger", "weaker"), ("swarm", "higher", "lower")):
        rung, rise = after[side], after[side]["index"] - before[side]["index"]
        assert tab.text(f"{side}-rung") == f"{rung['index'] + 1} of {rung['rungCount']}"
        assert tab.text(f"{side}-name") == rung["name"]
        moved = f"{side} is {abs(rise)} rungs? {up if rise > 0 else down}"
        assert re.search(moved if rise else f"{side} stays|Both rungs stay", tab.text("history"))

    tab.page.reload()
    tab.page.check("[value='0.5']")
    assert tab.text("best") == f"Best: 120 s, {won['living_count'] - 1} left"


def test_the_menu_says_when_the_ladders_cannot_reach_the_target(tab):
    def say(result):
        for _ in range(40):
            begun = tab.playing.call("BeginEncounter", player=tab.player, targetWinRate=0.5)
            ending = {"encounterId": begun["encounterId"], "result": result}
            tab.playing.call("EndEncounter", player=tab.player, **ending)

    for result, target, end in (("RESULT_WON", 0.3, "harder"), ("RESULT_LOST", 0.7, "easier")):
        say(result)
        tab.page.check(f"[value='{target}']")
        tab.wait_for_menu()
        assert tab.text("forecast").endswith(f"{target:.0%}, but knows no {end} mix.")


def test_a_game_that_was_edited_to_have_no_ladder_says_so(tab):
    answer = {"acknowledged": 0, "rules": {"version": "2", "director": {"ally": True}}}
    tab.page.route("**/Sync", lambda route: route.fulfill(json=answer))
    tab.page.check("[value='0.5']")
    tab.page.click("text=has lost a ladder")
    assert tab.screen == "menu"


def test_keys_and_touches_steer_at_any_frame_rate(tab):
    keyboard, devtools = tab.page.keyboard, tab.page.context.new_cdp_session(tab.page)

    def touch(kind, *places):
        points = [{"x": x, "y": 650} for x in places]
        devtools.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})

    ahead = [rules.ADVANCE] * 15
    script = [
        (lambda: keyboard.down("ArrowLeft"), [LEFT] * 15),
        (lambda: keyboard.down("d"), [RIGHT] * 15),
        (lambda: keyboard.up("d"), [LEFT] * 15),
        (lambda: keyboard.up("ArrowLeft"), ahead),
        (lambda: keyboard.press("ArrowRight"), [RIGHT, *ahead[1:]]),
        (lambda: keyboard.press("a"), [LEFT, *ahead[1:]]),
        (lambda: touch("Start", 60), [LEFT] * 15),
        (lambda: touch("End"), ahead),
        (lambda: touch("Start", 340), [RIGHT] * 15),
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

    def play_a_second():
        tab.start(unharmed(tab.brains(), [rules.ADVANCE] * 60))
        tab.run(1)

    tab.page.reload()
    tab.wait_for_menu()
    tab.page.evaluate(SET_HIDDEN, True)
    tab.page.evaluate(SET_HIDDEN, False)
    tab.wait_for_menu()
    tab.run(0.25)

    play_a_second()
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

    play_a_second()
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
