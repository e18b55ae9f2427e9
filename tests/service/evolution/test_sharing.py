"""Newcomers start from what earlier players agree on, and from nothing else."""

import numpy as np
import pytest

from evenmatch_service.evolution.sharing import SLOT_COUNT, Shared, fold_is_due
from evenmatch_service.game.genes import Layout
from tests.support.breeders import Breeder, free_layout

LAYOUT = free_layout(7)
WEIGHTS = np.array([4, 3, 2, 1, 1, 0.3, 0.1])
BEST = np.array([0.2, 0.8, 0.1, 0.9, 0.25, 0.75, 0.2])


def bowl(genomes, best=BEST):
    return np.exp(-((genomes - best) ** 2) @ WEIGHTS)


def summary_against(best, seed):
    breeder = Breeder(LAYOUT, seed)
    breeder.play(150, lambda genome: bowl(genome, best) * breeder.rng.gamma(4))
    return breeder.rule.summary()


def shared_by(bests):
    shared = Shared.empty(LAYOUT)
    for tag, best in enumerate(bests):
        shared.fold(tag, summary_against(best, tag))
    return shared


def alike(count):
    return shared_by(np.random.default_rng(0).normal(BEST, 0.1, (count, 7)).clip(0, 1))


def first_spawns(prior, layout=LAYOUT):
    return np.vstack([Breeder(layout, seed, prior=prior).spawn(50) for seed in range(10)])


def flood(shared):
    hostile = 1000 * summary_against(1 - BEST, 99)
    for _ in range(200):
        shared.fold(2**64 - 1, hostile)


def test_a_newcomer_starts_twice_as_well():
    warm, cold = first_spawns(alike(8).prior(LAYOUT)), first_spawns(None)
    assert bowl(warm).mean() > 2 * bowl(cold).mean()


def test_a_head_start_favours_one_of_a_few_families():
    layout = Layout((("a", "b", "c"),), (), ())
    shared = Shared.empty(layout)
    for tag in range(5):
        breeder = Breeder(layout, tag)
        breeder.play(100, lambda genome: genome[0])
        shared.fold(tag, breeder.rule.summary())
    assert (first_spawns(shared.prior(layout), layout).argmax(axis=1) == 0).mean() > 0.7


def test_a_newcomer_starts_from_how_others_began():
    shared = Shared.empty(LAYOUT)
    for tag in range(5):
        first_habits, later_habits = summary_against(BEST, tag), summary_against(1 - BEST, tag)
        for summary in [first_habits] * 4 + [later_habits] * 8:
            shared.fold(tag, summary)
    assert bowl(first_spawns(shared.prior(LAYOUT))).mean() > 0.7


def test_a_row_outgrows_its_first_vague_summaries():
    shared, summary = Shared.empty(LAYOUT), summary_against(BEST, 0)
    for share in (0, 0.3, 1, 1, 1, 1):
        shared.fold(0, share * summary)
    np.testing.assert_allclose(shared.summaries[0], summary, rtol=0.1)


def test_a_row_takes_in_traits_that_an_edit_adds():
    edited = free_layout(20)
    shared = alike(1)
    for _ in range(5):
        shared.fold(0, summary_against(BEST, 0))
    shared = shared.inherit(edited, LAYOUT)
    breeder = Breeder(edited)
    breeder.play(200, lambda genome: genome[-1])
    shared.fold(0, breeder.rule.summary())
    assert shared.summaries[0, -2] > 0.5  # The last trait's slope.


def test_a_newcomer_goes_its_own_way():
    breeder = Breeder(LAYOUT, prior=alike(8).prior(LAYOUT))
    breeder.play(200, lambda genome: bowl(genome, 1 - BEST) * breeder.rng.gamma(4))
    assert bowl(breeder.sample(200), 1 - BEST).mean() > 0.6


def test_unrelated_players_give_no_prior():
    bests = np.random.default_rng(0).choice([0.2, 0.8], (12, 7))
    assert shared_by(bests).prior(LAYOUT) is None


def test_two_equal_camps_give_no_prior():
    assert shared_by([BEST, 1 - BEST] * 3).prior(LAYOUT) is None


@pytest.mark.parametrize("honest_count", [0, 1, 2])
def test_one_of_a_few_contributors_steers_nobody(honest_count):
    shared = alike(honest_count)
    flood(shared)
    assert shared.prior(LAYOUT) is None


@pytest.mark.parametrize("honest_count", [3, 8])
def test_a_hostile_population_is_outvoted(honest_count):
    shared = alike(honest_count)
    flood(shared)
    assert len(shared.tags) == honest_count + 1
    assert bowl(first_spawns(shared.prior(LAYOUT))).mean() > 2 * bowl(first_spawns(None)).mean()


def test_only_the_latest_populations_are_kept():
    shared, summary = Shared.empty(LAYOUT), summary_against(BEST, 0)
    for tag in range(100):
        shared.fold(tag, summary)
    assert shared.tags.tolist() == list(range(100 - SLOT_COUNT, 100))
    assert len(shared.summaries) == len(shared.fold_counts) == SLOT_COUNT


def test_an_edit_keeps_what_was_shared_by_name():
    edited = Layout((), ("new", "trait_1", "trait_0"), (("element", ("fire", "ice")),))
    prior = alike(8).inherit(edited, LAYOUT).prior(edited)
    new, trait_1, trait_0, element = first_spawns(prior, edited).mean(axis=0)
    assert trait_0 < 0.35 < new < 0.65 < trait_1
    assert 0.3 < element < 0.7


def test_folds_come_often_at_first_then_every_hundred():
    assert [n for n in range(1, 350) if fold_is_due(n - 1, n)] == [25, 50, 100, 200, 300]
    assert fold_is_due(0, 1024)
