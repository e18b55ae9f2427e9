import numpy as np
import pytest

from evenmatch_service.evolution.adaptive.terms import CODE_MAX
from evenmatch_service.evolution.adaptive.window import rank_scores
from evenmatch_service.evolution.config import DEFAULT_CONFIG
from tests.support.breeders import Breeder, free_layout


@pytest.mark.parametrize("batches", [(1, 2, 3), (100, 100), (5, 600)])
def test_the_window_holds_the_latest_outcomes_newest_first(batches):
    breeder = Breeder(free_layout(2))
    genes = breeder.spawn(sum(batches))[::-1, 0]
    for count in batches:
        breeder.kill(count, lambda genome: genome[0])
    fitness = breeder.rule.fitness
    assert len(fitness) >= min(len(genes), DEFAULT_CONFIG.window_step)
    np.testing.assert_array_equal(fitness, genes[: len(fitness)])
    np.testing.assert_allclose(breeder.rule.codes[0] / CODE_MAX, fitness, atol=1 / CODE_MAX)


def test_scores_are_standardised_ranks_which_ties_share():
    fitness = np.array([0, 3, 0, -1e300, 3, 0, 1e300, 2.0])
    ranks = np.sign(fitness[:, np.newaxis] - fitness).mean(axis=1)
    stretched = ranks + DEFAULT_CONFIG.tail_stretch * ranks**3
    scores = rank_scores(fitness, fitness.argsort(), DEFAULT_CONFIG.packed)
    np.testing.assert_allclose(scores, (stretched - stretched.mean()) / stretched.std())
