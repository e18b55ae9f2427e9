import numpy as np
from hypothesis import given

from evenmatch_service.game.genes import Layout
from tests.support.games import any_species, assert_valid


@given(any_species(), any_species())
def test_any_edit_leaves_valid_genomes(before, after):
    genomes = before.layout.random_genomes(8, np.random.default_rng(0))
    assert_valid(before.layout, genomes)
    assert_valid(after.layout, after.layout.inherit(genomes, before.layout))


def test_an_edit_keeps_genes_and_options_by_name():
    old = Layout((("a", "b"),), ("c", "gone"), (("kind", ("fire", "ice")),))
    new = Layout((("b", "a"),), ("new", "c"), (("kind", ("mud", "ice", "fire")),))
    genomes = np.array([[0.25, 0.75, 0.125, 1, 0], [1, 0, 1, 1, 1]], np.float32)
    assert new.inherit(genomes, old).tolist() == [[0.75, 0.25, 0.5, 0.125, 2], [0, 1, 0.5, 1, 1]]
