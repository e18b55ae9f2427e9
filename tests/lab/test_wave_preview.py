"""The waves of `evenmatch simulate`, as a designer reads them."""

import pytest
from typer.testing import CliRunner

from evenmatch_service.cli.main import app
from tests.support.games import FOREST_TEXT
from tests.support.waves import horde_text


@pytest.fixture
def simulate(tmp_path):
    def run(text, *options, exit_code=0):
        (game := tmp_path / "game.toml").write_text(text)
        result = CliRunner().invoke(app, ["simulate", str(game), *options], catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result.output

    return run


def test_a_game_without_a_director_shows_its_mix(simulate):
    lines = simulate(horde_text(bat=1, wolf=3, ogre=(8, 0.4), crow=None)).splitlines()
    rows = {words[0]: words[1:] for words in map(str.split, lines) if words}
    assert "a budget of 48" in lines[0]
    assert rows["ogre"] == ["8", "2", "40%", "33%", "40%", "20%"]
    assert "crow" not in rows


def test_a_game_with_a_director_shows_both(simulate):
    output = simulate(horde_text(bat=1, more="[director]"), "--rounds=5")
    assert ("Waves in" in output, "Three simulated players" in output) == (True, True)


def test_costs_that_leave_no_choice_are_named(simulate):
    output = simulate(horde_text(bat=3, wolf=5, ogre=10), "--budget=9")
    assert '"bat" passes its max_share' in output
    assert '"wolf" never appears, since other mixes spend more' in output
    assert '"ogre" never appears, since it costs more' in output


@pytest.mark.parametrize(
    ("text", "budget"),
    [(FOREST_TEXT, "10"), *((horde_text(bat=1), budget) for budget in ("0", "nan", "1e9"))],
    ids=["no costs", "nothing", "nan", "too much"],
)
def test_a_bad_budget_is_refused(simulate, text, budget):
    assert simulate(text, f"--budget={budget}", exit_code=1).startswith("budget ")
