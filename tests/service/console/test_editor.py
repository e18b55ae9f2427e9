"""Editing a game's file in the console, alone and beside someone else."""

import base64
import gzip

from playwright.sync_api import expect

from tests.support.console import enter, follow, forest_named, press, rows, says, update_now


def edit(page, game, text):
    enter(page, game.link("definition"))
    box = page.get_by_label("Game file")
    box.fill(text)
    return box


def show_revision(page, number):
    page.get_by_label("Revision").select_option(str(number))
    press(page, "Show")


def test_an_edit_is_checked_guarded_and_never_lost(page, forest):
    box = edit(page, forest, forest.text.replace("[5, 40]", "[5]"))
    expect(page.locator(".mistaken")).to_contain_text("attack = ")
    press(page, "Line 9")
    assert box.evaluate("box => box.value.slice(box.selectionStart)").startswith("attack = ")
    press(page, "Save")
    says(page, "Not saved.")

    mine = forest.text.replace("caution_m = { range = [30, 2] }", "fur = { range = [7, 7.001] }")
    box.fill(mine)
    expect(rows(page, "Samples of wolf").filter(has_text="fur")).to_have_text("fur7777")
    expect(page.locator(".verdict")).to_contain_text("caution_m")
    follow(page, "Players")
    press(page, "Cancel")
    expect(page).to_have_url(forest.link("definition"))
    with page.expect_event("dialog") as leaving:
        page.evaluate("setTimeout(() => location.reload())")
    leaving.value.dismiss()

    press(page, "Save")
    press(page, "Save anyway")
    says(page, "Saved as revision 2.")
    assert forest.call("GetGame")["text"] == mine

    show_revision(page, 1)
    expect(box).to_have_value(forest.text)
    says(page, "Save to put it back")
    box.fill(forest_named("forest"))
    expect(page.locator(".verdict")).to_contain_text("another game has this name")
    press(page, "Save")
    says(page, "Not saved.")
    box.fill(forest_named(f"{forest.name}-2"))
    press(page, "Save")
    press(page, "Create game")
    expect(page.get_by_label("Game", exact=True)).to_have_value(f"{forest.name}-2")
    assert forest.call("GetGame")["text"] == mine


def test_a_level_sheet_survives_an_edit_and_comes_back_with_its_revision(page, forest):
    def sheet_of(game):
        return forest.call("GetGame", game=game)["files"][0]["text"]

    text = f'contents = "levels.csv"\n{forest.text}'
    wordy = "content,target,notes\n" + "".join(f"{n},30%,{'é' * 60}\n" for n in range(10_000))
    for sheet in wordy, "content,target\nboss,0.2":
        packed = base64.b64encode(gzip.compress(sheet.encode())).decode()
        forest.put(text, files=[{"name": "levels.csv", "gzip": packed}])
    enter(page, forest.link("definition"))
    show_revision(page, 2)
    says(page, "which would come back with it")
    says(page, "Before you save:")
    press(page, "Save")
    press(page, "Save anyway")
    says(page, "Saved as revision 4.")
    assert sheet_of(forest.name) == wordy

    box = page.get_by_label("Game file")
    box.fill(text.replace("= 0.7", "= 0.6"))
    press(page, "Save")
    says(page, "Saved as revision 5.")
    box.fill(text.replace(forest.name, f"{forest.name}-2"))
    press(page, "Save")
    press(page, "Create game")
    expect(page.get_by_label("Game", exact=True)).to_have_value(f"{forest.name}-2")
    assert sheet_of(forest.name) == sheet_of(f"{forest.name}-2") == wordy


def test_an_older_revision_comes_back_whole_but_not_over_an_unseen_edit(page, forest):
    text = forest.text.replace("[species.crow]", '[species.crow]\ntemplates = "crows.toml"')
    old, new = (
        [{"name": "crows.toml", "text": f"format_version = 1\ntemplates = [{{ speed = {speed} }}]"}]
        for speed in (9, 2)
    )
    forest.put(text, files=old)
    forest.put(text, files=new)
    enter(page, forest.link("definition"))
    show_revision(page, 2)
    says(page, "which would come back with it")
    press(page, "Pause updates")
    forest.put(forest.text)
    press(page, "Save")
    says(page, "someone saved first")
    says(page, "Saving the older revision would undo that.")
    press(page, "Save")
    says(page, "Saved as revision 5.")
    saved = forest.call("GetGame")
    assert (saved["text"], saved["files"]) == (text, old)


