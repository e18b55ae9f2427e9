"""The targets for waves, on fewer players than the benchmark plays and on other seeds."""

import pytest

from evenmatch_lab.bench.waves import measure

SEEDS = range(9000, 9003)


@pytest.mark.parametrize(
    "kind",
    ["Four species", "Random levels", "A budget of 12", "Costs like 1.37", "Eight species"],
)
def test_the_best_species_is_found_twice_and_the_rest_stay_in_play(kind):
    ours = measure(kind, "Evenmatch", SEEDS)
    assert (ours.found, ours.found_again) == (1, 1)
    assert ours.most <= 0.61
    assert ours.least >= (0.025 if kind == "Eight species" else 0.05)


def test_the_baselines_do_as_they_are_known_to():
    assert measure("Four species", "even", SEEDS) == pytest.approx((0, 0, 0.25, 0.25, 1), abs=0.01)
    assert measure("Four species", "bandit", range(9000, 9020)).found_again >= 0.9
