import codecs

import numpy as np
import pytest
from hypothesis import given

from evenmatch_service.game.definition import Species
from evenmatch_service.game.expression import express
from evenmatch_service.game.parsing import GameFileError, parse_game
from evenmatch_service.game.template_files import write_templates
from tests.support.games import FOREST_TEXT, any_species, assert_valid, species_of


def wolf_with(templates, file=b""):
    text = FOREST_TEXT.replace("[species.wolf]", f"[species.wolf]\ntemplates = {templates}")
    return parse_game(text.encode(), "mine.toml", {"wolves.toml": file}.get).species["wolf"]


def founders(species):
    return [{**a.traits, **a.choices} for a in express(species, species.founders())]


def test_what_a_template_leaves_out_is_filled_in():
    wolf = wolf_with('[{ health = 160, element = "shock" }, { caution_m = 2 }]')
    assert founders(wolf) == [
        {"health": 160, "attack": 13.75, "caution_m": 16, "element": "shock"},
        {"health": 120, "attack": 22.5, "caution_m": 2, "element": "ice"},
    ]


def test_round_numbers_are_close_enough_to_a_budget():
    (brute,) = founders(wolf_with("[{ health = 160, attack = 14 }]"))
    assert (brute["health"], round(brute["attack"])) == (159, 14)


@pytest.mark.parametrize(
    ("template", "says"),
    [
        ("{ helth = 50 }", 'Did you mean "health"?'),
        ("{ health = 500 }", "found health = 500; expected a number from 40 to 200"),
        ("{ health = nan }", "found health = nan"),
        ('{ health = "50" }', 'found health = "50"'),
        ('{ element = "Fire" }', 'Did you mean "fire"?'),
        ("{ element = [1] }", "not an option"),
        ("{ health = 200, attack = 40 }", "take 200% of their trade-off; expected 100%. Write at"),
        ("{ health = 80, attack = 5 }", "Write attack = 31.25"),
    ],
)
def test_a_mistake_names_its_template(template, says):
    with pytest.raises(GameFileError) as caught:
        wolf_with(f"[{{}}, {template}]")
    assert "mine.toml: species.wolf.templates: number 2: " in str(caught.value)
    assert says in str(caught.value)


def test_a_file_reads_as_the_same_list_would():
    text = write_templates([("a\nbrute", {"health": 160}), ("", {"element": "ice"})])
    saved_on_windows = codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()
    in_place = wolf_with('[{ health = 160 }, { element = "ice" }]')
    assert wolf_with('"wolves.toml"', saved_on_windows) == in_place


@pytest.mark.parametrize(
    ("file", "says"),
    [
        (b"format_version = 2\n[[templates]]", "format_version: found 2; expected 1"),
        (b"format_version = 1\n[[template]]", 'Did you mean "templates"?'),
        (b"format_version = ", "is not valid TOML"),
    ],
)
def test_a_mistake_in_a_file_names_the_file(file, says):
    with pytest.raises(GameFileError) as caught:
        wolf_with('"wolves.toml"', file)
    assert 'mine.toml: species.wolf.templates: "wolves.toml": ' in str(caught.value)
    assert says in str(caught.value)


@given(any_species())
def test_any_spawned_agent_is_a_valid_template(species):
    genomes = species.layout.random_genomes(5, np.random.default_rng(0))
    templates = [{**agent.traits, **agent.choices} for agent in express(species, genomes)]
    keys = species.model_dump(exclude_unset=True) | {"templates": templates}
    assert_valid(species.layout, Species.model_validate(keys).founders())


def test_agents_of_integer_traits_with_fractional_ends_are_valid_templates():
    traits = {name: {"range": [2.1, 9.9], "integer": True} for name in "ab"}
    traits["c"] = {"range": [0, 1]}
    keys = {"trade_offs": [["a", "b", "c"]]}
    species = species_of(traits, **keys)
    templates = [agent.traits for agent in express(species, np.eye(3, dtype=np.float32))]
    founders = species_of(traits, templates=templates, **keys).founders()
    assert founders.argmax(axis=1).tolist() == [0, 1, 2]
