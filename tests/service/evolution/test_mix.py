"""The choice of a mix, with no engine around it."""

from collections import Counter
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenmatch_service.evolution.waves.mix import Mix, Price
from evenmatch_service.evolution.waves.scores import WINDOW, Tally, bounded
from evenmatch_service.evolution.waves.shares import shares_of, weights_of

FINITE = st.floats(allow_nan=False, allow_infinity=False)


class Player:
    """Species are numbered. Every agent scores its species' worth for each unit of its cost."""

    def __init__(self, costs, max_shares=None):
        prices = map(Price, costs, max_shares or [0.6] * len(costs))
        self.prices, self.mix, self.scored = dict(enumerate(prices)), Mix(), Counter()
        self.tallies = dict.fromkeys(self.prices, Tally())

    def wave(self, budget, worths=None):
        self.mix.learn(self.tallies)
        counts = self.mix.choose(self.prices, budget, lean=1)
        for n, count in counts.items() if worths else ():
            self.scored[n] += count
            total = bounded(count * self.prices[n].cost * worths[n])
            self.tallies[n] = Tally(0, self.scored[n], count, total)
        return [counts.get(n, 0) for n in self.prices]

    def shares(self, budget, worths, wave_count=20):
        counts = map(sum, zip(*(self.wave(budget, worths) for _ in range(wave_count)), strict=True))
        return [c * self.prices[n].cost / budget / wave_count for n, c in enumerate(counts)]


def cost_of(counts, costs):
    return sum(count * Decimal(str(cost)) for count, cost in zip(counts, costs, strict=True))


@given(
    st.lists(st.integers(1, 25), min_size=1, max_size=6),
    st.sampled_from(["1", "0.1", "0.07", "300", "1e-300"]),
    st.lists(st.tuples(st.integers(25, 120), st.lists(FINITE, min_size=6)), max_size=6),
)
def test_round_costs_spend_the_most_that_any_mix_could(steps, unit, waves):
    costs = [float(step * Decimal(unit)) for step in steps]
    player, totals = Player(costs), {0}
    for total in range(121):
        totals |= {total + step for step in steps if total in totals}
    for budget, worths in waves:
        counts = player.wave(float(budget * Decimal(unit)), worths)
        assert cost_of(counts, steps) == max(total for total in totals if total <= budget)


@given(st.lists(st.floats(1, 50), min_size=1, max_size=8), st.floats(50, 256))
def test_any_costs_leave_less_than_the_cheapest_and_never_pass_the_budget(costs, budget):
    player = Player(costs)
    for _ in range(3):
        left = Decimal(str(budget)) - cost_of(player.wave(budget, costs), costs)
        assert 0 <= left < Decimal(str(min(costs)))


@pytest.mark.parametrize(
    ("costs", "budget", "counts"),
    [([3, 5], 11, [2, 1]), ([0.1], 0.3, [3]), ([1 / 3], 1, [3]), ([2, 1e15], 5, [2, 0])],
)
def test_waves_that_have_one_right_answer(costs, budget, counts):
    assert Player(costs).wave(budget) == counts


def test_every_one_of_256_species_appears():
    costs = [1 + n % 25 / 25 for n in range(256)]
    assert min(Player(costs).shares(256, None, wave_count=4)) > 0


@given(st.lists(st.tuples(st.none() | FINITE.map(bounded), st.floats(1e-9, 1)), min_size=1))
def test_shares_add_up_and_keep_to_their_limits_whatever_the_scores(species):
    worths, max_shares = zip(*species, strict=True)
    shares = shares_of(weights_of(worths, lean=1), max_shares)
    assert sum(shares) == pytest.approx(1, abs=1e-4)
    for share, max_share in zip(shares, max_shares, strict=True):
        assert 0 < share <= max_share / min(sum(max_shares), 1) + 1e-9


@pytest.mark.parametrize(
    "worths", [(2, 1, 1), (2e-200, 1e-200, 0), (1e280, 1, -1e280), (0, -1, -1), (2, 1, -1e6)]
)
def test_the_scale_and_sign_of_fitness_do_not_matter(worths):
    assert Player([3, 2, 1]).shares(30, worths) == pytest.approx([0.58, 0.2, 0.2], abs=0.1)


@pytest.mark.parametrize("worths", [None, (0, 0, 0), (-4, -4, -4), (7, 7, 7)])
def test_species_that_do_alike_share_alike(worths):
    assert Player([1, 2, 5]).shares(20, worths) == pytest.approx([1 / 3] * 3, abs=0.02)


@pytest.mark.parametrize("best", range(4))
def test_shares_hold_on_average_when_one_agent_costs_most_of_a_budget(best):
    max_shares = [0.6, 0.6, 0.6, 0.3]
    shares = Player([1, 2, 3, 9], max_shares).shares(10, [1 + (n == best) for n in range(4)], 60)
    assert shares[best] >= 0.85 * max_shares[best]
    assert all(0.05 <= share <= most for share, most in zip(shares, max_shares, strict=True))


def test_filling_a_budget_exactly_is_no_excuse_to_pass_a_max_share():
    shares = Player([3, 5, 4], [0.5, 1, 0.15]).shares(18, [2, 1, 1], 60)
    assert shares[2] <= 0.15


def test_max_shares_that_cannot_fill_a_budget_rise_in_proportion():
    assert Player([1, 1], [0.1, 0.3]).shares(20, [5, 1]) == pytest.approx([0.25, 0.75])


def test_a_species_that_was_too_dear_does_not_make_up_for_lost_time():
    player = Player([1, 1, 10])
    assert player.shares(8, None, 50)[2] == 0
    assert player.shares(30, None, 3) == pytest.approx([1 / 3] * 3, abs=0.05)


def test_a_freak_score_is_forgotten():
    player = Player([1, 1, 1])
    player.wave(30, [1e200, 1, 1])
    player.shares(30, [1, 2, 1], WINDOW)
    assert player.shares(30, [1, 2, 1], 3)[1] > 0.55


def test_waves_that_are_never_reported_erase_nothing():
    player = Player([1, 1, 1])
    player.wave(30, [1, 2, 1])
    assert player.shares(30, None, 5 * WINDOW)[1] > 0.55
