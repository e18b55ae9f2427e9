"""Newcomers start from what earlier players agree on, and from nothing else."""

import numpy as np
import pytest

from evenmatch_service.evolution.adaptive.sharing import (
    MAX_POPULATIONS,
    Shared,
    contribution_is_due,
)
from evenmatch_service.evolution.config import DEFAULT_CONFIG
from evenmatch_service.game.genes import Layout
from tests.support.breeders import Breeder, free_layout

LAYOUT = free_layout(7)
WEIGHTS = np.array([4, 3, 2, 1, 1, 0.3, 0.1])
BEST = np.array([0.2, 0.8, 0.1, 0.9, 0.25, 0.75, 0.2])


def bowl(genomes, best=BEST):
    return np.exp(-((genomes - best) ** 2) @ WEIGHTS)


def learned_against(best, seed):
    breeder = Breeder(LAYOUT, seed)
    breeder.play(150, lambda genome: bowl(genome, best) * breeder.rng.gamma(4))
    return breeder.rule.coefficients(breeder.layout)


def shared_by(bests):
    shared = Shared.empty(LAYOUT)
    for tag, best in enumerate(bests):
        shared.add(tag, learned_against(best, tag), DEFAULT_CONFIG)
    return shared


def alike(count):
    return shared_by(np.random.default_rng(0).normal(BEST, 0.1, (count, 7)).clip(0, 1))


def first_spawns(prior, layout=LAYOUT):
    return np.vstack([Breeder(layout, seed, prior=prior).spawn(50) for seed in range(10)])


def flood(shared):
    hostile = 1000 * learned_against(1 - BEST, 99)
    for _ in range(200):
        shared.add(2**64 - 1, hostile, DEFAULT_CONFIG)


def test_a_newcomer_starts_twice_as_well():
    warm, cold = first_spawns(alike(8).prior(LAYOUT, DEFAULT_CONFIG)), first_spawns(None)
    assert bowl(warm).mean() > 2 * bowl(cold).mean()


def test_a_warm_start_favours_one_of_a_few_families():
    layout = Layout((("a", "b", "c"),), (), ())
    shared = Shared.empty(layout)
    for tag in range(5):
        breeder = Breeder(layout, tag)
        breeder.play(100, lambda genome: genome[0])
        shared.add(tag, breeder.rule.coefficients(breeder.layout), DEFAULT_CONFIG)
    assert (
        first_spawns(shared.prior(layout, DEFAULT_CONFIG), layout).argmax(axis=1) == 0
    ).mean() > 0.7


def test_a_newcomer_starts_from_how_others_began():
    shared = Shared.empty(LAYOUT)
    for tag in range(5):
        first_habits, later_habits = learned_against(BEST, tag), learned_against(1 - BEST, tag)
        for learned in [first_habits] * 4 + [later_habits] * 8:
            shared.add(tag, learned, DEFAULT_CONFIG)
    assert bowl(first_spawns(shared.prior(LAYOUT, DEFAULT_CONFIG))).mean() > 0.7


def test_a_row_outgrows_its_first_vague_coefficients():
    shared, learned = Shared.empty(LAYOUT), learned_against(BEST, 0)
    for share in (0, 0.3, 1, 1, 1, 1):
        shared.add(0, share * learned, DEFAULT_CONFIG)
    np.testing.assert_allclose(shared.coefficients[0], learned, rtol=0.1)


def test_a_row_takes_in_traits_that_an_edit_adds():
    edited = free_layout(20)
    shared = alike(1)
    for _ in range(5):
        shared.add(0, learned_against(BEST, 0), DEFAULT_CONFIG)
    shared = shared.inherit(edited, LAYOUT)
    breeder = Breeder(edited)
    breeder.play(200, lambda genome: genome[-1])
    shared.add(0, breeder.rule.coefficients(breeder.layout), DEFAULT_CONFIG)
    assert shared.coefficients[0, -2] > 0.5  # The last trait's slope.


def test_a_newcomer_goes_its_own_way():
    breeder = Breeder(LAYOUT, prior=alike(8).prior(LAYOUT, DEFAULT_CONFIG))
    breeder.play(200, lambda genome: bowl(genome, 1 - BEST) * breeder.rng.gamma(4))
    assert bowl(breeder.sample(200), 1 - BEST).mean() > 0.6


def test_unrelated_players_give_no_prior():
    bests = np.random.default_rng(0).choice([0.2, 0.8], (12, 7))
    assert shared_by(bests).prior(LAYOUT, DEFAULT_CONFIG) is None


def test_two_equal_camps_give_no_prior():
    assert shared_by([BEST, 1 - BEST] * 3).prior(LAYOUT, DEFAULT_CONFIG) is None


@pytest.mark.parametrize("honest_count", [0, 1, 2])
def test_one_of_a_few_contributors_steers_nobody(honest_count):
    shared = alike(honest_count)
    flood(shared)
    assert shared.prior(LAYOUT, DEFAULT_CONFIG) is None


@pytest.mark.parametrize("honest_count", [3, 8])
def test_a_hostile_population_is_outvoted(honest_count):
    shared = alike(honest_count)
    flood(shared)
    assert len(shared.tags) == honest_count + 1
    assert (
        bowl(first_spawns(shared.prior(LAYOUT, DEFAULT_CONFIG))).mean()
        > 2 * bowl(first_spawns(None)).mean()
    )


def test_only_the_latest_populations_are_kept():
    shared, learned = Shared.empty(LAYOUT), learned_against(BEST, 0)
    for tag in range(100):
        shared.add(tag, learned, DEFAULT_CONFIG)
    assert shared.tags.tolist() == list(range(100 - MAX_POPULATIONS, 100))
    assert len(shared.coefficients) == len(shared.contribution_counts) == MAX_POPULATIONS


def test_an_edit_keeps_what_was_shared_by_name():
    edited = Layout((), ("new", "trait_1", "trait_0"), (("element", ("fire", "ice")),))
    prior = alike(8).inherit(edited, LAYOUT).prior(edited, DEFAULT_CONFIG)
    new, trait_1, trait_0, element = first_spawns(prior, edited).mean(axis=0)
    assert trait_0 < 0.35 < new < 0.65 < trait_1
    assert 0.3 < element < 0.7


def test_contributions_come_often_at_first_then_every_hundred():
    assert [n for n in range(1, 350) if contribution_is_due(n - 1, n, DEFAULT_CONFIG)] == [
        25,
        50,
        100,
        200,
        300,
    ]
    assert contribution_is_due(0, 1024, DEFAULT_CONFIG)
