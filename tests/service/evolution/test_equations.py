import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenmatch_service.evolution.agents import ROW, Agents
from evenmatch_service.evolution.config import DEFAULT_CONFIG
from evenmatch_service.evolution.selection import Context
from evenmatch_service.evolution.thesis import equations
from evenmatch_service.evolution.thesis.rule import Thesis
from tests.support.games import plain_species

# Table 5.1 of the thesis. AB, the second family, spawned last.
TOTALS = np.array([0, 100, 50, 75, 30, 15, 70, 19.0])
LIVING = np.array([0, 5, 3, 7, 4, 4, 5, 2])
MEANS = TOTALS / np.maximum(LIVING, 1)
PRINTED_INCREMENTS = [0.2075, 0, 1.4525, 1.0375, 0.6225, 0.415, 1.245, 0.83]
P_WITH_PRINTED_RATE = [0.00443, 0.21333, 0.20876, 0.13642, 0.09328, 0.04885, 0.17589, 0.11904]
P_WITH_TRUE_RATE = [0.00483, 0.21057, 0.20930, 0.13696, 0.09346, 0.04915, 0.17639, 0.11935]

finite = st.floats(allow_nan=False, allow_infinity=False)


def increments(rate):
    return equations.next_deltas(MEANS, np.zeros(8), rate, last_spawned=1)


def test_table_5_1_with_the_printed_growth_rate():
    assert increments(1.66) == pytest.approx(PRINTED_INCREMENTS)
    deltas = equations.next_deltas(MEANS, increments(1.66), 1.66, last_spawned=1)
    assert equations.probabilities(MEANS, deltas) == pytest.approx(P_WITH_PRINTED_RATE, abs=5e-6)


def test_table_5_1_with_the_growth_rate_of_equation_3_4():
    """From the living agents up, through the whole rule."""
    layout = plain_species(3).layout
    corners = np.array([[n >> bit & 1 for bit in range(3)] for n in range(8)], np.float32)
    context = Context(layout, DEFAULT_CONFIG, Agents.none(layout.width), 0)
    thesis = Thesis.create(context, corners, 0, None)
    thesis.delta, thesis.spawned_last[1], thesis.previous_total[0] = (
        increments(659 / 359),
        True,
        300,
    )
    living = Agents(np.zeros(LIVING.sum(), ROW), corners.repeat(LIVING, axis=0))
    living.rows["fitness"] = MEANS.repeat(LIVING)

    roulette = thesis.roulette(context._replace(open_agents=living))

    assert roulette.growth_rate == pytest.approx(1.8357, abs=5e-5)
    assert roulette.probability == pytest.approx(P_WITH_TRUE_RATE, abs=5e-6)


def test_tied_families_share_the_better_rank():
    deltas = equations.next_deltas(np.array([5, 1, 5, 1.0]), np.zeros(4), 2, None)
    assert deltas.tolist() == [2, 1, 2, 1]


def test_no_weight_at_all_gives_even_odds():
    assert equations.probabilities(np.zeros(4), np.zeros(4)).tolist() == [0.25] * 4


def test_negative_means_keep_their_order():
    odds = equations.probabilities(np.array([-1, 1, -2, 2.0]), np.zeros(4))
    assert odds == pytest.approx([1 / 8, 3 / 8, 0, 4 / 8])


@given(st.lists(finite, min_size=1, max_size=9), finite, finite)
def test_any_finite_input_gives_odds_that_follow_the_means(means, total, previous_total):
    means = np.sort(means)
    rate = equations.growth_rate(total, previous_total)
    odds = equations.probabilities(means, equations.next_deltas(means, 0 * means, rate, None))
    assert 1 <= rate <= equations.MAX_GROWTH_RATE
    assert odds.sum() == pytest.approx(1)
    assert (np.diff(odds, prepend=0) >= 0).all()
