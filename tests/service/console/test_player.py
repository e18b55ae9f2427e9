"""What the console says of one player, in Chromium."""

import json
import time
from statistics import fmean

import pytest
from playwright.sync_api import expect

from evenmatch.v1.explanation_pb2 import Cause
from tests.support.console import (
    MARKUP,
    directed,
    enter,
    follow,
    press,
    rows,
    says,
    tile,
    toml_of,
    update_now,
)


def causes(page, level):
    """The titles of the rows, which must add up to the level as they are shown."""
    listed = rows(page, "Causes of the level")
    expect(listed.last.locator("td").last).to_have_text(f"{level:.2f}")
    added = listed.locator("td:nth-child(2)").all_text_contents()
    assert sum(round(100 * float(each.replace("−", "-"))) for each in added) == round(100 * level)
    return listed.locator("td:first-child b").all_text_contents()


def test_each_cause_of_a_level_is_given_and_they_add_up(page, service):
    arms = f"{{ {toml_of(MARKUP)} = {{ share = 1, target_win_rate = 0.8 }}, b.share = 0 }}"
    game = directed(
        service,
        'content = "equalise"\nconditions.gear.range = [0, 100]\n'
        f'[experiment]\nname = "launch"\narms = {arms}',
    )
    for gear, results in (90, "WW"), (10, "L"), (90, "WW"):
        game.play("ann", results, conditions=[{"name": "gear", "value": gear}])
    game.play("ann", "LLLL", content=MARKUP)
    brief = {"content": MARKUP, "conditions": [{"name": "gear", "value": 0}]}
    helped = game.call("BeginEncounter", player="ann", minOpponentLevel=0.6, **brief)
    enter(page, game.link("player", id="ann"))
    says(page, f"Encounter No.\xa010, on {MARKUP}, had opponent level")
    targets = ["The game's target", "The arm's target"]
    shown = causes(page, helped["opponentLevel"])
    assert shown[:6] == ["Skill", "Conditions", *targets, "Content", "Help"]
    assert "The call's floor" in shown
    says(page, "Added nothing: party.")
    says(page, f"They are in the arm {MARKUP}, whose target is 80%.")

    page.get_by_role("link", name="No. 1", exact=True).press("Enter")
    says(page, "Encounter No.\xa01 had")
    page.reload()
    first = game.call("GetPlayerInsight", player="ann")["encounters"][0]
    assert causes(page, first["opponentLevel"]) == ["Skill", *targets]

    hosted = game.call("BeginEncounter", player="bo", teammates=["ann"])
    page.goto(game.link("player", id="ann", encounter=11))
    says(page, "They were a teammate")
    assert causes(page, hosted["opponentLevel"])[:2] == ["Skill", "Party"]
    page.set_viewport_size({"width": 360, "height": 640})
    table = page.get_by_role("group", name="Causes of the level")
    assert table.evaluate("table => table.scrollWidth <= table.clientWidth")
    assert page.locator("main img").count() == 0
    page.goto(game.link("player", id="ann", encounter=99))
    says(page, "not among those kept")

    titles = page.evaluate(
        "async all => { const { causeOf } = await import('./causes.js');"
        " return all.map(cause => causeOf({ cause }).title) }",
        [*Cause.keys()[1:], 99],
    )
    assert titles.index("Another cause") == len(titles) - 1


@pytest.mark.parametrize(("key", "value"), [("target_win_rate", 0.8), ("pacing", [0.9, 0.7])])
def test_the_target_names_the_key_that_sets_it(page, service, key, value):
    game = directed(service, f"{key} = {value}")
    game.play("ann", "W")
    enter(page, game.link("player", id="ann"))
    row = rows(page, "Causes of the level").filter(has_text="The game's target")
    expect(row.locator("code")).to_have_text(key)


def test_what_counted_is_shown_with_parties_and_offline_play(page, service):
    game = directed(service, "")
    for _ in range(3):
        begun = game.call("BeginEncounter", player="ann")["encounterId"]
        game.call(
            "EndEncounter", player="ann", encounterId=begun, result="RESULT_WON", assisted=True
        )
    game.play("ann", "W", teammates=["bo"])
    now = time.time()
    played = {"opponentLevel": 0.9, "result": "RESULT_WON", "source": "saved", "beganAtS": now}
    events = [{"number": 1, "encounter": played}]
    game.call("Sync", player="ann", device="phone", nowS=now, events=events)
    enter(page, game.link("players"))
    expect(rows(page, "Players").filter(has_text="ann").locator("td")).to_contain_text(
        ["ann", "5", "1", "1"]
    )
    follow(page, "ann")
    expect(tile(page, "Won lately")).to_have_text("40%")
    remarks = "3 assisted, and so lost; 1 in a party; 1 at the device's level"
    says(page, f"2 of the last 5 that counted; {remarks}")
    says(page, "The device chose its level")
    assert causes(page, 0.9)[-1] == "The device's choice"


def test_a_checkpoint_is_not_said_to_have_been_played_offline(page, service):
    game = directed(service, "")
    now = time.time()
    played = {"opponentLevel": 0.9, "result": "RESULT_SCORED", "score": 0.8, "source": "saved"}
    events = [{"number": 1, "encounter": played | {"beganAtS": now}}]
    game.call("Sync", player="ann", device="phone", nowS=now, events=events)
    enter(page, game.link("players"))
    says(page, "Device chose the level")
    follow(page, "ann")
    says(page, "Their device chose the level of 1 encounter, as it does offline and at every check")
    text = page.locator("main").inner_text().lower()
    assert text.count("offline") == text.count("at every checkpoint")


