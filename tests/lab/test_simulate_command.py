"""`evenmatch simulate`, as a designer reads it."""

import json
import re
import subprocess
import sys

import pytest
from matplotlib.image import imread
from rich.cells import cell_len
from typer.testing import CliRunner

from evenmatch_service.cli.main import app
from evenmatch_service.cli.terminal import out
from evenmatch_service.director.content import Content, Rating
from evenmatch_service.director.exchange import export_knowledge
from evenmatch_sim.players.direction.cohort import Study
from evenmatch_sim.players.direction.play import play
from tests.support.directors import director_of
from tests.support.games import FOREST_TEXT

NO_DIRECTOR = FOREST_TEXT.split("[director]")[0]


@pytest.fixture
def simulate(tmp_path, monkeypatch):
    """Runs the command at 80 columns, on the forest with these settings for its director."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(out, "_width", 80)

    def run(settings="", *options, knobs="", text=FOREST_TEXT, exit_code=0):
        game = text.replace("target_win_rate = 0.7", settings) + knobs
        (tmp_path / "game.toml").write_text(game, encoding="utf-8")
        result = CliRunner().invoke(
            app, ["simulate", "game.toml", *options], catch_exceptions=False
        )
        assert result.exit_code == exit_code, result.output
        return result.output

    return run


def rows(output, label):
    """The cells of this row in each table that has it."""
    return [row.split() for row in re.findall(rf"^{re.escape(label)}  (.*)", output, re.MULTILINE)]


def levels(output, label="Opponent level"):
    return [[float(cell) for cell in row] for row in rows(output, label)]


def summaries(output):
    paragraphs = (" ".join(paragraph.split()) for paragraph in output.split("\n\n"))
    return [text for text in paragraphs if re.match("(Weak|Average|Strong): ", text)]


def test_each_player_settles_at_their_own_level_and_near_the_target(simulate):
    output = simulate("", "--rounds=900")
    assert "simulated players" in output
    assert len({row[0] for row in levels(output)}) == 1
    assert [row[-1] for row in levels(output)] == pytest.approx([0.21, 0.46, 0.71], abs=0.05)
    for summary, authored in zip(summaries(output), (14, 61, 94), strict=True):
        assert int(re.search(r"of 900 \((\d+)%\)", summary)[1]) == pytest.approx(70, abs=4)
        assert f"At your default_level, 0.5, they would win {authored}%" in summary
    assert not rows(output, "Ally level")


def test_the_seed_decides_the_run(simulate):
    first, again, other = (simulate("", f"--seed={seed}") for seed in (4, 4, 5))
    assert first == again
    assert levels(first) != levels(other)


def test_knobs_and_traits_follow_their_own_fixed_levels(simulate):
    text = FOREST_TEXT.replace("[species.crow]", '[species.crow]\nfollows = "ally"')
    output = simulate(
        "ally = true\nopponent_level = 0.25\nally_level = 0.75",
        knobs='heal = { range = [20, 2], follows = "ally" }',
        text=text.replace("speed = { range = [1, 9]", "speed = { range = [9, 1], scale = [0, 4]"),
    )
    for label, value in (("Ally level", "0.75"), ("wolf_count", "5"), ("heal", "6.5")):
        assert rows(output, label) == [[value] * 8] * 3
    assert rows(output, "health") == [["30", "to", "150"] * 3]
    assert rows(output, "speed") == [["3.0", "to", "27.0"] * 3]
    assert all("the director only predicts" in summary for summary in summaries(output))


def test_a_narrow_range_is_reported_on_the_side_where_it_binds(simulate):
    output = simulate("min_opponent_level = 0.35\nmax_opponent_level = 0.55")
    weak, _, strong = summaries(output)
    assert [row[-1] for row in levels(output)[::2]] == [0.35, 0.55]
    assert "seemed too hard. To reach such players, lower min_opponent_level." in weak
    assert "seemed too easy. To reach such players, raise max_opponent_level." in strong


def test_one_fixed_level_is_named_as_what_holds_the_levels_back(simulate):
    weak, _, _ = summaries(simulate("ally = true\nopponent_level = 0.9"))
    assert "The range was never saturated. opponent_level held the levels back in 100 of" in weak


def test_pacing_shows_each_rounds_target(simulate):
    output = simulate("pacing = [0.8, 0.7, 0.3]", "--rounds=30")
    assert rows(output, "Target")[1] == ["80%", "70%", "30%", "80%", "80%", "70%", "30%"]
    assert rows(output, "Predicted chance")[1] == rows(output, "Target")[1]
    assert "an average target of 60%" in summaries(output)[1]


def test_a_small_step_is_named_as_what_holds_the_levels_back(simulate):
    output = simulate("max_step = 0.01")
    assert all(abs(row[2] - row[0]) < 0.031 for row in levels(output))
    assert "max_step held the levels back" in summaries(output)[2]


def test_starting_knowledge_sets_both_the_first_level_and_the_players(simulate, tmp_path):
    taught = director_of()
    play(taught, Study(slope=9, player_count=40, starting_skills=(0.8, 0.9)), seed=0)
    (tmp_path / "known.json").write_text(json.dumps(export_knowledge(taught.model().knowledge, {})))
    output = simulate('knowledge = "known.json"')
    first = taught.begin_encounter("newcomer").opponent_level
    assert [row[0] for row in levels(output)] == pytest.approx([first] * 3, abs=0.006)
    assert levels(output)[0][-1] > 0.5
    assert "the curve in your starting knowledge" in " ".join(output.split())


@pytest.mark.parametrize("round_count", [1, 2, 10])
@pytest.mark.parametrize("settings", ["", "pacing = [0.8, 0.6]"])
def test_a_short_run_shows_each_round_once(simulate, settings, round_count):
    output = simulate(settings, f"--rounds={round_count}", "--out=chart.png")
    numbers = [int(cell) for cell in rows(output, "Weak, in round")[0][:-1]]
    assert numbers == sorted(set(numbers))
    assert (numbers[0], numbers[-1]) == (1, round_count)


def test_many_wide_knobs_fit_the_terminal_and_the_chart_with_names_as_text(simulate, tmp_path):
    names = ["[/red]:smile:", r"$\\oops$ 火", *(f"{n:k>64}" for n in range(61))]
    knobs = "".join(f'"{name}" = {{ range = [-1e15, 1e15] }}\n' for name in names)
    output = simulate("ally = true", "--out=chart.png", knobs=knobs)
    assert max(map(cell_len, output.splitlines())) <= 80
    for row in rows(output, "[/red]:smile:"):
        assert len(row) >= 3
        assert all(re.fullmatch(r"-?[\d.]+e\+1\d", cell) for cell in row)
    assert output.count("[/red]:smile:") == 3
    assert "with the first 4 knobs" in output
    assert imread(tmp_path / "chart.png").std() > 0


def test_a_game_with_no_director_is_told_what_to_add(simulate):
    output = simulate(text=NO_DIRECTOR, exit_code=1)
    assert output.startswith("game.toml: there is no [director]")
    suggested = output[output.index("\n[director]") : output.index("`evenmatch check`")]
    assert rows(simulate(text=NO_DIRECTOR + suggested), "enemy_count")


@pytest.mark.parametrize(
    ("name", "message"),
    [("game.toml", "expected a name that ends in .png"), ("no/chart.png", "a folder that exists")],
)
def test_a_chart_that_cannot_be_written_is_explained(simulate, name, message):
    assert message in simulate("", f"--out={name}", exit_code=1)


def test_a_chart_takes_the_format_of_its_name(simulate, tmp_path):
    simulate("", "--rounds=5", "--out=chart.SVG")
    assert b"<svg" in (tmp_path / "chart.SVG").read_bytes()


def percents(output, label):
    (row,) = rows(output, label)
    return [int(cell.removesuffix("%")) for cell in row]


def number_after(output, words):
    return int(re.search(rf"{words} (\d+)", " ".join(output.split()))[1])


def test_a_campaign_keeps_its_rise_and_helps_those_who_are_stuck(simulate, tmp_path):
    output = simulate("", "--campaign", "--out=chart.svg")
    assert "These are not people" in output
    assert percents(output, "Authored curve") == [94, 87, 75, 57, 37]
    assert percents(output, "First try") == pytest.approx([94, 87, 75, 57, 37], abs=12)
    helped = percents(output, "Helped")
    assert helped[0] < 3 < 10 < helped[-1]
    assert number_after(output, "chance in the next 8 was") == pytest.approx(70, abs=7)
    assert number_after(output, "at the first try was") < 15
    assert number_after(output, "were done by try") < 9
    assert number_after(output, "the levels eased in") > 50
    assert max(map(cell_len, output.splitlines())) <= 80
    chart = (tmp_path / "chart.svg").read_text()
    assert all(title in chart for title in ("The campaign", "A tutorial", "Stuck on a boss"))


def test_a_campaign_follows_the_designers_own_settings(simulate):
    output = simulate(
        'content = "equalise"\ntarget_win_rate = 0.5\nhelp_after = false', "--campaign"
    )
    assert percents(output, "First try") == pytest.approx([50] * 5, abs=12)
    assert percents(output, "Helped") == [0] * 5
    assert "since help_after = false" in " ".join(output.split())


def test_a_campaign_as_authored_helps_nobody_and_says_who_gave_up(simulate):
    output = simulate("adapt = false\nally = true\nally_level = 0.9", "--campaign", "--out=c.svg")
    assert percents(output, "First try") == percents(output, "With no director")
    assert percents(output, "Helped") == [0] * 5
    assert "of 60 runs were given up after 60 losses" in " ".join(output.split())
    assert "easiest" not in output


def test_a_floor_that_leaves_no_room_for_a_boss_is_named(simulate):
    output = simulate("min_opponent_level = 0.3", "--campaign")
    assert "a boss like this, lower min_opponent_level." in " ".join(output.split())


def test_the_made_up_boss_is_not_taken_for_one_in_the_starting_knowledge(simulate, tmp_path):
    outputs = []
    for contents in ({}, {"boss": Content(Rating(-3.0, 40.0))}):
        known = export_knowledge(director_of().model().knowledge, contents)
        (tmp_path / "known.json").write_text(json.dumps(known))
        outputs.append(simulate('knowledge = "known.json"\ncontent = "equalise"', "--campaign"))
    assert outputs[0] == outputs[1]
    assert "the curve in your starting knowledge" in " ".join(outputs[0].split())


def test_a_campaign_has_no_number_of_rounds(simulate):
    assert "Leave out --rounds" in simulate("", "--campaign", "--rounds=5", exit_code=1)


def test_listing_the_commands_loads_nothing_slow():
    script = "import sys, evenmatch_service.cli.main\n"
    script += "assert not {'numba', 'matplotlib'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def cells(output, label):
    """Each player's level and chance in a row of contents, conditions or parties."""
    (row,) = rows(output, label)
    pairs = re.findall(r"([\d.]+), (\d+)%", " ".join(row))
    return [float(level) for level, _ in pairs], [int(chance) for _, chance in pairs]


