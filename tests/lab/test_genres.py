"""Parties, conditions and scores meet their targets. Set FIRST_SEED to try other seeds."""

import os

import pytest

from evenmatch_lab.bench.genres import CASES, measure

FIRST_SEED = int(os.environ.get("FIRST_SEED", 2000))


@pytest.mark.parametrize("name", CASES)
def test_a_kind_of_game_meets_its_target(name):
    seeds = range(FIRST_SEED, FIRST_SEED + 10)
    figure = measure(name, seeds, told=True)
    assert CASES[name].is_right(figure, lambda: measure(name, seeds, told=False)), figure
