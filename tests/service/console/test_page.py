"""What surrounds every view: the address, the banners, the first calls and the off switch."""

from playwright.sync_api import expect

from tests.support.console import enter, follow, press, says, update_now


def test_the_first_calls_stay_until_the_last_is_made(page, forest):
    forest.evolve("wolf", "player-1", 1)
    enter(page, forest.link("game"))
    expect(page.locator(".steps")).to_be_visible()
    expect(page.locator(".steps")).to_contain_text("EndEncounter")
    forest.play("player-1", "W")
    update_now(page)
    expect(page.locator(".steps")).to_be_hidden()


def test_the_switch_takes_its_message_back_when_someone_else_uses_it(page, forest):
    forest.call("SwitchGame", useDefaults=True)
    enter(page, forest.link("game"))
    press(page, "Resume adapting")
    says(page, "The game is adapting again.")
    forest.call("SwitchGame", useDefaults=True)
    update_now(page)
    says(page, "nothing is being learned")
    expect(page.get_by_text("adapting again")).to_have_count(0)


def test_a_tab_shows_that_it_is_waiting_and_does_not_wait_for_an_earlier_call(page, forest):
    enter(page, forest.link("game"))
    held = []
    page.route("**/ListGames", lambda route: held.append(route))
    follow(page, "Players")
    expect(page.locator("nav [aria-current]")).to_have_text("Players")
    expect(page.locator("#view")).to_have_attribute("aria-busy", "true")
    says(page, "Waiting for the service")

    page.route("**/ListGames", lambda route: route.continue_())
    follow(page, "Definition")
    expect(page.get_by_label("Game file")).to_be_visible()
    expect(page.locator("#trouble")).to_be_hidden()
    for route in held:
        route.continue_()
    expect(page.locator("#waiting")).to_be_hidden()
    expect(page.locator("#view h1")).to_have_text("Definition")


def test_staying_on_an_edit_leaves_the_history_as_it_was(page, forest):
    enter(page, forest.link("game"))
    for tab in "Players", "Definition":
        follow(page, tab)
        expect(page.locator("#view h1")).to_have_text(tab)
    page.get_by_label("Game file").fill("# An edit")
    for _ in range(2):
        page.evaluate("history.back()")
        press(page, "Cancel")
        expect(page).to_have_url(forest.link("definition"))
    expect(page.get_by_label("Game file")).to_have_value("# An edit")
    page.evaluate("history.back()")
    press(page, "Discard my edit")
    expect(page.locator("#view h1")).to_have_text("Players")
    page.evaluate("history.forward()")
    expect(page.get_by_label("Game file")).to_have_value(forest.text)