def test_a_long_sheet_is_shown_by_its_ends_and_extremes(simulate, tmp_path):
    targets = {500: 0.3, 700: 0.85}
    sheet = "".join(f"L{n},{targets.get(n, 0.6)},100,200\n" for n in range(1000))
    (tmp_path / "levels.csv").write_text(f"level,target,wolf_count_easy,wolf_count_hard\n{sheet}")
    text = f'contents = "levels.csv"\n{FOREST_TEXT}'.replace("ally = true", "")
    text = text.replace(', follows = "ally"', "")
    output = simulate(text=text)
    assert re.findall(r"(?m)^L\d+", output) == ["L0", "L333", "L500", "L666", "L700", "L999"]
    (hard, hard_chances), (easy, easy_chances) = cells(output, "L500"), cells(output, "L700")
    assert hard_chances == pytest.approx([30] * 3, abs=7)
    assert easy_chances == pytest.approx([85] * 3, abs=7)
    counts = [int(count) for count in rows(output, "  wolf_count")[2]]
    assert counts == pytest.approx([100 + 100 * level for level in hard], abs=1.01)
    assert easy[1] < hard[1]

    assert re.findall(r"(?m)^L\d+", simulate("", "--content=L7", text=text)) == ["L7"]
    assert 'Did you mean "L77"?' in simulate("", "--content=l77", text=text, exit_code=1)


def test_a_condition_is_felt_as_far_as_it_is_not_compensated(simulate):
    output = simulate(
        "conditions.gear = { range = [0, 9], compensate = 0 }\nconditions.hp.range = [5, 1]"
    )
    chances = {
        end: cells(output, end)[1][1] for end in ("gear = 0", "gear = 9", "hp = 5", "hp = 1")
    }
    assert chances["gear = 9"] - chances["gear = 0"] > 20
    assert abs(chances["hp = 1"] - chances["hp = 5"]) < 12


def test_a_weak_player_meets_more_with_teammates_and_rounds_can_be_scored(simulate):
    output = simulate("", "--party=4", "--scores")
    assert cells(output, "4")[0][0] > cells(output, "1")[0][0] + 0.15
    assert cells(output, "4")[1] == pytest.approx([70] * 3, abs=8)
    assert all(0 <= float(score) <= 1 for row in rows(output, "Result") for score in row)
    assert len(re.findall(r"scored [67]\d% on average", output)) == 3


def test_the_made_up_boss_is_not_taken_for_the_games_own(simulate):
    own = simulate("", "--campaign", knobs="\n[contents.boss]\ntarget_win_rate = 0.99")
    assert number_after(own, "The chance at the first try was") < 50
