"""The page shows only what will happen, and drops a message once it is no longer true."""

import json
import re

import pytest

from tests.lab.play.tab import Tab
from tests.support.browser import browser, tabs  # noqa: F401
from tests.support.processes import wait_for

OVERFLOWING = """() => [...document.querySelectorAll("#menu, #menu :not(svg *, #who *)")]
.filter((each) => {
  const { left, top, right, bottom, width } = each.getBoundingClientRect();
  const isOutside = left < 0 || top < 0 || right > innerWidth || bottom > innerHeight;
  const { overflowY, textOverflow } = getComputedStyle(each);
  const isTall = overflowY === "auto" && each.scrollHeight > each.clientHeight + 1;
  const isWide = textOverflow !== "ellipsis" && each.scrollWidth > each.clientWidth + 1;
  return width && (isOutside || isTall || isWide);
}).map((each) => each.id || each.outerHTML.slice(0, 60))"""


def cut_off(tab):
    tab.page.route("**/Sync", lambda route: route.abort())


def test_the_choices_and_the_last_round_outlive_a_reload(tab):
    tab.choose(0.3)
    tab.choose("flocking")
    tab.leave_a_round()
    told = tab.text("why")
    assert told.startswith("You left a round, which counts as a loss. The predator is")
    tab.reload()
    assert (tab.chosen("target"), tab.chosen("swarm"), tab.text("why")) == ("0.3", "flocking", told)
    brief = tab.syncs()[-1].request.post_data_json["brief"]
    assert (brief["targetWinRate"], brief["allyLevel"]) == (0.3, 1)

    tab.choose(0.7)
    assert "a loss, then asked to win more. " in tab.text("history")
    tab.choose("resting")
    assert "then asked to win more and changed your allies. " in tab.text("history")


def test_a_retry_is_no_harder_when_the_service_is_lost_in_between(tabs, playing, player):  # noqa: F811
    def underrate(route):
        """The service may choose a rung below the nearest, which the device would choose."""
        answer = route.fetch().json()
        answer.get("levels", {})["opponentLevel"] = 0
        route.fulfill(json=answer)

    tab = Tab(tabs, playing, player)
    tab.page.route("**/Sync", underrate)
    tab.choose(0.3)
    assert tab.rung == 0
    cut_off(tab)
    tab.leave_a_round()
    assert (tab.text("chooser"), tab.rung) == ("Playing offline", 0)


def test_bests_belong_to_a_player_and_no_tab_erases_them(tab, tabs):  # noqa: F811
    second, stranger = (Tab(tabs, tab.playing, name) for name in (tab.player, "stranger"))
    for each in (tab, second, stranger):
        each.choose("fixed")
    for each, kind in ((tab, "late late"), (second, "late early")):
        each.choose(kind)
        each.start(1)
        each.page.keyboard.down("ArrowLeft")
        each.page.evaluate("while (document.body.dataset.screen !== 'menu') runFrames(1, 250)")
    wait_for(lambda: tab.run(0.25) or tab.text("conditions").count("Best: ") == 2, "both bests")
    stranger.reload()
    assert "Best: " not in stranger.text("conditions")


def test_bests_that_the_release_saved_go_to_the_first_player(tab, tabs):  # noqa: F811
    saved = {"format_version": 1, "bests": {"target 0.7": {"survivedS": 12.5, "allyCount": 40}}}
    tab.page.evaluate("(text) => localStorage['evenmatch-play-bests'] = text", json.dumps(saved))
    for _ in range(2):
        tab.reload()
        assert tab.text("best") == "Best: 12.5 s"
    assert Tab(tabs, tab.playing, "stranger").text("best") == "No best yet"


