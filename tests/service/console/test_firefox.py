"""One short journey in Firefox."""

from tests.support.firefox import ENTER, firefox
from tests.support.replicas import ADMIN_KEY


def test_a_player_is_pinned_and_an_edit_is_merged_previewed_and_saved(forest, tmp_path):
    forest.play("ann", "WWLW")
    with firefox(tmp_path) as tab:
        tab.send("Navigate", url=forest.link("game"))
        tab.type("//form[not(@hidden)]//input[@type='password']", ADMIN_KEY + ENTER)
        tab.find("//canvas")
        tab.click("//nav/a[.='Players']")
        tab.click("//a[.='ann']")
        tab.type("//input[@type='number']", "0.25" + ENTER)
        tab.says("Pinned, from")
        assert forest.call("BeginEncounter", player="ann")["opponentLevel"] == 0.25

        tab.click("//nav/a[.='Definition']")
        tab.type("//textarea", "bear_count = { range = [1, 4] }")
        tab.says("Wins later")
        theirs = forest.text.replace("= 0.7", "= 0.6")
        forest.put(theirs)
        tab.click("//nav/a[.='Overview']")
        tab.click("//button[.='Cancel']")
        tab.says("+ target_win_rate = 0.6")
        tab.click("//button[.='Save']")
        tab.says("Saved as revision 3.")
        assert forest.call("GetGame")["text"] == theirs + "bear_count = { range = [1, 4] }"
