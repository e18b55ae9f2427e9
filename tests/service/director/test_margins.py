"""Margins sharpen what wins and losses say, and never overrule it."""

import math

import numpy as np
import pytest

from evenmatch_client import Result
from evenmatch_sim.players.direction.cohort import soft_margin


def play_in_style(director, player, rng, win_scale=1, loss_scale=1):
    """One round of a steady simulated player. Returns its level, true chance and result."""
    encounter = director.begin_encounter(player)
    logit = 18 * (0.6 - encounter.opponent_level)
    hidden = logit + rng.logistic()
    result, scale = (Result.WON, win_scale) if hidden > 0 else (Result.LOST, loss_scale)
    director.end_encounter(player, encounter.id, result, margin=scale * soft_margin(abs(hidden)))
    return encounter.opponent_level, 1 / (1 + math.exp(-logit)), hidden > 0


@pytest.mark.parametrize(("win_scale", "loss_scale"), [(0.5, 1), (0.25, 1), (1, 0.25), (0.1, 0.1)])
def test_a_player_whose_margins_run_small_meets_the_target(learned, rng, win_scale, loss_scale):
    chances = [play_in_style(learned, "p", rng, win_scale, loss_scale)[1] for _ in range(800)]
    assert np.mean(chances[50:]) == pytest.approx(0.7, abs=0.04)


def test_a_win_never_lowers_the_level_nor_a_loss_raises_it(learned, rng):
    levels, _, wins = np.array([play_in_style(learned, "p", rng) for _ in range(500)]).T
    # What the game learns in the meantime moves a level a little.
    assert (np.diff(levels) * (2 * wins[:-1] - 1)).min() > -0.005


@pytest.mark.parametrize(("result", "end"), [(Result.WON, 1), (Result.LOST, 0)])
def test_a_run_of_narrow_results_reaches_the_end_of_the_range(learned, rng, result, end):
    for _ in range(100):
        play_in_style(learned, "p", rng)
    for margin in rng.uniform(0.05, 0.15, 40):
        learned.end_encounter("p", learned.begin_encounter("p").id, result, margin=margin)
    assert learned.begin_encounter("p").opponent_level == end


@pytest.mark.parametrize("margin", [0, 0.1, 0.5, 0.98])
def test_margins_that_hardly_vary_do_not_upset_a_scripted_player(learned, rng, margin):
    def levels(player, results):
        met = []
        for result in results:
            encounter = learned.begin_encounter(player)
            learned.end_encounter(player, encounter.id, result, margin=margin + rng.random() / 50)
            met.append(encounter.opponent_level)
        return met

    won, lost = [Result.WON], [Result.LOST]
    assert np.abs(np.diff(levels("alternates", (won + lost) * 40)[4:])).max() < 0.15
    sandbagger = levels("sandbags", lost * 30 + won * 21)
    assert sandbagger[10] < 0.1
    assert sandbagger[-1] > 0.35
    champion = levels("champion", won * 300 + lost * 13)
    assert champion[300] > 0.95
    assert champion[-1] < 0.75
