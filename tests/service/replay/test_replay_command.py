"""Every log here is simulated."""

import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from evenmatch_service.cli.game_files import read_game
from evenmatch_service.cli.main import app
from evenmatch_service.local import LocalClient
from evenmatch_service.replay import scoring
from evenmatch_service.replay.baselines import baselines
from evenmatch_service.replay.chart import replay_chart
from evenmatch_service.replay.log import read_log
from evenmatch_service.replay.prediction import replay_log
from evenmatch_service.replay.sheet import Layout, read_sheet

pytestmark = pytest.mark.slow

CONTENTS = {"$boss^{$ [red]森": 2.0, "field": 0.0, "tutorial": -2.0}
BOSS = next(iter(CONTENTS))
ELO = "Elo, tuned in hindsight"


@pytest.fixture(autouse=True)
def _work_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def simulated(columns="player,won,level", player_count=40, seed=0):
    """Strong players, who take turns to play 30 rounds at levels from 0.5 to 0.9."""
    rng = np.random.default_rng(seed)
    lines = [columns]
    for player, skill in enumerate(rng.normal(0.75, 0.1, player_count)):
        for _ in range(30):
            level, ally, content = rng.uniform(0.5, 0.9), rng.random(), rng.choice(list(CONTENTS))
            result = (
                10 * (skill - level) + rng.logistic() - CONTENTS[content] * ("content" in columns)
            )
            result += 5 * (ally - 0.5) * ("ally_level" in columns)
            row = {"player": f"{player:03}", "won": int(result > 0), "level": level}
            row |= {"content": content, "ally_level": ally, "margin": math.tanh(abs(result) / 4)}
            lines.append(",".join(str(row[column]) for column in columns.split(",")))
    return "\n".join(lines)


def as_log(text):
    return read_log(read_sheet(text.encode(), Layout()), {}, ".")


def replay(text, *arguments):
    Path("log.csv").write_text(text, "utf-8")
    return CliRunner().invoke(app, ["replay", "log.csv", *arguments])


def losses(result):
    assert result.exit_code == 0, result.output
    return {
        n: float(x) for n, x in re.findall(r"^([^\d\n]+?) +(\d\.\d{4}) *$", result.stdout, re.M)
    }


def loss(log, chances):
    return scoring.log_losses(chances, np.array(log.won)).mean()


@pytest.mark.parametrize("columns", ["level", "content", "level,content,margin,ally_level"])
def test_it_needs_no_option_and_predicts_about_as_well_as_tuned_elo(columns):
    result = replay(simulated(f"player,won,{columns}"))
    found = losses(result)
    assert found["A coin"] == 0.6931
    assert found[ELO] < found["Each player's win rate so far"]
    assert found["Evenmatch"] < found[ELO] + 0.02
    assert "1,200 rounds by 40 players" in result.stdout
    assert "Calibration: off by" in result.stdout
    assert Path("evenmatch-replay.png").read_bytes().startswith(b"\x89PNG")
    if "content" in columns:
        assert re.findall(r'^\d +"(.*)"', result.stdout, re.M) == list(CONTENTS)


def test_no_prediction_sees_its_own_round_or_a_later_one():
    log = as_log(simulated("player,won,level,content,margin", 4))
    other = replace(
        log,
        won=[*log.won[:-1], not log.won[-1]],
        margins=[*log.margins[:-1], 1 - log.margins[-1]],
    )
    assert (replay_log(log).win_chances == replay_log(other).win_chances).all()
    for name, chances in baselines(log, 0).items():
        assert name == ELO or (chances == baselines(other, 0)[name]).all()


def test_no_baseline_predicts_the_toss_of_a_coin():
    log = as_log(simulated("player,won,level,content"))
    log = replace(log, won=(np.random.default_rng(0).random(len(log.won)) < 0.5).tolist())
    assert all(loss(log, chances) > 0.685 for chances in baselines(log, 0).values())


def test_running_rates_are_as_worked_by_hand():
    found = baselines(as_log("player,won,level\na,1,0\nb,0,0\na,1,0"), 0)
    assert found["Everyone's win rate so far"] == pytest.approx([1 / 2, 2 / 3, 1 / 2])
    assert found["Each player's win rate so far"] == pytest.approx([1 / 2, 2 / 3, 2 / 3])


@pytest.mark.parametrize("field", ["margins", "ally_levels", "contents", "levels"])
def test_every_column_reaches_the_director(field):
    log = as_log(simulated("player,won,level,content,margin,ally_level"))
    without = replace(log, **{field: None})
    assert loss(log, replay_log(log).win_chances) < loss(log, replay_log(without).win_chances)


def test_calibration_is_as_worked_by_hand():
    bins = scoring.calibration(np.array([0.22, 0.28, 1.0]), np.array([1.0, 0.0, 1.0]))
    assert bins == [(0.2, 0.3, 2, 0.25, 0.5, 1.0), (0.9, 1.0, 1, 1.0, 1.0, 1.0)]
    assert scoring.calibration_gaps(bins)[0] == pytest.approx(0.25 * 2 / 3)


