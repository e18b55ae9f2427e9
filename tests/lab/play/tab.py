"""The game in a tab of Chromium. The numba world says how each round must go."""

from evenmatch_sim.swarm import plain, rules, shipped
from evenmatch_sim.swarm.browser_game import SWARM_RUNGS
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


class Tab:
    """Its clock moves only when it is told to."""

    def __init__(self, context, playing, player):
        self.playing, self.player, self.console, self.calls = playing, player, [], []
        self.page = page = context.new_page()
        self._devtools = context.new_cdp_session(page)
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

    def choose(self, value):
        self.page.check(f"[value='{value}']")
        self.wait_for_menu()

    def chosen(self, name):
        return self.page.input_value(f"[name={name}]:checked")

    def reload(self):
        self.page.reload()
        self.wait_for_menu()
        self.run(0.25)

    def run_until(self, name, text):
        wait_for(lambda: self.run(0.25) or text in self.text(name), text)

    @property
    def rung(self):
        """The index of the predator that the menu shows."""
        return int(self.text("predator-rung").split()[0]) - 1

    def brains(self):
        """Those that the menu shows."""
        swarm = shipped.ladder("swarm")[SWARM_RUNGS[self.chosen("swarm")]]
        return [shipped.ladder("predator")[self.rung].brain, swarm.brain]

    def touch(self, kind, *points):
        """Each point is a finger's id, x and y."""
        touches = [dict(zip(("id", "x", "y"), point, strict=True)) for point in points]
        event = {"type": f"touch{kind}", "touchPoints": touches}
        self._devtools.send("Input.dispatchTouchEvent", event)

    def run(self, seconds, frame_ms=250):
        self.page.evaluate(f"runFrames({round(1000 * seconds / frame_ms)}, {frame_ms})")

    def start(self, seed):
        self.page.evaluate(f"history.replaceState(null, '', '?player={self.player}&seed={seed}')")
        self.page.click("#start")
        self.run(2.75)
        assert (self.screen, self.text("banner"), self.text("time")) == ("countdown", "1", "2:00")
        self.run(0.25)
        assert self.screen == "playing"

    def play_a_second(self):
        self.start(unharmed(self.brains(), [rules.ADVANCE] * 60))
        self.run(1)

    def leave_a_round(self):
        self.play_a_second()
        self.page.keyboard.press("p")
        self.page.click("#leave")
        self.wait_for_menu()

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
