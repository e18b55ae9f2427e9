"""The browser adapter, in Chromium, against a keyed server on another origin."""

import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from playwright.sync_api import Error

from tests.clients.js.stored import call, stored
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
FIGHT = "client.report(client.nextAgent('wolf')); client.endEncounter('won')"
LOSE_REPLIES = "{ const real = fetch; window.fetch = (...all) => real(...all).then(() => null); }"
CUT_OFF = "void (window.fetch = () => Promise.reject(new Error('offline')))"
# An outbox's record goes at the next save, which is up to 5 s away.
HURRY = """() => {
  const real = performance.now.bind(performance);
  performance.now = () => 10 * real();
}"""
BEGIN = "async () => (await client.beginEncounter()).source"
HIDE = """() => {
  Object.defineProperty(document, "hidden", { value: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


class Site:
    def __init__(self, origin, server):
        self.origin, self.server = origin, server
        self.key = call(server, "CreatePublicKey")["publicKey"]

    def start(self, page, origin=None):
        page.goto(origin or self.origin)
        url = f"http://{self.server.http}"
        settings = {"game": "forest", "url": url, "key": self.key, "waitS": 100, "timeoutS": 100}
        page.evaluate(START, settings)
        return page

    def play(self, page):
        """Leaves an encounter open, and returns the player."""
        self.start(page).evaluate("client.flush()")  # So that the sign-in is over.
        assert page.evaluate(BEGIN) == "service"
        return page.evaluate("client.player")

    def wait_for(self, player, results, scored_count):
        expected = results, scored_count
        wait_for(lambda: stored(self.server, player) == expected, f"the server to have {expected}")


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
    page.evaluate(FIGHT)
    site.wait_for(player, ["WON"], 1)
    assert page.evaluate("lines") == []


def test_another_origin_plays_on_and_is_told_what_to_allow(site, page):
    origin = site.origin.replace("127.0.0.1", "localhost")
    assert site.start(page, origin).evaluate(BEGIN) == "none"
    assert page.evaluate("client.nextAgent('wolf').trait('health', 7)") == 7
    (line,) = page.evaluate("lines")
    assert all(part in line for part in ("CORS", f"--allow-origin {origin}.", "mixed content"))


@pytest.mark.parametrize("set_up", ["", "delete Navigator.prototype.locks"])
def test_a_reload_leaves_the_encounter_open_until_the_next_begins(site, page, set_up):
    page.add_init_script(set_up)
    player = site.play(page)
    page.evaluate("client.nextAgent('wolf').addStat('damage_dealt', 5)")
    assert site.start(page).evaluate("client.agents[0].stats.damage_dealt") == 5
    page.evaluate("client.endEncounter('won')")
    page.evaluate(BEGIN)
    site.start(page).evaluate(BEGIN)
    site.wait_for(player, ["WON", "QUIT"], 1)
    page.evaluate(HURRY)
    page.wait_for_function("localStorage.length === 1", polling=20)


@pytest.mark.parametrize("set_up", ["", "delete Navigator.prototype.locks"])
def test_two_tabs_share_the_player_but_not_their_encounters(site, page, set_up):
    page.context.add_init_script(set_up)
    player, second = site.play(page), page.context.new_page()
    assert site.play(second) == player
    second.evaluate("client.endEncounter('lost')")
    site.wait_for(player, ["LOST"], 0)
    page.evaluate(FIGHT)
    site.wait_for(player, ["LOST", "WON"], 1)


def test_what_several_tabs_left_unsent_or_unanswered_counts_once(site, page):
    player, others = site.play(page), [page.context.new_page() for _ in range(2)]
    for other, failure in zip(others, (LOSE_REPLIES, CUT_OFF), strict=True):
        site.play(other)
        other.evaluate(failure)
        other.evaluate(FIGHT)
    site.wait_for(player, ["WON"], 1)
    for other in others:
        other.goto(f"{site.origin}/other.html")
    site.start(page).evaluate(HURRY)
    page.wait_for_function("localStorage.length === 1", polling=20)
    assert stored(site.server, player) == (["WON", "WON"], 2)


def test_closing_an_idle_tab_does_not_undo_what_another_has_learned(site, page):
    site.play(page)
    page.evaluate("performance.now = () => 0; client.flush()")
    busy = site.start(page.context.new_page())
    busy.evaluate(BEGIN)
    busy.evaluate(FIGHT)
    busy.evaluate("client.close()")
    learned = busy.evaluate("Object.values(localStorage).find((each) => each.includes('standing'))")
    page.goto(f"{site.origin}/other.html")
    assert learned in busy.evaluate("Object.values(localStorage)")


def test_a_released_clients_tab_records_are_sent(site, page):
    player = site.play(page)
    begun = call(site.server, "BeginEncounter", player=player)
    ending = {"encounterId": begun["encounterId"], "result": "RESULT_LOST"}
    record = {"format_version": 1, "player": player, "endings": [ending], "has_left": True}
    page.evaluate(
        """(r) => (localStorage['evenmatch:["forest",""]:1'] = JSON.stringify(r))""", record
    )
    site.start(page)
    site.wait_for(player, ["LOST"], 0)


def test_a_long_outbox_keeps_its_results_and_leaves_room_in_local_storage(site, page):
    site.play(page)
    page.evaluate(CUT_OFF)
    page.evaluate("""async () => {
      client.endEncounter("won");
      for (let n = 1; n <= 8000; n++) {
        client.report(client.nextAgent("wolf"));
        if (n % 300 === 0) client.suspend(); // Which saves.
      }
      await client.flush();
      const real = Storage.prototype.setItem;
      window.written = 0;
      Storage.prototype.setItem = function (key, value) {
        written += value.length;
        real.call(this, key, value);
      };
      const last = client.nextAgent("wolf");
      last.addStat("damage_dealt", 12345);
      client.report(last);
      await client.close();
    }""")
    everything = page.evaluate("Object.values(localStorage).join()")
    assert 950_000 < len(everything) < 1_020_000
    assert (everything.count("RESULT_WON"), everything.count(":12345}")) == (1, 1)
    assert page.evaluate("written") < 100_000, "a save must not write it all again"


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
    slow.evaluate("client.flush()")
    assert slow.evaluate(BEGIN) == "service"
    assert slow.evaluate("client.player") != player
    assert site.play(slow) == player


def test_a_crashed_tabs_outbox_is_sent_and_its_encounter_can_go_on(site, page):
    player = site.play(page)
    page.evaluate(CUT_OFF)
    page.evaluate("client.checkpoint(0.5)")
    later = page.context.new_page()
    later.goto(site.origin)
    later.wait_for_function("Object.values(localStorage).join().includes('SCORED')", polling=20)
    with page.expect_event("crash"), suppress(Error):
        page.goto("chrome://crash")
    wait_for(lambda: not later.evaluate("navigator.locks.query()")["held"], "the lock")
    site.start(later)
    site.wait_for(player, ["SCORED"], 0)
    later.evaluate(FIGHT)
    site.wait_for(player, ["SCORED", "WON"], 1)


def test_leaving_sends_what_waits_and_keeps_the_page_in_the_back_forward_cache(site, page):
    player = site.play(page)
    # With its clock stopped, the client would hold the report for ever.
    page.evaluate("performance.now = () => 0; client.report(client.nextAgent('wolf'))")
    page.goto(f"{site.origin}/other.html")
    site.wait_for(player, [], 1)
    # Playwright loses track of a page that is restored, so this asks Chromium itself.
    session = page.context.new_cdp_session(page)

    def value_of(expression):
        with suppress(Error):
            answer = session.send("Runtime.evaluate", {"expression": expression})
            return answer["result"].get("value")

    value_of("history.back()")
    wait_for(lambda: value_of("window.wasRestored"), "the page to come out of the cache")
    second = page.context.new_page()
    assert site.play(second) == player
    second.evaluate(FIGHT)
    site.wait_for(player, ["WON"], 2)  # No quit, since the restored page is a live tab again.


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
    site.wait_for(player, [], 1)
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
    page.evaluate("client.endEncounter('won'); client.close()")
    assert stored(site.server, player) == (["WON"], 0)
    (line,) = page.evaluate("lines")
    assert "saved" in line
