"""Every playthrough is right, over ten seeds. Set FIRST_SEED to try any other ten."""

import os

import pytest

from evenmatch_lab.bench.director_ablation import ABLATIONS, without
from evenmatch_lab.bench.playthroughs import measure_playthrough
from evenmatch_sim.players.direction.playthroughs import PLAYTHROUGHS

FIRST_SEED = int(os.environ.get("FIRST_SEED", 2000))
SEEDS = range(FIRST_SEED, FIRST_SEED + 10)


@pytest.mark.parametrize("name", PLAYTHROUGHS)
def test_a_playthrough_is_right(name):
    assert [figure for figure in measure_playthrough(name, SEEDS) if not figure.is_right] == []


@pytest.mark.parametrize("name", ["Help", "Breaks", "Quit discount", "Giving way"])
def test_a_playthrough_goes_wrong_without_its_mechanism(name):
    ablation = ABLATIONS[name]
    figures = measure_playthrough(ablation.case, SEEDS[:2], without(ablation))
    assert not figures[ablation.figure].is_right
