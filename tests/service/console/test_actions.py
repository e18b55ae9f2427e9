"""Buttons that change something take one press at a time, and show when they take none."""

from playwright.sync_api import expect

from tests.support.console import enter, press

EXPERIMENT = """
[experiment]
name = "launch"
[experiment.arms]
control = { share = 0.5, adapt = false }
usual = { share = 0.5 }
"""


def cancel_and_press_again(page, label):
    """The service is slow to answer the refresh that follows Cancel."""
    button = page.get_by_role("button", name=label, exact=True)
    question = page.get_by_role("dialog")
    button.click()
    held = []
    page.route("**/ListGames", lambda route: held.append(route))
    press(question, "Cancel")
    expect(button).to_be_disabled()
    expect(button).to_be_focused()
    button.press("Enter")
    assert question.count() == 0

    page.route("**/ListGames", lambda route: route.continue_())
    for route in held:
        route.continue_()
    button.click()
    expect(question).to_be_visible()


def test_a_button_is_disabled_while_it_ignores_a_press(page, game):
    enter(page, game.link("game"))
    cancel_and_press_again(page, "Switch to defaults…")


def test_pinning_is_disabled_while_it_ignores_a_press(page, game):
    enter(page, game.link("player", id="stranger"))
    page.get_by_role("spinbutton", name="Opponent level").fill("0.2")
    cancel_and_press_again(page, "Pin")


def test_adopting_is_disabled_while_it_ignores_a_press(page, game):
    game.put(game.text + EXPERIMENT)
    enter(page, game.link("experiment"))
    page.get_by_role("combobox", name="Arm").select_option("usual")
    cancel_and_press_again(page, "Adopt…")


def test_a_reset_in_the_list_is_disabled_while_it_ignores_a_press(page, game):
    for player in range(12):
        game.play(f"player-{player}", "LLLLLL", content="wall")
    enter(page, game.link("contents"))
    cancel_and_press_again(page, "Reset wall…")
