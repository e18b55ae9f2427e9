"""The promises of `adaptive` selection, checked on small problems with known answers."""

import copy
from collections import Counter
from dataclasses import fields

import numpy as np
import pytest

from evenmatch_service.evolution.adaptive.rule import Adaptive
from evenmatch_service.evolution.config import DEFAULT_CONFIG
from evenmatch_service.game.genes import Layout
from tests.support.breeders import ARENA, Breeder, free_layout

ELEMENTS = ("fire", "ice", "shock", "poison", "stone")
MIXED = Layout((("a", "b", "c"), ("d", "e")), ("f", "g"), (("element", ELEMENTS),))
OPTIONS = tuple(f"option_{n}" for n in range(32))
LAYOUTS = {
    "arena": ARENA,
    "mixed": MIXED,
    "one trait": free_layout(1),
    "one choice": Layout((), (), (("element", ELEMENTS),)),
    "64 traits": free_layout(64),
    "64 shares": Layout((free_layout(64).free,), (), ()),
    "64 choices": Layout((), (), tuple((name, OPTIONS) for name in free_layout(64).free)),
}
every_layout = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)


def first_gene(genome):
    return float(genome[0])


def size_in_bytes(rule):
    return sum(np.asarray(getattr(rule, field.name)).nbytes for field in fields(rule))


def assert_sound(breeder):
    """The roulette is a distribution over distinct families, and breeds only their members."""
    layout, roulette = breeder.layout, breeder.roulette()
    families = layout.family_keys(roulette.representatives)
    assert len(set(families)) == len(families)
    odds = roulette.mean_fitness + roulette.delta
    assert (odds >= 0).all()
    np.testing.assert_allclose(roulette.probability, odds / odds.sum(), equal_nan=False)
    children = breeder.sample(100)
    assert set(layout.family_keys(children)) <= set(families)
    numbers, options = np.split(children, [layout.choice_columns.start], axis=1)
    assert ((numbers >= 0) & (numbers <= 1)).all()
    assert ((options >= 0) & (options < layout.option_counts) & (options % 1 == 0)).all()
    for group in layout.trade_off_columns:
        np.testing.assert_allclose(children[:, group].sum(axis=1), 1, atol=1e-5)
    for field in fields(breeder.rule):
        assert np.asarray(getattr(breeder.rule, field.name)).flags.c_contiguous


@every_layout
@pytest.mark.parametrize("values", [(0,), (7,), (-1, 1, -2, 2), (-1e308, 1e308, 5e-324)])
def test_any_fitness_leaves_a_sound_roulette(layout, values):
    breeder = Breeder(layout)
    assert_sound(breeder)
    breeder.play(150, lambda genome: breeder.rng.choice(values))
    assert_sound(breeder)


@every_layout
def test_learns_what_the_first_gene_should_be(layout):
    breeder = Breeder(layout)
    before = breeder.sample(200)[:, 0].mean()
    breeder.play(400, first_gene)
    assert breeder.sample(200)[:, 0].mean() > 1.3 * before
    assert_sound(breeder)


@every_layout
def test_a_wave_of_1024_may_die_at_once(layout):
    breeder = Breeder(layout)
    for _ in range(3):
        breeder.spawn(1024)
        breeder.kill(1024, first_gene)
    assert_sound(breeder)
    assert size_in_bytes(breeder.rule) < 100_000


def test_the_roulette_shows_the_real_odds():
    breeder = Breeder(MIXED)
    breeder.play(60, first_gene)
    breeder.rule.idle[0] = 10_000  # So that δ is a large part of one family's odds.
    roulette, turns = breeder.roulette(), 4000
    drawn = Counter(MIXED.family_keys(breeder.sample(1, seed))[0] for seed in range(turns))
    shares = [drawn[key] / turns for key in MIXED.family_keys(roulette.representatives)]
    np.testing.assert_allclose(shares, roulette.probability, atol=0.025)


@every_layout
def test_delta_is_reset_for_the_childs_family_and_grows_for_the_rest(layout):
    breeder = Breeder(layout)
    breeder.play(40, first_gene)
    for _ in range(50):
        before = breeder.roulette()
        (family,) = layout.family_keys(breeder.spawn(1))
        drawn = np.array([key == family for key in layout.family_keys(before.representatives)])
        expected = np.where(drawn, 0, before.delta + before.growth_rate)
        np.testing.assert_allclose(breeder.roulette().delta, expected)


def test_a_first_batch_is_varied():
    children = Breeder(ARENA).spawn(256)
    assert len(set(ARENA.family_keys(children))) >= 16
    assert len(np.unique(children, axis=0)) == 256
    assert (children.std(axis=0) > 0.15).all()


@pytest.mark.parametrize(
    "layout", [free_layout(4), LAYOUTS["one choice"], Layout((), ("f",), MIXED.choices)]
)
def test_no_family_takes_over(layout):
    breeder = Breeder(layout)
    shares = []
    for _ in range(30):
        breeder.play(20, np.sum)
        families = Counter(breeder.layout.family_keys(breeder.living.genomes))
        shares.append(max(families.values()) / len(breeder.living))
    assert np.mean(shares) < 0.5


