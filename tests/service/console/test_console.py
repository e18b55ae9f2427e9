"""A designer's journeys, in Chromium, against `evenmatch serve`."""

import json
import os
import re
import sqlite3
import subprocess
import uuid
from contextlib import closing

import pytest
from playwright.sync_api import expect

from evenmatch_service.server.access.grants import Grant, Role
from evenmatch_service.server.access.keyring import Keyring
from tests.support.console import (
    MARKUP,
    ODD_ID,
    ODD_NAME,
    Game,
    enter,
    follow,
    forest_named,
    odd_game,
    press,
    rows,
    says,
    sign_in,
    tile,
    update_now,
)
from tests.support.processes import free_port, require
from tests.support.replicas import ADMIN_KEY


def test_the_first_calls_run_as_shown_whatever_the_names(page, service):
    require("curl")
    game = Game(service, odd_game(ODD_NAME))
    enter(page, game.link("game"))
    commands = page.locator(".steps pre").all_text_contents()
    assert ADMIN_KEY not in page.content()

    def run(command):
        env = os.environ | {"EVENMATCH_KEY": ADMIN_KEY, "no_proxy": "*"}
        return json.loads(subprocess.check_output(["sh", "-c", command], env=env))

    assert len(run(commands[0])["agents"]) == 3
    encounter_id = run(commands[1])["encounterId"]
    assert run(commands[2].replace("ENCOUNTER_ID", encounter_id))["status"] == "STATUS_RECORDED"
    expect(tile(page, "Win rate")).to_have_text("100%")
    expect(page.locator(".steps")).to_be_hidden()
    says(page, "Too early to judge the win rate")


def test_odd_names_stay_text_and_their_links_can_be_pasted(page, service):
    game = Game(service, odd_game(f"{MARKUP} & #?"))
    game.play(ODD_ID, "WLW", content=MARKUP)
    agent = game.evolve(ODD_NAME, ODD_ID, 2)[-1]
    enter(page, game.link("game"))
    expect(rows(page, "Contents")).to_contain_text(MARKUP)
    follow(page, "Players")
    page.get_by_label("Player id").fill(ODD_ID)
    page.keyboard.press("Enter")
    expect(rows(page, "Recent encounters")).to_have_count(3)
    assert page.locator("#view h1").text_content() == ODD_ID
    page.get_by_role("link", name="Their").click()
    follow(page, "No.\xa024")
    expect(rows(page, "Traits")).to_have_count(2)
    link = page.url
    assert re.fullmatch(r"[\w:/#?&=%.+-]+\w", link, re.ASCII)
    page.goto("about:blank")
    page.goto(link)
    expect(page.get_by_label("Population id")).to_have_value(ODD_ID)
    expect(rows(page, "Traits").last).to_contain_text(agent["choices"][0]["choice"])
    follow(page, "Definition")
    expect(rows(page, "Knobs")).to_contain_text(ODD_NAME)
    assert page.locator("main img").count() == 0


def test_a_player_is_shown_and_steered(page, forest):
    forest.play("ann", "WWLW")
    forest.evolve("crow", "ann", 1)
    enter(page, forest.link("players"))
    follow(page, "ann")
    expect(rows(page, "Recent encounters")).to_contain_text(["Won", "Lost", "Won", "Won"])
    skill = forest.call("GetPlayerInsight", player="ann")["skill"]
    expect(tile(page, "Skill")).to_have_text(f"{skill['level']:.2f}")
    page.get_by_role("spinbutton", name="Opponent level").fill("0")
    press(page, "Pin")
    says(page, "Pinned, from")
    assert forest.call("BeginEncounter", player="ann")["opponentLevel"] == 0
    press(page, "Unpin")
    says(page, "Unpinned.")
    press(page, "Freeze")
    says(page, "Frozen.")
    press(page, "Delete player…")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()
    summary = forest.call("GetPlayer", player="ann")["summary"]
    assert (summary["frozen"], "pinnedOpponentLevel" in summary) == (True, False)
    press(page, "Reset…")
    press(page, "Reset player")
    says(page, "They start again")
    expect(page.locator(".outcome")).to_be_focused()
    says(page, "has had no encounter")
    press(page, "Delete player…")
    press(page, "Delete player")
    says(page, "Deleted 1 record.")
    assert forest.call("ListPopulations")["populations"] == []
    follow(page, "Overview")
    press(page, "Switch to defaults…")
    press(page, "Switch to defaults")
    says(page, "nothing is being learned")
    assert forest.call("GetGame")["summary"]["useDefaults"]
    says(page, "are from before the switch")
    page.goto(forest.link("player", id="bob"))
    page.get_by_role("spinbutton", name="Opponent level").fill("0")
    press(page, "Pin")
    press(page, "Pin anyway")
    says(page, "no effect until")
    says(page, "the defaults overrule it")


