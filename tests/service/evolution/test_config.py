"""Every constant can be swept."""

from dataclasses import replace

import numpy as np

from evenmatch_service.evolution.adaptive import regression, sampling, window
from evenmatch_service.evolution.config import DEFAULT_CONFIG, ThesisConfig
from evenmatch_service.evolution.population import Population
from evenmatch_service.records.registry import POPULATION
from tests.support.breeders import ARENA, Breeder
from tests.support.games import plain_species

KERNELS = (
    window.prepend,
    window.rank_scores,
    regression.refit,
    regression.update_prior,
    sampling.breed,
    sampling.add_candidates,
)


def children(config):
    breeder = Breeder(ARENA, config=config)
    breeder.play(30, lambda genome: genome[0])
    return breeder.sample(20)


def test_kernels_follow_the_config_without_compiling_again():
    usual = children(DEFAULT_CONFIG)
    compiled = [len(kernel.signatures) for kernel in KERNELS]
    for name in (
        "tail_stretch",
        "prior_curvature",
        "prior_rate",
        "child_exploration",
        "weight_cap",
    ):
        assert not np.array_equal(children(replace(DEFAULT_CONFIG, **{name: 0})), usual), name
    assert [len(kernel.signatures) for kernel in KERNELS] == compiled


def test_a_stored_population_takes_the_config_of_whoever_loads_it():
    species = plain_species(3)
    population = POPULATION.decode(POPULATION.encode(Population.create(species, b"", 0)))
    population.follow(species, replace(DEFAULT_CONFIG, growth_rate=0.5))
    assert population.summary(species).growth_rate == 0.5


def test_the_thesis_has_constants_of_its_own():
    species = plain_species(20, selection="thesis")
    config = replace(DEFAULT_CONFIG, thesis=ThesisConfig(founder_count=1, mutation_rate=0))
    genomes = Population.create(species, b"", 0, config=config).breed(50, 0).genomes
    assert (genomes == genomes[0]).all()
