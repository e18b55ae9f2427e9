"""The targets of a game client with no server, on other seeds than the benchmark's."""

import pytest

from evenmatch_lab.bench.offline import DEVICE, SERVICE, measure

SEEDS = range(3000, 3010)


def test_the_level_adapts_nearly_as_well_as_at_the_service():
    name, seeds = "Error, in the plain game", SEEDS[:1]  # A seed has 120 simulated players.
    assert measure(name, DEVICE, seeds) <= 1.15 * measure(name, SERVICE, seeds)


@pytest.mark.parametrize(
    ("name", "seed_count", "least", "most"),
    [
        ("Error, over the first 30 scores", 4, 0, 0.08),
        ("Share of a campaign's rise", 4, 0.8, 1.3),
        ("Fitness, on the bowl", 2, 0.4, 1),
        ("Fitness, with choices", 2, 0.4, 1),
        ("The best species' share of waves", 10, 0.4, 0.61),
    ],
)
def test_a_device_alone_meets_its_target(name, seed_count, least, most):
    assert least <= measure(name, DEVICE, SEEDS[:seed_count]) <= most
