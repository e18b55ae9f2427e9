"""The browser adapter, in Chromium, against a keyed server on another origin."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from playwright.sync_api import Error

from tests.support.browser import browser, serving_files, tabs  # noqa: F401
from tests.support.processes import Server, wait_for
from tests.support.replicas import ADMIN_KEY, path_of

SOURCES = Path(__file__).parents[3] / "clients" / "js" / "src"
PAGE = """<!doctype html><link rel="icon" href="data:,"><script type="module">
import * as evenmatch from "./evenmatch/browser.js";
window.requestAnimationFrame = Math.random = () => { throw new Error("the game's own"); };
Object.assign(window, { evenmatch, lines: [] });
addEventListener("pageshow", (event) => (window.wasRestored = event.persisted));
</script>"""
START = """(settings) => {
  window.client = evenmatch.createClient(settings, { log: (line) => lines.push(line) });
}"""
BEGIN = "async () => (await client.beginEncounter()).source"
HIDE = """() => {
  Object.defineProperty(document, "hidden", { value: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


class Site:
    def __init__(self, origin, server):
        self.origin, self.server = origin, server
        self.key = self.admin("CreatePublicKey")["publicKey"]

    def admin(self, method, **fields):
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {ADMIN_KEY}"}
        body = json.dumps({"game": "forest"} | fields)
        return json.loads(self.server.request("POST", path_of(method), body, headers)[2])

    def start(self, page, origin=None):
        page.goto(origin or self.origin)
        url = f"http://{self.server.http}"
        settings = {"game": "forest", "url": url, "key": self.key, "waitS": 100, "timeoutS": 100}
        page.evaluate(START, settings)
        return page

    def play(self, page):
        """Leaves an encounter open, and returns the player."""
        assert self.start(page).evaluate(BEGIN) == "service"
        return page.evaluate("client.player")

    def encounters(self, player):
        """How many are open, and how many counted."""
        summary = self.admin("GetPlayer", player=player)["summary"]
        return summary["openCount"], summary["countedEncounterCount"]

    def scored_count(self, player):
        return self.admin("GetPopulation", species="wolf", population=player)["scoredCount"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    shutil.copytree(SOURCES, folder / "evenmatch")
    (folder / "index.html").write_text(PAGE)
    (folder / "other.html").write_text("<!doctype html>")
    with serving_files(folder) as origin:
        env = {"EVENMATCH_ADMIN_KEY": ADMIN_KEY}
        server = Server(
            tmp_path_factory.mktemp("server"), None, f"--allow-origin={origin}", env=env
        )
        try:
            yield Site(origin, server)
        finally:
            server.kill()


@pytest.fixture
def page(tabs):  # noqa: F811
    return tabs.new_page()


def test_a_fight_from_an_allowed_origin_counts(site, page):
    player = site.play(page)
    page.evaluate("client.report(client.nextAgent('wolf')); client.endEncounter('won')")
    wait_for(lambda: (site.encounters(player), site.scored_count(player)) == ((0, 1), 1), "it")
    assert page.evaluate("lines") == []


def test_another_origin_plays_on_and_is_told_what_to_allow(site, page):
    origin = site.origin.replace("127.0.0.1", "localhost")
    assert site.start(page, origin).evaluate(BEGIN) == "none"
    assert page.evaluate("client.nextAgent('wolf').trait('health', 7)") == 7
    (line,) = page.evaluate("lines")
    assert all(part in line for part in ("CORS", f"--allow-origin {origin}.", "mixed content"))


@pytest.mark.parametrize("set_up", ["", "delete Navigator.prototype.locks"])
def test_a_reload_quits_the_open_encounter_of_the_same_player(site, page, set_up):
    page.add_init_script(set_up)
    player = site.play(page)
    page.evaluate("void client.nextAgent('wolf')")
    page.reload()
    assert site.encounters(player) == (1, 0)
    assert site.play(page) == player
    assert site.encounters(player) == (1, 1)
    wait_for(lambda: site.scored_count(player) == 1, "the survivor")
    assert page.evaluate("localStorage.length") == 2, "the player's record, and this tab's"


@pytest.mark.parametrize("set_up", ["", "delete Navigator.prototype.locks"])
def test_two_tabs_share_the_player_but_not_their_encounters(site, page, set_up):
    page.context.add_init_script(set_up)
    player, second = site.play(page), page.context.new_page()
    assert site.play(second) == player
    assert site.encounters(player) == (2, 0)
    assert site.play(second) == player
    # The second tab's is quit. The first tab's stays open, and is presumed lost until it ends.
    assert site.encounters(player) == (2, 2)
    page.evaluate("client.endEncounter('won')")
    wait_for(lambda: site.encounters(player) == (1, 2), "the first tab's win")


def test_a_tab_that_signs_in_late_does_not_replace_the_player(site, page):
    slow, held = page.context.new_page(), []
    slow.route("**/SignIn", lambda route: held.append(route), times=1)
    site.start(slow)
    player = site.play(page)
    wait_for(lambda: slow.evaluate("true") and held, "the sign-in")
    slow.wait_for_function(
        "player => Object.values(localStorage).join().includes(player)", arg=player, polling=20
    )
    held[0].continue_()
    assert slow.evaluate(BEGIN) == "service"
    assert slow.evaluate("client.player") != player
    assert site.play(slow) == player


def test_a_crashed_tabs_encounter_is_quit(site, page):
    player = site.play(page)
    later = page.context.new_page()
    later.goto(site.origin)
    later.wait_for_function("Object.values(localStorage).join().includes('QUIT')", polling=20)
    with page.expect_event("crash"), suppress(Error):
        page.goto("chrome://crash")
    wait_for(lambda: not later.evaluate("navigator.locks.query()")["held"], "the lock")
    site.start(later)
    wait_for(lambda: site.encounters(player) == (0, 1), "the quit")


def test_leaving_sends_what_waits_and_keeps_the_page_in_the_back_forward_cache(site, page):
    player = site.play(page)
    # With its clock stopped, the client would hold the report for ever.
    page.evaluate("performance.now = () => 0; client.report(client.nextAgent('wolf'))")
    page.goto(f"{site.origin}/other.html")
    wait_for(lambda: site.scored_count(player) == 1, "the report")
    # Playwright loses track of a page that is restored, so this asks Chromium itself.
    session = page.context.new_cdp_session(page)

    def value_of(expression):
        with suppress(Error):
            answer = session.send("Runtime.evaluate", {"expression": expression})
            return answer["result"].get("value")

    value_of("history.back()")
    wait_for(lambda: value_of("window.wasRestored"), "the page to come out of the cache")
    assert site.play(page.context.new_page()) == player
    assert site.encounters(player) == (2, 0), "the restored page is a live tab again"


def test_hiding_sends_with_keepalive_up_to_its_bound(site, page):
    player = site.play(page)
    page.evaluate("""() => {
      const real = fetch;
      window.kept = [];
      window.fetch = (url, init) => (kept.push(init.keepalive), real(url, init));
      performance.now = () => 0;
      client.report(client.nextAgent("wolf"));
    }""")
    page.evaluate(HIDE)
    assert page.evaluate("kept") == [True]
    wait_for(lambda: site.scored_count(player) == 1, "the report")
    send_three = """async (url) => {
      const transport = Object.assign(new evenmatch.FetchTransport(), { keepalive: true });
      const request = { url, headers: {}, body: "é".repeat(15_000), timeoutS: 100 };
      const send = () => new Promise((done) => transport.send(request, done));
      kept.length = 0;
      const responses = await Promise.all([send(), send(), send()]);
      return [kept, responses.every(({ status }) => status > 0)];
    }"""
    url = f"http://{site.server.http}{path_of('Report')}"
    assert page.evaluate(send_three, url) == [[True, True, False], True]


@pytest.mark.parametrize(
    "set_up",
    [
        "Object.defineProperty(window, 'localStorage', { get() { throw new Error('denied') } })",
        "Object.defineProperty(window, 'localStorage', { value: null })",
        "Storage.prototype.setItem = () => { throw new DOMException('full') }",
    ],
)
def test_storage_that_fails_gives_one_line(site, page, set_up):
    page.add_init_script(set_up)
    player = site.play(page)
    page.evaluate("client.close()")
    assert site.encounters(player) == (0, 1)
    (line,) = page.evaluate("lines")
    assert "saved" in line