def test_edits_to_different_lines_merge_even_if_a_line_stands_twice(page, forest):
    mine = forest.text.replace("= 0.7", "= 0.6")
    box = edit(page, forest, mine)
    box.evaluate("box => box.selectionStart = box.selectionEnd = box.value.indexOf('0.6') + 3")
    added = "[species.crow.fitness]\n", "[species.crow.fitness]\nplayer_kills = 50\n"
    forest.put(forest.text.replace(*added))
    update_now(page)
    expect(page.locator(".diff span")).to_have_text(
        ["Line 28, under [species.crow.fitness]", "+ player_kills = 50"]
    )
    page.keyboard.type("5")
    press(page, "Save")
    says(page, "Saved as revision 3.")
    assert forest.call("GetGame")["text"] == mine.replace(*added).replace("0.6", "0.65")
    expect(page.locator(".diff")).to_have_count(0)

    forest.put(forest.text)
    update_now(page)
    expect(box).to_have_value(forest.text)
    expect(page.get_by_text("Saved as revision")).to_have_count(0)


def test_edits_to_one_line_need_a_choice_and_the_rest_of_both_is_kept(page, forest):
    box = edit(page, forest, forest.text.replace("= 0.7", "= 0.6").replace("= 50", "= 55"))
    press(page, "Pause updates")
    theirs = forest.text.replace("= 0.7", "= 0.8").replace("= 0.1", "= 0.2")
    forest.put(theirs)
    press(page, "Save")
    says(page, "first choose whose change stays")
    assert forest.call("GetGame")["text"] == theirs
    expect(page.locator(".checked")).to_be_hidden()
    press(page, "Keep mine")
    merged = theirs.replace("= 50", "= 55")
    expect(box).to_have_value(merged.replace("= 0.8", "= 0.6"))
    forest.put(theirs.replace("= 0.8", "= 0.9"))
    press(page, "Resume updates")
    press(page, "Take theirs")
    says(page, "Merged, and not saved yet.")
    press(page, "Save")
    says(page, "Saved as revision 4.")
    assert forest.call("GetGame")["text"] == merged.replace("= 0.8", "= 0.9")


def test_a_save_whose_reply_is_lost_is_shown_as_what_it_was(page, forest):
    edit(page, forest, forest.text.replace("= 0.7", "= 0.6"))
    page.route("**/PutGame", lambda route: route.abort(), times=1)
    press(page, "Save")
    says(page, "did not confirm this")
    page.route("**/PutGame", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "Save")
    says(page, "Saved as revision 2.")
    for untrue in "did not confirm", "Unsaved changes", "Someone saved":
        expect(page.get_by_text(untrue)).to_have_count(0)


def test_an_edit_is_previewed_on_simulated_players(page, forest):
    text = forest.text.replace("= 0.7", "= 0.9").replace("[3, 12]", "[3, 30]")
    box = edit(page, forest, text)
    (arm,) = forest.check(text, simulate=True)["preview"]["arms"]
    pairs = zip(arm["before"], arm["after"], strict=True)
    expect(
        rows(page, "Simulated players").filter(has_text="Wins later").locator("td")
    ).to_contain_text(
        [f"{before['winRate']:.0%} → {after['winRate']:.0%}" for before, after in pairs]
    )
    says(page, "director.knobs.wolf_count.range: [3, 12] → [3, 30]")
    for number in "wolf_count", "wolf: attack":
        expect(rows(page, "Simulated players").filter(has_text=number)).to_contain_text("→")
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert forest.call("GetGame")["text"] == forest.text
    box.fill(forest.text)
    expect(page.locator(".simulated")).to_be_empty()