def test_founders_breed_first_but_can_be_left():
    layout = free_layout(5)
    founders = np.array([[0.1, 0.9, 0.9, 0.1, 0.5], [0.2, 0.1, 0.9, 0.1, 1.0]], np.float32)
    breeder = Breeder(layout, founders=founders)
    assert set(layout.family_keys(breeder.spawn(20))) == set(layout.family_keys(founders))
    breeder.play(200, first_gene)
    assert breeder.sample(200)[:, 0].mean() > 0.7


def test_scaling_and_shifting_fitness_changes_nothing():
    def children(scale, shift):
        breeder = Breeder(MIXED)
        breeder.play(300, lambda genome: scale * breeder.rng.poisson(3 * genome[0]) + shift)
        return breeder.sample(50)

    for scale, shift in ((1e-300, 0), (1e300, 0), (3, -1e12)):
        np.testing.assert_array_equal(children(scale, shift), children(1, 0))


@pytest.mark.parametrize("best", range(len(ELEMENTS)))
def test_the_best_option_is_found_wherever_it_is_listed(best):
    breeder = Breeder(MIXED, seed=best)
    breeder.play(200, lambda genome: (genome[-1] == best) + breeder.rng.normal(0, 0.5))
    assert (breeder.sample(200)[:, -1] == best).mean() > 0.7


def test_an_outlier_is_forgotten():
    breeder = Breeder(ARENA)
    breeder.play(100, first_gene)
    breeder.living.genomes[0, :2] = 0, 1
    breeder.kill(1, lambda genome: 1e6)
    breeder.play(200, first_gene)
    assert breeder.rule.fitness.max() <= 1
    assert breeder.sample(200)[:, 0].mean() > 0.8


@pytest.mark.parametrize("alive_count", [1, 20, 200])
def test_a_noisy_trade_off_flips_within_300_deaths(alive_count):
    breeder = Breeder(ARENA)
    for sign, death_count in ((1, 2500), (-1, 300)):
        breeder.play(
            death_count,
            lambda genome, sign=sign: sign * genome[0] + genome[7] / 2 + breeder.rng.normal(),
            alive_count,
        )
        assert ((breeder.sample(200)[:, 0] > 0.5) == (sign > 0)).mean() > 0.5


def test_genes_get_no_credit_for_the_level():
    breeder = Breeder(free_layout(4))
    for _ in range(400):
        level = breeder.rng.choice([np.nan, breeder.rng.random()])
        breeder.spawn(1, level)
        bonus = 10.0 if np.isnan(level) else 5 * level
        breeder.kill(1, lambda genome, bonus=bonus: genome[0] + bonus)
    assert breeder.sample(200)[:, 0].mean() > 0.7


@pytest.mark.parametrize("abandoned_each_death", [0, 9])
def test_abandoned_agents_are_not_a_horde_and_block_nothing(abandoned_each_death):
    breeder = Breeder(ARENA)
    breeder.play(50, first_gene)
    breeder.abandon(1000)
    for _ in range(400):
        breeder.abandon(abandoned_each_death)
        breeder.play(1, lambda genome: -genome[0])
    assert breeder.rule.in_play < 1.5 * DEFAULT_CONFIG.usual_in_play
    assert breeder.sample(200)[:, 0].mean() < 0.25
    assert size_in_bytes(breeder.rule) < 5000


def test_the_same_seed_gives_the_same_children():
    breeder = Breeder(MIXED)
    twin = copy.deepcopy(breeder)
    for each in (breeder, twin):
        each.play(50, first_gene)
    np.testing.assert_array_equal(breeder.sample(9, 2**64 - 1), twin.sample(9, 2**64 - 1))
    assert (breeder.sample(9, 1) != breeder.sample(9, 2)).any()


def test_an_edit_keeps_what_was_learned_by_name():
    breeder = Breeder(MIXED)
    breeder.play(300, lambda genome: genome[3] - genome[5] + (genome[-1] == 1))
    edited = Layout((("e", "d"),), ("new", "f"), (("element", ("stone", "wind", "ice")),))
    breeder.edit(edited)
    for _ in range(2):
        e, _, _, f, element = breeder.sample(200).T
        assert e.mean() < 0.35
        assert f.mean() < 0.35
        assert (element == 2).mean() > 0.6
        breeder.play(3, lambda genome: genome[1] - genome[3] + (genome[-1] == 2))


@every_layout
@pytest.mark.parametrize("old", LAYOUTS.values(), ids=LAYOUTS)
def test_any_edit_leaves_a_sound_roulette(layout, old):
    breeder = Breeder(old)
    breeder.play(10, first_gene)
    breeder.edit(layout)
    assert isinstance(breeder.rule, Adaptive)
    assert_sound(breeder)
    breeder.play(10, first_gene)
    assert_sound(breeder)
