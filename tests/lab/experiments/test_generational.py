import numpy as np
import pytest

from evenmatch_client import Agent
from evenmatch_lab.experiments.thesis.breeding import ArenaGenetics
from evenmatch_lab.experiments.thesis.generational import (
    MUTATION_RATE,
    cross,
    evolve,
    mutate,
    pick_parents,
)
from evenmatch_lab.experiments.thesis.survivors import Survivor, choose_templates, survivors
from evenmatch_service.cli.game_files import read_game
from evenmatch_sim.arena import GAME_FILE, SPECIES
from evenmatch_sim.arena.family_types import FamilyType
from tests.simulator.random_evolution import GENES, family_of, traits_of

GENETICS = ArenaGenetics(read_game(GAME_FILE).species[SPECIES])


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def agent(family, agent_id=""):
    return Agent(agent_id, family, {}, {})


def test_parents_come_from_the_best_third_in_proportion_to_fitness(rng):
    fitness = np.array([9.0, 30, 8, 10, 7, 6])
    parents = np.concatenate([pick_parents(fitness, rng) for _ in range(500)])
    assert parents.shape == (3000, 2)
    assert set(parents.flat) == {1, 3}
    assert (parents == 1).mean() == pytest.approx(0.75, abs=0.02)


def test_a_generation_that_scored_nothing_still_has_parents(rng):
    assert len(set(pick_parents(np.zeros(20), rng).flat)) == 7


def test_crossover_cuts_twice_anywhere_between_genes(rng):
    children = {tuple(cross(np.zeros(7), np.ones(7), rng)) for _ in range(300)}
    assert len(children) == 15
    assert {np.count_nonzero(np.diff(child)) for child in children} == {2}


def test_mutation_sends_a_few_genes_to_either_boundary(rng):
    genes = np.full((20_000, 7), 0.4)
    values, counts = np.unique(mutate(genes, rng), return_counts=True)
    assert values.tolist() == [0, 0.4, 1]
    assert counts[[0, 2]] / genes.size == pytest.approx(MUTATION_RATE / 2, rel=0.15)
    assert (genes == 0.4).all()


def test_a_pairs_gene_is_the_share_of_its_first_trait(rng):
    genes = rng.random((20, GENETICS.gene_count))
    for row, expressed in zip(genes, GENETICS.express(genes), strict=True):
        named = dict(zip(GENES, row, strict=True))
        assert expressed.family == family_of(named)
        assert expressed.traits == pytest.approx(traits_of(named), rel=1e-5)


@pytest.mark.parametrize("seed", [11, 12, 13])
@pytest.mark.parametrize("aggressive", [False, True])
def test_attack_wins_against_passive_prey_and_health_against_aggressive(aggressive, seed):
    generations = list(evolve(GENETICS, aggressive=aggressive, seed=[seed]))
    assert [len(generation.agents) for generation in generations] == [20] * 100
    attacking = [FamilyType.of(agent.family).attacking for agent in generations[-1].agents]
    assert attacking.count(not aggressive) >= 18


def test_the_same_seed_breeds_the_same_predators():
    first, again, other = (
        list(evolve(GENETICS, aggressive=True, seed=[seed]))[-1].agents for seed in (1, 1, 2)
    )
    assert first == again != other


def test_a_surviving_family_is_represented_by_its_fittest_member():
    agents = [agent("A", "1"), agent("B", "2"), agent("B", "3"), agent("B", "4")]
    assert survivors(2, agents, [9, 1, 5, 1]) == [(2, agents[2], 3), (2, agents[0], 1)]


def test_a_survivor_spells_out_its_genes():
    words = Survivor(1, agent("CorAtHuLiNCorAgLPaHCoLSeH"), 1).gene_words()
    assert words == ["Attack", "Hunger", "Lifetime", "Low", "High", "Low", "High"]


def test_scenarios_take_turns_and_no_family_is_chosen_twice():
    def found(*families):
        return [Survivor(1, agent(name), count) for name, count in families]

    scenarios = [found(("a", 1), ("b", 9), ("b", 8), ("c", 2), ("d", 1)), found(("x", 1), ("a", 1))]

    def chosen(limit):
        return "".join(s.best.family for s in choose_templates(scenarios, limit))

    assert chosen(4) == "bxca"
    assert chosen(24) == "bxcad"
