import io

import numpy as np
import pytest

from evenmatch_lab.experiments.thesis.family_chart import family_chart
from evenmatch_lab.experiments.thesis.fitness_charts import mean_fitness_chart, total_fitness_chart
from evenmatch_lab.experiments.thesis.study import arena_game
from evenmatch_lab.experiments.thesis.summary import (
    LEAD_HOLD,
    Half,
    Side,
    deaths_to_lead,
    summarise,
)
from evenmatch_service.local import LocalClient
from evenmatch_sim.arena.family_types import FamilyType
from evenmatch_sim.arena.history import History
from evenmatch_sim.arena.loop import play
from evenmatch_sim.arena.rules import Scenario, Size
from evenmatch_sim.experiments.series import spawned
from tests.simulator.random_evolution import RandomEvolution


def steps(*parts):
    return np.concatenate([np.full(length, float(share)) for share, length in parts])


@pytest.fixture
def scripted():
    """One predator and one prey, which changes at death 1,020. Health takes over at 1,100."""
    family = steps((0, 1100), (1, 900)).astype(np.int32)
    return History(
        scenario=Scenario.SWAP,
        size=Size(1, 1, 1.0),
        swap_death=1000,
        families=("CorAtMeSpNCorAgLPaLCoLSeL", "CorHeHuSpNCorAgLPaLCoLSeL"),
        time_s=np.arange(2000.0),
        dead=family,
        fitness=steps((30, 1100), (7, 900)),
        living=family[:, np.newaxis],
        aggressive_prey_count=steps((0, 1020), (1, 980)).astype(np.int32),
    )


@pytest.mark.parametrize(
    ("share", "deaths"),
    [
        pytest.param(steps((0, 300), (1, 900)), 150, id="counted once half the window agrees"),
        pytest.param(steps((0.6, 900)), 0, id="ahead already"),
        pytest.param(steps((0, 200), (1, 300), (0, 900)), None, id="a blip"),
        pytest.param(steps((0, 200), (1, 300), (0, 300), (1, 900)), 650, id="a blip, then a lead"),
        pytest.param(steps((1, 400), (0, 20), (1, 400)), 0, id="a dip"),
        pytest.param(steps((0.5, 900)), None, id="a tie"),
        pytest.param(steps((1, 200 + LEAD_HOLD)), 0, id="held just long enough"),
        pytest.param(steps((1, 199 + LEAD_HOLD)), None, id="the run ends too soon"),
    ],
)
def test_a_lead_must_be_held(share, deaths):
    assert deaths_to_lead(share, 200) == deaths


@pytest.mark.parametrize("batch", [1, 7])
def test_spawns_are_recovered_from_the_living(batch):
    evolution = RandomEvolution(1)
    history = play(evolution, Scenario.SWAP, death_count=300, seed=1, batch=batch)
    served = [agent.family for agents in evolution.spawns for agent in agents]
    assert [history.families[index] for index in spawned(history)] == served[19:319]


def test_a_summary_counts_from_the_last_prey_changing(scripted):
    summary = summarise(scripted, 5)
    assert summary.halves == (
        (Side.ATTACK, 1, 1, FamilyType.ATK_T),
        (Side.HEALTH, 0.9, 0.9, FamilyType.DEF_T),
    )
    assert summary[2:] == (20, 130, 130)


def test_outliving_the_other_side_is_not_enough_to_lead():
    assert not Half(Side.HEALTH, 0.7, 0.5, FamilyType.DEF).as_expected


def test_fitness_charts_follow_each_types_deaths(scripted):
    def at_500_and_1500(chart):
        return np.array([line.get_ydata()[[500, 1500]] for line in chart.axes[0].lines[:4]])

    means = at_500_and_1500(mean_fitness_chart(scripted, title=""))
    np.testing.assert_allclose(means, [[30, np.nan], [np.nan] * 2, [np.nan] * 2, [np.nan, 7]])
    totals = at_500_and_1500(total_fitness_chart(scripted, title=""))
    np.testing.assert_allclose(totals, [[3000, 0], [0, 0], [0, 0], [0, 700]])


def test_the_family_chart_accounts_for_every_predator():
    history = play(RandomEvolution(1), Scenario.PASSIVE, death_count=100, seed=1)
    figure = family_chart(history, title="")
    figure.savefig(io.BytesIO())
    top = figure.axes[0].collections[-1].get_paths()[0].vertices
    assert set(top[np.isclose(top[:, 1], 1), 0]) == set(range(100))


@pytest.mark.parametrize("scenario", [Scenario.SWAP, Scenario.REVERSE_SWAP])
def test_adaptive_selection_follows_a_swap_within_300_deaths_in_9_runs_of_10(scenario):
    game, prompt_count = arena_game("adaptive"), 0
    for seed in range(1, 11):
        history = play(LocalClient(game, seed), scenario, death_count=5000, seed=seed)
        summary = summarise(history, seed)
        assert [half.as_expected for half in summary.halves] == [True, True]
        prompt_count += max(summary.living_lead_deaths, summary.spawn_lead_deaths) <= 300
    assert prompt_count >= 9
