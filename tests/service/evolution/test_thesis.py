import copy
from collections import Counter

import numpy as np
import pytest

from evenmatch_service.evolution.config import DEFAULT_CONFIG
from evenmatch_service.evolution.selection import Context
from evenmatch_service.evolution.thesis.rule import MAX_FAMILIES, mutate
from tests.support.games import WOLF, plain_species
from tests.support.populations import Pen, died, progress


def test_probability_is_mean_plus_delta_normalised():
    pen = Pen(WOLF)
    agents = pen.spawn(30)
    pen.report(*(progress(agent, n) for n, agent in enumerate(agents)))
    families = pen.families()
    total = sum(f.mean_fitness + f.delta for f in families.values())
    for name, family in families.items():
        scores = [n for n, agent in enumerate(agents) if agent.family == name]
        assert family.mean_fitness == pytest.approx(np.mean(scores) if scores else 0)
        assert family.probability == pytest.approx((family.mean_fitness + family.delta) / total)
    assert [f.delta for f in families.values()].count(0) == 1


def test_delta_accumulates_until_the_family_is_drawn():
    pen = Pen(WOLF)
    pen.spawn()
    before = pen.families()
    pen.spawn()
    after = pen.families()
    (drawn,) = (name for name in after if after[name].delta == 0)
    # Every mean is 0, so all share rank 0, and each increment is the steady growth rate.
    assert {after[name].delta - before[name].delta for name in before if name != drawn} == {2}


def test_growth_rate_compares_with_the_total_at_the_previous_spawn():
    pen = Pen(WOLF)
    (agent,) = pen.spawn()
    pen.report(progress(agent, 300))
    pen.spawn()
    pen.report(progress(agent, 359))
    assert pen.summary().growth_rate == pytest.approx(659 / 359)


def test_the_roulette_draws_at_the_odds_shown():
    pen = Pen(WOLF)
    pen.report(*(died(agent, n**2) for n, agent in enumerate(pen.spawn(12))))
    population, drawn = pen.population, Counter()
    odds = population.roulette().probability
    context = Context(population.layout, DEFAULT_CONFIG, population.open_agents, 12)
    for seed in range(2000):
        thesis = copy.deepcopy(population.selection)
        thesis.breed(context, 1, seed)
        drawn[thesis.spawned_last.argmax()] += 1
    assert [drawn[row] / 2000 for row in range(len(odds))] == pytest.approx(odds, abs=0.035)


def test_the_latest_deaths_stand_in_when_none_of_the_living_has_reported():
    pen = Pen(plain_species(1, selection="thesis"))
    agents = pen.spawn(20)
    kin = [agent for agent in agents if agent.family == agents[0].family]
    pen.report(*(died(agent, score) for agent, score in zip(kin, [900, 1, 2, 6], strict=False)))
    assert pen.families()[kin[0].family].mean_fitness == 3
    pen.report(progress(kin[4], 40))
    assert pen.families()[kin[0].family].mean_fitness == 40


def test_an_extinct_family_has_no_mean_once_the_living_report():
    pen = Pen(WOLF)
    agents = pen.spawn(20)
    extinct = agents[0].family
    pen.report(*(died(a, 50) if a.family == extinct else progress(a, 1) for a in agents))
    assert pen.families()[extinct].mean_fitness == 0


def test_the_representative_is_the_best_individual_ever_living_or_dead():
    pen = Pen(WOLF)
    agents = pen.spawn(200)
    by_traits = {a.traits["caution_m"]: a for a in agents if a.family == agents[0].family}
    first, second = list(by_traits.values())[:2]
    pen.report(died(first, 10), *(died(a, 9) for a in agents if a not in (first, second)))
    assert pen.families()[first.family].representative.traits == first.traits
    pen.report(progress(second, 11))
    assert pen.families()[first.family].representative.traits == second.traits


def test_mutation_sends_genes_to_a_boundary_at_the_stated_rate():
    parent, rng = np.array([0.25, 0.75, 0.5, 1], np.float32), np.random.default_rng(0)
    config = DEFAULT_CONFIG.thesis
    children = np.array([mutate(WOLF.layout, parent, config, rng) for _ in range(3000)])
    assert set(map(tuple, children[:, :2].tolist())) == {(0.25, 0.75), (0, 1), (1, 0)}
    assert set(children[:, 2].tolist()) == {0, 0.5, 1}
    assert set(children[:, 3].tolist()) == {0, 1, 2}
    assert (children[:, 2] != 0.5).mean() == pytest.approx(config.mutation_rate, abs=0.02)


def test_a_full_table_makes_room_and_keeps_its_best_family():
    pen = Pen(plain_species(64, selection="thesis"))
    (champion,) = pen.spawn()
    pen.report(died(champion, 2))
    for _ in range(40):
        pen.report(*(died(agent, 1) for agent in pen.spawn(20)))
    assert len(pen.families()) == MAX_FAMILIES
    assert champion.family in pen.families()