def test_a_population_explains_its_families_and_agents(page, forest):
    forest.evolve("wolf", "ann", 4)
    name = {"species": "wolf", "population": "ann"}
    enter(page, forest.link("populations"))
    follow(page, "ann")
    families = forest.call("GetPopulation", **name)["families"]
    expect(rows(page, "Families")).to_have_count(len(families))
    for family in families:
        agent = family["representative"]
        values = {trait["name"]: trait["value"] for trait in agent["traits"]}
        build = "tough and light-hitting" if values["health"] > 120 else "hard-hitting and frail"
        caution = "high" if values["caution_m"] > 16 else "low"
        words = f"{build}; {caution} caution; element: {agent['choices'][0]['choice']}"
        text = rows(page, "Families").filter(has_text=words).text_content()
        assert f"{words}{family['probability']:.1%}" in text
    page.get_by_label("Group by").select_option(label="element")
    expect(page.locator(".legend bdi")).to_have_text(
        ["element: fire", "element: ice", "element: shock"]
    )
    page.get_by_text("Show as a table").click()
    shares = forest.call("GetPopulationInsight", **name)["periods"][-1]["shares"]
    fire = sum(share["value"] for share in shares if share["name"].endswith("Fi"))
    cell = rows(page, "Family shares").last.locator("td").nth(1)
    assert int(cell.text_content()[:-1]) == pytest.approx(100 * fire, abs=0.5)

    press(page, "Freeze")
    says(page, "Frozen.")
    assert forest.call("GetPopulationInsight", **name)["frozen"]
    (agent,) = forest.call("Spawn", **name, level=0.25)["agents"]
    follow(page, "Why this enemy?")
    page.get_by_label("Agent id").fill(f" {agent['id']} ")
    page.get_by_label("Population id").fill("ann")
    press(page, "Look up")
    account = forest.call("GetAgent", population="ann", agentId=agent["id"])["account"]
    expect(tile(page, "Drawn at odds")).to_have_text(f"{account['odds']:.1%}")
    expect(tile(page, "Level")).to_have_text("0.25")
    follow(page, "See its population")
    press(page, "Reset…")
    press(page, "Reset population")
    says(page, "has not spawned")


def test_updates_leave_the_reader_alone_and_stop_in_a_hidden_tab(page, forest):
    forest.play("ann", "WL" * 10)
    page.clock.install()
    enter(page, forest.link("player", id="ann"))
    recent = rows(page, "Recent encounters")
    scroller = page.get_by_role("group", name="Recent encounters")
    scroller.evaluate("table => table.scrollTop = 60")
    level = page.get_by_role("spinbutton", name="Opponent level")
    level.fill("0.3")
    scrolled = page.evaluate("scrollY")
    forest.play("ann", "W")
    expect(recent).to_have_count(21)
    expect(level).to_be_focused()
    expect(level).to_have_value("0.3")
    assert page.evaluate("scrollY") == scrolled > 0
    assert scroller.evaluate("table => table.scrollTop") >= 60

    recent.first.locator("td").nth(1).select_text()
    forest.play("ann", "L")
    update_now(page)
    expect(tile(page, "Encounters")).to_have_text("22")
    assert "Won" in page.evaluate("String(getSelection())")

    page.evaluate("Object.defineProperty(document, 'hidden', {value: true, configurable: true})")
    page.evaluate(
        "window.real = fetch, window.calls = 0, window.fetch = (...a) => (calls++, real(...a)), 0"
    )
    for _ in range(10):
        page.clock.run_for(3000)
    assert page.evaluate("calls") <= 2  # A run that had begun may finish.
    forest.play("ann", "L")
    page.evaluate("delete document.hidden")
    update_now(page)
    expect(tile(page, "Encounters")).to_have_text("23")


def test_lists_page_through_everyone_and_a_damaged_record_can_be_reset(page, forest, folder):
    forest.play("p", "W")
    with closing(sqlite3.connect(folder / "evenmatch.db", timeout=60)) as store, store:
        copy = (
            "INSERT INTO evenmatch_records SELECT game, ?, kind, name, version, coalesce(?, data) "
            "FROM evenmatch_records WHERE game = ? AND owner = 'p'"
        )
        store.executemany(copy, [(f"p{n}", None, forest.name) for n in range(70)])
        store.execute(copy, ("z", b"junk", forest.name))

    emptied = set()

    def shorten(route):
        """As Redis may: each page is short, and an empty one comes before it."""
        request = route.request.post_data_json
        if (token := request["pageToken"]) and token not in emptied:
            emptied.add(token)
            route.fulfill(json={"players": [], "nextPageToken": token})
        else:
            route.continue_(post_data=json.dumps(request | {"pageSize": 20}))

    page.route("**/ListPlayers", shorten)
    enter(page, forest.link("players"))
    links = rows(page, "Players").get_by_role("link")
    seen = links.all_text_contents()
    follow(page, "Next page")
    says(page, "Previous page")
    assert sorted(seen + links.all_text_contents()) == sorted(
        ["p", "z", *(f"p{n}" for n in range(70))]
    )
    page.reload()
    follow(page, "Previous page")
    expect(links).to_have_text(seen)
    follow(page, "Next page")
    expect(rows(page, "Players").last).to_contain_text("Damaged")
    follow(page, "z")
    press(page, "Reset…")
    press(page, "Reset player")
    says(page, "has had no encounter")