def test_a_pasted_id_finds_the_real_player_and_a_stranger_is_pinned_only_on_purpose(page, forest):
    for player in "ann", "bo ":
        forest.play(player, "W")
    forest.evolve("crow", "ann", 1)
    enter(page, forest.link("game"))
    for view, typed, found in (
        ("player", "ann ", "ann"),
        ("player", "bo ", "bo "),
        ("population", "\u200bann\xa0", "ann"),
    ):
        follow(page, f"{view.title()}s")
        if view == "population":
            page.get_by_label("Species").select_option("crow")
        page.get_by_label(f"{view.title()} id").fill(typed)
        press(page, "Find")
        expect(page.locator("canvas")).to_be_visible()
        assert page.locator("#view h1").text_content() == found

    page.goto(forest.link("player", id="ann "))
    page.get_by_role("spinbutton", name="Opponent level").fill("0.2")
    press(page, "Pin")
    says(page, "Nobody has played under this id. It has a space")
    press(page, "Cancel")
    assert len(forest.call("ListPlayers")["players"]) == 2
    press(page, "Pin")
    press(page, "Pin anyway")
    says(page, "has never played")


def test_a_pin_shows_what_the_player_gets_whoever_changes_it(page, service):
    gates = [{"inputs": [0], "outputs": [31], "weights": [1, 0, 0, 1]}]
    rungs = [{"name": f"{x}", "level": x, "skip_chance": 0, "gates": gates} for x in (0, 0.48, 1)]
    ladder = {"format_version": 1, "sensor_count": 4, "motor_count": 1, "rungs": rungs}
    game = directed(service, "")
    text = game.text + 'default_level = 1\nopponent_ladder = "l.json"'
    game.put(text, files=[{"name": "l.json", "text": json.dumps(ladder)}])
    game.play("ann", "W")
    enter(page, game.link("player", id="ann"))
    box, outcome = page.get_by_role("spinbutton", name="Opponent level"), page.locator(".outcome")

    def shows_what_they_get():
        update_now(page)
        given = game.call("BeginEncounter", player="ann")
        ending = {"encounterId": given["encounterId"], "result": "RESULT_CANCELLED"}
        game.call("EndEncounter", player="ann", **ending)
        expect(tile(page, "Next opponent level")).to_have_text(f"{given['opponentLevel']:.2f}")

    box.fill("0.37")
    press(page, "Pin")
    says(page, "no rung at 0.37, so they get 0.48")
    shows_what_they_get()
    game.call("PinPlayer", player="ann", opponentLevel=0)
    shows_what_they_get()
    expect(box).to_have_value("0")
    expect(outcome).to_be_hidden()

    press(page, "Freeze")
    says(page, "Frozen.")
    game.call("SwitchGame", useDefaults=True)
    shows_what_they_get()
    expect(outcome).to_be_hidden()
    says(page, "pinned at 0.00, but the defaults overrule it")
    game.call("SwitchGame", useDefaults=False)

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route("**/PinPlayer", lose_the_reply)
    press(page, "Unpin")
    expect(box).to_have_value("")
    shows_what_they_get()
    expect(outcome).to_be_hidden()


def test_a_fall_in_skill_is_not_put_down_to_enemies_that_have_not_evolved(page, forest):
    forest.play("ann", "WWLWWW" + "LLLW" * 4)
    assert forest.call("GetPlayerInsight", player="ann")["skillChange"] < -0.15
    enter(page, forest.link("player", id="ann"))
    says(page, "Newest first.")
    expect(page.get_by_text("enemies better")).to_have_count(0)


def lose_to_evolving_crows(forest):
    speed = 3.7
    for turn in range(40):
        begun = forest.call("BeginEncounter", player="ann")
        if turn >= 8:  # Evolution is quick, and a fall needs an estimate from before it.
            speed = fmean(each["traits"][0]["value"] for each in forest.evolve("crow", "ann", 1))
        result = "RESULT_WON" if begun["opponentLevel"] + speed / 9 < 1.1 else "RESULT_LOST"
        forest.call("EndEncounter", player="ann", encounterId=begun["encounterId"], result=result)


def test_both_views_say_when_evolution_presses_a_steady_player(page, forest):
    enter(page, forest.link("game"))
    lose_to_evolving_crows(forest)
    for view, title in ("game", forest.name), ("player", "ann"):
        page.goto(forest.link(view, id="ann"))
        expect(page.locator("#view h1")).to_have_text(title)
        says(page, "Evolution has probably made the enemies better.")
        says(page, "species.crow.traits.speed.scale")


def test_a_note_names_the_players_own_enemies_until_a_content_is_the_likelier_cause(page, forest):
    forest.evolve("wolf", "bo", 3)
    lose_to_evolving_crows(forest)
    enter(page, forest.link("player", id="ann"))
    says(page, "species.crow.traits.speed.scale")
    says(page, "Evolution has probably made the enemies better.")

    for number in range(8):
        forest.play(f"p{number}", "LLLL", content="wall")
    expect(page.get_by_text("Evolution has probably made the enemies better.")).to_be_hidden()
