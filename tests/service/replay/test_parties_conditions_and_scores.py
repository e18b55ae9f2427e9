"""Every log here is simulated."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from evenmatch_service.cli.main import app
from evenmatch_service.director.worth import worths
from evenmatch_service.game.direction import Condition
from evenmatch_service.local import LocalClient
from evenmatch_service.replay import scoring
from evenmatch_service.replay.baselines import baselines
from evenmatch_service.replay.errors import LogError
from evenmatch_service.replay.log import read_log
from evenmatch_service.replay.prediction import replay_log
from evenmatch_service.replay.sheet import Layout, read_sheet

GEAR = {"gear": Condition(range=[0, 100])}
ELO = "Elo, tuned in hindsight"


def read(text, conditions=GEAR, **headings):
    layout = Layout(headings=headings, conditions=conditions)
    return read_log(read_sheet(text.encode(), layout), {}, ".,", conditions)


def simulated(match_count, seed=0):
    """Gear is worth 0.3 of a level, a party of four 0.21, and the weakest member decides."""
    rng = np.random.default_rng(seed)
    skills, lines = rng.normal(0.55, 0.15, 24), ["match,player,score,level,gear"]
    for match in range(match_count):
        party = rng.choice(len(skills), rng.integers(1, 5), replace=False)
        level, gear = rng.uniform(0.3, 0.8), rng.uniform(0, 100)
        strength = skills[party].min() + 0.15 * math.log(len(party)) + 0.3 * (gear / 100 - 0.5)
        chance = 1 / (1 + math.exp(8 * (level - strength)))
        score = rng.beta(6 * chance, 6 * (1 - chance))
        lines += [f"{match},p{member},{score},{level},{gear}" for member in party]
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("columns", "rows", "results"),
    [
        ("won", ["Draw", "0,5", "0.50", "tie", "1"], [0.5, 0.5, 0.5, 0.5, 1]),
        ("score", ["0.25", "80%", "1"], [0.25, 0.8, 1]),
        ("won;score", ["1;", ";0.25", "n/a;0", "0;0.75"], [1, 0.25, 0, 0]),
        ("won;score", ["1;1200", "0;oops"], [1, 0]),
        ("won;score", ["1;0.25", "0;0.75"], [1, 0]),
        ("score;won;score", ["3;1;2"], [1]),
    ],
)
def test_a_score_counts_where_there_is_no_other_result(columns, rows, results):
    text = "\n".join([f"player;level;{columns}", *(f"a;0.5;{row}" for row in rows)])
    assert read(text).won == results


def test_the_rows_of_a_match_are_one_round_once_its_column_is_named():
    text = (
        "match,player,won,level,gear,margin\nx,a,1,0.5,10,1\n,a,0,0,,\nx,b,yes,50%,30,0\nx,c,1,.5,,"
    )
    log = read(text, match="match")
    assert (log.rows, log.parties, log.won) == ([2, 3], [("a", "b", "c"), ("a",)], [1, 0])
    assert (log.condition_values, log.margins) == ({"gear": [20, None]}, [0.5, None])
    assert log.index_of_player("c") == 0
    unnamed = read(text)
    assert unnamed.parties == [("a",), ("a",), ("b",), ("c",)]
    assert unnamed.notes[-1].endswith("give --column match=match")


@pytest.mark.parametrize("cell", ["b; c", '"b,c"', "a|b|c", '"[""b"", ""c""]"', '"{b,c}"'])
def test_teammates_may_be_listed_in_many_ways(cell):
    log = read(f"player,won,level,with\na,1,0.5,{cell}\nb,0,0.5,", teammates="with")
    assert log.parties == [("a", "b", "c"), ("b",)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("x,b,0,,0.5,", 'row 3, column won: found "0"; expected "1", as in row 2'),
        ("x,b,,0.5,0.5,", 'row 3, column score: found "0.5"; expected "1", as in row 2'),
        ("x,b,1,,0.6,", 'row 3, column level: found "0.6"; expected "0.5", as in row 2'),
        ("x,a,1,,0.5,", 'row 3, column player: found "a", as in row 2'),
        (
            "\n".join(f"x,{n},1,,0.5," for n in range(16)),
            "row 18, column match: found a party of 17",
        ),
        ("y,b,,,0.5,", "row 3, column won: found no result"),
        ("y,b,,7,0.5,", 'row 3, column score: found "7"; expected a number from 0 to 1'),
        ("y,b,1,,0.5,1e999", 'row 3, column gear: found "1e999"; expected a number'),
        ('y,b,1,,0.5,"1,250.0.0"', "row 3, column gear"),
        ('y,b,1,,0.5,"250,000"', "it could be 250 or 250000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_names_its_row_and_column(rows, message):
    with pytest.raises(LogError) as raised:
        read(f"match,player,won,score,level,gear\nx,a,1,,0.5,\n{rows}", match="match")
    assert message in str(raised.value)


def test_conditions_are_read_in_the_games_units():
    conditions = GEAR | {name: Condition(range=[0, 1]) for name in ("level", "shield", "absent")}
    text = "player,won,level,ilvl,rank,Shield\na,1,0.5,80%,25%,yes\na,1,0.5,120,,FALSE"
    log = read(text, conditions, gear="ilvl", **{"conditions.level": "rank"})
    assert log.condition_values == {"gear": [80, 120], "level": [0.25, None], "shield": [1, 0]}
    assert log.notes[0].startswith("Row 3 has gear at 120, past the game's range")
    assert "--column absent=HEADING" in log.notes[1]


def test_the_loss_of_a_score_is_least_at_its_mean():
    chances = np.linspace(0.05, 0.95, 19)
    losses = sum(scoring.log_losses(chances, np.full(19, score)) for score in (0.5, 0.9))
    assert chances[losses.argmin()] == pytest.approx(0.7)


@pytest.mark.parametrize("concentration", [0.1, 6, 200])
def test_luck_is_what_a_perfect_predictor_of_scores_is_off_by(concentration):
    rng, gaps = np.random.default_rng(0), []
    for _ in range(100):
        chances = rng.uniform(0.05, 0.95, 1000)
        scores = rng.beta(concentration * chances, concentration * (1 - chances))
        gaps.append(scoring.calibration_gaps(scoring.calibration(chances, scores)))
    gap, luck = np.mean(gaps, axis=0)
    assert gap == pytest.approx(luck, rel=0.1)


@pytest.mark.slow
def test_the_baselines_know_of_parties_and_conditions():
    log = read(simulated(600), match="match")

    def loss(log):
        return scoring.log_losses(baselines(log, 0)[ELO], np.array(log.won)).mean()

    blind = replace(log, teammates=None), replace(log, condition_values={})
    assert loss(log) < min(map(loss, blind)) - 0.01
    rates = baselines(read("m,player,score,level\n1,a,0.8,0\n1,b,0.8,0\n2,b,0,0", match="m"), 0)
    assert rates["Each player's win rate so far"] == pytest.approx([0.5, (0.8 + 2 * 0.6) / 3])


def test_ids_that_the_service_treats_apart_are_plain_names_in_a_log():
    names = [f"anonymous.{'0' * 32}", f"em_ticket_1_{'0' * 16}_{'0' * 32}_a"]
    rows = [f"{match},{name},1,0.5" for match in (1, 2) for name in names[:: 3 - 2 * match]]
    log = read("\n".join(["match,player,won,level", *rows]), match="match")
    assert replay_log(log).model.knowledge.lesson_count == 2


@pytest.mark.slow
def test_what_each_is_worth_is_told_and_reaches_the_game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    game = 'name = "g"\n[director]\nconditions.gear.range = [0, 100]\n'
    Path("game.toml").write_text(game)
    Path("log.csv").write_text(simulated(2000))
    command = "replay log.csv --game game.toml --column match=match --knowledge k.json"
    lines = CliRunner().invoke(app, command.split()).stdout.splitlines()
    assert "2,000 rounds by 24 players, with a mean score of" in lines[0]
    assert any("gear at 100 rather than 0" in line and "Helps" in line for line in lines)
    assert any("0.2 apart" in line and "The weakest decide" in line for line in lines)

    Path("game.toml").write_text(game + 'knowledge = "k.json"')
    model = LocalClient(Path("game.toml"), 0).model()
    found = {each.name: each.level for each in worths(model.knowledge.effects, GEAR, model.config)}
    assert found["gear"] == pytest.approx(0.3, abs=0.08)
    assert found["4"] == pytest.approx(0.21, abs=0.15)
