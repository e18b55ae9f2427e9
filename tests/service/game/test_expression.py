import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenmatch_service.game.expression import express
from evenmatch_service.game.fitness import InvalidStatsError, Scorer
from evenmatch_service.game.parsing import parse_game
from evenmatch_service.game.traits import Trait
from evenmatch_sim.arena import GAME_FILE
from tests.support.games import WOLF, any_species, species_of

UNIT = {"range": [0, 1]}


def one(species, genome, level=None):
    return express(species, np.array([genome], np.float32), level=level)[0]


def test_genes_become_the_games_own_units():
    agent = one(WOLF, [0.25, 0.75, 0.25, 1])
    assert agent.traits == {"health": 80, "attack": 31.25, "caution_m": 23}
    assert agent.choices == {"element": "ice"}
    assert agent.family == "CorAtNCorCaLElIc"


def test_level_scales_only_traits_that_have_a_scale():
    assert one(WOLF, [1, 0, 0, 0], level=1).traits == {
        "health": 300,
        "attack": 7.5,
        "caution_m": 30,
    }
    assert one(WOLF, [0, 1, 1, 0], level=0).traits == {"health": 20, "attack": 20, "caution_m": 2}


def test_integer_bounds_round_inward_in_decimal():
    assert Trait(range=[0.5, 3.5], integer=True).unscaled_bounds == (1, 3)
    assert Trait(range=[30, 100], integer=True, scale=[0.1, 0.29]).scaled_bounds == (3, 29)


@given(any_species(), st.none() | st.floats(0, 1), st.integers(0, 99))
def test_traits_are_finite_and_within_range_times_scale(species, level, seed):
    genomes = species.layout.random_genomes(6, np.random.default_rng(seed))
    genomes[:3] = genomes[:3].round()
    for agent in express(species, genomes, level=level):
        for name, value in agent.traits.items():
            trait = species.traits[name]
            ends = [
                end * by for end in trait.range for by in ([1] if level is None else trait.scale)
            ]
            slack = 1e-12 * max(1, *map(abs, ends))
            assert min(ends) - slack <= value <= max(ends) + slack
            assert not trait.integer or value.is_integer()


def test_the_arena_has_the_thesis_family_names():
    predator = parse_game(GAME_FILE.read_bytes(), "arena").species["predator"]
    genome = [0.2, 0.8, 0.9, 0.1, 0.4, 0.6, 0.1, 0.9, 0.5, 0.7]
    assert one(predator, genome).family == "CorAtHuLiNCorAgLPaHCoLSeH"


def test_names_lengthen_collisions_and_drop_an_empty_part():
    assert one(species_of({"speed": UNIT, "spin": UNIT}), [1, 0]).family == "NCorSpeHSpiL"
    traded = species_of({"hp": UNIT, "hp_max": UNIT}, trade_offs=[["hp", "hp_max"]])
    assert [one(traded, genome).family for genome in ([1, 0], [0, 1])] == ["CorHp", "CorHpm"]


def test_options_that_look_alike_still_name_different_families():
    options = ["a_b", "AB", "ab", "ab1", "!", "?", "火", "氷"]
    species = species_of({"kind": {"choices": options}})
    assert len({one(species, [n]).family for n in range(len(options))}) == len(options)


def test_fitness_is_the_weighted_sum_and_a_missing_stat_is_zero():
    assert Scorer(WOLF).fitness([("player_kills", 2), ("damage_dealt", 30), ("retired", 9)]) == 103
    assert Scorer(WOLF).fitness([]) == 0


@pytest.mark.parametrize(
    ("stats", "says"),
    [
        ([("damageDealt", 1)], 'Did you mean "damage_dealt"?'),
        ([("score", math.nan)], '"score" must be a finite number'),
        ([("retired", math.inf)], '"retired" must be a finite number'),
        ([("player_kills", 1e308)], "overflow"),
        ([("score", 1.7e308), ("damage_dealt", 1.7e308)], "overflow"),
        ([("score", 1), ("score", 2)], "twice"),
    ],
)
def test_bad_stats_are_named(stats, says):
    with pytest.raises(InvalidStatsError) as caught:
        Scorer(WOLF).fitness(stats)
    assert says in str(caught.value)
    assert caught.value.unknown_stat == ("damageDealt" if "Did you mean" in says else "")


@given(any_species(), st.none() | st.floats(0, 1), st.floats(0, 1))
def test_a_whole_agent_has_exactly_the_value_of_each_trait(species, level, gene):
    layout = species.layout
    genes = [gene] * (layout.width - len(layout.choices)) + [0.0] * len(layout.choices)
    expected = {name: t.value(gene, level) for name, t in species.traits.items() if t.range}
    assert species.formulas.traits_of(genes, level)[0] == expected
