from statistics import fmean

import pytest

from evenmatch_lab.bench.own_targets import REACH, measure

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("retries", [False, True])
def test_contents_are_held_at_their_own_targets(retries, monkeypatch):
    monkeypatch.setattr("evenmatch_sim.players.direction.own_targets.PLAYER_COUNT", 200)
    misses = measure(1, retries=retries, told=True).first_tries
    assert len(misses) == 10
    assert fmean(map(abs, misses.values())) < REACH
