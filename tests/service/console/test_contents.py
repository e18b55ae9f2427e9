"""The Contents tab and the overview's advice, in Chromium."""

import re

from playwright.sync_api import expect

from tests.support.console import (
    ODD_ID,
    directed,
    enter,
    follow,
    press,
    rows,
    says,
    tile,
    update_now,
)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_broken_content_is_found_and_reset_on_a_phone(page, forest):
    for number in range(8):
        forest.play(f"p{number}", "LW" if number < 2 else "W", content="zoo")
        forest.play(f"p{number}", "LLLL" * (number > 0), content=ODD_ID)
    forest.play("p1", "LL", content=ODD_ID)
    page.set_viewport_size({"width": 360, "height": 640})
    enter(page, forest.link("game"))
    says(page, "seems broken: almost nobody wins it")
    says(page, ".knobs.wolf_count.range")
    expect(rows(page, "Contents").first).to_contain_text("Seems broken")
    assert fits(page)
    follow(page, "Contents")
    expect(tile(page, "Contents")).to_have_text("2")
    zoo, broken = (rows(page, "Contents").nth(n).locator("td") for n in range(2))
    expect(zoo).to_have_text(["1", "zoo", "75%", "70%", "", "8", "1.3", "0%", "13%", "0%"])
    expect(broken.nth(1)).to_contain_text("Seems broken")
    expect(broken.nth(6)).to_have_text("No win")
    expect(broken.nth(7)).to_have_text("30%")
    page.get_by_text("Show as a table").first.click()
    expect(rows(page, "First tries")).to_contain_text(["zoo75%70%", "0%70%"])
    assert fits(page)

    follow(page, "1 flagged")
    expect(rows(page, "Contents")).to_have_count(1)
    rows(page, "Contents").get_by_role("link").press("Enter")
    expect(tile(page, "Last seen here")).to_have_text("88%")
    expect(tile(page, "Tries to win")).to_have_text("No win")
    assert page.locator("#view h1").text_content() == ODD_ID
    assert fits(page)
    page.go_back()
    rows(page, "Contents").get_by_role("button").press("Enter")
    press(page, "Reset content")
    says(page, "was reset.")
    says(page, "No content is flagged.")
    assert page.locator("main img").count() == 0
    page.goto(forest.link("content", id=ODD_ID))
    expect(tile(page, "First tries won")).to_have_text("–")
    says(page, "Reset: ")


def test_a_reader_searches_ten_thousand_contents_by_keyboard(page, service):
    game = directed(service, "")
    reader = game.call("CreateToken", role="ROLE_READER")["token"]
    enter(page, game.link("contents"), reader)
    says(page, "No contents yet.")
    sheet = "level,target\n" + "".join(f"Level {n},35%\n" for n in range(1, 10_001))
    game.put(f'contents = "all.csv"\n{game.text}', files=[{"name": "all.csv", "text": sheet}])
    update_now(page)
    says(page, "1 to 50 of 10,000")
    follow(page, "Last page")
    expect(rows(page, "Contents").last).to_contain_text("Level 10000")
    page.get_by_label("Search").fill("level 99")
    page.keyboard.press("Enter")
    follow(page, "Next page")
    says(page, "51 to 100 of 111")
    page.reload()
    follow(page, "Previous page")
    follow(page, "Level 99")
    says(page, "number 99 of 10,000 in the playing order. Its own target is 35%.")
    expect(page.get_by_role("button", name="Reset…")).to_be_hidden()
    page.goto(game.link("contents", search="<b>", order="odd", page="-1"))
    says(page, "No content has “<b>” in its name.")
    page.goto(game.link("content", id="Level"))
    says(page, "Nobody has played a content of this name")


def test_an_edited_target_is_named_and_the_old_verdict_goes(page, forest):
    forest.play("ann", "WWLWWLWWLW" * 10)
    enter(page, forest.link("game"))
    says(page, "on target: players won 70%")
    forest.put(forest.text.replace("= 0.7", "= 0.5"))
    update_now(page)
    says(page, "the game now aims at 50%")
    expect(tile(page, "Target")).to_have_text("50%")
    expect(page.locator(".findings .good")).to_have_count(0)


def test_a_game_of_scores_is_not_said_to_be_won(page, forest):
    for score in (0.6, 0.8) * 50:
        begun = forest.call("BeginEncounter", player="ann")["encounterId"]
        ending = {"result": "RESULT_SCORED", "score": score}
        forest.call("EndEncounter", player="ann", encounterId=begun, **ending)
    enter(page, forest.link("game"))
    says(page, "The mean score is on target: players averaged 70% in the last 100 encounters")
    expect(tile(page, "Mean score")).to_have_text("70%")
    expect(page.get_by_text(re.compile(r"\b(won|win rate|chance to win)\b", re.I))).to_have_count(0)
    page.goto(forest.link("player", id="ann"))
    says(page, "Its predicted score was")
    says(page, "Scored at this level")
    expect(page.get_by_text("Won at this level")).to_have_count(0)


def test_experiments_parties_and_offline_play_are_noted(page, forest):
    arms = "gentle = { share = 1, target_win_rate = 0.8 }\ncontrol = { share = 0, adapt = false }"
    forest.put(f'{forest.text}\n[experiment]\nname = "launch"\n[experiment.arms]\n{arms}')
    forest.play("ann", "WLW", content="den", teammates=["bo"])
    played = {"id": "e", "brief": {"content": "den"}, "beganAtS": 1e9, "opponentLevel": 0.5}
    event = {"number": 1, "encounter": played | {"result": "RESULT_WON"}}
    forest.call("Sync", player="cy", device="d", nowS=1e9 + 86_400, events=[event])
    enter(page, forest.link("game"))
    for view, noun in (("Overview", "encounters"), ("Contents", "tries"), ("den", "tries")):
        follow(page, view)
        says(page, f"Parties played 75% of these {noun}")
        says(page, f"25% of these {noun} were played offline")
        says(page, "gentle (target 80%). They leave out control")
