import numpy as np
import pytest

from evenmatch_service.game.definition import Species
from evenmatch_service.game.descriptions import Describer
from evenmatch_service.game.family_names import family_key, family_name
from evenmatch_service.game.genes import Feature


def species_of(trade_offs=(), **traits):
    tables = {
        name: {"choices" if isinstance(each[0], str) else "range": each}
        for name, each in traits.items()
    }
    return Species(traits=tables, fitness={"score": 1}, trade_offs=list(trade_offs))


def words(species, **places):
    return Describer(species).agents({Feature(name): place for name, place in places.items()})


@pytest.mark.parametrize(
    ("name", "ends", "at_second_end"),
    [
        ("health", [1, 9], "tough"),
        ("maxHP", [9, 1], "frail"),
        ("move_speed", [9, 1], "slow"),
        ("speed", [-9, -1], "high speed"),
        ("attack_s", [1, 9], "high attack"),
        ("damage_taken", [1, 9], "high damage taken"),
        ("caution_m", [30, 2], "low caution"),
        ("shots_per_s", [1, 9], "high shots per s"),
        ("searchRadius", [1, 9], "high search radius"),
        ("m", [1, 9], "high m"),
        ("_", [1, 9], "high _"),
        ("体力", [1, 9], "high 体力"),
        ("health", [5, 5], ""),
    ],
)
def test_a_number_is_named_by_its_value_in_the_games_units(name, ends, at_second_end):
    assert words(species_of(**{name: ends}), **{name: 1}) == at_second_end


def test_traits_that_would_read_alike_keep_their_own_names():
    species = species_of(hp=[1, 9], health=[1, 9], reach_m=[1, 9], reach_s=[1, 9])
    assert words(species, hp=1, health=0.1, reach_m=0.8, reach_s=0.3) == (
        "high hp, low health, high reach_m and low reach_s"
    )


def test_only_the_clearest_leans_are_told():
    species = species_of([["health", "speed"]], health=[1, 9], speed=[1, 9], mana=[1, 9])
    assert words(species, health=0.8, speed=0.2, mana=0.1) == "tough and slow, with low mana"
    assert words(species, health=0.55, speed=0.45, mana=0.5) == ""
    many = species_of(**{name: [1, 9] for name in "abcde"})
    assert words(many, a=0.7, b=0, c=0.9, d=1, e=0.8) == "high d, low b, high c and high e"


def test_a_third_of_a_budget_of_three_is_no_lean():
    species = species_of([["a", "b", "c"]], a=[1, 9], b=[1, 9], c=[1, 9])
    assert words(species, a=1 / 3, b=0.5, c=1 / 6) == "high b and low c"


@pytest.mark.parametrize(
    ("share", "said"),
    [(1, "element: ice"), (0.6, "element: mostly ice"), (0.45, "element: often ice"), (0.34, "")],
)
def test_a_choice_says_how_common_its_leading_option_is(share, said):
    species = species_of(element=["fire", "ice", "mud"])
    shares = {"fire": (1 - share) / 2, "ice": share, "mud": (1 - share) / 2}
    assert Describer(species).agents({Feature("element", o): s for o, s in shares.items()}) == said


def test_families_are_described_from_their_names():
    species = species_of(
        [["health", "burn"]], health=[1, 9], burn=[2, 1], caution_m=[30, 2], ear=["a", "ab"]
    )
    describer, layout = Describer(species), species.layout
    assert describer.family_parts() == [
        ["tough, with high burn", "frail, with low burn"],
        ["high caution", "low caution"],
        ["ear: a", "ear: ab"],
    ]
    for key in layout.family_keys(layout.random_genomes(50, np.random.default_rng(1))):
        assert family_key(layout, family_name(layout, key)) == key
    shares = {"CorHeNCorCaLEaAb": 0.3, "CorHeNCorCaHEaAb": 0.3, "CorOther": 0.4}
    assert describer.families(shares) == "tough, with high burn; ear: ab"
