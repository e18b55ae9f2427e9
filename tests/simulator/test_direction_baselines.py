"""The director's simulated players and baselines are as strong as they should be."""

import numpy as np
import pytest

from evenmatch_sim.players.direction.baselines import DeltaLogit, Staircase
from evenmatch_sim.players.direction.cohort import Study, draw_players
from evenmatch_sim.players.direction.hindsight import tune_elo, tune_fixed_level
from evenmatch_sim.players.direction.play import play


def test_each_kind_of_player_changes_as_described():
    skills = draw_players(Study(slope=9.0, player_count=2000), seed=0).skills
    change = skills[:, -1] - skills[:, 0]
    assert 0.3 <= skills[:, 0].min() < skills[:, 0].max() <= 0.75
    assert change[0::4] == pytest.approx(0.0)
    assert change[1::4] == pytest.approx(0.25 * (1.0 - np.exp(-49 / 25)))
    assert np.abs(change[2::4]) == pytest.approx(0.2)
    assert change[3::4].std() == pytest.approx(0.015 * 7, rel=0.1)


@pytest.mark.parametrize(("slope", "error"), [(5.0, 0.083), (9.0, 0.108), (18.0, 0.142)])
def test_tuned_elo_has_its_known_error(slope, error):
    assert tune_elo(Study(slope), range(5)).error == pytest.approx(error, rel=0.04)


def test_the_search_plays_the_same_elo_as_the_baseline():
    study = Study(slope=9.0)
    tuning = tune_elo(study, [0])
    assert play(tuning.director(study.target), study, 0).error == pytest.approx(tuning.error)


def test_baselines_rank_as_expected():
    study = Study(slope=9.0)
    elo = tune_elo(study, [0])
    others = Staircase(0.7, elo.start), DeltaLogit(0.7, elo.start), tune_fixed_level(study, [0])
    errors = [elo.error, *(play(baseline, study, 0).error for baseline in others)]
    assert errors == sorted(errors)