def test_the_menu_goes_back_online_by_itself_and_every_round_counts(tabs, playing, player):  # noqa: F811
    tab = Tab(tabs, playing, player)
    cut_off(tab)
    tab.leave_a_round()
    assert tab.text("chooser") == "Playing offline"
    tab.page.unroute("**/Sync")
    tab.run_until("forecast", "Your chance is")
    assert tab.text("chooser") == "Next round"
    tab.leave_a_round()
    wait_for(lambda: playing.results(player) == ["QUIT", "QUIT"], "both rounds")


def test_buttons_work_while_another_finger_steers(tab):
    tab.play_a_second()
    tab.touch("Start", thumb := (0, 60, 650))
    for button, screen in (("pause", "paused"), ("resume", "countdown")):
        box = tab.page.locator(f"#{button}").bounding_box()
        finger = (1, box["x"] + 20, box["y"] + 20)
        tab.touch("Start", thumb, finger)
        tab.touch("End", finger)
        tab.page.wait_for_selector(f"body[data-screen={screen}]")
    assert tab.page.get_attribute("#stage", "data-turn") == "left"


def test_only_a_round_that_would_count_as_a_loss_warns_of_it(tab):
    warnings = []
    tab.page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))

    def pause_and_reload():
        tab.page.keyboard.press("p")
        says_so = tab.page.is_visible("#stake")
        warnings.clear()
        tab.reload()
        return says_so, warnings

    tab.page.click("#start")
    assert pause_and_reload() == (False, [])
    tab.play_a_second()
    assert pause_and_reload() == (True, ["beforeunload"])
    tab.choose("fixed")
    tab.start(1)
    tab.run(0.25)
    assert pause_and_reload() == (False, [])
    wait_for(lambda: tab.playing.results(tab.player) == ["QUIT"], "the one loss")


def test_a_crash_on_the_menu_is_no_loss(tab, browser):  # noqa: F811
    """What is stored while the menu is up is all that a crash leaves."""
    with browser.new_context(storage_state=tab.page.context.storage_state()) as restarted:
        again = Tab(restarted, tab.playing, tab.player)
        again.choose(0.5)
        assert again.endings() == []


def test_a_refusal_is_told_with_its_cause(tabs, playing):  # noqa: F811
    tab = Tab(tabs, playing, "x" * 300)
    assert "player must be at most 256 bytes of UTF-8, got 300." in tab.text("forecast")
    assert "will be sent" not in tab.text("why")


@pytest.mark.parametrize(
    ("file", "cause"), [("setup.json", "setup.json could not be read: HTTP 500"), ("world.js", "")]
)
def test_a_page_that_cannot_start_says_why_and_tries_again(tabs, playing, file, cause):  # noqa: F811
    page = tabs.new_page()
    page.route(f"**/{file}", lambda route: route.fulfill(status=500), times=1)
    page.goto(f"{playing.origin}/play?player=ada")
    page.wait_for_selector("#failure")
    assert re.match(cause or "Failed to fetch", page.text_content("#cause"))
    assert not page.is_visible("#start")
    page.click("#reload")
    page.wait_for_selector("#menu[aria-busy=false]")
    assert page.text_content("#player") == "ada"


def test_the_menu_fits_a_small_phone_and_uses_no_jargon(tab):
    def check():
        for width, height in ((568, 320), (360, 640)):
            tab.page.set_viewport_size({"width": width, "height": height})
            assert tab.page.evaluate(OVERFLOWING) == []
        assert not re.search("director|rung|skipping|brain", tab.page.inner_text("body"), re.I)

    check()
    tab.leave_a_round()
    tab.choose(0.5)
    tab.choose("flocking")
    check()
    tab.choose("fixed")
    check()


def test_the_figures_stay_clear_of_the_arena_on_a_small_phone(tab):
    tab.page.set_viewport_size({"width": 568, "height": 320})
    tab.play_a_second()
    arena = tab.page.locator("#frame").bounding_box()
    for name in ("allies", "danger", "time", "pause"):
        box = tab.page.locator(f"#{name}").bounding_box()
        assert max(arena["x"] - box["x"] - box["width"], box["x"] - arena["x"] - arena["width"]) > 4
