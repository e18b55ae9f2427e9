"""The director's targets, on fewer seeds than the benchmark plays and on other ones."""

import subprocess
from functools import cache

import pytest

from evenmatch_lab.bench.director import STUDIES, measure_director
from evenmatch_sim.players.direction.cohort import Study
from evenmatch_sim.players.direction.hindsight import tune_elo
from tests.support.processes import EVENMATCH

SEEDS = range(11, 14)


@cache
def elo_error(slope):
    return tune_elo(Study(slope), SEEDS).error


@pytest.mark.parametrize(
    ("study", "limit"),
    [
        (STUDIES["Slope 5"], 1.05),
        (STUDIES["Slope 18"], 1.05),
        (STUDIES["Margins"], 0.9),
        (STUDIES["Ally 0.6"], 1.2),
        (Study(slope=12, squash=lambda _: 0.5), 1.05),
        (Study(slope=12, squash=lambda size: size * 1e6 % 1), 1.07),
    ],
    ids=["gentle", "steep", "margins", "ally", "constant margins", "noise for margins"],
)
def test_the_error_against_tuned_elo(study, limit):
    measured = measure_director(study, SEEDS)
    assert measured.error <= limit * elo_error(study.slope)
    assert (measured.ally_sd > 0.1) == (study.ally_weight > 0)


def test_the_command_prints_every_game_and_method():
    command = [*EVENMATCH, "bench", "director", "--seeds=1", "--seed=7"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    header, *rows = (
        next(line.removeprefix(name).split() for line in lines if line.startswith(f"{name}  "))
        for name in ("Game", *STUDIES)
    )
    assert header[:5] == ["Fixed", "Staircase", "δ-logit", "Elo", "Director"]
    assert [len(row) for row in rows] == [6] * 5 + [7] * 3
    elo, ours = tune_elo(Study(5), [7]).error, measure_director(Study(5), range(7, 8)).error
    assert rows[0][3:] == [f"{figure:.3f}" for figure in (elo, ours, ours / elo)]
    assert max(map(len, lines)) <= 80