def test_a_reader_sees_no_controls_and_the_key_stays_in_the_tab(page, forest):
    forest.play("ann", "W")
    forest.evolve("crow", "ann", 1)
    token = forest.call("CreateToken", role="ROLE_READER")["token"]
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    page.goto(forest.link("game"))
    for key, refusal in (
        ("not-the-key", "does not accept"),
        (forest.call("CreateToken", role="ROLE_GAME")["token"], "is for playing"),
        ("ключ", "does not accept"),
    ):
        sign_in(page, key)
        says(page, refusal)
    sign_in(page, token)
    says(page, "Read only")
    for view, sign, buttons in (
        ("game", "Findings", []),
        ("player", "Newest first.", []),
        ("population", "Families now", []),
        ("definition", "Revision 1", ["Show"]),
    ):
        page.goto(forest.link(view, id="ann", species="crow"))
        says(page, sign)
        assert page.locator("#view button").all_text_contents() == buttons
    expect(page.get_by_label("Game file")).not_to_be_editable()
    assert not any(token in url for url in [*urls, page.url])
    assert page.evaluate("[localStorage.length, document.cookie]") == [0, ""]

    expired = Keyring([ADMIN_KEY]).mint(Grant(Role.READER, expires_at=1))
    page.evaluate("token => sessionStorage.setItem(sessionStorage.key(0), token)", expired)
    update_now(page)
    says(page, "Your token has expired")
    sign_in(page, token)
    expect(page.get_by_label("Game file")).to_be_visible()
    press(page, "Sign out")
    expect(page.get_by_label("Admin key or reader token")).to_be_visible()
    assert page.evaluate("sessionStorage.length") == 0


@pytest.mark.parametrize(
    ("cut", "views"),
    [
        (r"(?s)\[director\].*", ["Populations", "Why this enemy?"]),
        (r"(?s)\[species.*(?=\[director\])", ["Contents", "Players", "Experiment"]),
    ],
)
def test_a_game_with_one_loop_shows_only_that(page, service, cut, views):
    game = Game(service, re.sub(cut, "", forest_named(views[-2])))
    if "Players" in views:
        game.play("ann", "W")
    else:
        game.evolve("crow", "ann", 1)
    enter(page, game.link("game"))
    expect(page.locator("nav a")).to_have_text(["Overview", *views, "Definition"])
    follow(page, views[-2])
    follow(page, "ann")
    page.set_viewport_size({"width": 360, "height": 640})
    expect(page.locator("canvas")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    follow(page, "Definition")
    says(page, "No mistakes.")


def test_it_says_that_the_service_is_down_and_recovers(page, start_server):
    port = f"--http-port={free_port()}"
    server = start_server(None, port)
    page.goto(f"http://{server.http}/")
    says(page, "Make your first calls")
    assert "Authorization" not in page.locator(".steps").text_content()
    server.kill()
    says(page, "The service is not answering.")
    start_server(None, port).post("Spawn", {"game": "forest", "species": "crow", "population": "p"})
    says(page, "Traits of crow")
    expect(page.locator("#trouble")).to_be_hidden()


def test_lost_data_is_announced_until_it_is_dealt_with(page, forest, folder):
    enter(page, forest.link("game"))
    banner = page.locator("#loss")
    expect(banner).to_be_hidden()
    with closing(sqlite3.connect(folder / "evenmatch.db")) as database, database:
        database.execute("DELETE FROM evenmatch_records WHERE game = ?", [forest.name])
    expect(banner).to_contain_text("evenmatch import FILE --restore")
    forest.call("AcceptLoss")
    expect(banner).to_be_hidden()


def test_scores_parties_and_what_they_are_worth_are_shown(page, service):
    text = f'name = "{uuid.uuid4().hex}"\ndirector.conditions.gear.range = [0, 100]'
    game = Game(service, text + "\ncontents.boss.target_win_rate = 0.35")
    game.play("ann", "WL", content="boss", conditions=[{"name": "gear", "value": 20}])
    brief = {"teammates": ["ann"], "conditions": [{"name": "gear", "value": 90}]}
    begun = game.call("BeginEncounter", player="bo", **brief)["encounterId"]
    game.call("EndEncounter", player="bo", encounterId=begun, result="RESULT_SCORED", score=0.8)
    enter(page, game.link("player", id="ann"))
    expect(rows(page, "Recent encounters")).to_contain_text(["Scored 80%", "Lost", "Won"])
    expect(rows(page, "Recent encounters").first.locator("td, th").nth(3)).to_have_text("2")
    expect(tile(page, "Mean score lately")).to_have_text("60%")
    page.goto(game.link("game"))
    subjects = ["gear at 100 rather than 0", "A party of 2", "apart in skill"]
    expect(rows(page, "Conditions and parties")).to_contain_text(subjects)
    expect(rows(page, "Contents")).to_contain_text("35%")