def test_scoring_can_start_late_while_learning_starts_at_the_top():
    text = simulated(player_count=12)
    by_player, by_row = replay(text, "--from-player=007"), replay(text, "--from-row=212")
    assert by_player.stdout == by_row.stdout
    assert "from row 212 onward: 150 rounds by 5 players" in by_row.stdout
    assert "too few players" in by_row.stdout
    log = as_log(text)
    late = scoring.log_losses(replay_log(log).win_chances, np.array(log.won))[210:]
    assert losses(by_row)["Evenmatch"] == round(late.mean(), 4)


def test_one_round_is_enough():
    assert losses(replay("player,won,level\na,1,1", "--out=one.svg"))["A coin"] == 0.6931
    assert Path("one.svg").exists()


def test_the_chart_is_solid_only_where_somebody_played():
    log = as_log(simulated(player_count=4))
    curve = replay_chart(log, replay_log(log).model, [], []).axes[1]
    solid, dashed = curve.lines
    drawn = solid.get_xdata()[~np.isnan(solid.get_ydata())]
    assert (drawn.min(), drawn.max()) == pytest.approx((0.5, 0.9), abs=0.03)
    assert dashed.get_label().startswith("Guesswork")


def test_a_game_file_starts_from_the_knowledge():
    text = simulated("player,won,level,content,margin")
    line = replay(text, "--knowledge", "it's learned.json").stdout.splitlines()[-1]

    def director(extra):
        Path("game.toml").write_text(f'name = "g"\n[director]\n{extra}', "utf-8")
        return LocalClient(read_game(Path("game.toml")), 0)

    cold, warm = director(""), director(line)
    assert warm.model().parameters == replay_log(as_log(text)).model.parameters
    first_levels = [game.begin_encounter("new").opponent_level for game in (cold, warm)]
    assert first_levels[1] > first_levels[0] + 0.1
    boss, tutorial = (warm.begin_encounter("new", content=name) for name in (BOSS, "tutorial"))
    assert boss.win_chance < tutorial.win_chance - 0.3


def test_knowledge_is_replaced_only_by_force():
    text, file = simulated(player_count=1), Path("known.json")
    file.write_text("mine")
    assert "--force" in replay(text, "--knowledge=known.json").stderr
    assert file.read_text() == "mine"
    assert replay(text, "--knowledge=known.json", "--force").exit_code == 0
    assert "format_version" in file.read_text()


def test_the_reading_options_reach_the_reader():
    Path("odd.csv").write_text("id;won;level;ally level;margin\né;1;1.250;2\né;0;9;1;5", "cp1252")
    options = "--encoding cp1252 --ragged --column player=id --decimal comma --level-range 0 2000"
    options += " --ally-range -3 3 --margin-range 0 10"
    result = CliRunner().invoke(app, ["replay", "odd.csv", *options.split()])
    assert "2 rounds by 1 player," in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--from-player 0", 'no player "0"'),
        ("--from-row 32", "expected 1 to 31"),
        ("--from-row 2 --from-player 000", "not both"),
        ("--level-range 1 1", "two different, finite numbers"),
        ("--level-range 0 nan", "two different, finite numbers"),
        ("--level-range 2 3", "log.csv: row 2, column level: found"),
        ("--column player", "expected NAME=HEADING"),
        ("--column playr=id", 'Did you mean "player"?'),
        ("--out chart.csv", ".png, .svg or .pdf"),
        ("--out nowhere/chart.png", "a folder that exists"),
        ("--knowledge log.csv --force", "is also the log"),
        ("--knowledge a.png --out a.png", "is also the chart"),
    ],
)
def test_a_mistake_is_explained_and_nothing_is_written(arguments, message):
    result = replay(simulated(player_count=1), *arguments.split())
    assert result.exit_code == 1
    assert message in result.stderr
    assert [path.name for path in Path().iterdir()] == ["log.csv"]


def test_a_missing_log_is_explained():
    assert "absent.csv: No such file" in CliRunner().invoke(app, ["replay", "absent.csv"]).stderr


def test_knowledge_knows_a_content_by_each_spelling_that_the_game_sent():
    spellings = ["cafe\u0301 2", "caf\u00e9\u00a02"]
    rows = [f"Zoe\u0308{n},0,{spellings[n % 2]}\nZoe\u0308{n},1,field" for n in range(20)]
    text = "\n".join(["player,won,content", *rows])
    assert replay(text, "--knowledge=k.json", "--from-player=Zoe\u03081").exit_code == 0
    Path("game.toml").write_text('name = "g"\ndirector.knowledge = "k.json"')
    director = LocalClient(read_game(Path("game.toml")), 0)
    first, second, unknown = (
        director.content(name).rating.estimate for name in (*spellings, "other")
    )
    assert first == second > unknown
